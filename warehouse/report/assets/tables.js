// Sort a table by a click on a heading, and filter its rows.
"use strict";

const collator = new Intl.Collator("en", { numeric: true });

function sortRows(table, heading) {
  const isNumber = heading.classList.contains("number");
  const before = heading.ariaSort;
  const isDescending = before ? before === "ascending" : isNumber;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = isDescending ? "descending" : "ascending";

  const sign = isDescending ? -1 : 1;
  const rows = [...table.tBodies[0].rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    // Empty cells come last in both directions.
    if (!a.textContent || !b.textContent) return !a.textContent - !b.textContent;
    if (isNumber) return sign * (a.dataset.value - b.dataset.value);
    return sign * collator.compare(a.textContent, b.textContent);
  });
  table.tBodies[0].append(...rows);
}

function filterRows(table, text) {
  const words = text.toLowerCase().split(/\s+/);
  for (const row of table.tBodies[0].rows) {
    const content = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
    row.hidden = !words.every((word) => content.includes(word));
  }
}

for (const block of document.querySelectorAll(".table")) {
  const table = block.querySelector("table");
  for (const button of table.tHead.querySelectorAll("button")) {
    button.addEventListener("click", () => sortRows(table, button.parentElement));
  }
  block.querySelector("input").addEventListener("input", (event) => {
    filterRows(table, event.target.value);
  });
}
