// Reads the rows that an HTML table or an ARIA grid has drawn, with each cell in its column.

import { ancestry, extentOf, isDrawn, parentOf, plain } from "../sight.js";
import { contentOf, partsOf } from "./texts.js";

const GRIDS = "[role=table], [role=grid], [role=treegrid]";
export const ANY_TABLE = `table:not([role=none], [role=presentation]), ${GRIDS}`;
const ROWS = "tr, [role=row]";
const CELLS = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
const WIDEST = 1000;
const TOP_ROWS = 50; // which show how a table is built
const SPLIT_WITHIN = 4; // levels between a table of headers and the box that also holds its body
const SORT_MARKS = /[▲▼△▽▴▾↑↓⇅↕⬆⬇\p{Co}]/gu;

const is = (node, selector) => plain(node).matches(selector);
export const canvasAround = (table) => table.closest("canvas");
export const isShownTable = (table) => isDrawn(canvasAround(table) ?? table);

// The innermost table. A grid may be built of several, and is then the whole.
export function tableAround(element) {
  const chain = ancestry(element);
  const inner = chain.findIndex((node) => is(node, ANY_TABLE));
  if (inner < 0) return undefined;
  const cell = chain.findIndex((node, index) => index > inner && is(node, CELLS));
  return chain.slice(inner, cell < 0 ? undefined : cell).findLast((node) => is(node, GRIDS)) ?? chain[inner];
}

function rowsIn(table, most) {
  const [rows, fallback] = [new Set(), canvasAround(table)];
  const visit = (node) => {
    for (const part of partsOf(node)) {
      if (rows.size >= most) return;
      if (part.role === "columnheader") rows.add(node);
      else if (!is(part, ROWS)) is(part, CELLS) || visit(part);
      else if (part.ariaHidden !== "true" && (fallback || isDrawn(part))) rows.add(part);
    }
  };
  visit(table);
  return [...rows];
}

function cellsIn(row) {
  const within = (node) => partsOf(node).flatMap((part) => (is(part, CELLS) && !(part.role === "columnheader" && part.querySelector("[role=columnheader]")) ? [part] : within(part)));
  const cells = within(row);
  return (cells.length ? cells : partsOf(row)).filter((cell) => getComputedStyle(cell).display !== "none");
}

const namesColumn = (cell) => cell.role === "columnheader" || (cell.localName === "th" && cell.scope !== "row" && cell.role !== "rowheader");
const isBold = (cell) => [cell, ...cell.querySelectorAll("*")].some((each) => Number(getComputedStyle(each).fontWeight) >= 600 && each.textContent.trim() === cell.textContent.trim());

// A row of headers may have an empty corner, or a box that ticks every row.
const isHeader = ({ row, cells }) =>
  parentOf(row)?.localName === "thead" || (cells.some(namesColumn) && cells.every((cell) => namesColumn(cell) || !cell.textContent.trim()));
// Below its headers, a grid may have a row of fields that filter the others.
const isFilter = ({ row }, heads) => row.localName !== "tr" && heads.some((head) => parentOf(head.row) === parentOf(row)) && /filter/i.test(row.className);
// An empty row may keep the room of those that are not drawn.
const isSpacer = ({ row, cells }) => cells.length < 2 && !row.ariaRowIndex && !row.textContent.trim() && !row.querySelector("[class], img, input, slot");

function sectionsOf(table, most = Infinity) {
  const lines = rowsIn(table, most).map((row) => ({ row, cells: cellsIn(row) })).filter((line) => !isSpacer(line));
  const feet = lines.filter(({ row }) => parentOf(row)?.localName === "tfoot");
  const rest = lines.filter((line) => !feet.includes(line));
  const firstData = rest.findIndex((line) => !isHeader(line));
  const columns = Math.max(...rest.slice(0, TOP_ROWS).map(({ cells }) => cells.length));
  // A heading across the table, below its headers or among its rows, is kept as a row.
  const isGroup = (line, index) => line.row.localName === "tr" && parentOf(line.row)?.localName !== "thead" && !line.row.ariaRowIndex && ((firstData >= 0 && index > firstData) || (index > 0 && line.cells.length === 1 && columns > 1));
  const heads = rest.filter((line, index) => isHeader(line) && !isGroup(line, index));
  const [first, second] = rest;
  if (!heads.length && second && first.cells.length > 1 && first.cells.every(isBold) && !second.cells.every(isBold)) heads.push(first);
  const filters = rest.slice(0, TOP_ROWS).filter((line) => isFilter(line, heads));
  return { heads, feet, filters, body: rest.filter((line) => !heads.includes(line) && !filters.includes(line)) };
}

// Pages keep headers in sight by giving them a table of their own. This is the nearest table before or after.
function otherHalf(table, direction) {
  for (const box of ancestry(table).slice(1, SPLIT_WITHIN + 1)) {
    const tables = [...plain(box).querySelectorAll("table")].filter((each) => isDrawn(each) && (each === table || !table.contains(each)));
    const other = tables[tables.indexOf(table) + direction];
    if (!other) continue;
    const [upper, lower] = (direction > 0 ? [table, other] : [other, table]).map((each) => each.getBoundingClientRect());
    return lower.top - upper.bottom < 20 ? other : undefined;
  }
}

const hasHeight = ({ row }) => extentOf(row).getBoundingClientRect().height > 2;

export function withItsBody(table) {
  const below = table.localName === "table" && !hasRows(table) && otherHalf(table, 1);
  return below && !sectionsOf(below, TOP_ROWS).heads.some(hasHeight) ? below : table;
}

function headsOf(table, own) {
  const above = table.localName === "table" && !own.some(hasHeight) && otherHalf(table, -1);
  const { heads, body } = above ? sectionsOf(above, TOP_ROWS) : { heads: [], body: [] };
  return heads.length && !body.length ? heads : own;
}

// For each line, its cells by column. A cell that spans is in every place that it covers.
function placed(lines, columnAt = undefined) {
  let reaching = [];
  return lines.map(({ row, cells }, index) => {
    if (index && parentOf(row) !== parentOf(lines[index - 1].row)) reaching = [];
    const places = reaching.map((above) => above && above.until > index && above.cell);
    let column = 0;
    for (const cell of cells) {
      while (places[column]) column++;
      column = columnAt?.(cell, cells) ?? (Number(cell.ariaColIndex) || column + 1) - 1;
      const width = Math.min(Math.max(cell.colSpan ?? 1, Number(cell.ariaColSpan)) || 1, WIDEST);
      const height = cell.rowSpan === 0 ? Infinity : Math.max(cell.rowSpan ?? 1, Number(cell.ariaRowSpan));
      for (const end = column + width; column < end; column++) [places[column], reaching[column]] = [cell, { cell, until: index + height }];
    }
    return places;
  });
}

// Where a grid draws only some columns and numbers none, a cell is in the column of the header above it.
function byGeometry(heads) {
  const edges = heads.flatMap(({ cells }) => cells.map((cell) => cell.getBoundingClientRect()));
  if (heads.some(({ row }) => row.localName === "tr" || row.ariaRowIndex)) return undefined;
  return (cell, cells) => {
    if (cells.length === edges.length || cell.ariaColIndex) return undefined;
    const { left } = cell.getBoundingClientRect();
    const column = edges.findIndex((edge) => edge.width && left + 3 >= edge.left && left + 3 < edge.right);
    return column < 0 ? undefined : column;
  };
}

// Some grids number their cells through, but count their headers from the first that is drawn.
function overItsCell({ cells }) {
  const numbered = cells.filter((cell) => cell.ariaColIndex).map((cell) => [cell.getBoundingClientRect(), Number(cell.ariaColIndex) - 1]);
  return (header, headers) => {
    const { left, width } = header.getBoundingClientRect();
    const below = numbered.filter(([rect]) => width > 0 && Math.abs(rect.left - left) < 3 && Math.abs(rect.width - width) < 3);
    return header.localName === "th" && below.length === 1 && headers.length === cells.length ? below[0][1] : undefined;
  };
}

const isTool = (element) => element.matches("input, select, textarea, svg, [role=menu], [role=checkbox], [role=separator], [role=tooltip]");
export const headerText = (cell) => contentOf(cell, isTool).text.replace(SORT_MARKS, "").replace(/\s+/g, " ").trim();

function namesOf(heads, line = undefined) {
  const titles = [];
  const layers = placed(heads, line && overItsCell(line));
  for (const places of layers) {
    const isTitle = layers.length > 1 && places.length > 1 && new Set(places).size === 1;
    if (!isTitle) places.forEach((cell, column) => cell && (titles[column] ??= new Set()).add(headerText(cell)));
  }
  return Object.fromEntries(titles.flatMap((parts, column) => [[column, [...parts].filter(Boolean).join(" / ")]]));
}

export const hasRows = (table) => sectionsOf(table, TOP_ROWS).body.length > 0;

export function gridNames(table) {
  return Object.values(namesOf(headsOf(table, sectionsOf(table, TOP_ROWS).heads)));
}

// `wanted` picks the rows whose cells are read.
export function readGrid(table, wanted) {
  const { heads: own, body, feet, filters } = sectionsOf(table);
  const heads = headsOf(table, own);
  const names = namesOf(heads, body[0]);
  const places = placed(body, byGeometry(heads));
  const width = Math.max(Object.keys(names).length, ...places.slice(0, TOP_ROWS).map((each) => each.length));
  const read = new Map();
  const content = (cell) => read.get(cell) ?? read.set(cell, contentOf(cell)).get(cell);
  const header = Object.values(names).join();
  const from = wanted(body.map(({ row }) => row));
  const lines = body.slice(from).flatMap(({ row, cells }, index) => {
    if (cells.length > 1 && cells.every(namesColumn) && cells.map(headerText).join() === header) return [];
    const own = places[from + index];
    // A note across the table is no value of each column.
    const across = cells.length === 1 && width > 1 && new Set(own).size === 1 && own.length > 1;
    const entries = (across ? cells : own).flatMap((cell, column) => (cell ? [[column, content(cell)]] : []));
    return [{ element: row, index: Number(row.ariaRowIndex ?? cells[0]?.ariaRowIndex) || null, cells: Object.fromEntries(entries), across }];
  });
  const numbered = new Set([...own, ...feet, ...filters].map(({ row }) => row.ariaRowIndex ?? row));
  const footer = feet.map(({ cells }) => cells.map((cell) => contentOf(cell).text).filter(Boolean).join(" | ")).filter(Boolean).join("; ");
  return { names, lines, footer, declared: Math.max(Number(table.ariaRowCount) - numbered.size, 0) };
}
