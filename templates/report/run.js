// The run as a whole: where its time went, its GPUs, and its threads or ranks.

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

/** @param {Whole} whole @returns {Column<GpuWork>[]} */
const gpuColumns = whole => [
  figures("Operations", work => work.gpu_ops, count),
  figures("Time", work => work.gpu_ns, time),
  shares(work => work.gpu_ns, whole),
];

/** @param {Part[]} parts */
const partKind = parts => parts.some(part => part.thread !== undefined) ? "Thread" : parts.some(part => part.rank !== null) ? "Rank" : "Process";

/** @param {Part} part */
function partName({ rank, pid, thread, name }) {
  const process = rank === null ? `process ${pid}` : `rank ${rank}`;
  return thread === undefined ? process : `${process}, thread ${thread}${name ? ` (${name})` : ""}`;
}

/** @param {Profile} profile @param {Whole} whole */
function showRun(profile, whole) {
  const ranks = soundRanks(profile);
  /** @type {Portion[]} */
  const portions = profile.domains.map(({ domain, self_ns, mean_ns }) => ({ name: domainName(domain), ns: mean_ns ?? self_ns, isDomain: true }));
  const hasMainThread = profile.thread === undefined || profile.thread === profile.pid;
  if (profile.outside_ns !== undefined && hasMainThread) portions.unshift({ name: "Outside any range", ns: profile.outside_ns });
  /** @type {Column<Portion>[]} */
  const columns = [
    { title: "Domain", type: "wide", value: portion => portion.name,
      show: (name, portion) => element("span", portion.isDomain ? "" : "muted", name) },
    figures(ranks > 1 ? "Self time per rank" : "Self time", portion => portion.ns, time),
    shares(portion => portion.ns * ranks, whole),
  ];
  byId("run").hidden = !portions.length;
  byId("domains").replaceChildren(new Table(columns, "", { batch: 12 }).show(portions));
  byId("run-help").textContent = [
    profile.overhead_ns ? `Recording added about ${timeAndShare(profile.overhead_ns / ranks, { ...whole, ns: whole.ns / ranks })}.` : "",
    whole.name === "wall" ? "Threads and processes add up, and can pass 100%; outside is the main thread's." : "This trace does not hold the wall time.",
  ].join(" ").trim();

  byId("gpu").hidden = !profile.devices?.length;
  if (!profile.devices?.length) return;
  byId("devices").replaceChildren(new Table(
    [{ title: "Device", type: "wide", value: work => work.device }, ...gpuColumns(gpuWhole(profile))], "").show(profile.devices));
  byId("gpu-outside").textContent = `Launched outside any range: ${timeAndShare(profile.gpu_outside_ns ?? 0, gpuWhole(profile))}.`;
}
