// Finds the record that an element belongs to: its row, card or dialog, or else the page.

import { offer } from "./calls.js";
import { labelOf, squeeze } from "./marks.js";
import { element } from "./pointing.js";
import { ancestry, parentOf, plain } from "./sight.js";

const LONGEST_WORDS = 1000; // far more than is ever shown, so that a secret is whole when it is hidden
const SHORT_DIALOG = 80;
const MOST_PIECES = 8;
const ROWS = "tr, [role=row]";
const ITEMS = "li, article, [role=listitem], [role=article], [role=treeitem]";
const DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";
const MENUS = "menu, [role=menu], [role=listbox], [role=menubar], [role=toolbar], [role=tablist], nav";
const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading], legend";
const BUTTONS = "button, [role=button], a[class*=button], a[class*=btn], select, script, style, [role=menu], [role=listbox]";
const SECTIONS = `${ITEMS}, ${DIALOGS}, ${ROWS}, section, nav, aside, form, fieldset`;
const FIELDS = "input:not([type=checkbox], [type=radio], [type=submit], [type=button], [type=hidden]), select, textarea";
const TICKED = "tr:has(> td:first-child input[type=checkbox]:checked), [role=row][aria-selected=true]";
const BESIDE_A_TITLE = 100; // characters; a block with more than this besides its heading is a thing of its own
const TICKED_NAMED = 3;
const AGES = /\b(\d+|an?) ?[a-z]+ ago\b|\bjust now\b/gi; // they change while a person reads the question

const textOf = (node) => squeeze(node?.innerText);
const headingIn = (node, kinds) => [...node.querySelectorAll(kinds)].find((each) => each.checkVisibility() && textOf(each));

// The first visible texts in a record, without those of its buttons, and of `control` unless it is the title.
export function wordsOf(record, control, most = MOST_PIECES) {
  const pieces = [];
  const visit = (node) => {
    if (pieces.length >= most || (node === control && pieces.length)) return;
    if (node.nodeType === Node.TEXT_NODE) return void (squeeze(node.data) && pieces.push(squeeze(node.data)));
    if (!(node instanceof Element) || (node !== record && node.matches(BUTTONS))) return;
    if (!node.checkVisibility({ visibilityProperty: true }) && getComputedStyle(node).display !== "contents") return;
    const slotted = node instanceof HTMLSlotElement && node.assignedNodes({ flatten: true });
    for (const child of slotted || (node.shadowRoot ?? node).childNodes) visit(child);
  };
  visit(record);
  return pieces.join(" ");
}

// One of several like siblings, which each have a control like this one.
function isCard(node, control) {
  const twin = (other) =>
    other?.localName === node.localName &&
    other.classList[0] === node.classList[0] &&
    [...other.querySelectorAll(control.localName)].some((each) => textOf(each) === textOf(control) && each.className === control.className);
  return twin(node.previousElementSibling) || twin(node.nextElementSibling);
}

// A layer that lies over the page, whether or not it says that it is a dialog.
export const isDialog = (node) => plain(node).matches(DIALOGS) || (/modal|dialog/i.test(plain(node).getAttribute("class")) && getComputedStyle(node).position === "fixed");

function titleOf(dialog, control) {
  const title = headingIn(dialog, HEADINGS) ?? headingIn(dialog, "[class*=title]");
  const named = (dialog.ariaLabelledByElements ?? []).map(textOf).join(" ").trim() || textOf(title);
  if (dialog.querySelector(FIELDS)) return named || dialog.ariaLabel || wordsOf(dialog, control, 1); // its other words are labels
  // A title such as "Confirm" leaves it to the text below to say what is meant.
  const words = wordsOf(dialog, control).replace(/\s*[×✕✖]/g, "");
  return (words.length <= SHORT_DIALOG ? words : named) || named || words || dialog.ariaLabel || "";
}

function kindOf(node, control) {
  if (node.matches(ROWS)) return "row";
  // A page may wrap all that it shows in one article, and lays out its fields in like blocks.
  const isItem = node.matches(ITEMS) && !(node.localName === "article" && !node.parentElement?.querySelector(":scope > article ~ article"));
  return isItem || (!control.matches(FIELDS) && isCard(node, control)) ? "card" : "";
}

// The one heading that stands over the control, and over nothing else in particular. A wrong one is worse than none.
function headingOver(control) {
  for (let branch = control; branch.parentElement && branch !== document.body; branch = branch.parentElement) {
    const over = [];
    for (let block = branch.previousElementSibling; block; block = block.previousElementSibling) {
      const heading = block.matches(HEADINGS) ? block : block.querySelector(HEADINGS);
      if (!heading?.checkVisibility() || !textOf(heading) || heading.closest(SECTIONS)?.contains(control) === false) continue;
      const isTwin = block.classList[0] && block.classList[0] === branch.classList[0];
      if (!isTwin && !block.querySelector("button, input") && textOf(block).length <= textOf(heading).length + BESIDE_A_TITLE) over.push(heading);
    }
    const main = over.length > 1 ? over.filter((each) => each.localName === "h1") : over;
    if (main.length === 1) return textOf(main[0]);
  }
  return "";
}

// A button above a table acts on the rows that are ticked.
function tickedRows(control) {
  if (!control.matches("button, [role=button], [role=menuitem], input[type=submit], a")) return { ticked: [], tickedCount: 0 };
  const rows = [...(control.form ?? document).querySelectorAll(TICKED)].filter((row) => row.checkVisibility() && !row.closest("thead"));
  return { ticked: rows.slice(0, TICKED_NAMED).map((row) => wordsOf(row, control).slice(0, LONGEST_WORDS)), tickedCount: rows.length };
}

// A labelled field or option is no record, though it has like siblings.
function tellsMore(words, control) {
  const label = control.matches("input[type=checkbox], input[type=radio]") ? "" : labelOf(control) || control.ariaLabel;
  const isField = control.matches("input, select, textarea") && label && words.startsWith(label);
  return !isField && ![textOf(control), labelOf(control)].includes(squeeze(words.replace(AGES, "")));
}

// `kind` is "row", "card", "dialog" or "page". `inLayer` says that the control is in a menu or a dialog, which
// lies far from the record whose button opened it.
export function recordOf(control) {
  const chain = ancestry(parentOf(control));
  const menu = chain.findLastIndex((node) => node.matches(MENUS));
  const found = (kind, node, words) => ({ kind, node, words: squeeze(words.slice(0, LONGEST_WORDS).replace(AGES, "")), inLayer: chain.some((each) => each.role === "menu" || isDialog(each)) });
  for (const node of chain.slice(menu + 1)) {
    if (isDialog(node)) return found("dialog", node, titleOf(node, control));
    const kind = kindOf(node, control);
    const words = kind && ((kind === "card" && textOf(headingIn(node, HEADINGS))) || wordsOf(node, control));
    if (/[\p{L}\d]/u.test(words) && tellsMore(words, control)) return found(kind, node, words);
  }
  return found("page", document.body, headingOver(control) || squeeze(document.title));
}

offer({
  recordOf(id) {
    const { kind, words, inLayer } = recordOf(element(id));
    return { kind, words, inLayer, ...(kind === "page" && tickedRows(element(id))) };
  },
});
