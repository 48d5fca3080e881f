// The call tree, laid out for the flame graph. Parents come before their children in the list of
// frames, so loops can do what recursion could not at this depth.

/** @param {string} label @param {TreeNode[]} children @returns {TreeNode} */
const nodeOver = (label, children) => ({ domain: "", label, calls: 0, total_ns: 0, self_ns: 0, children });

/** @param {TreeNode[]} tree @param {"total_ns" | "gpu_ns"} measure */
function layOut(tree, measure) {
  /** @type {Frame[]} */
  const frames = [{ id: "", node: nodeOver("All ranges", tree), children: [], start: 0, width: 0 }];
  for (const parent of frames)
    for (const node of parent.node.children) {
      const child = { id: String(frames.length), node, parent, children: [], start: 0, width: 0 };
      parent.children.push(child);
      frames.push(child);
    }
  // A range that never ended can have less time than the ranges inside it.
  for (const frame of [...frames].reverse()) {
    frame.width = Math.max(frame.width, frame.node[measure] ?? 0);
    if (frame.parent) frame.parent.width += frame.width;
  }
  for (const frame of frames) {
    let start = frame.start;
    frame.children = frame.children.filter(child => child.width).sort((a, b) => b.width - a.width);
    for (const child of frame.children) {
      child.start = start;
      start += child.width;
    }
  }
  return frames;
}

/** @param {Frame} parent @param {number} first @param {number} end @returns {Frame} */
function blockOf(parent, first, end) {
  const children = parent.children.slice(first, end);
  return { id: `${parent.id || 0}.${first}.${end}`, node: nodeOver(counted(children.length, "small range"), []),
    parent, children, first, start: children[0].start, width: sum(children, child => child.width) };
}

/**
 * The root for an id that names nothing.
 * @param {Frame[]} frames @param {string} id
 */
function frameWithId(frames, id) {
  const [index, first, end] = id.split(".").map(Number), frame = frames[index] ?? frames[0];
  return frame.children[first] && end >= first + 1 ? blockOf(frame, first, end) : frame;
}

/**
 * The children that are wide enough to see, and one block for the rest.
 * @param {Frame} frame @param {number} least
 */
function visibleChildren(frame, least) {
  const { children, first } = frame, narrow = children.findIndex(child => child.width < least);
  if (narrow < 0) return children;
  const owner = first === undefined ? frame : frame.parent ?? frame, offset = first ?? 0;
  // An opened block must not give itself again: it gives ten smaller ones.
  const step = first !== undefined && !narrow ? Math.ceil(children.length / 10) : children.length;
  const shown = children.slice(0, narrow);
  for (let at = narrow; at < children.length; at += step)
    shown.push(blockOf(owner, offset + at, offset + Math.min(at + step, children.length)));
  return shown;
}

/**
 * The frames that pass the test, and of those the ones that lie in no other.
 * @param {Frame[]} frames @param {(node: TreeNode) => boolean} test
 */
function findFrames(frames, test) {
  const found = frames.filter(frame => frame.parent && test(frame.node));
  /** @type {Set<Frame | undefined>} */
  const covered = new Set(found);
  for (const frame of frames) if (covered.has(frame.parent)) covered.add(frame);
  return { found, outermost: found.filter(frame => !covered.has(frame.parent)) };
}
