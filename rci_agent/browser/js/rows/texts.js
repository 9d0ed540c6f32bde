// The text and the links of one cell, as a person would copy them.

import { isConcealed } from "../editing.js";
import { childrenOf, isDrawn, isMasked, isToggle, plain } from "../sight.js";
import { cleaned, generatedText, ligatureOf } from "../words.js";

const NO_TEXT = new Set("script style noscript template datalist title desc".split(" "));
const LOADING = /^(loading|fetching|processing|please wait|wird geladen|chargement|cargando)( [\p{L} ]{1,30})?[.…\s]*$/iu;

export const saysLoading = (text) => LOADING.test(text);
export const partsOf = (node) => [...childrenOf(node)].filter((child) => child instanceof Element);
export const drawnParts = (node) => partsOf(node).flatMap((part) => (part.localName === "slot" ? drawnParts(part) : isDrawn(part) ? [part] : []));
const isDotted = (style) => style.webkitTextSecurity !== "none";
const tidied = (text) => cleaned(text.replace(/[^\S\n]+/g, " ").replace(/ ?\n[\n ]*/g, "\n").replace(/[\u200b\ufeff]/g, "").trim());

export function linkOf(element) {
  const written = element.localName === "a" && element.getAttribute("href")?.trim();
  return written && written !== "#" && typeof element.href === "string" && !/^(javascript|data):/.test(element.href) ? element.href : "";
}

// Undefined for an element that is no field.
function valueIn(element, tag) {
  if (tag === "select") return [...element.selectedOptions].map((option) => option.label).join("; ");
  if (tag !== "input" && tag !== "textarea") return /^(checkbox|switch)$/.test(element.role) && !element.textContent.trim() ? element.ariaChecked : undefined;
  return isToggle(element) ? String(element.checked) : isConcealed(element) ? "•••" : element.value;
}

// What only stands in for words, such as a picture's label, counts in a cell that has none.
// `leaveOut` is asked about each element inside. Reading stops after `most` characters.
export function contentOf(cell, leaveOut = (_) => false, most = Infinity) {
  const links = [];
  let [text, standIn] = ["", ""];

  function visit(node, depth) {
    const element = plain(node);
    const tag = element.localName;
    if (NO_TEXT.has(tag) || text.length > most || (depth && leaveOut(element))) return;
    if (tag === "br") return void (text += "\n");
    const style = getComputedStyle(node);
    const { display } = style;
    if (display === "none") return;
    const link = linkOf(element);
    if (link && !links.includes(link)) links.push(link);
    const value = valueIn(element, tag);
    if (value !== undefined) return void (text += isDotted(style) ? " ••• " : ` ${value ?? ""} `);
    if (depth && isForReaders(element, style)) return void (standIn ||= ligatureOf(element, style) || element.textContent);
    if (depth) standIn ||= element.getAttribute("alt") || element.ariaLabel || element.getAttribute("title") || element.ariaValueNow || "";
    const gap = tag === "tr" || tag === "li" ? "\n" : display === "inline" || display === "contents" ? "" : " ";
    text += gap;
    const before = text.length;
    for (const child of childrenOf(node)) {
      if (child instanceof Element) visit(child, depth + 1);
      else if (child instanceof Text) text += wordsIn(child, style);
    }
    if (text.length === before && !standIn) standIn = styledWords(node);
    text += gap;
  }

  visit(cell, 0);
  return { text: tidied(text) || tidied(standIn), links };
}

function wordsIn({ data }, style) {
  if (!/\S/.test(data)) return " ";
  if (style.visibility !== "visible") return "";
  if (isDotted(style)) return "•••";
  return style.whiteSpaceCollapse === "collapse" ? data.replace(/\s+/g, " ") : data;
}

function isForReaders(element, style) {
  if (style.opacity === "0" || ligatureOf(element, style)) return true;
  if (style.position !== "absolute") return false;
  const rect = element.getBoundingClientRect();
  return isMasked(style, new DOMRect()) || (rect.width <= 1 && style.overflow === "hidden") || parseFloat(style.left) < -999;
}

function styledWords(node) {
  const pseudos = ["::before", "::after"].map((which) => getComputedStyle(node, which)).filter((style) => style.content !== "none");
  // On a narrow screen a table puts each column's name before its cells.
  return node.hasAttribute("data-label") ? "" : pseudos.map((style) => generatedText(style, { background: "" })).join("");
}
