// Writes what a person could see, by scrolling alone, as HTML of marked <e> elements.

import { across } from "./bridge.js";
import { Refusal, offer } from "./calls.js";
import {
  ICON_PX, SHAPES, actOf, boxText, eventsOf, isToggle, pictureOf, rootOf, scrollMark, shapeMarks, squeeze,
  stateMarks, valueMarks,
} from "./marks.js";
import { ancestry, topmostAt } from "./pointing.js";
import { watched } from "./watch.js";

const UNSEEN_TAGS = new Set("script style noscript template head defs title desc datalist".split(" "));
const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
const DEEPEST = 120;
const FAR_AWAY_PX = 3000;
const MOST_SHAPES = 150;

export const ids = new WeakMap();
const refs = new WeakMap();
let lastId = 0;
let firstFreeRef = 1;
export const shown = new Map();
export const active = new Set();

const escapeHtml = (text) =>
  String(text).toWellFormed().replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`).replace(/[\0-\x08\x0b\x0e-\x1f]/g, "");
const isClear = (colour) => /^rgba\(.*, 0(\.0\d*)?\)$/.test(colour);
export const overlap = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

function showsIn(rect, clip) {
  const { left, top, right, bottom } = overlap(rect, clip);
  return right - left > 1 && bottom - top > 1;
}

export function register(element) {
  if (!ids.has(element)) ids.set(element, ++lastId);
  shown.set(ids.get(element), element);
  return ids.get(element);
}

/** @param {Marks} marks */
function tagged(marks, inner) {
  let html = "<e";
  for (const key in marks) if (marks[key]) html += ` ${key}="${marks[key] === true ? 1 : escapeHtml(marks[key])}"`;
  return `${html}>${inner}</e>`;
}

// The area in which an element's content can come into view.
function clipWithin(element, style, rect, clip) {
  if (style.overflow === "visible" || style.display === "inline" || style.display === "contents") return clip;
  if (element === document.body || element === document.documentElement) return clip;
  const inner = overlap(rect, clip);
  if (!showsIn(rect, clip)) return inner;
  if (style.overflowX === "visible") Object.assign(inner, { left: clip.left, right: clip.right });
  if (style.overflowY === "visible") Object.assign(inner, { top: clip.top, bottom: clip.bottom });
  const [x, y] = [element.scrollWidth, element.scrollHeight];
  if (/auto|scroll/.test(style.overflowX)) Object.assign(inner, { left: rect.right - x - 20, right: rect.left + x + 20 });
  if (/auto|scroll/.test(style.overflowY)) Object.assign(inner, { top: rect.bottom - y - 20, bottom: rect.top + y + 20 });
  return inner;
}

function isMasked(style, rect) {
  const positioned = style.position === "absolute" || style.position === "fixed";
  return (
    style.opacity < 0.05 ||
    /inset\((50|100)%|circle\(0/.test(style.clipPath) ||
    (positioned && (/^rect\([01]px, [01]px/.test(style.clip) || rect.left + scrollX > FAR_AWAY_PX))
  );
}

export function childrenOf(element) {
  if (element.localName === "details" && !element.open) return element.querySelectorAll(":scope > summary");
  if (["svg", "g"].includes(element.localName) && element.children.length <= MOST_SHAPES) {
    // In reading order: the order of drawing is not something that a person sees.
    const parts = [...element.children].map((part) => [part, part.getBoundingClientRect()]);
    const row = (rect) => Math.round((rect.top + rect.bottom) / 16);
    return parts.sort(([, a], [, b]) => row(a) - row(b) || a.left - b.left).map(([part]) => part);
  }
  const slotted = element.assignedNodes?.();
  return slotted?.length ? slotted : (rootOf(element) ?? element).childNodes;
}

export function snapshot(firstRef, leaveOut) {
  if (watched.settled !== document) throw Object.assign(new Refusal("a new document has just arrived"), { gone: true });
  const documentId = watched.id;
  if (!document.documentElement) return { html: "", nextRef: firstRef ?? 1, documentId, status: 0, title: "", address: location.href };
  const skipped = new Set(leaveOut ? document.querySelectorAll(leaveOut) : []);
  const range = document.createRange();
  const viewport = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  const rightToLeft = getComputedStyle(document.documentElement).direction === "rtl";
  const page = { ...EVERYWHERE, top: -scrollY, left: rightToLeft ? innerWidth - document.documentElement.scrollWidth : -scrollX };
  let nextRef = firstRef ?? firstFreeRef;
  let shapes = 0;
  shown.clear();
  active.clear();
  across("startReading");

  function text(node, { style, clip, background, inSvg }) {
    if (!/\S/.test(node.data)) return style.whiteSpace.startsWith("pre") ? escapeHtml(node.data) : " ";
    const ink = inSvg ? style.fill : style.color;
    if (style.visibility !== "visible" || parseFloat(style.fontSize) < 3) return "";
    if (isClear(ink) ? style.backgroundClip !== "text" : ink === background) return "";
    range.selectNodeContents(node);
    if (!showsIn(range.getBoundingClientRect(), clip)) return "";
    let words = style.whiteSpace.startsWith("pre") ? node.data : node.data.replace(/\s+/g, " ");
    if (style.webkitTextSecurity !== "none") words = "•••";
    return escapeHtml(words);
  }

  function options(select) {
    const offered = [...select.options].filter((option) => getComputedStyle(option).display !== "none");
    const marks = (option) => ({ t: "option", n: register(option), value: option.value, selected: option.selected, disabled: option.disabled });
    return offered.map((option) => tagged(marks(option), escapeHtml(option.label))).join("");
  }

  function visit(element, outer) {
    const tag = element.localName;
    if (UNSEEN_TAGS.has(tag) || skipped.has(element)) return "";
    const style = getComputedStyle(element);
    // Pages hide these inputs and show a styled stand-in.
    const hasStandIn = tag === "input" && (element.type === "file" || (isToggle(element) && standIn(element)));
    if (style.display === "none" && !hasStandIn) return "";
    if (tag === "br") return "\n";
    const rect = element.getBoundingClientRect();
    if (isMasked(style, rect) && !hasStandIn && !isToggle(element) && tag !== "select") return "";

    const { position, display } = style;
    const clip = position === "fixed" && !outer.transformed ? viewport : position === "absolute" || position === "fixed" ? outer.anchorClip : outer.clip;
    const shape = outer.inSvg && SHAPES.has(tag);
    const extent = shape ? new DOMRect(rect.x - 1, rect.y - 1, rect.width + 2, rect.height + 2) : rect;
    const seen = hasStandIn || (style.visibility === "visible" && showsIn(extent, clip));
    const events = eventsOf(element);
    const scroll = seen && tag !== "select" && scrollMark(element, style);
    const drawing = tag === "svg" && Math.max(rect.width, rect.height) > ICON_PX;
    const ownAct = actOf(element, style, outer.style, events);
    // Nobody's goal is to resize a dialog, and its eight handles would crowd the view.
    if (/resize/.test(style.cursor) && element.closest("dialog, [role=dialog]")) return "";
    let act = seen ? ownAct : "";
    if (seen && !act && (shape || drawing || tag === "canvas")) act = shape ? "click" : "grab";
    if (seen && !act) act = scroll ? "scroll" : outer.itemsAct;
    const unpainted = shape && (style.fill === "none" || style.fillOpacity === "0") && style.stroke === "none";
    if (shape && (unpainted || Math.max(rect.width, rect.height) < 3 || ++shapes > MOST_SHAPES)) return "";

    const inline = display.startsWith("inline") || display === "contents" || display === "table-cell" || style.float !== "none";
    /** @type {Marks} */
    const marks = { t: tag, n: register(element), block: outer.inSvg ? shape : !inline && !outer.inRow && !hasStandIn };
    marks.gap = !marks.block && display !== "inline" && display !== "contents";
    marks.cell = display === "table-cell";
    marks.role = element.role;
    const paint = style.backgroundColor;
    const painted = !isClear(paint);
    if (seen && painted && paint !== outer.background) marks.paint = paint;
    if (outer.style && style.color !== outer.style.color) marks.ink = style.color;
    if (act) {
      active.add(element);
      if (!refs.has(element)) refs.set(element, nextRef++);
      Object.assign(marks, { act, ref: refs.get(element), scroll }, valueMarks(element, style, act, events), stateMarks(element, act));
      marks.editable = element.isContentEditable;
    }

    const transformed = style.transform !== "none";
    const innerClip = clipWithin(element, style, rect, clip);
    const inner = {
      style,
      clip: innerClip,
      anchorClip: position !== "static" || transformed ? innerClip : outer.anchorClip,
      transformed: outer.transformed || transformed,
      // Over a picture or another layer, the colour behind the text is not known.
      background: drawing || style.backgroundImage !== "none" ? "" : painted ? paint : position === "absolute" || position === "fixed" ? "" : outer.background,
      inSvg: outer.inSvg ? tag !== "foreignObject" : drawing,
      inRow: display.endsWith("flex") && style.flexDirection.startsWith("row"),
      itemsAct: ["grab", "click"].includes(ownAct) && holdsItems(element) ? ownAct : "",
      dx: outer.dx + (element === document.scrollingElement ? 0 : element.scrollLeft),
      dy: outer.dy + (element === document.scrollingElement ? 0 : element.scrollTop),
      depth: outer.depth + 1,
    };
    let html = "";
    if (tag === "select") html = seen ? options(element) : "";
    else if (tag === "iframe" || tag === "frame") marks.frame = seen;
    else if (tag !== "textarea" && tag !== "canvas" && (tag !== "svg" || drawing) && style.contentVisibility !== "hidden") {
      for (const child of childrenOf(element)) {
        if (child.nodeType === Node.TEXT_NODE) html += text(child, inner);
        else if (child.nodeType === Node.ELEMENT_NODE) html += visit(child, inner);
      }
    }
    if (!seen && !html.trim()) {
      shown.delete(marks.n);
      return marks.block && tag !== "span" ? tagged({ t: tag, block: true }, "") : "";
    }

    const bare = !html.trim();
    if (seen && (act || bare || position === "absolute")) {
      marks.box = boxText(rect, outer.dx, outer.dy);
      marks.floating = position === "absolute";
      marks.name = squeeze(element.ariaLabel || element.getAttribute("alt") || element.getAttribute("title") || (tag === "svg" && element.querySelector("title")?.textContent) || "");
      // Words that a button keeps for screen readers are its name.
      if (act === "control" && !marks.name && !/>[^<\s]|^[^<\s]/.test(html.replace(/\s/g, ""))) marks.name = squeeze(element.innerText);
      marks.classes = element.getAttribute("class");
      marks.outlined = ["Top", "Left", "Right", "Bottom"].every((side) => parseFloat(style[`border${side}Width`]) > 0);
      if (bare && painted && marks.outlined) marks.paint = paint;
      if (bare || !element.textContent.trim()) marks.picture = pictureOf(element, style);
    }
    if (shape && seen) Object.assign(marks, { box: "" }, shapeMarks(element, style, rect));
    return outer.depth > DEEPEST && !act && !marks.frame ? html : tagged(marks, html);
  }

  const canvas = getComputedStyle(document.documentElement).colorScheme.includes("dark") || window !== top ? "" : "rgb(255, 255, 255)";
  const html = visit(document.documentElement, { clip: page, anchorClip: page, background: canvas, dx: scrollX, dy: scrollY, depth: 0 });
  firstFreeRef = nextRef;
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const status = arrival?.responseStatus ?? 0;
  return { html, nextRef, documentId, status, layer: coveringLayer(), title: document.title, address: location.href };
}

// A fixed element over the whole window, with controls beneath it: a cookie wall, or a dialog's backdrop.
function coveringLayer() {
  const corners = [[0.02, 0.02], [0.9, 0.02], [0.02, 0.6], [0.9, 0.6]];
  const [layer, ...others] = corners.map(([x, y]) =>
    ancestry(topmostAt(x * innerWidth, y * innerHeight)).find((node) => getComputedStyle(node).position === "fixed"),
  );
  const covers = layer && others.every((other) => other === layer);
  return covers && [...shown.values()].some((node) => active.has(node) && !layer.contains(node) && !node.contains(layer)) ? ids.get(layer) : 0;
}

// A list whose like items all leave their events to it, as sortable lists do.
function holdsItems(element) {
  const [first, ...rest] = element.children;
  const alike = (child) => child.localName === first.localName && child.classList[0] === first.classList[0];
  return rest.length > 1 && !(element instanceof SVGElement) && rest.every(alike) && (first.localName === "li" || first.classList.length > 0);
}

function standIn(input) {
  return [...input.labels].find((label) => label.checkVisibility({ opacityProperty: true, visibilityProperty: true }));
}

export function reserveRefs(nextRef) {
  firstFreeRef = nextRef;
}

offer({ snapshot, reserveRefs });
