// A sortable table that holds elements only for the rows in view.

const ROW_HEIGHT = 24;
const WIDEST_COLUMN = 60; // characters

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children); // strings become text, never markup
  return made;
}

class Grid {
  // Each of `columns` has a name, cells, and whether they are numeric. A row is an index into the cells.
  constructor(root, columns, onSelect = () => {}) {
    Object.assign(this, { root, columns, onSelect, selected: -1, keep: () => true });
    this.order = Array.from(columns[0].cells.keys());
    this.headers = columns.map((column) => {
      const button = element("button", {}, column.name);
      const header = element("div", { role: "columnheader", class: column.numeric ? "number" : "" }, button);
      button.onclick = () => this.sort(column, header.ariaSort ? header.ariaSort === "ascending" : column.numeric);
      return header;
    });
    this.body = element("div", { role: "rowgroup" });
    root.append(element("div", { role: "row", "aria-rowindex": 1 }, ...this.headers), this.body);
    root.style.setProperty("--row", `${ROW_HEIGHT}px`);
    root.style.setProperty("--columns", columns.map(Grid.width).join(" "));
    root.onscroll = () => this.draw();
    root.onkeydown = (event) => this.key(event);
    this.body.onclick = ({ target }) => {
      const row = target.closest("[role=row]");
      if (row) this.select(this.shown[row.ariaRowIndex - 2]);
    };
    new ResizeObserver(() => this.draw()).observe(root);
    this.filter(this.keep);
  }

  static width({ name, cells }) {
    const longest = cells.reduce((most, cell) => Math.max(most, String(cell).length), name.length + 2);
    return `calc(${Math.min(longest, WIDEST_COLUMN)}ch + 1rem)`;
  }

  sort(column, descending) {
    const sign = descending ? -1 : 1;
    if (column.numeric) {
      const keys = column.cells.map((cell) => sign * Number(String(cell).replace("inf", "Infinity")));
      this.order.sort((a, b) => isNaN(keys[a]) - isNaN(keys[b]) || keys[a] - keys[b] || 0);
    } else {
      const { compare } = new Intl.Collator("en", { numeric: true });
      const ranks = new Map([...new Set(column.cells)].sort(compare).map((text, rank) => [text, sign * rank]));
      const keys = column.cells.map((text) => ranks.get(text));
      this.order.sort((a, b) => keys[a] - keys[b]);
    }
    this.headers.forEach((header, index) => {
      header.ariaSort = this.columns[index] !== column ? null : descending ? "descending" : "ascending";
    });
    this.filter(this.keep);
  }

  filter(keep) {
    this.keep = keep;
    this.shown = this.order.filter(keep);
    this.root.ariaRowCount = this.shown.length + 1;
    this.body.style.height = `${this.shown.length * ROW_HEIGHT}px`;
    this.root.scrollTop = 0;
    this.draw();
  }

  select(row) {
    const { root } = this;
    const top = this.shown.indexOf(row) * ROW_HEIGHT;
    this.selected = row;
    root.scrollTop = Math.min(top, Math.max(root.scrollTop, top + 2 * ROW_HEIGHT - root.clientHeight));
    this.draw();
    this.onSelect(row);
  }

  key(event) {
    const page = Math.floor(this.root.clientHeight / ROW_HEIGHT) - 1;
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity, Enter: 0 };
    if (event.target !== this.root || !(event.key in steps) || !this.shown.length) return;
    event.preventDefault();
    const place = this.shown.indexOf(this.selected) + steps[event.key];
    this.select(this.shown[Math.max(0, Math.min(place, this.shown.length - 1))]);
  }

  draw() {
    const { root } = this;
    const first = Math.floor(root.scrollTop / ROW_HEIGHT);
    const rows = this.shown.slice(first, first + Math.ceil(root.clientHeight / ROW_HEIGHT) + 1);
    this.body.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.body.replaceChildren(...rows.map((row, index) => this.line(row, first + index)));
    root.setAttribute("aria-activedescendant", rows.includes(this.selected) ? `${root.id}-${this.selected}` : "");
  }

  line(row, place) {
    const cells = this.columns.map(({ cells, numeric }) =>
      element("div", { role: "gridcell", ...(numeric ? { class: "number" } : { title: cells[row] }) }, cells[row]),
    );
    const state = { "aria-rowindex": place + 2, "aria-selected": row === this.selected };
    return element("div", { role: "row", id: `${this.root.id}-${row}`, ...state }, ...cells);
  }
}
