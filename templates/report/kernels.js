// Kernels and CUDA calls: their tables, the ranges that they came from, and their panels.

const LISTED_DEVICES = 4;

/** @param {Profile} profile @param {string} key */
const gpuRows = (profile, key) => profile.gpu_summary?.tables.find(table => table.key === key)?.rows ?? [];

/** @param {Kernel} kernel @returns {GpuRow} */
const kernelRow = ({ name, short_name, device, gpu_ns: ns, gpu_ops: ops }) =>
  ({ name: short_name, kernel: name, ns, count: ops, devices: [{ device, ns }] });

/** @param {CudaCall} call @returns {GpuRow} */
const callRow = ({ name, total_ns, calls }) => ({ name, call: name, ns: total_ns, count: calls });

/**
 * Adds up the rows that have one key, and gives the sums, the longest first.
 * @param {GpuRow[]} rows @param {(row: GpuRow) => unknown} keyOf
 */
function merged(rows, keyOf) {
  /** @type {Map<unknown, GpuRow>} */
  const sums = new Map();
  for (const row of rows) {
    const all = sums.get(keyOf(row)) ?? { ...row, ns: 0, count: 0, devices: [] };
    all.ns += row.ns;
    all.count = (all.count ?? 0) + (row.count ?? 0);
    all.devices?.push(...row.devices ?? []);
    sums.set(keyOf(row), all);
  }
  return [...sums.values()].sort((a, b) => b.ns - a.ns);
}

/**
 * For each kernel's full name and each CUDA call, this gives a row for each innermost range that it came from.
 * @param {Profile} profile @returns {Origins}
 */
function originsOf(profile) {
  /** @type {Origins} */
  const origins = new Map();
  /** @type {(range: RangeRow | undefined, kernels?: Kernel[], calls?: CudaCall[]) => void} */
  const add = (range, kernels = [], calls = []) => {
    for (const row of [...merged(kernels.map(kernelRow), each => each.kernel), ...calls.map(callRow)]) {
      const rows = origins.get(workName(row)) ?? [];
      rows.push({ ...row, range });
      origins.set(workName(row), rows);
    }
  };
  for (const range of profile.ranges) add(range, range.own_kernels, range.own_cuda_calls);
  add(undefined, profile.outside_kernels, profile.outside_cuda_calls);
  for (const rows of origins.values()) rows.sort((a, b) => b.ns - a.ns);
  return origins;
}

/** @param {GpuRow} row */
const workName = row => row.kernel ?? row.call ?? "";

/** @param {GpuRow | undefined} row */
const placeName = row => row?.range ? fullName(row.range) : OUTSIDE;

/** @param {GpuRow | undefined} row */
const placeButton = row => row?.range ? rangeButton(row.range) : element("span", "muted", OUTSIDE);

/** @param {string} title @returns {Column<GpuRow>} */
const placeColumn = title => ({ title, type: "wide", value: placeName, show: (_, row) => placeButton(row) });

/** @param {string} countTitle @param {Whole} [whole] @returns {Column<GpuRow>[]} */
const costColumns = (countTitle, whole) => [
  figures(countTitle, row => row.count, count),
  figures("Time", row => row.ns, time),
  ...whole ? [shares((/** @type {GpuRow} */ row) => row.ns, whole)] : [],
];

/** @param {DeviceShare[]} devices the longest first */
function describeShares(devices) {
  const said = devices.map(({ device, ns }) => `${time(ns)} on ${device}`);
  if (devices.length === 1) return `only on ${devices[0].device}`;
  return devices.length > LISTED_DEVICES ? `from ${said.at(-1)} to ${said[0]}` : said.join(", ");
}

/**
 * One row covers all devices, and says under the name how they differ, if they do.
 * @type {Column<GpuRow>}
 */
const KERNEL_COLUMN = { title: "Kernel, copy or memset", type: "wide", value: row => row.name,
  show: (_, row) => element("div", "", kernelButton(row), row.devices ? element("p", "remark", describeShares(row.devices)) : "") };

/** @type {Column<GpuRow>} */
const CALL_COLUMN = { title: "CUDA call", type: "wide", value: row => row.call, show: callButton };

/** @param {Profile} profile @param {Origins} origins */
function kernelTable(profile, origins) {
  const columns = [KERNEL_COLUMN, ...costColumns("Operations", gpuWhole(profile)), figures("Mean", (/** @type {GpuRow} */ row) => row.ns / (row.count ?? 1), time)];
  if (profile.ranges.length)
    columns.push({ title: "Launched in", type: "wide", value: row => placeName(origins.get(workName(row))?.[0]), show: (_, row) => {
      const launches = origins.get(workName(row)) ?? [];
      return element("div", "", placeButton(launches[0]), launches.length > 1 ? element("p", "remark", `and ${count(launches.length - 1)} more`) : "");
    } });
  return new Table(columns, "time", { batch: SUMMARY_BATCH, empty: "No match" });
}

/**
 * The kernels that a range launched while it was the innermost.
 * @param {RangeRow} range @param {Profile} profile
 */
function kernelsPanel(range, profile) {
  const uneven = new Set(gpuRows(profile, "kernels").filter(row => row.devices).map(workName));
  const rows = merged((range.own_kernels ?? []).map(kernelRow), workName).map(row =>
    uneven.has(workName(row)) || row.devices?.length !== profile.devices?.length ? row : { ...row, devices: undefined });
  const whole = { name: "its GPU time", ns: range.gpu_ns ?? 0 }, nested = whole.ns - sum(rows, row => row.ns);
  return titled("kernels", "Kernels that it launched itself",
    ...rows.length ? [new Table([KERNEL_COLUMN, ...costColumns("Operations", whole)], "time", SHORT).show(rows)] : [],
    element("p", "help", nested > 0 ? `Under other ranges, which were the innermost: ${timeAndShare(nested, whole)}.` : ""));
}

/** @param {RangeRow} range */
function callsPanel(range) {
  const own = new Map(range.own_cuda_calls?.map(call => [call.name, call.total_ns]));
  const columns = [CALL_COLUMN, ...costColumns("Calls"), figures("In its own code", (/** @type {GpuRow} */ row) => own.get(row.name), time)];
  return titled("calls", "CUDA calls inside it", new Table(columns, "time", SHORT).show(range.cuda_calls?.map(callRow) ?? []));
}

/** @param {string} title @param {string} countTitle @param {GpuRow[]} rows */
const originsPanel = (title, countTitle, rows) => titled("origins", title,
  new Table([placeColumn("Innermost range"), ...costColumns(countTitle, { name: "their sum", ns: sum(rows, row => row.ns) })], "time", SHORT).show(rows));

/** @param {string} name in full @param {Profile} profile @param {Origins} origins */
function describeKernel(name, profile, origins) {
  const row = gpuRows(profile, "kernels").find(each => name && each.kernel === name);
  if (!row) return undefined;
  const devices = (profile.kernels ?? []).filter(kernel => kernel.name === name).map(kernel => ({ ...kernelRow(kernel), name: kernel.device }));
  const byDevice = new Table([{ title: "Device", type: "wide", value: each => each.name }, ...costColumns("Operations", { name: "their sum", ns: row.ns })], "time", SHORT);
  return [panelHeading(row.name), element("p", "signature", name),
    element("dl", "facts", fact("Time", timeAndShare(row.ns, gpuWhole(profile))), fact("Operations", count(row.count ?? 0))),
    element("div", "columns", originsPanel("Launched in", "Operations", origins.get(name) ?? []), titled("devices", "By device", byDevice.show(devices)))];
}

/** @param {string} name @param {Profile} profile @param {Origins} origins */
function describeCudaCall(name, profile, origins) {
  const call = profile.cuda_calls?.find(each => name && each.name === name);
  return call && [panelHeading(name), element("dl", "facts", fact("Time", time(call.total_ns)), fact("Calls", count(call.calls))),
    originsPanel("Called in", "Calls", origins.get(name) ?? [])];
}
