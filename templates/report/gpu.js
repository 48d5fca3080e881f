// The GPUs of a run: how busy each was, what left them idle, where the host waited, and what they ran.

/** @param {Device} device */
const spanOf = device => device.busy_ns + device.idle_ns;

/**
 * Compute, exposed and idle time do not overlap, and add up to the device's span.
 * @param {Device} device
 */
function deviceBar(device) {
  const parts = Object.entries({ compute: device.compute_ns, exposed: device.exposed_ns, idle: device.idle_ns }).map(([kind, ns]) => {
    const part = element("span", kind);
    part.style.width = `${100 * ns / (spanOf(device) || 1)}%`;
    part.title = `${capitalized(kind)}: ${time(ns)}`;
    return part;
  });
  return element("span", "division", ...parts);
}

/** @param {Profile} profile */
function showDevices({ devices = [], gpu_summary: summary, ...profile }) {
  byId("gpu").hidden = !summary;
  if (!summary) return;
  /** @type {Column<Device>[]} */
  const columns = [
    { title: "Device", type: "wide", value: device => device.device, show: (name, device) => element("div", "device", name, deviceBar(device)) },
    figures("Busy", device => device.busy_ns, time),
    figures("Idle", device => device.idle_ns, time),
    figures("% idle", device => device.idle_ns / (spanOf(device) || 1), share => percent(share)),
    figures("Compute", device => device.compute_ns, time),
    figures("Communication", device => device.communication_ns, time),
    figures("Copies", device => device.copy_ns, time),
    figures("Exposed", device => device.exposed_ns, time),
    figures("Operations", device => device.gpu_ops, count),
  ];
  byId("headline").textContent = summary.headline;
  byId("devices").replaceChildren(new Table(columns, "idle", { batch: SUMMARY_BATCH }).show(devices));
  byId("gpu-notes").textContent = summary.notes.join(" ");
  byId("gpu-outside").textContent = `Launched outside any range: ${timeAndShare(profile.gpu_outside_ns ?? 0, gpuWhole(profile))}.`;
}

/**
 * The summary's rows name a range, and get it here. A scoped range goes before a span of its name.
 * @param {Profile} profile @param {string} key @returns {GpuRow[]}
 */
const rowsWithRanges = (profile, key) => gpuRows(profile, key).map(row => {
  const named = profile.ranges.filter(range => range.label === row.label && range.domain === row.domain);
  return { ...row, range: named.find(range => range.kind === "scoped") ?? named[0] };
});

/** The tables of idle time, waits, CUDA calls and kernels, which follow the search. */
class GpuTables {
  /** @param {Profile} profile */
  constructor(profile) {
    const options = { batch: 5, empty: "None of the longest matches" };
    this.origins = originsOf(profile);
    this.kernels = gpuRows(profile, "kernels");
    this.calls = profile.cuda_calls?.map(callRow) ?? [];
    this.listings = [
      { id: "idle", rows: rowsWithRanges(profile, "idle"), table: new Table([placeColumn("Range"), ...costColumns("Calls")], "time", options) },
      { id: "waits", rows: profile.ranges.length ? rowsWithRanges(profile, "waits") : [],
        table: new Table([CALL_COLUMN, placeColumn("Range"), ...costColumns("Calls")], "time", options) },
      { id: "calls", rows: this.calls, table: new Table([CALL_COLUMN, ...costColumns("Calls")], "time", { ...options, empty: "No match" }) },
      { id: "kernels", rows: this.kernels, table: kernelTable(profile, this.origins) },
    ];
    showDevices(profile);
    for (const { id, rows, table } of this.listings) {
      byId(id).hidden = !rows.length;
      byId(id).querySelector(".listing")?.replaceWith(table.element);
    }
  }

  /** @param {Matcher | undefined} matches */
  show(matches) {
    for (const { rows, table } of this.listings)
      table.show(matches ? rows.filter(row => matches(row.range ? [row.call, ...namesOf(row.range)] : gpuNamesOf(row))) : rows);
  }

  /**
   * Says what the search finds among kernels and CUDA calls, and gives the ranges that those came from.
   * @param {Matcher} matches @param {Whole} whole
   */
  search(matches, whole) {
    const [kernels, calls] = [this.kernels, this.calls].map(rows => rows.filter(row => matches(gpuNamesOf(row))));
    /** @type {(Node | string)[][]} */
    const said = [];
    if (kernels.length)
      said.push([foundButton("kernels", kernels.length, this.kernels.length, "kernel"), `, ${timeAndShare(sum(kernels, row => row.ns), whole)}`]);
    if (calls.length) said.push([foundButton("calls", calls.length, this.calls.length, "CUDA call"), `, ${time(sum(calls, row => row.ns))}`]);
    const ranges = new Set([...kernels, ...calls].flatMap(row => this.origins.get(workName(row)) ?? []).flatMap(row => row.range ?? []));
    if (ranges.size) said.at(-1)?.push(`, from ${counted(ranges.size, "range")}`);
    return { said, ranges };
  }
}
