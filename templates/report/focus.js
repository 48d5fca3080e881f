// Keeps the keyboard's focus on the page, and in view. Drawing replaces the elements that had it, and
// a browser would then start again from the top. So the focus is remembered by its text and by what
// lay around it, and goes to the button that took its place, or else to the nearest part that is left.

/** @param {Element} target */
const canFocus = target => target.getClientRects().length > 0 && !target.matches(":disabled");

/**
 * Gives a function that brings the focus back to where it is now.
 * @returns {() => void}
 */
function rememberFocus() {
  const focused = document.activeElement;
  if (!(focused instanceof HTMLElement) || focused === document.body) return () => undefined;
  /** @type {HTMLElement[]} */
  const around = [];
  for (let at = focused.parentElement; at; at = at.parentElement) if (at.id) around.push(at);
  return () => {
    const home = around.find(canFocus) ?? byId("search");
    const twin = () => [...home.querySelectorAll("button")].find(other => other.textContent === focused.textContent && canFocus(other));
    moveFocus(canFocus(focused) ? focused : twin() ?? home.closest("section")?.querySelector("[role=tree]:not([hidden])") ?? home);
  };
}

/** @param {HTMLElement} target */
function moveFocus(target) {
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  reveal(target);
}

/**
 * Scroll padding keeps it clear of the search bar, whose height follows what it has found.
 * The style sheet does the same for the panel and a table's names.
 * @param {Element} target
 */
function reveal(target) {
  const finder = byId("finder"), isSticky = getComputedStyle(finder).position === "sticky";
  document.documentElement.style.setProperty("--finder", `${isSticky ? finder.offsetHeight : 0}px`);
  if (!isSticky || !finder.contains(target))
    (target.querySelector(":scope > #frames > #cursor") ?? target).scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** @param {string} id of a section */
function goTo(id) {
  moveFocus(/** @type {HTMLElement} */ (byId(id).querySelector("h2")));
  byId(id).scrollIntoView();
}

/** @param {() => void} draw */
function keepingFocus(draw) {
  const restore = rememberFocus();
  draw();
  const focused = document.activeElement;
  if (!focused || focused === document.body || !canFocus(focused)) restore();
  else if (focused.matches(":focus-visible")) reveal(focused);
}

// Scrolling under a pressed mouse button would lose the click, so only the keyboard's moves are followed.
addEventListener("focusin", ({ target }) => {
  if (target instanceof Element && target.matches(":focus-visible")) reveal(target);
});
