// The figures of a range, as the columns of the report's table.

/**
 * How long the mean rank would wait for the slowest.
 * @param {RangeRow} range
 */
const waitingNs = range => range.max_ns ? Math.max(0, range.max_ns - (range.mean_ns ?? 0)) : undefined;

/**
 * Those that some range has a value for.
 * @param {Profile} profile @param {Whole} whole
 */
function figureColumns(profile, whole) {
  /** @param {RangeRow} range */
  const self = range => range.kind === "scoped" ? range.self_ns : undefined;
  /** @param {RangeRow} range */
  const gpu = range => range.gpu_ops ? range.gpu_ns : undefined;
  /** @type {(key: "mean_ns" | "max_ns" | "max_rank") => (range: RangeRow) => number | undefined} */
  const overRanks = key => range => range.max_ns ? range[key] : undefined;
  /** @type {Column<RangeRow>[]} */
  const columns = [
    figures("Calls", range => range.calls, count),
    figures("Total", range => range.kind === "mark" ? undefined : range.total_ns, time),
    figures("Time", self, time, "Self"),
    shares(self, whole, "Self"),
    figures("Time", gpu, time, "GPU"),
    shares(gpu, gpuWhole(profile), "GPU"),
    figures("Operations", range => range.gpu_ops || undefined, count, "GPU"),
    figures("Total", range => range.gpu_idle_ns || undefined, time, "GPU idle"),
    figures("Own", range => range.gpu_own_idle_ns || undefined, time, "GPU idle"),
    figures("Count", range => range.cuda_calls?.length ? sum(range.cuda_calls, call => call.calls) : undefined, count, "CUDA calls"),
    figures("Time", range => range.cuda_calls?.length ? sum(range.cuda_calls, call => call.total_ns) : undefined, time, "CUDA calls"),
    figures("Min", range => range.per_call?.min_ns, time, "Per call"),
    figures("Median", range => range.per_call?.median_ns, time, "Per call"),
    figures("p99", range => range.per_call?.p99_ns, time, "Per call"),
    figures("Max", range => range.per_call?.max_ns, time, "Per call"),
  ];
  if ((profile.ranks ?? 0) > 1)
    columns.push(
      figures("Mean", overRanks("mean_ns"), time, "Per rank"),
      figures("Max", overRanks("max_ns"), time, "Per rank"),
      figures("Slowest", overRanks("max_rank"), String, "Per rank"),
      figures("Imbalance", waitingNs, (ns, range) =>
        element("span", "", time(ns), element("span", "muted", ` +${(100 * (range.imbalance ?? 0)).toFixed(0)}%`)), "Per rank"));
  return columns.filter(column => profile.ranges.some(range => column.value(range) !== undefined));
}

/** @param {Profile} profile @param {Whole} whole @param {string} usualOrder */
function rangeTable(profile, whole, usualOrder) {
  /** @type {Column<RangeRow>} */
  const name = { title: "Range", type: "wide", value: range => range.label,
    show: (_, range) => element("span", "", rangeButton(range), ...tagsOf(range)) };
  byId("ranks-help").hidden = (profile.ranks ?? 0) < 2;
  byId("gpu-help").hidden = profile.gpu_ns === undefined;
  return new Table([name, ...figureColumns(profile, whole), ...placeColumns(profile.ranges, range => range)], usualOrder, { key: "sort" });
}
