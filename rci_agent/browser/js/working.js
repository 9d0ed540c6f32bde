// Signs that the page, or one of its controls, is still at work, and what a control says that it will do.

import { offer } from "./calls.js";
import { squeeze } from "./marks.js";
import { element } from "./pointing.js";
import { ancestry, topmostAt } from "./sight.js";

const BUSY_CLASS = /(^|[\s_-])(loading|busy|submitting|spinner|spinning)(\s|$)/i;
const LOADING_WORDS = /^((loading|connecting|starting|initiali[sz]ing)( [\p{L} ]{1,30}(\.\.\.|…))?|please wait|one moment)[.…\s]*$/iu;
const LOADING_MARKS =
  "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value]), " +
  "[class*=spinner i], [class*=skeleton i], [data-testid*=skeleton i], [id*=splash i]";
const OPENERS =
  "summary, [aria-haspopup]:not([aria-haspopup=false]), [aria-expanded], [popovertarget], " +
  "[data-toggle], [data-bs-toggle], [command=show-modal]";
const CONTENT = "input, button, select, textarea, canvas, iframe, img";
const MOST_TEXTS = 300;
const MOST_MARKS = 50;
const FULL_PAGE = 1500; // characters; a page with more is worth looking at, whatever else is on its way

function isInView(node) {
  const { top, bottom, width, height } = node.getBoundingClientRect();
  return bottom > 0 && top < innerHeight && width > 3 && height > 3 && node.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

// "placeholder" for a spinner or a word such as Loading, "blank" for a page that a script has yet to draw, or "".
function loadingSign() {
  if (!document.body || document.contentType !== "text/html") return "";
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  let [length, says] = [0, false];
  for (let count = 0, node; length < FULL_PAGE && (node = texts.nextNode()); ) {
    const text = node.parentElement.matches("script, style, noscript") ? "" : squeeze(node.nodeValue);
    if (!text) continue;
    if (++count > MOST_TEXTS) return "";
    if (!node.parentElement.checkVisibility()) continue;
    length += text.length;
    says ||= LOADING_WORDS.test(text) && !node.parentElement.closest("a, option, label, td, th") && isInView(node.parentElement);
  }
  if (length >= FULL_PAGE) return "";
  // A number field with arrows is called a spinner too.
  const waits = (mark) => isInView(mark) && (mark.ariaBusy === "true" || !(mark.parentElement?.querySelector(":scope > input") ?? mark.querySelector("input")));
  if (says || [...document.querySelectorAll(LOADING_MARKS)].slice(0, MOST_MARKS).some(waits)) return "placeholder";
  const main = /** @type {HTMLElement} */ (document.querySelector("main, [role=main]"));
  if (main && isInView(main) && !main.innerText.trim() && !main.querySelector(CONTENT) && document.scripts.length) return "blank";
  const drawn = () =>
    [...document.querySelectorAll(CONTENT)].some((each) => each.localName !== "img" && isInView(each)) ||
    [0.02, 0.1, 0.5].some((part) => topmostAt(part * innerWidth, part * innerHeight)?.getRootNode() instanceof ShadowRoot);
  return !length && document.scripts.length && !drawn() ? "blank" : "";
}

function isBusy(id) {
  const control = element(id);
  const marked = (node) => node.ariaBusy === "true" || BUSY_CLASS.test(node.getAttribute("class"));
  return marked(control) || control.form?.ariaBusy === "true" || [...control.children].some((child) => marked(child) && isInView(child));
}

// Whether it says that it only opens a menu, a dialog or a section. What it sends is still held.
function onlyOpens(id) {
  return ancestry(element(id)).slice(0, 2).some((node, index) => node.matches(OPENERS) && (!index || node.matches("button, summary")));
}

// Pages lay a transparent file field over a button that is only for show.
function liesUnderFileField(id) {
  const { x, y, width, height } = element(id).getBoundingClientRect();
  return Boolean(topmostAt(x + width / 2, y + height / 2)?.matches("input[type=file]"));
}

offer({ loadingSign, isBusy, onlyOpens, liesUnderFileField });
