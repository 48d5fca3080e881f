// The page of `nvgen diff`.

const MANY_LABELS = 25;

/** @param {number} change @param {string} amount how large it is, with no sign */
const signed = (change, amount) => element("span", change > 0 ? "grew" : change < 0 ? "shrank" : "muted", `${change > 0 ? "+" : change < 0 ? "\u2212" : ""}${amount}`);

/** @param {number} ns */
const timeChange = ns => signed(ns, time(Math.abs(ns)));

/** @param {number} ratio */
const ratioChange = ratio => signed(ratio, percent(Math.abs(ratio)));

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

/** @param {Diff} diff */
function showRuns(diff) {
  /** @type {(run: ComparedRun, ns: number | undefined) => number | undefined} */
  const perRank = (run, ns) => ns === undefined ? ns : ns / (run.ranks || 1);
  const rows = [
    { name: "Wall time", old: diff.old.wall_ns, new: diff.new.wall_ns },
    { name: "Outside any range", old: diff.old.outside_ns, new: diff.new.outside_ns },
    { name: "GPU time", old: perRank(diff.old, diff.old.gpu_ns), new: perRank(diff.new, diff.new.gpu_ns) },
    { name: "Added by recording, estimated", old: perRank(diff.old, diff.old.overhead_ns || undefined), new: perRank(diff.new, diff.new.overhead_ns || undefined) },
  ].filter(row => row.old !== undefined || row.new !== undefined);
  const [before, after] = [diff.old, diff.new].map(run => new Map(run.domains.map(each => [each.domain, each.mean_ns ?? each.self_ns])));
  for (const domain of new Set([...after.keys(), ...before.keys()]))
    rows.push({ name: `Self time in ${domainName(domain)}`, old: before.get(domain) ?? 0, new: after.get(domain) ?? 0 });
  /** @param {typeof rows[0]} row */
  const change = row => row.old === undefined || row.new === undefined ? undefined : row.new - row.old;
  /** @type {Column<typeof rows[0]>[]} */
  const columns = [
    { title: diff.old.ranks || diff.new.ranks ? "For a mean rank" : "Figure", type: "wide", value: row => row.name },
    figures("Old", row => row.old, time),
    figures("New", row => row.new, time),
    figures("Change", change, timeChange),
    figures("% of old", row => row.old && row.new !== undefined ? row.new / row.old - 1 : undefined, ratioChange),
  ];
  byId("run").hidden = !rows.length;
  byId("run").append(new Table(columns, "", { batch: 12 }).show(rows));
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
  const tags = change => [change.old ? "" : "new", change.new ? "" : "gone", change.failed ? "over the limit" : ""]
    .filter(Boolean).map(tag => element("span", tag === "over the limit" ? "tag grew" : "tag", tag));
  const hasGpu = diff.old.gpu_ns !== undefined && diff.new.gpu_ns !== undefined;
  /** @type {Column<Change>[]} */
  const columns = [
    { title: "Range", type: "wide", value: change => change.label,
      show: (label, change) => element("span", "", swatch(label), fullName(change), ...tagsOf(eitherSide(change)), ...tags(change)) },
    figures("Change", change => Math.abs(change.change_ns), (_, change) => timeChange(change.change_ns), "Total"),
    figures("Growth", change => change.change_ns, ns => changeBar(ns, largest), "Total"),
    figures("% of old", ratioOf("total_ns"), ratioChange, "Total"),
    ...bothSides("Total", range => range.kind === "mark" ? undefined : range.total_ns, time),
    figures("Change", changeOf("self_ns"), timeChange, "Self"),
    ...hasGpu ? [figures("Change", changeOf("gpu_ns"), timeChange, "GPU"), figures("% of old", ratioOf("gpu_ns"), ratioChange, "GPU")] : [],
    ...bothSides("GPU", range => range.gpu_ns || undefined, time),
    ...bothSides("Calls", range => range.calls, count),
    ...bothSides("Median call", range => range.per_call?.median_ns, time),
    ...placeColumns(diff.ranges, eitherSide),
  ];
  return new Table(columns.filter((column, i) => !i || diff.ranges.some(change => column.value(change) !== undefined)), "total-change", { key: "sort" });
}

/** @param {Diff} diff */
function notesOn(diff) {
  const numbered = diff.ranges.filter(change => !(change.old && change.new) && /\d/.test(change.label)).length, notes = [];
  if (numbered > MANY_LABELS)
    notes.push(`${count(numbered)} labels with numbers in them are in one run only. nvgen diff --group compares them without the numbers.`);
  if (diff.old.ranks !== diff.new.ranks) notes.push("The runs have different numbers of ranks, and a range's times are summed over them.");
  for (const note of new Set([...diff.old.notes, ...diff.new.notes]))
    notes.push(`${!diff.new.notes.includes(note) ? "Old: " : diff.old.notes.includes(note) ? "" : "New: "}${note}`);
  return notes;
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
  byId("notes").append(...notesOn(diff).map(note => element("li", "", note)));
  showRuns(diff);
  const table = changeTable(diff);
  byId("ranges").append(table.element);
  address.follow(() => {
    const matches = currentSearch(), found = diff.ranges.filter(change => matches?.(eitherSide(change)) ?? true);
    byId("found").textContent = matches ? `${count(found.length)} of ${counted(diff.ranges.length, "range")}` : "";
    table.show(found, address.get("sort"));
  });
}

showDiff(JSON.parse(byId("report").textContent ?? ""));
