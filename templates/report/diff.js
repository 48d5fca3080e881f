// The page of `nvgen diff`.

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

/**
 * Growth goes right from the middle, and shrinkage left.
 * @param {number} ns @param {number} largest
 */
function changeBar(ns, largest) {
  const bar = element("span", ns > 0 ? "grew" : "shrank");
  bar.style.width = `${50 * Math.abs(ns) / (largest || 1)}%`;
  return element("span", "balance", bar);
}

/** @param {Change} change */
const eitherSide = change => /** @type {RangeRow} */ (change.new ?? change.old);

const overLimit = () => element("span", "tag grew", "over the limit");

/** @param {Diff["summary"]} summary */
function showRuns({ title, rows }) {
  /** @type {Column<ComparedRow>[]} */
  const columns = [
    { title: capitalized(title), type: "wide", value: row => row.name,
      show: (name, row) => element("span", "", name, row.failed ? overLimit() : "") },
    figures("Old", row => row.old_ns, time),
    figures("New", row => row.new_ns, time),
    changes(row => row.new_ns - row.old_ns),
    figures("% of old", row => row.old_ns ? row.new_ns / row.old_ns - 1 : undefined, ratioChange),
  ];
  byId("run").hidden = !rows.length;
  byId("run").append(new Table(columns, "", { batch: SUMMARY_BATCH }).show(rows));
}

/** @param {Diff} diff */
function changeTable(diff) {
  const largest = diff.ranges.reduce((most, change) => Math.max(most, Math.abs(change.change_ns)), 0);
  /** @type {(group: string, value: (range: RangeRow) => number | undefined, show: (value: number) => string) => Column<Change>[]} */
  const bothSides = (group, value, show) => [
    figures("Old", change => change.old ? value(change.old) : undefined, show, group),
    figures("New", change => change.new ? value(change.new) : undefined, show, group),
  ];
  /** @type {(key: "self_ns" | "gpu_ns") => (change: Change) => number | undefined} */
  const changeOf = key => change => (change.new?.[key] ?? 0) - (change.old?.[key] ?? 0) || undefined;
  /** @type {(key: "total_ns" | "gpu_ns") => (change: Change) => number | undefined} */
  const ratioOf = key => change => {
    const old = change.old?.[key];
    return old ? (change.new?.[key] ?? 0) / old - 1 : undefined;
  };
  /** @param {Change} change */
  const tags = change => [change.old && change.new ? "" : element("span", "tag", change.new ? "new" : "gone"), change.failed ? overLimit() : ""];
  const hasGpu = diff.old.gpu_ns !== undefined && diff.new.gpu_ns !== undefined;
  /** @type {Column<Change>[]} */
  const columns = [
    { title: "Range", type: "wide", value: change => change.label,
      show: (label, change) => element("span", "", swatch(label), fullName(change), ...tagsOf(change.old?.throttled ? change.old : eitherSide(change)), ...tags(change)) },
    changes(change => change.change_ns, "Total"),
    figures("Growth", change => change.change_ns, ns => changeBar(ns, largest), "Total"),
    figures("% of old", ratioOf("total_ns"), ratioChange, "Total"),
    ...bothSides("Total", range => range.kind === "mark" ? undefined : range.total_ns, time),
    changes(changeOf("self_ns"), "Self"),
    ...hasGpu ? [changes(changeOf("gpu_ns"), "GPU"), figures("% of old", ratioOf("gpu_ns"), ratioChange, "GPU")] : [],
    ...bothSides("GPU", range => range.gpu_ns || undefined, time),
    ...bothSides("Calls", range => range.calls, count),
    ...bothSides("Median call", range => range.per_call?.median_ns, time),
    ...placeColumns(diff.ranges, eitherSide),
  ];
  return new Table(columns.filter((column, i) => !i || diff.ranges.some(change => column.value(change) !== undefined)), "total-change", { key: "sort" });
}

/** @param {Diff} diff */
function showDiff(diff) {
  const [before, after] = [diff.old, diff.new].map(run => run.command || "Recorded ranges");
  byId("command").textContent = before === after ? after : `${before} \u2192 ${after}`;
  document.title = `${byId("command").textContent} - nvgen diff`;
  /** @type {[string, (change: Change) => unknown][]} */
  const kinds = [["Grew", change => change.old && change.new && change.change_ns > 0], ["Shrank", change => change.old && change.new && change.change_ns < 0],
    ["New", change => !change.old], ["Gone", change => !change.new]];
  if (diff.ranges.some(change => change.failed)) kinds.push(["Over the limit", change => change.failed]);
  byId("totals").append(fact("Ranges", count(diff.ranges.length)), ...kinds.map(([name, test]) => fact(name, count(diff.ranges.filter(test).length))));
  byId("notes").append(...diff.failures.map(failure => element("li", "grew", `Failed: ${failure}.`)), ...diff.notes.map(note => element("li", "", note)));
  showRuns(diff.summary);
  const table = changeTable(diff);
  byId("ranges").append(table.element);
  address.follow(() => {
    const matches = currentSearch(), found = diff.ranges.filter(change => matches?.(namesOf(eitherSide(change))) ?? true);
    byId("found").textContent = matches ? `${count(found.length)} of ${counted(diff.ranges.length, "range")}` : "";
    table.show(found, address.get("sort"));
  });
}

showDiff(JSON.parse(byId("report").textContent ?? ""));
