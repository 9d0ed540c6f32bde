// Keeps each cell of a table or a grid in its column.

import { isApparent } from "./sight.js";

const CELL_ROLES = new Set(["cell", "gridcell", "columnheader", "rowheader"]);
const WIDEST_SPAN = 50;

export const isRow = (tag, role) => tag === "tr" || role === "row";
export const isCell = (role, display) => display === "table-cell" || CELL_ROLES.has(role);
export const namesColumns = (row) => row.parentElement?.localName === "thead" || (row.querySelector("th, [role=columnheader]") && !row.querySelector("td, [role$=cell]"));

// A column's header often shows its buttons for sorting and filtering only under the mouse.
export function hidesButtons(element, tag, role) {
  return (tag === "th" || role === "columnheader") && [...element.querySelectorAll("button, [role=button]")].some((button) => !isApparent(button));
}

// Follows the rows of one table, and the cells that reach down from one into the next.
export class Columns {
  #rowsLeft = [];
  #row;
  #column = 0;
  #owed = "";

  startRow(row) {
    const follows = row.previousElementSibling === this.#row;
    this.#rowsLeft = follows ? this.#rowsLeft.map((left) => left - 1) : [];
    [this.#row, this.#column, this.#owed] = [row, 0, ""];
  }

  // A row that a cell reaches into makes no sense without the one above it.
  get continued() {
    return this.#rowsLeft.some((left) => left > 0);
  }

  // The columns to pass over before this cell: "<" is taken by the cell on its left, and "^" by the one above.
  place(cell) {
    let passed = this.#owed;
    for (; this.#rowsLeft[this.#column] > 0; this.#column++) passed += "^";
    const width = Math.min(Number(cell.colSpan ?? cell.ariaColSpan) || 1, WIDEST_SPAN);
    const height = cell.rowSpan === 0 ? Infinity : Number(cell.rowSpan ?? cell.ariaRowSpan) || 1;
    for (let count = 0; count < width; count++) this.#rowsLeft[this.#column++] = height;
    this.#owed = "<".repeat(Math.max(width - 1, 0));
    return passed;
  }
}
