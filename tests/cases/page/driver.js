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
const column = title => texts(`#ranges td:nth-child(${named("#ranges th", title).cellIndex + 1})`);
const sort = title => named("#ranges th button", title).click();
const hover = label => frame(label).dispatchEvent(new MouseEvent("mousemove"));
const press = (...keys) => keys.forEach(key => one("#flame").dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })));

function search(query) {
  one("#search").value = query;
  one("#search").dispatchEvent(new Event("input"));
}

function drive(steps) {
  addEventListener("load", () => {
    try {
      steps();
    } catch (error) {
      say("ERROR", error);
    }
    document.documentElement.dataset.said = btoa(String.fromCharCode(...new TextEncoder().encode(said.join("\n"))));
  });
}
