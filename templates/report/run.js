// The run as a whole: where its time went, and its threads or ranks.

/** @param {Profile} profile */
const soundRanks = profile => Math.max((profile.ranks ?? 0) - (profile.damaged_ranks?.length ?? 0), 1);

/**
 * Times are summed over ranks, and each rank has the whole wall time. So has a part with none of its own.
 * @param {Profile} profile @param {Run} run @returns {Whole}
 */
const hostWhole = (profile, { wall_ns: runNs = 0 }) => profile.wall_ns || runNs
  ? { name: "wall", ns: (profile.wall_ns || runNs) * soundRanks(profile) }
  : { name: "nested time", ns: sum(profile.tree, node => node.total_ns) };

/** @param {Run} run @returns {Whole} */
const gpuWhole = run => ({ name: "all GPU", ns: run.gpu_ns ?? 0 });

/** @param {Part[]} parts */
const partKind = parts => parts.some(part => part.thread !== undefined) ? "Thread" : parts.some(part => part.rank !== null) ? "Rank" : "Process";

/** @param {Profile} profile @param {Whole} whole */
function showRun(profile, whole) {
  const ranks = soundRanks(profile);
  const { title, shares: meaning, rows } = profile.summary;
  /** @type {Column<SummaryRow>[]} */
  const columns = [
    { title: capitalized(title), type: "wide", value: row => row.name,
      show: (name, row) => element("span", row.figure === "domain" ? "" : "muted", name) },
    figures("Time", row => row.ns, time),
    shares(row => row.ns * ranks, whole),
  ];
  byId("run").hidden = !rows.length;
  byId("domains").replaceChildren(new Table(columns, "", { batch: SUMMARY_BATCH }).show(rows));
  byId("run-help").textContent = meaning;
}
