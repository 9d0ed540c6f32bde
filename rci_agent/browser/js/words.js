// The words that a person sees: those of text nodes, of styles, and of a canvas's fallback.

import { isClear, showsIn } from "./sight.js";

const ICON_FONT = /icon|awesome|glyph|symbols/i;
const NO_BREAK = "\xa0";
const FALLBACK_CELLS = 2000;
const range = document.createRange();

export const cleaned = (text) => text.toWellFormed().replace(/[\0-\x08\x0b\x0e-\x1f]/g, "");
export const isMonospaced = (style) => /mono|courier|consolas|menlo|monaco/i.test(style.fontFamily);

function isLegible({ style, background, inSvg, color = style.color, visibility = style.visibility }) {
  const ink = inSvg ? style.fill : color;
  if (visibility !== "visible" || parseFloat(style.fontSize) < 3) return false;
  return isClear(ink) ? style.backgroundClip === "text" : ink !== background;
}

// Where the text is `exact`, spaces that a person sees become no-break spaces, which nothing folds.
export function textOf(node, around) {
  const { style, exact } = around;
  let words = node.data;
  const blank = !(exact ? /[^ \t\r\n]/ : /\S/).test(words);
  const keepsSpaces = (around.keepsSpaces ??= style.whiteSpaceCollapse !== "collapse");
  if (blank && !keepsSpaces) return " ";
  if (!blank) {
    if (!(around.legible ??= isLegible(around))) return "";
    if (!around.inPlainSight) {
      range.selectNodeContents(node);
      if (!showsIn(range.getBoundingClientRect(), around.clip)) return "";
    }
    if (style.webkitTextSecurity !== "none") return "•••";
  }
  if (!exact) return cleaned(keepsSpaces ? words : words.replace(/\s+/g, " "));
  words = words.replace(/[\u200b\ufeff]/g, "");
  return cleaned(keepsSpaces ? words.replaceAll(" ", NO_BREAK) : words.replace(/[ \t\r\n]+/g, " "));
}

// An icon font draws a word such as "delete" as one picture.
export function ligatureOf(element, style) {
  const only = element.firstChild;
  if (!(only instanceof Text) || only.nextSibling || !/^\s*[a-z\d_]{3,40}\s*$/.test(only.data)) return "";
  return ICON_FONT.test(style.fontFamily.split(",")[0]) ? only.data.trim().replaceAll("_", " ") : "";
}

// The words of a `::before` or an `::after`, given its style.
export function generatedText(style, around) {
  const [content] = style.content.split(/ \/ (?=")/);
  const strings = [...content.replace(/\w+\((?:"(?:[^"\\]|\\.)*"|[^)])*\)/g, "").matchAll(/"((?:[^"\\]|\\.)*)"/g)];
  const unescaped = (_, code, char) => char ?? String.fromCodePoint(parseInt(code, 16));
  const words = strings.map(([, part]) => part.replace(/\\(?:([\da-f]{1,6}) ?|(.))/g, unescaped)).join("").replace(/[\p{Co}\p{Cf}]/gu, "");
  if (!words.trim() || style.display === "none" || style.opacity < 0.05 || style.height === "0px") return "";
  const behind = isClear(style.backgroundColor) ? around : { background: style.backgroundColor, inSvg: false };
  const offScreen = parseFloat(style.textIndent) < -99 || style.clip.startsWith("rect") || style.transform.startsWith("matrix(0, 0");
  return isLegible({ style, background: behind.background, inSvg: behind.inSvg }) && !offScreen && !ICON_FONT.test(style.fontFamily.split(",")[0]) ? cleaned(words.replace(/\s+/g, " ")) : "";
}

// The number that the browser draws before an item of a numbered list.
export function itemNumber(item, style) {
  const list = item.parentElement;
  if (style.display !== "list-item" || style.listStyleType !== "decimal" || list?.localName !== "ol") return "";
  const items = [...list.children].filter((each) => each.localName === "li");
  const first = list.reversed && !list.hasAttribute("start") ? items.length : list.start;
  return `${item.value || first + (list.reversed ? -1 : 1) * items.indexOf(item)}. `;
}

// How text in an editor is set apart from that around it, where its tag does not say so.
export function formatOf(element, style, outerStyle) {
  if (/^(b|strong|i|em|u|s|del|a|h\d|th)$/.test(element.localName)) return "";
  const lines = style.textDecorationLine;
  return [
    style.fontWeight >= 600 && outerStyle.fontWeight < 600 && "b",
    style.fontStyle === "italic" && outerStyle.fontStyle !== "italic" && "i",
    lines.includes("underline") && "u",
    lines.includes("line-through") && "s",
  ].filter(Boolean).join(" ");
}

// What a canvas offers to screen readers. Bare text is only an apology to old browsers.
export function fallbackOf(canvas) {
  let budget = FALLBACK_CELLS;
  function read(node) {
    if (node instanceof Text) return cleaned(node.data.replace(/\s+/g, " "));
    if (!(node instanceof HTMLElement) || node.matches("script, style, form, [hidden], [aria-hidden=true]") || --budget < 0) return "";
    const cell = node.matches("td, th, [role$=cell], [role$=header]");
    const row = node.matches("tr, [role=row]");
    const block = !cell && (row || !getComputedStyle(node).display.startsWith("inline"));
    return { t: "div", ...(cell && { cell: "1", gap: "1" }), ...(row && { row: "1" }), ...(block && { block: "1" }), inside: [...node.childNodes].map(read) };
  }
  return canvas.querySelector("table, ul, ol, [role]") ? [...canvas.children].map(read) : [];
}
