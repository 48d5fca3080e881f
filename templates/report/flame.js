// The flame graph: what is drawn at a zoom, and its mouse, touch and keys.

const ROW_PX = 22, NARROWEST_PX = 3, LABELLED_PX = 36, SPARE_ROWS = 8, NAMED_IN_BLOCK = 3;

class FlameGraph {
  view = byId("flame");
  canvas = byId("frames");
  tooltip = byId("tooltip");
  arrangedPixels = 0;
  /** @type {Box[][]} */
  rows = [];
  /** @type {Set<Frame>} */
  matches = new Set();
  /**
   * The matches, and all above them.
   * @type {Set<Frame>}
   */
  leadToMatch = new Set();

  /**
   * @param {Frame[]} frames
   * @param {(frame: Frame) => HTMLElement[]} factsOf
   * @param {(node: TreeNode) => void} pick
   */
  constructor(frames, factsOf, pick) {
    this.frames = frames;
    this.factsOf = factsOf;
    this.pick = pick;
    this.root = frames[0];
    /** @type {Box} */
    this.zoomed = { frame: this.root, row: 0, children: [] };
    this.cursor = this.zoomed;
    this.view.hidden = byId("zoomed").hidden = byId("flame-help").hidden = !this.root.width;
    byId("no-frames").hidden = !this.view.hidden;
    this.canvas.style.setProperty("--row", `${ROW_PX}px`);
    this.view.onscroll = () => this.draw();
    this.view.onkeydown = event => this.press(event);
    this.view.onblur = this.view.onmouseleave = window.onscroll = () => this.hideTooltip();
    byId("zoom-out").onclick = () => this.zoom(this.zoomed.frame.parent);
    byId("zoom-reset").onclick = () => this.zoom(this.root);
  }

  /** The width decides which ranges are wide enough to draw. The cursor stays on its range. */
  resize() {
    if (this.view.clientWidth === this.arrangedPixels) return;
    const { id } = this.cursor.frame;
    this.arrange(this.zoomed.frame);
    this.moveTo(this.rows.flat().find(box => box.frame.id === id) ?? this.zoomed);
  }

  /** @param {Frame | undefined} frame */
  zoom(frame = this.root) {
    const isLone = frame.first !== undefined && frame.children.length === 1;
    address.set({ zoom: (isLone ? frame.children[0] : frame).id });
  }

  zoomToNextMatch() {
    const matches = [...this.matches].filter(frame => frame.width).sort((a, b) => b.width - a.width);
    if (matches.length) this.zoom(matches[(matches.indexOf(this.zoomed.frame) + 1) % matches.length]);
  }

  /** @param {string} id */
  showZoom(id) {
    const frame = frameWithId(this.frames, id);
    for (const name of ["zoom-out", "zoom-reset"]) byId(name).toggleAttribute("disabled", frame === this.root);
    byId("zoomed").replaceChildren(...this.describe(frame));
    if (this.isRange(frame)) byId("zoomed").append(button("", () => this.pick(frame.node), "Callers and details"));
    this.hideTooltip();
    this.arrange(frame);
    this.moveTo(this.zoomed);
  }

  /** @param {Frame} frame */
  isRange(frame) {
    return frame !== this.root && frame.first === undefined;
  }

  /** @param {Frame} zoomed */
  arrange(zoomed) {
    /** @type {(frame: Frame, parent?: Box) => Box} */
    const add = (frame, parent) => {
      const box = { frame, row: parent ? parent.row + 1 : 0, parent, children: [] };
      parent?.children.push(box);
      (this.rows[box.row] ??= []).push(box);
      return box;
    };
    const path = [];
    for (let frame = zoomed; frame.parent; frame = frame.parent) path.push(frame);
    this.rows = [];
    this.cursor = this.zoomed = path.reduceRight((parent, frame) => add(frame, parent), add(this.root));
    this.arrangedPixels = this.view.clientWidth;
    const least = zoomed.width * NARROWEST_PX / Math.max(this.arrangedPixels, 100), open = [this.zoomed];
    for (const box of open)
      if (box === this.zoomed || box.frame.first === undefined)
        for (const child of visibleChildren(box.frame, least)) open.push(add(child, box));
    this.canvas.style.height = `${this.rows.length * ROW_PX}px`;
    this.draw();
  }

  /** @param {Box} box */
  moveTo(box) {
    this.cursor = box;
    const top = box.row * ROW_PX;
    this.view.scrollTop = Math.min(top, Math.max(this.view.scrollTop, top + ROW_PX - this.view.clientHeight));
    this.draw();
  }

  draw() {
    const first = Math.floor(this.view.scrollTop / ROW_PX);
    const last = first + Math.ceil(this.view.clientHeight / ROW_PX);
    const shown = new Set(this.rows.slice(Math.max(0, first - SPARE_ROWS), last + SPARE_ROWS).flat()).add(this.cursor);
    const pixels = this.view.clientWidth;
    this.canvas.replaceChildren(...[...shown].map(box => this.elementOf(box, pixels)));
    for (const box of shown) this.canvas.append(...this.foldedMatches(box, pixels));
    this.view.setAttribute("aria-activedescendant", "cursor");
  }

  /**
   * Over a block, those of its ranges that match or have a match inside; one for each pixel.
   * @param {Box} box @param {number} pixels
   */
  foldedMatches({ frame: block, row }, pixels) {
    if (block.first === undefined || row <= this.zoomed.row) return [];
    const byPixel = new Map(block.children.filter(frame => this.leadToMatch.has(frame)).reverse()
      .map(frame => [Math.floor(pixels * frame.start / this.zoomed.frame.width), frame]));
    return [...byPixel.values()].map(frame => this.elementOf({ frame, row, children: [] }, pixels, true));
  }

  /** @param {Box} box @param {number} pixels */
  elementOf(box, pixels, isMatch = this.matches.has(box.frame)) {
    const { frame, row } = box, zoomed = this.zoomed.frame, inside = row > this.zoomed.row;
    const left = inside ? (frame.start - zoomed.start) / zoomed.width : 0, width = inside ? frame.width / zoomed.width : 1;
    const made = coloured(element("div", "frame", element("bdi", "", frame.node.label)), frame.node.label);
    made.style.top = `${row * ROW_PX}px`;
    made.style.width = `${100 * width}%`;
    made.style.setProperty("--left", `${100 * left}%`);
    made.classList.toggle("root", frame === this.root);
    made.classList.toggle("block", frame.first !== undefined);
    made.classList.toggle("valued", /[,(]/.test(frame.node.label));
    made.classList.toggle("above", row < this.zoomed.row);
    made.classList.toggle("zoomed", box === this.zoomed);
    made.classList.toggle("narrow", width * pixels < LABELLED_PX);
    made.classList.toggle("match", isMatch);
    made.setAttribute("role", "treeitem");
    made.ariaLevel = String(row + 1);
    if (box === this.cursor) {
      made.id = "cursor";
      made.setAttribute("aria-describedby", "tooltip");
    }
    made.onclick = () => {
      this.zoom(frame);
      byId("zoomed").scrollIntoView({ block: "nearest" });
    };
    made.onmousemove = event => this.showTooltip(frame, event.clientX, event.clientY);
    made.onmouseleave = () => this.hideTooltip();
    return made;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { cursor } = this, siblings = cursor.parent?.children ?? [cursor], at = siblings.indexOf(cursor);
    switch (event.key) {
      case "ArrowUp": this.moveTo(cursor.parent ?? cursor); break;
      case "ArrowDown": this.moveTo(cursor.children[0] ?? cursor); break;
      case "ArrowLeft": this.moveTo(siblings[at - 1] ?? cursor); break;
      case "ArrowRight": this.moveTo(siblings[at + 1] ?? cursor); break;
      case "Enter": case " ": this.zoom(cursor.frame); break;
      case "Backspace": this.zoom(this.zoomed.frame.parent); break;
      case "Escape": this.zoom(this.root); break;
      case "c": if (this.isRange(cursor.frame)) this.pick(cursor.frame.node); return;
      default: return;
    }
    event.preventDefault();
    reveal(this.view);
    const { left, top } = byId("cursor").getBoundingClientRect();
    this.showTooltip(this.cursor.frame, left, top + ROW_PX / 2);
  }

  /** @param {Frame} frame */
  describe(frame) {
    const facts = this.factsOf(frame);
    if (frame.first !== undefined)
      facts.push(fact("Largest", frame.children.slice(0, NAMED_IN_BLOCK).map(child => child.node.label).join(", ")));
    return [element("strong", "", frame.node.label), element("dl", "", ...facts)];
  }

  /** @param {Frame} frame @param {number} x @param {number} y */
  showTooltip(frame, x, y) {
    const { tooltip } = this, page = document.documentElement, gap = 14;
    tooltip.replaceChildren(...this.describe(frame));
    tooltip.hidden = false;
    const fitsBelow = y + gap + tooltip.offsetHeight < page.clientHeight;
    tooltip.style.left = `${Math.max(0, Math.min(x + gap, page.clientWidth - tooltip.offsetWidth - gap))}px`;
    tooltip.style.top = `${fitsBelow ? y + gap : Math.max(0, y - gap - tooltip.offsetHeight)}px`;
  }

  hideTooltip() {
    this.tooltip.hidden = true;
  }

  /** @param {Frame[] | undefined} matches none when nothing is searched for */
  highlight(matches) {
    this.matches = new Set(matches);
    this.leadToMatch = new Set(matches);
    for (const frame of this.leadToMatch) if (frame.parent) this.leadToMatch.add(frame.parent);
    this.view.classList.toggle("searching", Boolean(matches));
    this.draw();
  }
}
