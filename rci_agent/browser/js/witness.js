// Tells Python of each short text as it appears, since it may be gone by the time that the page is read.

import { offer } from "./calls.js";
import { ancestry, parentOf } from "./sight.js";
import { onShadowRoot } from "./watch.js";
import { isCovered, isInField, isSeen, joined, piecesIn } from "./wording.js";
import { ligatureOf } from "./words.js";

const NOTICES = "[role=alert], [role=status], [role=alertdialog], [aria-live]:not([aria-live=off]), output, " +
  ["toast", "snack", "notif", "alert", "flash", "error", "danger"].map((word) => `[class*=${word} i]`).join(", ");
const NOISE = "[role=tooltip], [role=listbox], [role=menu], [role=progressbar], [role=timer], [role=marquee]";
const MOST_PIECES = 24;
const LONGEST_TEXT = 400;
const MOST_WAITING = 40;
const LOOK_EVERY_MS = 60;
const LONGEST_LOOK_MS = 25;
const FADE_MS = 700;

const waiting = new Map(); // each element that has changed, until it is seen or has had time to fade in
const told = new Map(); // each element whose text was told, while it may still be there
let timer = 0;

// Null if there is too much of it for a message.
function shortText(node) {
  const pieces = [];
  for (const piece of piecesIn(node)) if (pieces.push(piece) > MOST_PIECES) return null;
  const words = pieces.filter((piece) => /\S/.test(piece.data));
  if (words.reduce((length, piece) => length + piece.data.trim().length, 0) > LONGEST_TEXT) return null;
  const isIcon = (piece) => piece instanceof Text && piece.parentElement && ligatureOf(piece.parentElement, getComputedStyle(piece.parentElement));
  const read = new Set(words.filter((piece) => !isIcon(piece) && isSeen(piece) && !isInField(piece) && !isCovered(piece)));
  return joined(pieces.filter((piece) => read.has(piece) || !words.includes(piece)));
}

// A badge in a table's row may have a notice's colours, but it is data.
function isNotice(node) {
  const opened = node.closest("dialog, [role=dialog]") ?? node.querySelector("dialog, [role=dialog], input, [role=listbox]");
  const floats = !opened && ancestry(node).slice(0, 3).some((each) => getComputedStyle(each).position === "fixed");
  return !node.closest("tr, [role=row]") && (floats || Boolean(node.closest(NOTICES) ?? node.querySelector(NOTICES)));
}

function isAlarming(node) {
  const styled = (each) => /(?<!no)(^|[\s_-])(error|danger|negative)($|\s)/i.test(each.getAttribute("class") ?? "");
  return !node.closest("a, button, tr, [role=row]") && ancestry(node).slice(0, 3).some(styled);
}

// Returns whether to look again, as it may yet fade in or out.
function lookAt(node, { since, loaded }) {
  if (!node.isConnected || node.closest(NOISE)) return false;
  // The whole line, since the words beside a new one may deny it.
  const line = ancestry(node).find((each) => !/^(inline|contents)$/.test(getComputedStyle(each).display)) ?? node;
  const [text, last] = [shortText(line) ?? shortText(node), told.get(line)];
  if (text === "") told.delete(line);
  if (text === "" || text === last) return Date.now() - since < FADE_MS;
  const ticks = text?.replace(/\d+/g, "0") === last?.replace(/\d+/g, "0") && !node.closest(NOTICES);
  if (!text || ticks || !/\p{L}/u.test(text)) return false;
  told.set(line, text);
  __rciTell(JSON.stringify({ text, notice: isNotice(node), alarming: isAlarming(node), loaded, at: since }));
  return false;
}

// On a page that is slow to measure, it looks at less and less often, with the notices first.
function look() {
  const started = performance.now();
  const rank = (node) => (node.matches(NOTICES) ? 0 : 1);
  for (const [node, change] of [...waiting].sort(([a], [b]) => rank(a) - rank(b))) {
    const late = rank(node) && performance.now() - started > LONGEST_LOOK_MS;
    if (late || !lookAt(node, change)) waiting.delete(node);
  }
  for (const line of told.keys()) if (!line.isConnected || told.size > 10 * MOST_WAITING) told.delete(line);
  timer = waiting.size && setTimeout(look, Math.max(LOOK_EVERY_MS, 4 * (performance.now() - started)));
}

function watch(node, loaded = false) {
  if (waiting.size < MOST_WAITING || (waiting.size < 2 * MOST_WAITING && node.matches(NOTICES))) {
    waiting.set(node, waiting.get(node) ?? { since: Date.now(), loaded });
    timer ||= setTimeout(look, LOOK_EVERY_MS / 3);
  }
}

const observer = new MutationObserver((changes) => {
  if (document.readyState === "loading") return;
  for (const change of changes.slice(-500)) {
    for (const node of change.type === "childList" ? change.addedNodes : [change.target]) {
      const holder = node instanceof Text ? parentOf(node) : node;
      if (!(holder instanceof Element) || holder instanceof HTMLFormElement) continue;
      if (change.type === "childList" && node instanceof Text && holder.closest(NOTICES)) told.delete(holder); // said anew
      watch(holder);
      if (change.type === "childList" && holder.firstElementChild && waiting.size < MOST_WAITING) holder.querySelectorAll(NOTICES).forEach((notice) => watch(notice));
    }
  }
});
const observe = (root) => observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter: ["class", "style", "hidden", "open"] });
observe(document);
onShadowRoot(observe);
addEventListener("DOMContentLoaded", () => {
  observe(document);
  document.querySelectorAll(NOTICES).forEach((notice) => watch(notice, true));
});

// The texts that were told and are still there. Whatever has only just appeared is told first.
function stillShown() {
  clearTimeout(timer);
  look();
  return [...told.keys()].map((line) => shortText(line) ?? told.get(line));
}

offer({ stillShown });
