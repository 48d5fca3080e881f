// The diff's tables of old and new figures: those of the whole run, and those of the GPUs.

/** @param {number} change @param {string} amount how large it is, with no sign */
const signed = (change, amount) => element("span", change > 0 ? "grew" : change < 0 ? "shrank" : "muted", `${change > 0 ? "+" : change < 0 ? "\u2212" : ""}${amount}`);

/** @param {number} ns */
const timeChange = ns => signed(ns, time(Math.abs(ns)));

/** @param {number} ratio */
const ratioChange = ratio => signed(ratio, percent(Math.abs(ratio)));

/**
 * A column of changes, which sorts by their size whatever their sign.
 * @template Row @param {(row: Row) => number | undefined} change @param {string} [group]
 */
const changes = (change, group) => figures("Change", (/** @type {Row} */ row) => {
  const ns = change(row);
  return ns && Math.abs(ns);
}, (_, row) => timeChange(change(row) ?? 0), group);

const overLimit = () => element("span", "tag grew", "over the limit");

/** @param {unknown} old @param {unknown} now each is null where that run lacks the row */
const newOrGone = (old, now) => old === null || now === null ? element("span", "tag", old === null ? "new" : "gone") : "";

/**
 * The full name of a kernel unfolds, and the name of a range leads to its row.
 * @param {ComparedRow} row
 */
function comparedName({ name, kernel, domain = "", label, failed, old_ns, new_ns }) {
  const tags = [newOrGone(old_ns, new_ns), failed ? overLimit() : ""];
  if (kernel && kernel !== name) return element("details", "", element("summary", "", name, ...tags), element("p", "signature", kernel));
  const toRange = () => {
    address.set({ search: fullName({ domain, label: label ?? "" }) });
    goTo("ranges");
  };
  return element("span", "", label === undefined ? name : button("name", toRange, name), ...tags);
}

/** @param {ComparedTable} table @param {string} usualOrder @param {number} batch */
function comparedTable({ title, count_title: countTitle }, usualOrder, batch) {
  /** @type {Column<ComparedRow>[]} */
  const columns = [
    { title: capitalized(title), type: "wide", value: row => row.name, show: (_, row) => comparedName(row) },
    figures("Old", row => row.old_ns ?? undefined, time),
    figures("New", row => row.new_ns ?? undefined, time),
    changes(row => (row.new_ns ?? 0) - (row.old_ns ?? 0)),
    figures("% of old", row => row.old_ns ? (row.new_ns ?? 0) / row.old_ns - 1 : undefined, ratioChange),
  ];
  if (countTitle) columns.push(figures(`Old ${countTitle}`, row => row.old_count, count), figures(`New ${countTitle}`, row => row.new_count, count));
  return new Table(columns, usualOrder, { batch, empty: "No match" });
}

/**
 * The tables of the GPUs' summary that list names, and what the search calls their rows.
 * @type {Record<string, string>}
 */
const SEARCHED_NOUNS = { idle: "idle range", waits: "wait", kernels: "kernel", outside: "unranged kernel" };

/**
 * Draws the tables, and gives a function that filters them and says what it found.
 * @param {GpuSummary<ComparedTable> | undefined} summary
 */
function showGpuChanges(summary) {
  const listings = (summary?.tables ?? []).map(about => {
    const isTotals = about.key === "totals", place = byId(isTotals ? "all-devices" : about.key);
    const table = comparedTable(about, isTotals ? "" : "change", isTotals ? SUMMARY_BATCH : 8);
    place.hidden = false;
    place.append(table.show(about.rows));
    return { ...about, table };
  }).filter(({ key }) => SEARCHED_NOUNS[key]);
  byId("gpu").hidden = !summary;
  byId("headline").textContent = summary?.headline ?? "";
  byId("gpu-notes").textContent = summary?.notes.join(" ") ?? "";
  return (/** @type {Matcher | undefined} */ matches) => listings.flatMap(({ key, rows, table }) => {
    const found = rows.filter(row => matches?.([...gpuNamesOf(row), row.domain]) ?? true);
    table.show(found);
    return found.length ? [[foundButton(key, found.length, rows.length, SEARCHED_NOUNS[key])]] : [];
  });
}
