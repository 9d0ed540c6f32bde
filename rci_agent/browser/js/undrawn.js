// Editors, lists and grids that draw only the lines in sight. What they hold beyond those is not in the page.

import { offer } from "./calls.js";
import { ancestry, plain } from "./sight.js";
import { poke, tick } from "./watch.js";

const MOST_TEXTS = 3000; // an area with more has drawn them all
const SPARE_PX = 150;
const MOST_SCREENS = 300;

const found = new Set();

// From the top of the highest text in it to the bottom of the lowest. Null if that says nothing.
function heightOfTexts(area) {
  const walker = document.createTreeWalker(area, NodeFilter.SHOW_TEXT);
  const holders = new Set();
  while (walker.nextNode()) if (walker.currentNode.nodeValue.trim() && holders.add(walker.currentNode.parentElement).size > MOST_TEXTS) return null;
  const rects = [...holders].map((holder) => plain(holder).getBoundingClientRect()).filter((rect) => rect.height);
  return rects.length ? Math.max(...rects.map((rect) => rect.bottom)) - Math.min(...rects.map((rect) => rect.top)) : null;
}

const scrolls = (node) => node.scrollHeight > node.clientHeight + SPARE_PX && /auto|scroll/.test(getComputedStyle(node).overflowY);

function leavesOut(element) {
  if (element.isContentEditable) {
    // An empty box keeps the room of the lines that are not drawn.
    return [...element.children].some((child) => !child.firstChild && child.localName === "div" && child.style.height && child.offsetHeight > 10);
  }
  if (element.matches(".monaco-editor, .ace_editor")) {
    // These scroll by script, so only their line numbers and a full box tell.
    const numbers = [...element.querySelectorAll(".line-numbers, .ace_gutter-cell")].map((number) => number.textContent.trim());
    const lines = element.querySelector(".view-lines, .ace_text-layer") ?? element;
    return (numbers.length > 0 && !numbers.includes("1")) || heightOfTexts(lines) > element.clientHeight - 10;
  }
  const editor = element.matches(".CodeMirror");
  const area = editor ? element.querySelector(".CodeMirror-scroll") : element;
  if (!area || !scrolls(area) || (!editor && area.querySelector("img, canvas, video, iframe, textarea, [contenteditable]"))) return false;
  const drawn = heightOfTexts(area);
  return drawn !== null && area.scrollHeight - drawn > (editor ? SPARE_PX : Math.max(area.clientHeight, drawn / 2));
}

// For an editor, or an area that scrolls.
export function drawsOnlyPart(element) {
  const partly = leavesOut(element);
  partly ? found.add(element) : found.delete(element);
  return partly;
}

// Scrolls them until the text is drawn. Otherwise it scrolls back, and says whether all of them could be searched.
async function scrollToText(spellings) {
  const has = (element) => spellings.some((text) => element.textContent.replace(/\s+/g, " ").toLowerCase().includes(text));
  let searched = true;
  for (const element of [...found].filter((each) => each.checkVisibility())) {
    const inner = element.matches(".CodeMirror") ? [element.querySelector(".CodeMirror-scroll")] : [];
    const area = element.matches(".monaco-editor, .ace_editor") ? null : ([...inner, ...ancestry(element)].find(scrolls) ?? document.scrollingElement);
    const start = area?.scrollTop;
    let [top, screens] = [0, 0];
    for (; area && top < area.scrollHeight && screens < MOST_SCREENS; top += 0.9 * area.clientHeight, screens++) {
      poke();
      area.scrollTo({ top, behavior: "instant" });
      await tick().then(tick);
      if (has(element)) return "found";
    }
    area?.scrollTo({ top: start, behavior: "instant" });
    searched &&= Boolean(area) && screens < MOST_SCREENS;
  }
  return searched ? "absent" : "unknown";
}

offer({ scrollToText });
