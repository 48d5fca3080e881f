// The page of `nvgen diff`.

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
function changeTable(diff) {
  const largest = diff.ranges.reduce((most, change) => Math.max(most, Math.abs(change.change_ns)), 0);
  /** @type {(group: string, value: (range: RangeRow) => number | undefined, show: (value: number) => string) => Column<Change>[]} */
  const bothSides = (group, value, show) => [
    figures("Old", change => change.old ? value(change.old) : undefined, show, group),
    figures("New", change => change.new ? value(change.new) : undefined, show, group),
  ];
  /** @type {(key: "self_ns" | "gpu_ns" | "gpu_idle_ns") => (change: Change) => number | undefined} */
  const changeOf = key => change => (change.new?.[key] ?? 0) - (change.old?.[key] ?? 0) || undefined;
  /** @type {(key: "total_ns" | "gpu_ns") => (change: Change) => number | undefined} */
  const ratioOf = key => change => {
    const old = change.old?.[key];
    return old ? (change.new?.[key] ?? 0) / old - 1 : undefined;
  };
  /** @param {Change} change */
  const tags = change => [newOrGone(change.old, change.new), change.failed ? overLimit() : ""];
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
    ...hasGpu ? [changes(changeOf("gpu_idle_ns"), "GPU idle")] : [],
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
  byId("totals").append(fact("Ranges", count(diff.ranges.length)));
  if (diff.ranges.length) byId("totals").append(...kinds.map(([name, test]) => fact(name, count(diff.ranges.filter(test).length))));
  byId("notes").append(...diff.failures.map(failure => element("li", "grew", `Failed: ${failure}.`)), ...diff.notes.map(note => element("li", "", note)));
  byId("run").hidden = !diff.summary.rows.length;
  byId("run").append(comparedTable(diff.summary, "", SUMMARY_BATCH).show(diff.summary.rows));
  byId("ranges").hidden = !diff.ranges.length && Boolean(diff.gpu_summary);
  const table = changeTable(diff), searchGpus = showGpuChanges(diff.gpu_summary);
  byId("ranges").append(table.element);
  address.follow(changed => {
    const matches = currentSearch(), found = diff.ranges.filter(change => matches?.(namesOf(eitherSide(change))) ?? true);
    table.show(found);
    if (!changed("search")) return;
    const said = searchGpus(matches);
    if (found.length || !said.length) said.unshift([byId("ranges").hidden ? element("span", "", "No match") : foundButton("ranges", found.length, diff.ranges.length, "range")]);
    showFound(matches ? said : []);
  });
}

showDiff(JSON.parse(byId("report").textContent ?? ""));
