// A sortable table.

/** A browser takes seconds to lay out the rows of a large trace, so they come in batches. */
const BATCH = 100, SUMMARY_BATCH = 16;
/** A table that has less room than this for its columns is stacked by the style sheet. */
const FIGURE_PX = 70, NAME_PX = 110;
const collator = new Intl.Collator("en", { numeric: true });

/** @template Row @param {Column<Row>} column */
const columnId = ({ group, title }) => `${group ?? ""} ${title}`.toLowerCase().replace("%", "share").match(/\w+/g)?.join("-") ?? "";

/**
 * A column's title where its group's heading is not above it.
 * @template Row @param {Column<Row>} column
 */
const longTitle = ({ group, title }) => group ? `${group}: ${title.replace(/^\w(?![A-Z])/, first => first.toLowerCase())}` : title;

/**
 * @template Row
 * @param {string} title @param {(row: Row) => number | undefined} value @param {Column<Row>["show"]} show @param {string} [group]
 * @returns {Column<Row>}
 */
const figures = (title, value, show, group) => ({ title, group, type: "number", value, show });

/**
 * @template Row
 * @param {(row: Row) => number | undefined} value @param {Whole} whole @param {string} [group]
 */
const shares = (value, whole, group) => figures(`% of ${whole.name}`, value, ns => shareBar(ns, whole.ns), group);

/**
 * The domain and category, where any range has one.
 * @template Row @param {Row[]} rows @param {(row: Row) => RangeRow} rangeOf
 */
function placeColumns(rows, rangeOf) {
  /** @type {Column<Row>[]} */
  const columns = [
    { title: "Domain", type: "text", value: row => rangeOf(row).domain || undefined },
    { title: "Category", type: "text", value: row => rangeOf(row).category },
  ];
  return columns.filter(column => rows.some(column.value));
}

/** @template Row */
class Table {
  /** @type {Row[]} */
  rows = [];
  limit = BATCH;
  isReversed = false;
  order = "";
  body = element("tbody", "");
  more = button("more", () => {
    const shown = this.limit;
    this.limit *= 2;
    this.draw();
    const first = this.body.children[shown].children[0];
    moveFocus(first.querySelector("button") ?? /** @type {HTMLElement} */ (first));
  });

  /**
   * @param {Column<Row>[]} columns
   * @param {string} usualOrder a column's id, or empty for the order given
   * @param {TableOptions} options
   */
  constructor(columns, usualOrder, { key, batch = BATCH, empty = "No ranges" } = {}) {
    this.key = key;
    this.empty = empty;
    this.batch = batch;
    this.columns = columns;
    this.usualOrder = usualOrder;
    this.sorted = columns.find(column => columnId(column) === usualOrder);
    this.headers = columns.map(column => element("th", column.type, button("", () => {
      const order = `${column === this.sorted && !this.isReversed ? "-" : ""}${columnId(column)}`;
      if (key) address.set({ [key]: order });
      else this.show(this.rows, order);
    }, column.title)));
    columns.forEach(({ group }, i) => group && this.headers[i].children[0].setAttribute("data-group", group));
    const head = element("thead", "", element("tr", "", ...this.headers));
    if (columns.some(column => column.group)) head.prepend(this.groupRow());
    this.element = element("div", "listing", element("div", "table", element("table", "", head, this.body)), this.more);
    this.element.style.setProperty("--need", `${sum(columns, column => column.type === "number" ? FIGURE_PX : NAME_PX)}px`);
  }

  groupRow() {
    const row = document.createElement("tr");
    row.className = "groups";
    this.columns.forEach(({ group, type }, i) => {
      if (group && group === this.columns[i - 1]?.group) row.cells[row.cells.length - 1].colSpan++;
      else row.append(group ? element("th", "", element("span", "", group)) : element("td", type));
    });
    return row;
  }

  /** @param {Row[]} rows @param {string} order a column's id, after a "-" for the other way round */
  show(rows, order = this.key ? address.get(this.key) : this.order) {
    this.order = order;
    const asked = this.columns.find(column => columnId(column) === order.replace(/^-/, ""));
    const sorted = this.sorted = asked ?? this.columns.find(column => columnId(column) === this.usualOrder);
    this.isReversed = Boolean(asked) && order.startsWith("-");
    const sign = (sorted?.type === "number") === this.isReversed ? 1 : -1;
    this.rows = rows.map(row => ({ row, key: sorted?.value(row) })).sort(({ key: a }, { key: b }) => {
      if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
      return sign * (typeof a === "number" ? a - Number(b) : collator.compare(a, String(b)));
    }).map(({ row }) => row);
    this.headers.forEach((header, i) => {
      header.ariaSort = this.columns[i] !== sorted ? null : sign < 0 ? "descending" : "ascending";
    });
    this.limit = this.batch;
    this.draw();
    return this.element;
  }

  draw() {
    this.body.replaceChildren();
    for (const row of this.rows.slice(0, this.limit))
      this.body.append(element("tr", "", ...this.columns.map(column => {
        const value = column.value(row);
        if (value === undefined || value === "" && !column.show) return element("td", column.type);
        const cell = element("td", column.type, (column.show ?? String)(value, row));
        cell.dataset.title = longTitle(column);
        return cell;
      })));
    if (!this.rows.length) this.body.append(element("tr", "", element("td", "muted", this.empty)));
    this.more.hidden = this.rows.length <= this.limit;
    this.more.textContent = `Show more (${count(this.limit)} of ${count(this.rows.length)} shown)`;
  }
}
