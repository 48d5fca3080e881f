// Elements and figures, as both pages show them.

/** @param {string} id */
const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Strings become text nodes, which is what keeps users' labels from being markup.
 * @param {string} tag @param {string} className @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} name @param {Node | string} value */
const fact = (name, value) => element("div", "", element("dt", "", name), element("dd", "", value));

/** @param {string} className @param {() => void} act @param {...(Node | string)} children */
function button(className, act, ...children) {
  const made = element("button", className, ...children);
  made.onclick = act;
  return made;
}

/** @template Item @param {Item[]} items @param {(item: Item) => number | undefined} value */
const sum = (items, value) => items.reduce((all, item) => all + (value(item) ?? 0), 0);

/** @param {number} value @param {number} step @param {string[]} units */
function scaled(value, step, units) {
  let unit = 0;
  for (; Math.round(value) >= step && unit < units.length - 1; unit++) value /= step;
  return `${value.toFixed(!unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${units[unit]}`;
}

/** @param {number} ns */
const time = ns => scaled(ns, 1000, ["ns", "\u00b5s", "ms", "s"]);
/** @param {number} bytes */
const size = bytes => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
/** @param {number} number */
const count = number => number.toLocaleString("en-US");

/**
 * A small share keeps a digit.
 * @param {number} part @param {number} whole
 */
function percent(part, whole = 1) {
  const share = whole ? 100 * part / whole : 0;
  if (share && share < 0.001) return "<0.001%";
  return `${share.toFixed(share >= 0.095 || !share ? 1 : share >= 0.0095 ? 2 : 3)}%`;
}

/** @param {number} ns @param {Whole} whole */
const timeAndShare = (ns, whole) => `${time(ns)} (${percent(ns, whole.ns)} of ${whole.name})`;
/** @param {number} number @param {string} noun */
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
/** @param {string} text */
const capitalized = text => text.replace(/^./, first => first.toUpperCase());
/**
 * Most labels start with their domain.
 * @param {Named} range
 */
const fullName = ({ domain, label }) => !domain || label.startsWith(`${domain}::`) ? label : `${label} [${domain}]`;
/** @param {Named} a @param {Named} b */
const sameName = (a, b) => a.label === b.label && a.domain === b.domain;

/** @param {number} part @param {number} whole */
function shareBar(part, whole) {
  const bar = element("span", "share", percent(part, whole));
  bar.style.setProperty("--share", `${100 * part / (whole || 1)}%`);
  return bar;
}

/**
 * Gives the functions of one Lib::Class one hue, the same in every report.
 * @param {HTMLElement} target @param {string} label
 */
function coloured(target, label) {
  const owner = label.split("(")[0].replace(/::[^:]*$/, "");
  let hash = 0;
  for (let i = 0; i < owner.length; i++) hash = Math.imul(hash ^ owner.charCodeAt(i), 0x9e3779b1);
  target.style.setProperty("--hue", String((hash >>> 8) % 360));
  return target;
}

const OUTSIDE = "(outside any range)";
const KINDS = { scoped: "", unique: "span", mark: "mark" };

/** @param {RangeRow} range */
const tagsOf = range => [KINDS[range.kind], range.throttled ? "throttled" : ""].filter(Boolean).map(tag => element("span", "tag", tag));

/** @param {string} label */
const swatch = label => coloured(element("span", "swatch"), label);
