// Reads a part of the page as phrases: the texts that a person takes each as one thing, such as a cell or a name.

import { isConcealed } from "./editing.js";
import { squeeze } from "./marks.js";
import { ancestry, childrenOf, isDrawn, isMasked, plain } from "./sight.js";
import { namesColumns } from "./tables.js";
import { ligatureOf } from "./words.js";

export const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading], legend, caption, [class*=title], [class*=Title]";
export const CELLS = "td, th, [role=cell], [role=gridcell], [role=rowheader], [role=columnheader]";
const BUTTONS = "button, [role=button], a[class*=button], a[class*=btn]";
const TEXT_FIELDS = "textarea, select, input:not([type=checkbox], [type=radio], [type=submit], [type=button], [type=hidden], [type=file])";
// A search marks the part of a name that it has found, and that part is no name of its own.
const STRESSED = "mark, b, strong, em, u, [class*=highlight], [class*=match]";
const LONGEST_PHRASE = 2000;
const HEADER_REACH = 4;

export const hasWords = (text) => /[\p{L}\d]/u.test(text);
const standsOff = (style) => ["marginLeft", "marginRight", "paddingLeft", "paddingRight"].some((side) => parseFloat(style[side]) >= 2);

// Each phrase has its `text`, the element that is its `holder`, and whether it is the `first` of its line.
// A line is one phrase, and so is each part of it that has an element of its own.
export function phrasesIn(nodes, skips = (_) => false) {
  const phrases = [];
  let line = []; // of texts with their holders, and of the edges of inline elements between them

  function endLine() {
    const parts = partsOf(line).filter((part) => hasWords(part.text));
    const whole = parts.length > 1 && { text: squeeze(line.map((each) => each.text ?? (each.apart ? " " : "")).join("")), holder: parts[0].holder, first: true, joined: true };
    phrases.push(...parts.map((part, index) => ({ ...part, first: !index })), ...(whole ? [whole] : []));
    line = [];
  }

  function visit(node, holder) {
    if (node instanceof Text) return void line.push({ text: node.data.replace(/[\u200b\ufeff]/g, ""), holder });
    if (!(node instanceof Element)) return;
    if (skips(node)) return endLine();
    const [element, style] = [plain(node), getComputedStyle(node)];
    if (style.display === "none" || style.contentVisibility === "hidden" || style.visibility !== "visible" || ligatureOf(element, style)) return;
    if (style.position === "absolute" && isMasked(style, element.getBoundingClientRect())) return;
    if (element.matches(TEXT_FIELDS)) {
      endLine();
      // What was searched for says nothing of what was found.
      const searches = /search|filter/i.test([element.type, element.role, element.ariaLabel, element.placeholder, element.name].join());
      const text = searches || isConcealed(node) ? "" : squeeze(element.localName === "select" ? element.selectedOptions[0]?.label : element.value);
      return void (text && phrases.push({ text, holder: node, first: true, field: true }));
    }
    const inline = /^(inline|contents)$/.test(style.display) && element.localName !== "br" && !element.matches(BUTTONS);
    const edge = () => (inline ? line.push({ apart: standsOff(style), stressed: element.matches(STRESSED) }) : endLine());
    edge();
    for (const child of childrenOf(node)) visit(child, node);
    edge();
  }

  for (const node of nodes) visit(node, node.parentElement);
  endLine();
  return phrases.filter((phrase) => phrase.text.length <= LONGEST_PHRASE);
}

// A line falls apart at an element's edge, unless that edge lies within a word or a name.
function partsOf(line) {
  const parts = [];
  let edges = [];
  for (const each of line) {
    const last = parts.at(-1);
    if (each.text === undefined) edges.push(each);
    else if (!each.text.trim()) last && (last.text += each.text);
    else {
      const spaced = last && /\s/.test(last.text.at(-1) + each.text[0]);
      const betweenWords = last && /[\p{L}\d]\s*$/u.test(last.text) && /^\s*[\p{L}\d]/u.test(each.text);
      const goesOn = !edges.length || (!edges.some((edge) => edge.apart) && (!spaced || (betweenWords && edges.some((edge) => edge.stressed))));
      if (last && goesOn) last.text += each.text;
      else parts.push({ ...each });
      edges = [];
    }
  }
  return parts.map((part) => ({ ...part, text: squeeze(part.text) }));
}

export const isOnButton = (phrase) => Boolean(phrase.holder?.closest(BUTTONS));

// The header over a cell. It goes by where the two are drawn, since a grid may keep its headers in another table.
export function columnOf(element, headersOf = new Map()) {
  const cell = ancestry(element).find((node) => plain(node).matches(CELLS));
  const table = cell?.closest("table, [role=table], [role=grid], [role=treegrid]");
  if (!table) return "";
  if (!headersOf.has(table)) headersOf.set(table, headersOver(table));
  const { left, right } = cell.getBoundingClientRect();
  const middle = (left + right) / 2;
  return headersOf.get(table).findLast(({ rect }) => rect.left <= middle && middle < rect.right)?.text ?? "";
}

function headersOver(table) {
  for (const around of ancestry(table).slice(0, HEADER_REACH)) {
    const rows = [...plain(around).querySelectorAll("thead > tr, tr:first-child, [role=row]:has([role=columnheader])")].filter((row) => isDrawn(row) && namesColumns(row));
    // Another table's headers count only if it has nothing else.
    const own = rows.filter((row) => (around === table ? (row.closest("table") ?? table) === table || table.localName !== "table" : !row.closest("table")?.querySelector("td")));
    const headers = own.flatMap((row) => [...row.querySelectorAll(CELLS)]).map((cell) => {
      const phrases = phrasesIn([cell]).filter((phrase) => !phrase.field);
      const text = (phrases.find((phrase) => !isOnButton(phrase)) ?? phrases[0])?.text ?? "";
      return { rect: cell.getBoundingClientRect(), text: squeeze(text.replace(/[\u2190-\u21ff\u25b2-\u25c5\u2b06\u2b07]/g, "")) };
    });
    if (headers.some((header) => header.text)) return headers.filter((header) => header.text);
  }
  return [];
}
