// Lists that are no <select>: finds the control, the options that it opens, and what it shows as chosen.

import { offer } from "./calls.js";
import { captioned, isField } from "./fields.js";
import { focused, isCodeEditor, labelOf, squeeze } from "./marks.js";
import { element } from "./pointing.js";
import { ancestry, childrenOf, floatsFrom, isDrawn, parentOf, plain, rootOf } from "./sight.js";
import { register } from "./snapshot.js";
import { poke, tick } from "./watch.js";
import { isSeen } from "./wording.js";

const OPTIONS = "[role=option], [role=radio], [role=menuitemradio], [role=menuitemcheckbox], [role=treeitem], input[type=radio]";
const OPENERS = "[role=combobox], [aria-haspopup]:not([aria-haspopup=false]), [aria-autocomplete]";
const LISTS = "[role=listbox], [role=menu], [role=tree]";
const ACTIONS = "[role=menuitem], a[href]:not([href='#'], [href^='javascript:'])";

// The list that is being chosen from. `box` shows its value, and `inline` holds options that are always shown.
let list;

addEventListener("pointerdown", () => {
  const roots = list ? [document, list.box.getRootNode(), ...all(list.box, "*").map(rootOf).filter(Boolean)] : [];
  for (const root of roots) list.observer.observe(root, { subtree: true, childList: true, attributes: true });
}, true);

function leaveList() {
  list?.observer.disconnect();
  list = undefined;
}

const hasBox = (node) => plain(node).checkVisibility({ visibilityProperty: true }) && node.getBoundingClientRect().height > 1 && node.getBoundingClientRect().width > 1;
// These go by the tree that is drawn: a web component's list lies in its shadow, and gets its options through a slot.
const partsOf = (node) => [...(node.localName === "svg" ? node.children : childrenOf(node))];
const within = (node) => partsOf(node).filter((child) => child instanceof Element).flatMap((child) => [child, ...within(child)]);
const all = (scope, selector) => [scope, ...within(scope)].filter((node) => plain(node).matches(selector));
const holds = (outer, node) => ancestry(node).includes(outer);
const closest = (node, selector) => ancestry(node).find((each) => plain(each).matches(selector));
const ownTexts = (node) => partsOf(node).filter((child) => child instanceof Text && /\S/.test(child.data));
const drawnText = (node) => (node instanceof Text ? node.data : node instanceof Element && isDrawn(node) ? partsOf(node).map(drawnText).join("") : "");
const textOf = (node) => node.innerText?.trim() || drawnText(node).trim();
const outermost = (nodes) => nodes.filter((node) => !nodes.some((other) => other !== node && ancestry(node).includes(other)));
const face = (option) => (option.labels?.[0] && hasBox(option.labels[0]) ? option.labels[0] : option);
const optionsIn = (scope) => all(scope, OPTIONS).filter((option) => hasBox(face(option)));
const listsShown = () => all(document.documentElement, LISTS).filter(hasBox);
const folded = (text) => squeeze(text).toLowerCase();

// Where the list may be: in the target or, if that is only its caption, close by.
function scopesOf(target) {
  if (target.matches(OPTIONS)) return [target.closest("[role=radiogroup], [role=listbox], fieldset") ?? target.form ?? parentOf(parentOf(target))];
  const named = target.matches(OPENERS) || target.matches("select, input") ? target : (captioned(target) ?? target);
  // A script has put a list of its own around the <select>, or after it.
  if (named.matches("select")) return named.tabIndex < 0 || !hasBox(named) ? [parentOf(named).closest(OPENERS), named.nextElementSibling, named].filter(Boolean) : [named];
  const isCaption = !named.matches("a, button, [role=button], [onclick]");
  return [named, ...(isCaption ? ancestry(target).slice(1, 4) : [])];
}

function boxAround(control) {
  const tallest = Math.max(control.getBoundingClientRect().height, 20) + 30;
  let box = control;
  for (const node of ancestry(control).slice(1, 6)) {
    const others = within(node).some((each) => each.matches(OPENERS) && hasBox(each) && !holds(each, control) && !holds(control, each));
    const framed = parseFloat(getComputedStyle(node).borderBottomWidth) > 0 && hasBox(box) && box.offsetWidth < node.offsetWidth;
    if (others || node.matches("body, form") || (node.offsetHeight > tallest && !(framed && node.offsetHeight < 6 * tallest)) && !ownsChips(node, box)) break;
    box = node;
  }
  return box;
}

// Chosen items wrap onto further lines, with the field for searching at their end.
const ownsChips = (node, box) => isField(box.querySelector("input") ?? box) && !textOf(box) && getComputedStyle(node).flexWrap === "wrap";

// Null if the target is no list. It is never clicked to find out, since it may be any button.
function listAt(id) {
  const target = element(id);
  leaveList();
  for (const scope of scopesOf(target)) {
    const selects = all(scope, "select").filter((select) => select === target || (hasBox(select) && select.ariaHidden !== "true"));
    const openers = outermost(all(scope, OPENERS).filter((node) => node.checkVisibility() && !node.matches("select")));
    if (selects.length === 1 && !openers.length) return { native: register(selects[0]) };
    const styledAsList = (scope === target || scope === captioned(target)) && (isField(scope) || scope.hasAttribute("aria-expanded") || /select|dropdown|combo/i.test(scope.getAttribute("class")));
    const inline = !openers.length && !scope.hasAttribute("aria-expanded") && optionsIn(scope).length > 0;
    const control = openers.length === 1 ? openers[0] : (openers.find(isField) ?? (inline || styledAsList ? scope : null));
    if (!control || openers.filter((opener) => opener.role === "combobox").length > 1) continue;
    const touched = new Set(); // since the mouse went down, before which a change is none of the list's doing
    const observer = new MutationObserver((changes) => changes.forEach((change) => [change.target, ...change.addedNodes].forEach((node) => touched.add(node))));
    const box = inline ? scope : boxAround(control);
    // A neighbour may change as it loses the focus, which does not make it a list that has opened.
    const neighbours = new Set(inline ? [] : all(parentOf(box), "*").filter((node) => hasBox(node) && plain(node).checkVisibility({ opacityProperty: true })));
    list = { control, box, inline, touched, observer, neighbours, before: inline ? [] : listsShown() };
    // The field for searching may be a few pixels wide, or lie under the text that is shown.
    const opener = ancestry(control).find((node) => node.getBoundingClientRect().width > 20 && (node === list.box || !isField(node) || getComputedStyle(node).opacity !== "0" || node.offsetWidth > 60));
    const disabled = Boolean(closest(control, ":disabled, [aria-disabled=true]"));
    const around = ancestry(opener).slice(1).find((node) => hasBox(node) && holds(box, node)) ?? box;
    return { openers: [opener, around, box].map((node) => register(node)), inline, disabled, ...listState() };
  }
  return null;
}

// What has opened: by what the control says that it controls, by a list's role, or else by what has begun to float.
function popups() {
  if (list.inline) return [list.box];
  // A control that has said it was open is believed when it says it is closed: what floats then is the page's answer.
  list.saidOpen ||= list.control.ariaExpanded === "true";
  if (list.saidOpen && list.control.ariaExpanded === "false") return [];
  const owners = [...all(list.box, "[aria-controls], [aria-owns]")];
  const named = owners.flatMap((owner) => `${owner.getAttribute("aria-controls")} ${owner.getAttribute("aria-owns")}`.split(" ").map((id) => owner.getRootNode().getElementById(id)));
  const floats = (node) => floatsFrom(list.control, node);
  const usable = (node) => node instanceof Element && node.isConnected && hasBox(node) && !ancestry(list.control).includes(node);
  const inFlow = (node) => holds(list.box, node) && !floats(node);
  const inEditor = (node) => ancestry(node).some((each) => isCodeEditor(each) || each.isContentEditable); // its lines may float too
  const ways = [
    // A list that draws only the rows in view may keep an empty stand-in for screen readers beside them.
    () => named.filter((node) => node?.checkVisibility()).map((node) => (hasBox(node) ? node : parentOf(node))).filter((node) => usable(node) && !inFlow(node)),
    () => listsShown().filter((node) => usable(node) && !list.before.includes(node) && !inFlow(node)),
    () => outermost([...list.touched].filter((node) => node.isConnected).slice(-200).filter((node) => usable(node) && !inEditor(node) && textOf(node) && (holds(list.box, node) ? floats(node) && node.offsetTop > 10 : floats(node) || (holds(parentOf(list.box), node) && !list.neighbours.has(node))))),
  ];
  for (const way of ways) if (way().length) return way();
  return [];
}

function rows() {
  const found = popups();
  const marked = found.flatMap(optionsIn);
  if (marked.length) return [...new Set(marked)];
  // A match is often set in bold, so a row is the nearest block around some words.
  const block = (node) => ancestry(node).find((each) => !getComputedStyle(each).display.startsWith("inline") || each.matches("a, button"));
  return [...new Set(found.flatMap((popup) => all(popup, "*")).filter((node) => ownTexts(node).length && hasBox(node)).map(block))];
}

function namesOf(row) {
  const words = (row.matches("input") ? "" : textOf(row)) || labelOf(row) || row.ariaLabel || row.nextSibling?.textContent || "";
  return [words, row.ariaLabel, words.split("\n")[0], row.getAttribute("data-value") ?? row.getAttribute("value")].map(squeeze);
}

// Null where the option does not say.
function isChosen(row) {
  const box = row.matches("input") ? row : row.querySelector("input[type=checkbox], input[type=radio]");
  const said = row.ariaChecked ?? box?.checked ?? row.ariaSelected;
  if (said !== null) return String(said) === "true";
  return [row, parentOf(row)].some((node) => /(^|[\s_-])(selected|checked)(\s|$)/.test(node.getAttribute("class"))) || null;
}

// The option with this text among those that are drawn now, and the names of them all.
function optionNamed(text) {
  const options = rows().map((row) => ({ row, names: namesOf(row) }));
  const tests = [(names) => names[0] === squeeze(text), ...[0, 1, 2, 3].map((at) => (names) => names[at] && folded(names[at]) === folded(text))];
  const fitting = tests.map((test) => options.filter(({ names }) => test(names))).find((found) => found.length) ?? [];
  const names = options.map((option) => option.names[0]);
  if (new Set(fitting.map((option) => folded(option.names[0]))).size !== 1) return { names };
  const [{ row, names: [label, , caption] }] = fitting;
  return {
    names,
    id: register(face(row)),
    labels: [label, caption],
    alike: new Set(outermost(fitting.map((option) => option.row)).map((each) => namesOf(each)[3] || each)).size,
    chosen: isChosen(row),
    disabled: Boolean(closest(row, ":disabled, [aria-disabled=true]")) || [row, parentOf(row)].some((node) => /(^|[\s_-])disabled(\s|$)/.test(node.getAttribute("class"))),
    action: !row.matches(OPTIONS) && Boolean(closest(row, ACTIONS)),
    multiple: Boolean(closest(row, "[aria-multiselectable=true]")) || row.role === "menuitemcheckbox",
  };
}

// Screen by screen, for a list that draws only the rows in view.
async function scrollToOption(text, direction, mostScreens) {
  const scrolls = (node) => node.scrollHeight > node.clientHeight + 4 && getComputedStyle(node).overflowY !== "visible" && (list.inline || !holds(node, list.control));
  const [first] = rows();
  const area = first && ancestry(first).slice(1, -2).find(scrolls);
  const names = new Set();
  const isFilled = () => {
    const { top, bottom } = area.getBoundingClientRect();
    const rects = rows().map((row) => row.getBoundingClientRect());
    return rects.some((rect) => rect.top <= top + 20) && rects.some((rect) => rect.bottom >= bottom - 20);
  };
  for (let screen = 0; area && screen < mostScreens; screen++) {
    const [before, height] = [area.scrollTop, area.scrollHeight];
    poke();
    area.scrollBy({ top: direction * 0.9 * area.clientHeight, behavior: "instant" });
    const atEnd = area.scrollTop === before;
    // Rows may be drawn a few frames later, and more may be fetched at the end.
    for (let frames = 0; frames < (atEnd && direction > 0 ? 20 : 1) || (frames < 10 && !isFilled()); frames++) await tick();
    const found = optionNamed(text);
    if (found.id) return found;
    found.names.forEach((name) => names.add(name));
    if (atEnd && area.scrollHeight === height) break;
  }
  return { names: [...names] };
}

// `search` is the text of the field that narrows the list, or null if no such field has the focus.
function listState() {
  const open = list.inline ? [] : popups();
  const outside = all(list.box, "*").filter((node) => !open.some((popup) => ancestry(node).includes(popup)));
  const words = outside.filter((node) => ownTexts(node).some((text) => isSeen(text))).map((node) => squeeze(ownTexts(node).map((text) => text.data).join("")));
  const values = outside.filter((node) => node.matches("input") && isField(node) && node.checkVisibility({ opacityProperty: true })).map((input) => input.value);
  const field = /** @type {any} */ (focused());
  const near = field && ancestry(field).some((node) => node === list.box || open.some((popup) => ancestry(popup).slice(0, 3).includes(node) && !holds(node, list.box)));
  const searches = near && field.localName === "input" && isField(field) && !field.readOnly;
  // A control may show its choice only as an icon.
  const looks = outside.map((node) => [node.title, node.ariaLabel, node.getAttribute("src"), node.matches("i, svg") && node.getAttribute("class"), node.type === "hidden" && node.value]).join();
  return { looks, open: open.length > 0, gone: !list.box.isConnected, requests: performance.getEntriesByType("resource").filter((entry) => /fetch|xmlhttp/.test(entry["initiatorType"])).length, words: list.inline ? [] : words, values: values.filter(Boolean), search: searches ? field.value : null };
}

offer({ listAt, optionNamed, scrollToOption, listState, hasDatalist: (id) => Boolean(element(id).list), leaveList });
