// The panel of the picked range: its figures, callers, kernels and CUDA calls, and its time in each part.

/**
 * One step up from each call, as in the bottom-up view: a recursive call adds no total time.
 * @param {Caller["paths"]} paths
 */
function callersOf(paths) {
  /** @type {Map<string, Caller>} */
  const callers = new Map();
  for (const { callee, isRecursive, at: below } of paths) {
    const at = below?.parent, node = at?.parent && at.node, key = JSON.stringify([node?.domain, node?.label]);
    const caller = callers.get(key) ?? { node, calls: 0, total_ns: 0, self_ns: 0, gpu_ns: 0, gpu_ops: 0, paths: [] };
    caller.calls += callee.calls;
    caller.total_ns += isRecursive ? 0 : callee.total_ns;
    caller.gpu_ns += isRecursive ? 0 : callee.gpu_ns ?? 0;
    caller.gpu_ops += isRecursive ? 0 : callee.gpu_ops ?? 0;
    caller.self_ns += callee.self_ns;
    caller.paths.push({ callee, isRecursive, at });
    callers.set(key, caller);
  }
  return [...callers.values()];
}

/** @param {RangeRow} range @param {boolean} byGpu @returns {Column<Caller>[]} */
const callerColumns = (range, byGpu) => byGpu ? [
  figures("Operations", caller => caller.gpu_ops, count),
  figures("GPU time", caller => caller.gpu_ns, time),
  shares(caller => caller.gpu_ns, { name: "its GPU time", ns: range.gpu_ns ?? 0 }),
] : [
  figures("Total", caller => caller.total_ns, time),
  shares(caller => caller.total_ns, { name: "its total", ns: range.total_ns }),
  figures("Self", caller => caller.self_ns, time),
  shares(caller => caller.self_ns, { name: "its self", ns: range.self_ns }),
];

/** @param {RangeRow} range @param {Frame[]} frames @param {boolean} byGpu */
function callersPanel(range, frames, byGpu) {
  const panel = element("div", "callers");
  /** @param {Caller[]} chain from the range up to the caller whose callers are listed */
  const show = (chain, isAsked = true) => {
    /** @type {Column<Caller>[]} */
    const columns = [
      { title: "Caller", type: "wide", value: ({ node }) => node ? fullName(node) : "(no range)",
        show: (name, caller) => caller.node ? button("name", () => show([...chain, caller]), swatch(caller.node.label), name) : name },
      figures("Calls", caller => caller.calls, count),
      ...callerColumns(range, byGpu),
    ];
    const steps = chain.map(({ node }, i) => button("name", () => show(chain.slice(0, i + 1)), node?.label ?? ""));
    panel.replaceChildren(element("h3", "", "Callers of ", ...steps.flatMap((step, i) => i ? [" \u2039 ", step] : [step])),
      new Table(columns, byGpu ? "gpu-time" : "total", SHORT).show(callersOf(chain[chain.length - 1].paths)));
    if (isAsked) moveFocus(steps[steps.length - 1]);
  };
  const { found, outermost } = findFrames(frames, node => sameName(node, range)), outer = new Set(outermost);
  const paths = found.map(at => ({ callee: at.node, isRecursive: !outer.has(at), at }));
  show([{ gpu_ns: 0, gpu_ops: 0, ...range, node: nodeOver(range.label, []), paths }], false);
  return panel;
}

/** @param {RangeRow} range @param {Part[]} parts */
function partsPanel(range, parts) {
  const rows = parts.flatMap(part =>
    part.ranges.filter(own => sameName(own, range) && own.kind === range.kind).map(own => ({ part, own })));
  /** @type {Column<typeof rows[0]>[]} */
  const columns = [
    { title: partKind(parts), type: "wide", value: row => row.part.title },
    figures("Calls", row => row.own.calls, count),
    figures("Total", row => row.own.total_ns, time),
    shares(row => row.own.total_ns, { name: "their sum", ns: sum(rows, row => row.own.total_ns) }),
  ];
  return titled("parts", `By ${partKind(parts).toLowerCase()}`, new Table(columns, "total", SHORT).show(rows));
}

/**
 * @param {RangeRow} range @param {Profile} profile @param {Whole} whole @param {Frame[]} frames
 * @param {boolean} byGpu @param {Part[] | undefined} parts
 */
function describeRange(range, profile, whole, frames, byGpu, parts) {
  const facts = figureColumns(profile, whole).flatMap(column => {
    const figure = column.value(range);
    return figure === undefined ? [] : [fact(longTitle(column), (column.show ?? String)(figure, range))];
  });
  const tables = [];
  if (range.kind === "scoped") tables.push(callersPanel(range, frames, byGpu));
  if (range.gpu_ops) tables.push(kernelsPanel(range, profile));
  if (range.cuda_calls?.length) tables.push(callsPanel(range));
  if (parts) tables.push(partsPanel(range, parts));
  return [panelHeading(fullName(range), ...tagsOf(range)), element("dl", "facts", ...facts), element("div", "columns", ...tables)];
}
