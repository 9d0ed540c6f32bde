// What stands around a table: its pager, the words that say which page it shows, and signs of loading.

import { squeeze } from "../marks.js";
import { everywhere } from "../seeking.js";
import { ancestry, childrenOf, isDrawn, parentOf, plain } from "../sight.js";
import { ANY_TABLE } from "./grids.js";
import { keep, kept } from "./sources.js";
import { contentOf, saysLoading } from "./texts.js";

const NEAR = 400; // characters
const CONTROLS = "a, button, input[type=button], input[type=submit], input[type=image], [role=button], [role=link]";
const SPINNERS =
  "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value]), [class*=spinner i], " +
  "[class*=skeleton i], [class*=spinning i], [class~=loading], [class~=loader], [class~=is-loading]";
const ONWARDS = /^((go to )?(the )?next( page)?|(load|show|view|see) more.{0,20}|more|older( \w+)?|weiter|suivant|siguiente)?\s*[›»>→❯]?$/i;
const CURRENT = "[aria-current=page], [class*=pag i] :is(.active, .current, .selected, .this-page)";

// The words within the table that are in no row, and those after and before it, as far as another table.
export function wordsAround(holder, rows) {
  const isRow = new Set(rows);
  let loading = 0;
  const read = (node) => {
    const leaveOut = (element) => {
      const only = element.childElementCount ? "" : squeeze(element.textContent);
      if (!isRow.has(element) && saysLoading(only) && element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) loading++;
      return isRow.has(element) || element.localName === "thead" || element.role === "columnheader";
    };
    return node instanceof Text ? node.data : node instanceof Element && !leaveOut(plain(node)) ? contentOf(node, leaveOut, NEAR).text : "";
  };
  const side = (direction) => {
    let words = [];
    for (const node of ancestry(holder).filter((each) => each !== document.body && parentOf(each))) {
      const siblings = [...childrenOf(parentOf(node))];
      for (let at = siblings.indexOf(node) + direction; siblings[at]; at += direction) {
        const next = siblings[at];
        const other = next instanceof Element && [next, ...plain(next).querySelectorAll(ANY_TABLE)].some((each) => each.matches(ANY_TABLE) && each.querySelector("td, [role$=cell]") && isDrawn(each));
        // A pager stands below its table more often than above it.
        if (other) return direction > 0 ? words : [];
        words = [...words, read(next)];
        if (words.join("").length > NEAR) return words;
      }
    }
    return words;
  };
  return { words: [[read(holder)], side(1), side(-1).reverse()].map((parts) => parts.map(squeeze).filter(Boolean).join("\n")), loading };
}

export function spinnersBy(holder, rows) {
  const isRow = new Set(rows);
  const shows = (mark) => mark.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && mark.getBoundingClientRect().height > 1;
  const marks = everywhere(SPINNERS).filter((mark) => shows(plain(mark)) && !ancestry(mark).some((node) => isRow.has(node)));
  return marks.length + Number(holder.ariaBusy === "true");
}

const wordsOn = (control) => squeeze(contentOf(control).text || control.ariaLabel || control.title || control.getAttribute("alt"));

function isOff(control) {
  const off = (node) => node.ariaDisabled === "true" || [...node.classList].some((name) => /(^|[_-])disabled$/.test(name) && !name.includes(":"));
  // A link without an address looks like any other, and may still have a handler.
  return control.matches(":disabled, [disabled]") || getComputedStyle(control).pointerEvents === "none" || ancestry(control).slice(0, 2).some((node) => off(plain(node)));
}

// Its words without their counts, such as that in "Load more (75 left)". An icon goes by its look.
function looksOf(control) {
  const words = wordsOn(control).replace(/\d[\d,.]*/g, "0");
  const icon = control.querySelector("svg, img, i, span");
  const drawing = icon && [icon.querySelector("path")?.getAttribute("d"), icon.getAttribute("src"), icon.getAttribute("class")].join();
  const style = [...control.classList].filter((name) => !/disabled|focus|hover|active/i.test(name)).join();
  return [control.localName, words, control.ariaLabel?.replace(/\d+/g, "0"), words ? "" : drawing || style].join("|");
}

// How many boxes lie between the table and the first that also holds the control.
function distance(holder, control) {
  const around = new Set(ancestry(control));
  return holder ? ancestry(holder).findIndex((node) => around.has(node)) : 0;
}

// The one that is nearest to the table, and below it rather than above.
export function nearest(holder, controls) {
  const after = (control) => holder && control.getBoundingClientRect().top >= holder.getBoundingClientRect().top;
  return controls.map((control) => [2 * distance(holder, control) + Number(!after(control)), control]).sort(([a], [b]) => a - b)[0]?.[1];
}

// Where the pages are only numbered, the control for the next one is the next number.
export function pagerAt(element, holder) {
  const control = ancestry(element).slice(0, 4).find((node) => plain(node).matches(CONTROLS)) ?? element;
  const number = /^\d+$/.test(wordsOn(control)) ? Number(wordsOn(control)) : null;
  return { serial: keep(control), tag: control.localName, looks: looksOf(control), number, distance: distance(holder, control) };
}

// `turns` is how often it has been clicked.
export function pagerAgain(pager, turns, holder, rows) {
  const isRow = new Set(rows);
  const fits = (control) => (pager.number === null ? looksOf(control) === pager.looks : wordsOn(control) === String(pager.number + turns));
  const same = kept(pager.serial);
  // Another table's pager is no substitute for one that has gone.
  const isOurs = (control) => distance(holder, control) <= pager.distance && !ancestry(control).some((node) => isRow.has(node));
  const control = same && fits(same) ? same : nearest(holder, everywhere(pager.tag).filter((each) => isDrawn(each) && isOurs(each) && fits(each)));
  return control && { control, off: isOff(control) };
}

// The number of the page that is shown, and the words of each control that seems to lead to more rows.
export function pagingBy(holder, rows) {
  const isRow = new Set(rows);
  const outside = (control) => isDrawn(control) && !ancestry(control).some((node) => isRow.has(node));
  const numbered = everywhere(CURRENT).filter((each) => /^\s*\d+\s*$/.test(each.textContent) && outside(each));
  const current = Number(nearest(holder, numbered)?.textContent) || null;
  const label = (control) => squeeze(control.ariaLabel || control.textContent || control.value || control.title);
  const leadsOn = (control) => control.rel === "next" || (label(control) && ONWARDS.test(label(control))) || (current && label(control) === String(current + 1));
  const isMenu = (control) => control.ariaHasPopup || (/^more$/i.test(label(control)) && control.getBoundingClientRect().top < holder.getBoundingClientRect().top);
  const onward = everywhere(CONTROLS).filter((control) => leadsOn(control) && outside(control) && !isOff(control) && !isMenu(control));
  return { address: location.href, current, onward: onward.map((control) => label(control) || "next") };
}
