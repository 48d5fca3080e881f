// The search box of both pages.

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
searchBox.oninput = () => address.set({ search: searchBox.value }, true);
addEventListener("keydown", event => {
  if (event.key !== "/" || event.target === searchBox) return;
  event.preventDefault();
  searchBox.focus();
});

/**
 * Puts the address's search into the box, and gives its test; none if it is empty.
 * @returns {((range: RangeRow) => boolean) | undefined}
 */
function currentSearch() {
  if (searchBox.value !== address.get("search")) searchBox.value = address.get("search");
  const query = searchBox.value.trim().toLowerCase();
  if (!query) return undefined;
  return range => [range.label, range.domain, range.category].some(text => text?.toLowerCase().includes(query));
}
