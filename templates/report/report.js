// The page of `nvgen report`.

/** @type {Record<string, string>} */
const PROBLEMS = {
  unclosed: "Open when the process ended",
  abandoned: "Left by longjmp; timed to its last event",
  unmatched_pop: "A pop found no push",
  unknown_end: "An end named no open range",
  wrong_domain: "Ended in another domain",
  ignored: "The recorder did not keep it",
  unrecorded: "A process has no file",
  truncated: "A process's file is cut short",
};

const NAMED_RANKS = 4;

/**
 * The column that each --view sorts by.
 * @type {Record<string, string>}
 */
const VIEW_ORDERS = { "bottom-up": "self-time", flat: "self-time", gpu: "gpu-time" };

/**
 * The parts of the page that are about ranges would be empty for such a run, and are left out.
 * @param {Profile} profile
 */
const hasOnlyGpu = profile => !profile.ranges.length && Boolean(profile.gpu_summary ?? profile.cuda_calls?.length);

/** @param {WholeReport} report @param {Profile} profile the report, or one of its parts */
function showTotals(report, profile) {
  const totals = byId("totals"), toProblems = () => goTo("problems");
  totals.replaceChildren();
  if (profile.wall_ns) totals.append(fact("Wall time", time(profile.wall_ns)));
  if (!hasOnlyGpu(profile)) totals.append(fact("Nested time", time(sum(profile.tree, node => node.total_ns))));
  if (profile.gpu_ns !== undefined) totals.append(fact("GPU time", time(profile.gpu_ns)));
  totals.append(fact("Ranges", count(profile.ranges.length)));
  if (!hasOnlyGpu(profile)) totals.append(fact("Calls", count(sum(profile.ranges, range => range.calls))));
  if (profile !== report) return;
  totals.append(fact("Processes", count(report.processes)));
  if (report.ranks) totals.append(fact("Ranks", count(report.ranks)));
  const damaged = report.damaged_ranks.slice(0, NAMED_RANKS).map(rank => `rank ${rank}`), more = report.damaged_ranks.length - damaged.length;
  if (damaged.length)
    totals.append(fact("Damaged, and not in the means", element("span", "damaged", damaged.join(", "), more ? ` and ${count(more)} more` : "")));
  if (report.peak_rss_bytes) totals.append(fact("Peak resident", size(report.peak_rss_bytes)));
  if (report.problems.length)
    totals.append(fact("Problems", button("name", toProblems, count(sum(report.problems, problem => problem.count)))));
}

/** @param {WholeReport} report */
function showHeader({ command, damaged_ranks: damaged, notes, parts }) {
  if (command) document.title = `${command} - nvgen report`;
  byId("command").textContent = command || "Recorded ranges";
  for (const note of notes) byId("notes").append(element("li", "", note));
  if (!parts) return;
  const chooser = /** @type {HTMLSelectElement} */ (byId("part"));
  chooser.hidden = false;
  chooser.append(new Option(`Every ${partKind(parts).toLowerCase()}`, ""));
  parts.forEach((part, i) => chooser.append(new Option(
    `${part.title}${damaged.includes(part.rank ?? -1) ? ", damaged" : ""}: ${time(sum(part.tree, node => node.total_ns))}`, String(i))));
  chooser.onchange = () => address.set({ part: chooser.value, zoom: "" });
}

/** @param {string[]} path */
function describePath(path) {
  const shown = path.length > 12 ? [...path.slice(0, 4), `(${count(path.length - 10)} more)`, ...path.slice(-6)] : path;
  return path.length ? shown.join(" \u203a ") : OUTSIDE;
}

/** @param {Position} position */
function describeCall({ path, throttled_call }) {
  return throttled_call ? `${describePath([...path, throttled_call])} (throttled; may have returned)` : describePath(path);
}

/** @param {Position[]} positions */
function showPositions(positions) {
  /** @type {Column<Position>[]} */
  const columns = [
    { title: "Thread", type: "text", value: position => position.title },
    { title: "Host", type: "text", value: position => position.host },
    { title: "Call", type: "wide", value: describeCall },
    figures("For", position => position.for_ns, time),
    figures("Since", position => position.since_unix_ns, ns => new Date(ns / 1e6).toLocaleString()),
  ];
  byId("positions").hidden = !positions.length;
  if (positions.length) byId("positions").append(new Table(columns, "", { batch: SUMMARY_BATCH }).show(positions));
}

/** @param {Space[]} memory @param {number} residentBytes */
function showMemory(memory, residentBytes) {
  const spaces = byId("spaces");
  byId("memory").hidden = !memory.length && !residentBytes;
  byId("high-water").textContent = residentBytes ? `Process high-water mark: ${size(residentBytes)} resident.` : "";
  spaces.replaceChildren();
  for (const space of memory) {
    const where = `${space.domain ? ` in domain ${space.domain}` : ""}${space.rank === undefined ? "" : ` on rank ${space.rank}`}`;
    spaces.append(element("h3", "", space.label, element("span", "muted", `${where} peaked at ${size(space.peak_bytes)}`)));
    /** @type {Column<Holder>[]} */
    const columns = [
      { title: "Held at the peak by", type: "wide", value: holder => describePath(holder.path) },
      figures("Size", holder => holder.bytes, size),
      figures("% of the peak", holder => holder.bytes, bytes => shareBar(bytes, space.peak_bytes)),
    ];
    if (space.at_peak.length) spaces.append(new Table(columns, "size").show(space.at_peak));
  }
}

/** @param {Problem[]} problems */
function showProblems(problems) {
  /** @type {Column<Problem>[]} */
  const columns = [
    { title: "Problem", type: "text", value: problem => PROBLEMS[problem.kind] ?? problem.kind },
    { title: "Range", type: "wide", value: problem => problem.label },
    { title: "Domain", type: "text", value: problem => problem.domain },
    figures("Count", problem => problem.count, count),
  ];
  byId("problems").hidden = !problems.length;
  if (problems.length) byId("problems").append(new Table(columns, "count").show(problems));
}

/** @param {Profile} profile @param {Whole} host @param {boolean} byGpu */
function flameGraph(profile, host, byGpu) {
  const gpu = gpuWhole(profile);
  /** @param {Frame} frame */
  const factsOf = ({ node, width }) => {
    if (!node.calls && !node.total_ns) return [fact(byGpu ? "GPU" : "Total", timeAndShare(width, byGpu ? gpu : host))];
    const facts = [fact("Total", timeAndShare(node.total_ns, host)), fact("Self", timeAndShare(node.self_ns, host)), fact("Calls", count(node.calls))];
    if (node.gpu_ns) facts.push(fact("GPU", timeAndShare(node.gpu_ns, gpu)));
    if (node.gpu_idle_ns) facts.push(fact("GPU idle", `${time(node.gpu_idle_ns)}, ${time(node.gpu_own_idle_ns ?? 0)} in its own code`));
    if (node.domain) facts.push(fact("Domain", node.domain));
    return facts;
  };
  byId("no-frames").textContent = byGpu ? "No nested range launched work on a GPU." : "No nested ranges were recorded.";
  return new FlameGraph(layOut(profile.tree, byGpu ? "gpu_ns" : "total_ns"), factsOf, node => pickRange({ ...node, kind: "scoped" }));
}

/** @param {Frame[]} frames @param {RangeRow[]} ranges */
function framesOf(frames, ranges) {
  /** @type {Map<string, Set<string>>} */
  const nested = new Map();
  for (const { kind, domain, label } of ranges)
    if (kind === "scoped") nested.set(domain, (nested.get(domain) ?? new Set()).add(label));
  return findFrames(frames, node => nested.get(node.domain)?.has(node.label) ?? false);
}

/**
 * Says how many ranges have a matching name, and what they cost.
 * @param {RangeRow[]} ranges @param {Profile} profile @param {Whole} host @param {Frame[]} frames
 */
function describeMatches(ranges, profile, host, frames) {
  const { outermost } = framesOf(frames, ranges), spans = ranges.filter(range => range.kind === "unique");
  const gpuNs = sum(outermost, frame => frame.node.gpu_ns), said = [];
  if (outermost.length) said.push(timeAndShare(sum(outermost, frame => frame.node.total_ns), host));
  if (gpuNs) said.push(`GPU ${timeAndShare(gpuNs, gpuWhole(profile))}`);
  if (spans.length) said.push(`${time(sum(spans, span => span.total_ns))} in spans`);
  return [foundButton("ranges", ranges.length, profile.ranges.length, "range"), ...said.map(text => `, ${text}`)];
}

/**
 * Gives the ranges that match or whose own kernels or CUDA calls do, and marks them in the graph.
 * @param {Profile} profile @param {Whole} host @param {FlameGraph} graph @param {GpuTables} gpu
 */
function searchRanges(profile, host, graph, gpu) {
  const matches = currentSearch();
  if (!matches) {
    graph.highlight(undefined);
    showFound([]);
    return profile.ranges;
  }
  const named = profile.ranges.filter(range => matches(namesOf(range))), { said, ranges } = gpu.search(matches, gpuWhole(profile));
  if (named.length || !said.length) said.unshift(byId("ranges").hidden ? ["No match"] : describeMatches(named, profile, host, graph.frames));
  const found = [...new Set([...named, ...ranges])];
  graph.highlight(framesOf(graph.frames, found).found);
  showFound(said);
  return found;
}

/** @param {WholeReport} report @param {string} view */
function showReport(report, view) {
  const measure = /** @type {HTMLSelectElement} */ (byId("measure"));
  /** @type {Profile} */
  let profile;
  /** @type {Whole} */
  let host;
  /** @type {FlameGraph} */
  let graph;
  /** @type {Table<RangeRow>} */
  let table;
  /** @type {GpuTables} */
  let gpu;
  /** @type {RangeRow[]} */
  let found;
  showHeader(report);
  showPositions(report.positions ?? []);
  showProblems(report.problems);
  measure.hidden = !report.gpu_ns;
  measure.onchange = () => address.set({ width: measure.value, zoom: "" });
  searchBox.onkeydown = event => {
    if (event.key === "Enter") graph.zoomToNextMatch();
  };
  // The graph's own height changes as it is drawn, so the line below it tells when its width changes.
  new ResizeObserver(() => graph.resize()).observe(byId("flame-help"));
  address.follow(changed => {
    if (changed("part")) {
      profile = report.parts?.[parseInt(address.get("part"), 10)] ?? report;
      host = hostWhole(profile, report);
      /** @type {HTMLSelectElement} */ (byId("part")).value = profile === report ? "" : address.get("part");
      showTotals(report, profile);
      showRun(profile, host);
      gpu = new GpuTables(profile);
      byId("graph").hidden = byId("ranges").hidden = hasOnlyGpu(profile);
      byId("no-ranges").hidden = !hasOnlyGpu(report);
      showMemory(profile.memory, profile === report ? report.peak_rss_bytes : 0);
      table = rangeTable(profile, host, view === "gpu" && !profile.gpu_ns ? "total" : VIEW_ORDERS[view] ?? "total");
      byId("range-table").replaceChildren(table.element);
    }
    if (changed("part", "width")) {
      measure.value = report.gpu_ns && (address.get("width") || view) === "gpu" ? "gpu" : "host";
      graph = flameGraph(profile, host, measure.value === "gpu");
    }
    if (changed("part", "width", "zoom")) graph.showZoom(address.get("zoom"));
    if (changed("part", "width", "search")) found = searchRanges(profile, host, graph, gpu);
    if (changed("part", "search", "sort")) table.show(found);
    if (changed("part", "search")) gpu.show(currentSearch());
    if (changed("part", "width", ...PICKS)) {
      const range = pickedRange(profile);
      showDetails(range ? describeRange(range, profile, host, graph.frames, measure.value === "gpu", report.parts)
        : describeKernel(address.get("kernel"), profile, gpu.origins) ?? describeCudaCall(address.get("call"), profile, gpu.origins), changed(...PICKS));
    }
  });
}

showReport(JSON.parse(byId("report").textContent ?? ""), document.body.dataset.view ?? "");
