// Tells Python of each short text as it appears, since it may be gone by the time that the page is read.

import { offer } from "./calls.js";
import { ancestry, parentOf } from "./sight.js";
import { onShadowRoot } from "./watch.js";
import { isCovered, isInField, isSeen, joined, piecesIn } from "./wording.js";

const NOTICES = "[role=alert], [role=status], [role=alertdialog], [aria-live]:not([aria-live=off]), output, " +
  ["toast", "snack", "notif", "alert", "flash", "error", "danger"].map((word) => `[class*=${word} i]`).join(", ");
const NOISE = "[role=tooltip], [role=listbox], [role=menu], [role=progressbar], [role=timer], [role=marquee]";
const MOST_PIECES = 24;
const LONGEST_TEXT = 400;
const MOST_WAITING = 40;
const LOOK_EVERY_MS = 60;
const FADE_IN_MS = 700;

const waiting = new Map(); // each element that has changed, until it is seen or has had time to fade in
const told = new Map(); // each element whose text was told, while it may still be there
let timer = 0;

// Null if there is too much of it for a message.
function shortText(node) {
  const pieces = [];
  for (const piece of piecesIn(node)) if (pieces.push(piece) > MOST_PIECES) return null;
  const words = pieces.filter((piece) => /\S/.test(piece.data));
  if (words.reduce((length, piece) => length + piece.data.trim().length, 0) > LONGEST_TEXT) return null;
  const read = new Set(words.filter((piece) => isSeen(piece) && !isInField(piece) && !isCovered(piece)));
  return joined(pieces.filter((piece) => read.has(piece) || !words.includes(piece)));
}

function look() {
  for (const [node, { since, loaded }] of waiting) {
    // The whole line, since the words beside a new one may deny it.
    const line = node.isConnected && (ancestry(node).find((each) => !/^(inline|contents)$/.test(getComputedStyle(each).display)) ?? node);
    const text = line && !node.closest(NOISE) ? (shortText(line) ?? shortText(node)) : null;
    if (text !== "" || Date.now() - since > FADE_IN_MS) waiting.delete(node);
    const wording = (words) => words?.replace(/\d+/g, "0");
    const ticks = wording(text) === wording(told.get(line)?.text) && !node.closest(NOTICES);
    if (text === "") told.delete(line);
    if (!text || ticks || text === told.get(line)?.text || !/\p{L}/u.test(text)) continue;
    const notice = Boolean(node.closest(NOTICES) ?? node.querySelector(NOTICES)) || ancestry(node).slice(0, 3).some((each) => getComputedStyle(each).position === "fixed");
    told.set(line, { text });
    globalThis.__rciTell?.(JSON.stringify({ text, notice, loaded, at: since }));
  }
  for (const line of told.keys()) if (!line.isConnected || told.size > 10 * MOST_WAITING) told.delete(line);
  timer = waiting.size && setTimeout(look, LOOK_EVERY_MS);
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
      if (!(holder instanceof Element)) continue;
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
  return [...told.keys()].map((line) => shortText(line) ?? told.get(line).text);
}

offer({ stillShown });
