// The words that a person can read on the page, around a text that is looked for.

import { offer } from "./calls.js";
import { isConcealed } from "./editing.js";
import { drawnIn, isField, takesKeysUnseen } from "./fields.js";
import { element } from "./pointing.js";
import { ancestry, centreOf, childrenOf, isMasked, overlap, parentOf, plain, viewport } from "./sight.js";
import { fallbackOf } from "./words.js";

const UNREAD = new Set("script style noscript template head title desc datalist select textarea canvas".split(" "));
const FIELD_ROLES = new Set(["textbox", "searchbox", "combobox", "spinbutton"]);
const CONTEXT = 25; // texts on either side of a match
const MOST_MATCHES = 300;
const LARGE_PAGE = 3000; // elements, beyond which it is too slow to ask for the style of each

const alpha = (colour) => Number(/(?:^rgba\(.*,|\/) ([\d.]+)\)$/.exec(colour)?.[1] ?? 1);
const holderOf = (piece) => (piece instanceof Text ? parentOf(piece) : piece.element);
const isLarge = () => document.getElementsByTagName("*").length > LARGE_PAGE;
const hasSize = ({ left, top, right, bottom }) => right - left > 1 && bottom - top > 1;

function rectOf(piece) {
  if (!(piece instanceof Text)) return piece.element.getBoundingClientRect();
  const range = document.createRange();
  range.selectNodeContents(piece);
  return range.getBoundingClientRect();
}

// A piece is a text node, or `{element, data}` for a button's caption or what a style sheet writes.
export function* piecesIn(node, styled = false) {
  if (node instanceof Text) return yield node;
  if (!(node instanceof Element) || UNREAD.has(node.localName)) return;
  if (node.localName === "br") return yield { element: node, data: "\n" };
  if (node instanceof HTMLInputElement && /^(button|submit|reset)$/.test(node.type)) return yield { element: node, data: node.value };
  const written = (pseudo) => {
    const [, data] = /^"(.*[\p{L}\d].*?)"( \/ .*)?$/u.exec(getComputedStyle(node, pseudo).content) ?? [];
    const style = data && getComputedStyle(node, pseudo);
    return data && style.display !== "none" && style.visibility === "visible" && Number(style.opacity) > 0 ? [{ element: node, data }] : [];
  };
  if (styled) yield* written("::before");
  for (const child of node instanceof SVGElement ? node.childNodes : childrenOf(node)) yield* piecesIn(child, styled);
  if (styled) yield* written("::after");
}

// Whether it can be read by scrolling alone, were nothing lying over it.
export function isSeen(piece) {
  const chain = ancestry(holderOf(piece));
  const box = chain.find((node) => getComputedStyle(node).display !== "contents");
  if (!box?.checkVisibility({ visibilityProperty: true })) return false;
  const own = getComputedStyle(chain[0]);
  const ink = box instanceof SVGElement ? own.fill : own.color;
  if (parseFloat(own.fontSize) < 3 || own.getPropertyValue("-webkit-text-security") !== "none" || (alpha(ink) < 0.1 && own.backgroundClip !== "text")) return false;
  let [area, opacity, behind, escapes] = [overlap(rectOf(piece), rectOf(piece)), 1, null, ""];
  for (const node of chain) {
    const style = getComputedStyle(node);
    opacity *= Number(style.opacity);
    if (isMasked(style, plain(node).getBoundingClientRect())) return false;
    behind ??= style.backgroundImage !== "none" ? "" : alpha(style.backgroundColor) > 0.1 ? style.backgroundColor : null;
    // A positioned element is not clipped by the ancestors between it and the one that it is placed in.
    if (style.transform !== "none" || (escapes === "absolute" && style.position !== "static")) escapes = "";
    if (!escapes && style.overflow !== "visible" && !/^(inline|contents)$/.test(style.display) && node !== document.body && node !== document.documentElement) {
      const frame = node.getBoundingClientRect();
      area = /auto|scroll/.test(style.overflow) && hasSize(area) ? frame : overlap(area, frame);
    }
    if (escapes !== "fixed" && /absolute|fixed/.test(style.position)) [escapes, behind] = [style.position, behind ?? ""];
  }
  const blank = window === top && !getComputedStyle(document.documentElement).colorScheme.includes("dark") ? "rgb(255, 255, 255)" : "";
  const leftmost = document.dir === "rtl" ? innerWidth - document.documentElement.scrollWidth : -scrollX;
  const page = escapes === "fixed" ? viewport() : { left: leftmost, top: -scrollY, right: Infinity, bottom: Infinity };
  return opacity >= 0.05 && ink !== (behind ?? blank) && hasSize(overlap(area, page));
}

// A sheet belongs to one document, and in a tab that a page opens, this script starts on a blank one.
function seeThrough() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("* { pointer-events: auto !important }");
  return sheet;
}

function isOpaque(node) {
  const style = getComputedStyle(node);
  const opacity = ancestry(node).reduce((product, each) => product * Number(getComputedStyle(each).opacity), 1);
  const painted = /^(img|video)$/.test(node.localName) || /^url/.test(style.backgroundImage) || (/gradient/.test(style.backgroundImage) && !/rgba/.test(style.backgroundImage));
  return opacity * (painted ? 1 : alpha(style.backgroundColor)) > 0.9;
}

// As the window is scrolled now. What lies outside it can be known to be covered only by a fixed layer.
export function isCovered(piece) {
  const chain = ancestry(holderOf(piece));
  const [x, y] = centreOf(rectOf(piece));
  const outside = x < 0 || y < 0 || x >= innerWidth || y >= innerHeight;
  const at = outside ? centreOf(viewport()) : [x, y];
  const stack = [...new Set([chain[0].getRootNode(), document].flatMap((root) => root.elementsFromPoint(...at)))];
  const modal = document.querySelector("dialog:modal");
  if (modal && !chain.includes(modal) && alpha(getComputedStyle(modal, "::backdrop").backgroundColor) > 0.9) return true;
  const own = stack.findIndex((node) => chain.includes(node));
  const liesOver = (node) => {
    const { left, top, right, bottom, height } = plain(node).getBoundingClientRect();
    if (outside) return getComputedStyle(node).position === "fixed" && height > 0.95 * innerHeight && left <= x && x <= right;
    return left <= x && x <= right && top <= y && y <= bottom;
  };
  return stack.slice(0, own < 0 ? stack.length : own).some((node) => !ancestry(node).includes(chain[0]) && liesOver(node) && isOpaque(node));
}

// Also under a layer that lets the mouse through, and wherever the page is scrolled to. It is scrolled back at once.
function staysCovered(piece) {
  const scrolled = ancestry(holderOf(piece)).map((node) => ({ node, left: node.scrollLeft, top: node.scrollTop }));
  const coveredAt = (block) => {
    holderOf(piece).scrollIntoView({ block, behavior: "instant", container: "all" });
    return isCovered(piece);
  };
  const restyles = !isLarge();
  if (restyles) document.adoptedStyleSheets.push(seeThrough());
  try {
    return ["nearest", "center", "start", "end"].every(coveredAt);
  } finally {
    if (restyles) document.adoptedStyleSheets.pop();
    for (const { node, left, top } of scrolled) node.scrollTo({ left, top, behavior: "instant" });
  }
}

// A page may answer to scrolling, so only a final check does that.
const COVER_TESTS = { none: () => false, quick: isCovered, thorough: staysCovered };

export function isInField(piece) {
  const chain = ancestry(holderOf(piece));
  const isEditorsBox = (node) => [...node.querySelectorAll(":scope > textarea, :scope > * > textarea")].some((field) => takesKeysUnseen(field) && drawnIn(field) === node);
  // What a drop-down offers has not happened yet.
  const dropsDown = (node) => /^(listbox|menu)$/.test(node.role) && ancestry(node).slice(0, 3).some((each) => /absolute|fixed/.test(getComputedStyle(each).position));
  return chain.some((node) => isField(node) || FIELD_ROLES.has(node.role) || dropsDown(node)) || chain.slice(0, 12).some((node) => node !== document.body && node.childElementCount < 30 && isEditorsBox(node));
}

// A line for each block. With `asDrawn`, in the letter case that the style sheet gives it.
export function joined(pieces, asDrawn = false) {
  let [text, last] = ["", null];
  for (const piece of pieces) {
    if (!/\S/.test(piece.data)) {
      text += piece.element ? "\n" : " ";
      continue;
    }
    const holder = holderOf(piece);
    const block = ancestry(holder).find((node) => !/^(inline|contents)/.test(getComputedStyle(node).display) || node.matches("button, input"));
    const [rect, { whiteSpace, textTransform }] = [rectOf(piece), getComputedStyle(holder)];
    if (last) text += last.block !== block ? "\n" : rect.left - last.rect.right > 2 ? " " : "";
    const words = whiteSpace.startsWith("pre") ? piece.data : piece.data.replace(/\s+/g, " ");
    const drawn = { uppercase: words.toUpperCase(), lowercase: words.toLowerCase(), capitalize: words.replace(/(?<!\S)\p{L}/gu, (first) => first.toUpperCase()) };
    text += (asDrawn && drawn[textTransform]) || words;
    last = { block, rect };
  }
  return text.replace(/[\xad\u200b\ufeff]/g, "").replace(/[^\S\n]+/g, " ").replace(/ ?\n\s*/g, "\n").trim();
}

// The places where the text may be, as the first and last piece of each. Nothing is laid out to find them.
function matchesOf(text, pieces) {
  const bare = (words) => words.replace(/[\s\xad\u200b'"\u2018-\u201d]/g, "").toLowerCase();
  const owners = [];
  const whole = pieces.map((piece) => bare(piece.data)).map((words, index) => (owners.push((owners[index - 1] ?? 0) + words.length), words)).join("");
  const placesOf = (words) => {
    const places = [];
    for (let at = -1, index = 0; words && (at = whole.indexOf(words, at + 1)) >= 0; ) {
      while (owners[index] <= at) index++;
      let last = index;
      while (owners[last] < at + words.length) last++;
      places.push([index, last]);
    }
    return places;
  };
  // Hidden text may lie between the words, so the rarest word is looked for alone too.
  const [rarest] = text.split(/\s+/).filter(bare).map((word) => placesOf(bare(word))).sort((a, b) => a.length - b.length);
  const drawn = ([first]) => ancestry(holderOf(pieces[first])).slice(0, 3).some((node) => node.checkVisibility());
  const some = (places, most) => (places.length > 2 * most ? [...places.slice(0, most), ...places.slice(-most)] : places);
  return [...some(placesOf(bare(text)).filter(drawn), MOST_MATCHES), ...some(rarest ?? [], 10)];
}

// Passages of visible text that may hold `text`. Python judges whether they do.
function passagesWith(text, withFields, coverTest) {
  if (!document.documentElement) return [];
  const inPassing = !withFields && coverTest === "quick"; // as after each step, with a final check to come
  const lacks = (whole) => text.split(/[^\p{L}\d]+/u).some((word) => !whole.includes(word.toLowerCase()));
  if (inPassing && isLarge() && lacks(document.documentElement.textContent.toLowerCase())) return [];
  const styled = !inPassing && !isLarge();
  const pieces = [...piecesIn(document.documentElement, styled)];
  const [near, matched] = [new Set(), new Set()];
  for (const [first, last] of matchesOf(text, pieces)) {
    for (let index = first; index <= last; index++) matched.add(index);
    for (let index = Math.max(first - CONTEXT, 0); index < Math.min(last + CONTEXT, pieces.length); index++) near.add(index);
  }
  const runs = [];
  for (const index of [...near].sort((a, b) => a - b)) {
    if (!near.has(index - 1)) runs.push([]);
    const piece = pieces[index];
    const unread = () => !isSeen(piece) || (matched.has(index) && ((!withFields && isInField(piece)) || COVER_TESTS[coverTest](piece)));
    if (!/\S/.test(piece.data) || !unread()) runs.at(-1).push(piece);
  }
  const restyled = [...matched].some((index) => getComputedStyle(holderOf(pieces[index])).textTransform !== "none");
  const values = withFields ? [...document.querySelectorAll("input"), ...document.querySelectorAll("textarea")].filter((field) => isField(field) && !isConcealed(field) && field.checkVisibility()) : [];
  const tables = withFields ? [...document.querySelectorAll("canvas")].filter((canvas) => canvas.checkVisibility()).flatMap(fallbackOf) : [];
  const flat = (part) => (typeof part === "string" ? part : part.inside.map(flat).join("") + (part.block ? "\n" : part.cell ? " " : ""));
  return [...runs.flatMap((run) => (restyled ? [joined(run), joined(run, true)] : [joined(run)])), ...values.map((field) => field.value), ...tables.map(flat)];
}

offer({ passagesWith, isFrameCovered: (id, coverTest) => COVER_TESTS[coverTest]({ element: element(id) }) });
