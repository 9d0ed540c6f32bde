// How words lie within their box, and the short way to read an element that holds nothing else.

import { isClear, isMasked, rootOf } from "./sight.js";
import { register } from "./snapshot.js";
import { isMonospaced, ligatureOf, textOf } from "./words.js";

const WORD_TAGS = new Set("span code em strong b i u var kbd samp cite small sub sup".split(" "));
export const GAP_PX = 3;

export const standsApart = (style) => parseFloat(style.marginLeft) >= GAP_PX || parseFloat(style.marginRight) >= GAP_PX;

// Whether no text of its own can lie outside the area in which it could be seen.
export function keepsTextInSight(element, style, display, isClipped) {
  if (display === "inline") return true;
  if (style.textIndent !== "0px") return false;
  if (!isClipped || style.overflow === "auto") return true;
  return element.scrollWidth <= element.clientWidth && element.scrollHeight <= element.clientHeight && display !== "contents";
}

export function pseudoOf(node, which) {
  const style = getComputedStyle(node, which);
  return style.content !== "none" && style;
}

// Most elements of a long page only colour a few words. Those need far fewer questions than the rest.
// Returns false, having written nothing, for any element that may be more than that.
export function readAsWords(node, outer, out, reading) {
  const { extent, fresh, eventsOf } = reading;
  const { localName: tag, firstChild: text } = node;
  if (!outer.inPlainSight || !WORD_TAGS.has(tag) || !text || text.nextSibling) return false;
  if (outer.editor || outer.inSvg || outer.itemsAct || outer.covered || extent.ahead(node) !== undefined) return false;
  if (node.getAttributeNames().some((name) => name !== "class") || eventsOf(node).length || rootOf(node)) return false;
  const style = getComputedStyle(node);
  const { color, visibility, backgroundColor: paint } = style;
  if (style.display !== "inline" || style.position !== "static" || visibility !== "visible" || isMasked(style, null, "static")) return false;
  if (style.cursor !== (outer.cursor ??= outer.style.cursor) || style.marginLeft[0] === "-" || style.backgroundImage !== "none") return false;
  if (pseudoOf(node, "::before") || pseudoOf(node, "::after")) return false;
  const code = outer.code || (outer.exact && tag !== "code" && isMonospaced(style));
  const painted = !isClear(paint);
  const inner = { style, color, visibility, code, cursor: outer.cursor, exact: outer.exact, inPlainSight: true, background: painted ? paint : outer.background };
  const inside = [];
  if (text instanceof Text) {
    const words = ligatureOf(node, style) ? "" : textOf(text, inner);
    if (!(inner.exact ? words : words.trim())) return false;
    if (words.length > 1) extent.spend(words.length);
    inside.push(words);
  } else if (!readAsWords(text, inner, inside, reading)) return false;
  const marks = { t: tag, n: String(register(node)), inside };
  if (!outer.exact && (node.nextSibling || node.previousSibling) && standsApart(style)) marks.gap = "1";
  if (fresh.has(node)) marks.fresh = "1";
  if (!code && painted && paint !== outer.background) marks.paint = paint;
  if (!code && color !== outer.color) marks.ink = color;
  out.push(marks);
  return true;
}
