// A table that draws more of its rows as it is scrolled, with a filter and the chosen row's card.
"use strict";

const ROWS_AT_ONCE = 60;
const LONG_TEXT = 24; // characters

var tables = [];

class Table {
  constructor(root, data) {
    Object.assign(this, { root, data });
    this.columns = data.columns.slice(0, data.listedCount);
    this.ordered = [...Array(data.rowCount).keys()];
    this.input = root.querySelector(".filter input");
    this.scroller = root.querySelector(".scroll");
    this.body = this.scroller.querySelector("tbody");
    this.card = root.querySelector(".card");
    const view = root.querySelector(".view");
    this.stage = view && new Stage(view);

    this.input.addEventListener("input", () => this.refresh());
    this.scroller.addEventListener("scroll", () => {
      const { scrollTop, scrollHeight, clientHeight } = this.scroller;
      if (scrollTop + 2 * clientHeight > scrollHeight) this.drawMore();
    });
    for (const heading of this.scroller.querySelectorAll("th")) {
      heading.addEventListener("click", () => this.sortBy(heading));
    }
    if (this.card) this.listenToRows();
    this.refresh();
    root.removeAttribute("aria-busy");
  }

  listenToRows() {
    this.body.addEventListener("click", ({ target }) => this.pick(target.closest("tr")));
    this.body.addEventListener("keydown", (event) => {
      const line = event.target.closest("tr");
      if (event.key === "ArrowDown" && !line.nextSibling) this.drawMore();
      const next = { ArrowDown: line.nextSibling, ArrowUp: line.previousSibling }[event.key];
      if (!next) return;
      event.preventDefault();
      this.pick(next);
    });
  }

  sortBy(heading) {
    const column = this.columns[heading.cellIndex];
    const before = heading.getAttribute("aria-sort");
    const isAscending = before ? before === "descending" : column.isLowBest || !column.isNumber;
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
    this.ordered = sorted(column, isAscending);
    this.refresh();
  }

  // The card follows the first row, so that typing an id is enough to read its answer.
  refresh() {
    this.rows = this.matching(this.input.value);
    this.root.querySelector("[role=status]").textContent = this.count();
    this.root.querySelector(".elsewhere").replaceChildren(...(this.rows.length ? [] : this.offers()));
    this.body.replaceChildren();
    this.scroller.scrollTop = 0;
    this.drawMore();
    if (!this.card) return;
    this.card.hidden = !this.rows.length;
    if (this.rows.length) this.choose(this.body.rows[0]);
  }

  matching(filter) {
    return filtered(this.ordered, this.columns, filter);
  }

  // A reader cannot know which of a page's tables has the id that they look for.
  offers() {
    const filter = this.input.value;
    return tables.flatMap((other) => {
      const count = other !== this && other.card ? other.matching(filter).length : 0;
      const name = other.scroller.querySelector("table").getAttribute("aria-label");
      const onclick = () => {
        other.input.value = filter;
        other.refresh();
        other.input.focus({ preventScroll: true });
        other.root.scrollIntoView();
      };
      return count ? [element("button", { onclick }, `${name} has ${count.toLocaleString("en")}`)] : [];
    });
  }

  count() {
    const [kept, total] = [this.rows.length, this.data.rowCount];
    const all = `${total.toLocaleString("en")} ${total === 1 ? "row" : "rows"}`;
    if (kept === total) return all;
    return kept ? `${kept.toLocaleString("en")} of ${all}` : `No rows match, of ${all}`;
  }

  drawMore() {
    const start = this.body.rows.length;
    this.body.append(...this.rows.slice(start, start + ROWS_AT_ONCE).map((row) => this.line(row)));
  }

  line(row) {
    const cells = this.columns.map((column, at) => {
      const text = textOf(column, row);
      let content = toned(column, text);
      if (this.card && !at) content = element("button", { tabIndex: -1 }, content);
      const long = column.isClipped ? "clipped" : "long";
      const className = column.isNumber ? "number" : text.length > LONG_TEXT ? long : "";
      return element("td", { className }, content);
    });
    return element("tr", {}, ...cells);
  }

  // The list is at the top of what is scrolled into view, and so stays in sight.
  pick(line) {
    if (!line) return;
    this.choose(line);
    line.querySelector("button").focus({ preventScroll: true });
    line.scrollIntoView({ block: "nearest" });
    this.root.scrollIntoView({ block: "nearest" });
  }

  // Only the chosen row takes the Tab key; the arrow keys go to the others.
  choose(line) {
    if (this.chosen) this.chosen.querySelector("button").tabIndex = -1;
    this.chosen?.removeAttribute("aria-current");
    this.chosen = line;
    line.querySelector("button").tabIndex = 0;
    line.setAttribute("aria-current", "true");
    const row = this.rows[line.sectionRowIndex];
    if (row === this.described) return;
    this.described = row;
    const columns = this.data.card.map((at) => this.data.columns[at]);
    describe(this.card.querySelector(".facts"), columns, row);
    this.stage?.show(this.data.scenes[row]);
  }
}

// A browser scrolls only to what is out of sight, and not to what a sticky bar covers.
addEventListener("keyup", ({ key, target }) => {
  if (key === "Tab" && !target.closest("nav")) target.scrollIntoView({ block: "nearest" });
});

(async () => {
  for (const root of document.querySelectorAll(".table")) {
    tables.push(new Table(root, await unpack(root.querySelector("script").textContent)));
  }
})();
