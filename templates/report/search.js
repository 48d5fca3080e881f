// The search box of both pages.

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
searchBox.oninput = () => address.set({ search: searchBox.value }, true);
addEventListener("keydown", event => {
  if (event.key !== "/" || event.target === searchBox) return;
  event.preventDefault();
  searchBox.focus();
});

/**
 * A browser shows a run of spaces as one, and that is what a user copies from the page.
 * @param {string} text
 */
const asSearched = text => text.trim().replace(/\s+/g, " ").toLowerCase();

/**
 * Puts the address's search into the box, and gives its test of a row's names; none if it is empty.
 * @returns {Matcher | undefined}
 */
function currentSearch() {
  if (searchBox.value !== address.get("search")) searchBox.value = address.get("search");
  const query = asSearched(searchBox.value);
  if (!query) return undefined;
  return names => names.some(name => name && asSearched(name).includes(query));
}

/** @param {RangeRow} range */
const namesOf = range => [fullName(range), range.domain, range.category];

/** @param {GpuNamed} row */
const gpuNamesOf = row => [row.name, row.kernel];

/**
 * Says how many rows of a section's table match, and leads there.
 * @param {string} id @param {number} found @param {number} all @param {string} noun
 */
const foundButton = (id, found, all, noun) => button("name", () => goTo(id), `${count(found)} of ${counted(all, noun)}`);

/** @param {(Node | string)[][]} clauses */
const showFound = clauses => byId("found").replaceChildren(...clauses.flatMap((clause, i) => i ? ["; ", ...clause] : clause));
