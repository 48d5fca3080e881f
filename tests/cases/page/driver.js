// What a test's steps can do to the page and read from it. It runs before the page's own script.
const said = [];
const say = (...words) => said.push(words.join(" "));
addEventListener("error", event => say("ERROR", event.message));
addEventListener("securitypolicyviolation", event => say("BLOCKED", event.blockedURI));

const one = selector => document.querySelector(selector);
const all = selector => [...document.querySelectorAll(selector)];
const texts = selector => all(selector).map(found => found.textContent).join("|");
const named = (selector, text) => all(selector).find(found => found.textContent === text);
const frame = label => named(".frame", label);
const span = label => Math.round(100 * frame(label).offsetWidth / one("#frames").offsetWidth);
const rows = section => all(`${section} tbody tr`).map(row => [...row.cells].map(cell => cell.textContent).join("|")).join("\n");
const hover = label => frame(label).dispatchEvent(new MouseEvent("mousemove"));
const press = (...keys) => keys.forEach(key => one("#flame").dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })));
const pick = label => named("#ranges .name", label).click();

// The titles of the table of ranges, each after its group's: "Per call Max".
function titles() {
  const groups = all("#ranges .groups > *").flatMap(cell => Array(cell.colSpan).fill(cell.textContent));
  return all("#ranges th button").map((title, i) => `${groups[i] ?? ""} ${title.textContent}`.trim());
}

const column = title => texts(`#ranges tbody td:nth-child(${titles().indexOf(title) + 1})`);
const sort = title => all("#ranges th button")[titles().indexOf(title)].click();

function search(query) {
  one("#search").value = query;
  one("#search").dispatchEvent(new Event("input"));
}

function choose(selector, value) {
  one(selector).value = value;
  one(selector).dispatchEvent(new Event("change"));
}

function centre(target) {
  const { left, top, width, height } = target.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

function middle(target) {
  target.scrollIntoView({ block: "nearest" });
  return centre(target);
}

// The graph follows a change of its width or its scroll at the next frame, and replaces its elements then.
const drawn = () => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));

// On the screen, with nothing over it.
const inView = target => target.contains(document.elementFromPoint(centre(target).x, centre(target).y));

const brightness = property => Number(getComputedStyle(document.body)[property].match(/\d+/g)[1]);

// What the address is to keep.
const view = () => [texts(".zoomed"), `[${one("#search").value}]`, texts("#ranges [aria-sort]"), texts("#ranges .name"),
  `[${texts("#details:not([hidden]) h2")}]`].join(" ");

const nanoseconds = text => parseFloat(text) * 1000 ** ["ns", "\u00b5s", "ms", "s"].indexOf(text.split(" ")[1]);

// The chooser's threads or ranks, less their times and ids.
const options = () => all("#part option").map(option => option.text.replace(/:.*/, "").replace(/(process|thread) \d+/g, "$1 N")).sort().join("|");

const box = target => target.getBoundingClientRect();

// What has the focus, and whether it can be seen. In the graph that is the cursor.
function focused() {
  const active = document.activeElement;
  if (active === document.body) return "LOST";
  return `${active.id || active.textContent}${inView(active.querySelector("#cursor") ?? active) ? "" : " HIDDEN"}`;
}

// The texts of which a part lies beyond the screen, or beyond their cell or table.
function cut() {
  return all("td, dd, th button").filter(target => {
    const text = new Range();
    text.selectNodeContents(target);
    const { left, right, width } = box(text);
    return width && [target, target.closest(".table"), document.documentElement].some(edge => edge && (left < box(edge).left - 1 || right > box(edge).right + 1));
  }).map(target => target.textContent).join("|") || "nothing is cut";
}
