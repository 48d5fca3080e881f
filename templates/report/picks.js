// What the panel can show: a range, a kernel or a CUDA call. The address holds the one that is picked.

const PICKS = ["range", "kernel", "call"], SHORT = { batch: 6 };

/** @param {string} kind one of PICKS, or none to close the panel */
const setPick = (kind = "", id = "") => address.set(Object.fromEntries(PICKS.map(each => [each, each === kind ? id : ""])));

/** @param {RangeRow} range */
const rangeId = range => JSON.stringify([range.domain, range.label, range.kind]);

/** @param {RangeRow} range */
const pickRange = range => setPick("range", rangeId(range));

/** @param {Profile} profile */
const pickedRange = profile => address.get("range") ? profile.ranges.find(range => rangeId(range) === address.get("range")) : undefined;

/** @param {RangeRow} range */
const rangeButton = range => button("name", () => pickRange(range), swatch(range.label), fullName(range));

/** @param {string} call */
const callButton = call => button("name", () => setPick("call", call), call);

/** @param {GpuRow} row */
function kernelButton({ name, kernel = "" }) {
  const made = button("name", () => setPick("kernel", kernel), name);
  made.title = kernel;
  return made;
}

/** @param {...(Node | string)} title */
const panelHeading = (...title) => element("div", "heading", element("h2", "", ...title), button("", () => setPick(), "Close"));

/** @param {string} className @param {string} title @param {...HTMLElement} contents */
const titled = (className, title, ...contents) => element("div", className, element("h3", "", title), ...contents);

/** Gives the focus back to what had it before the panel. */
let returnFocus = rememberFocus();

/** @param {HTMLElement[] | undefined} contents none closes it @param {boolean} isNewPick */
function showDetails(contents, isNewPick) {
  const panel = byId("details"), opener = document.activeElement, hadFocus = panel.contains(opener);
  panel.hidden = !contents;
  panel.replaceChildren(...contents ?? []);
  if (!contents && hadFocus) returnFocus();
  if (!contents || !isNewPick) return;
  panel.scrollTop = 0;
  if (!hadFocus && opener && opener !== document.body) {
    returnFocus = rememberFocus();
    reveal(opener);
  }
  panel.focus({ preventScroll: true });
}

// Esc closes the panel wherever the focus is, before it can reset the graph or empty the search box.
addEventListener("keydown", event => {
  if (event.key !== "Escape" || byId("details").hidden) return;
  event.preventDefault();
  event.stopPropagation();
  setPick();
}, { capture: true });
