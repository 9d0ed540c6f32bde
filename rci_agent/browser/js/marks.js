// What one element is to a person: how it can be acted on, its state, its look.

import { isConcealed } from "./editing.js";
import { isApparent, isToggle, plain, rootOf, statesItsOwn } from "./sight.js";
import { isMonospaced } from "./words.js";

const WIDGET_ROLES = new Set(
  ("button link tab checkbox radio switch option menuitem menuitemcheckbox menuitemradio " +
    "treeitem combobox textbox searchbox slider spinbutton").split(" "),
);
const REGION_ROLES = new Set("toolbar tabpanel tablist region main complementary rowgroup grid tree radiogroup".split(" "));
const REGION_PX = 400;
const BUTTON_TYPES = new Set(["button", "submit", "reset", "image"]);
const CLICKS = ["click", "dblclick", "contextmenu", "mouseup", "pointerup"];
const GRABS = ["mousedown", "pointerdown", "dragstart", "drop", "mousemove", "pointermove"];
const HOVERS = ["mouseover", "mouseenter", "pointerenter"];
export const SHAPES = new Set(["circle", "ellipse", "rect", "line", "polygon", "polyline", "path", "text", "image"]);
export const ICON_PX = 40;
const NATIVE_CONTROLS = "button, a, input, select, textarea";
// Classes that name a state without being in it: the look that it would have, or a colour called after it.
const ONLY_A_STYLE = /:|(^|-)(not|no|text|bg|border)-|^mantine-active$/;
const CODE_EDITORS = ["monaco-editor", "CodeMirror", "ace_editor"];
// Frameworks listen for everything on their root, on behalf of whatever is inside it.
const MOST_EVENTS = 10;
const MOST_RULINGS = 4;

export const squeeze = (text) => (text ?? "").replace(/\s+/g, " ").trim();
const isSlider = (element) => element.matches("[role=slider], [class*=slider]");

export function focused() {
  let element = document.activeElement;
  while (element && rootOf(element)?.activeElement) element = rootOf(element).activeElement;
  return element;
}

// "field", "list", "file", "control", or, for what only scripts and styles make active, "grab", "click", "hover".
export function actOf(element, style, rect, outer, events) {
  const tag = element.localName;
  if (tag === "select") return "list";
  if (tag === "textarea") return "field";
  if (tag === "input") {
    if (element.type === "file") return "file";
    return isToggle(element) || BUTTON_TYPES.has(element.type) ? "control" : "field";
  }
  if (element.isContentEditable) return element.parentElement?.isContentEditable ? "" : "field";
  if (isCodeEditor(element) && !outer.editor) return "field";
  if (tag === "button" || tag === "summary" || (tag === "a" && element.hasAttribute("href"))) return "control";
  if (tag === "body" || tag === "html" || (tag === "label" && element.control)) return "";
  const role = element.role;
  if (WIDGET_ROLES.has(role)) return "control";
  if (events.length > MOST_EVENTS || (outer.editor && outer.code)) return "";
  if ((role === "gridcell" && element.hasAttribute("tabindex")) || (role === "row" && element.ariaSelected)) return "click";
  const hears = (types) => events.some((type) => types.includes(type));
  const cursor = style.cursor === (outer.cursor ??= outer.style?.cursor) ? "" : style.cursor;
  // A region takes the focus, and hears the mouse, on behalf of what is in it.
  const isRegion = REGION_ROLES.has(role) || (rect.width > REGION_PX && rect.height > REGION_PX / 4 && element.childElementCount > 0);
  if (isRegion && !/pointer|move|grab|crosshair/.test(cursor) && (REGION_ROLES.has(role) || !events.length)) return "";
  if (hears(GRABS) || element.getAttribute("draggable") === "true" || /move|grab|resize/.test(cursor)) return "grab";
  if (hears(CLICKS) || cursor === "pointer" || element.getAttribute("tabindex") === "0") return "click";
  // The cross on a tab or a chip leaves its click to that.
  if (outer.control && element.title && /close|remove/i.test(element.className) && !element.textContent.trim()) return "click";
  return hears(HOVERS) ? "hover" : "";
}

// These draw their text themselves, and take the keys through a field that they hide.
export const isCodeEditor = (element) => element.localName === "div" && CODE_EDITORS.some((name) => element.classList.contains(name));

// What is drawn but tells a person nothing, and would crowd the view.
export function isScenery(element, style, rect, outer, act) {
  // Nobody's goal is to resize a dialog, a column or a pane.
  if (act === "grab" && /resize/.test(style.cursor) && !element.textContent.trim()) {
    const dividesPanes = rect.height > REGION_PX && rect.width < ICON_PX;
    if (dividesPanes || element.closest("dialog, [role=dialog], th, [role=columnheader]")) return true;
  }
  // A list that a custom one has replaced.
  if (element.localName === "select" && element.tabIndex < 0) return element.hidden || element.ariaHidden === "true" || !isApparent(element);
  if (element.localName === "div" && (element.ariaHidden === "true" || outer.code)) {
    const numbersLines = /gutter|margin|line-?num/i.test(element.className) && isMonospaced(style);
    if (numbersLines && /^[\d\W]*$/.test(element.textContent)) return true;
  }
  if (!outer.inSvg || !SHAPES.has(element.localName)) return false;
  const unpainted = (style.fill === "none" || style.fillOpacity === "0") && style.stroke === "none";
  return unpainted || Math.max(rect.width, rect.height) < 3 || (!act && isRuling(element, rect));
}

const rulings = new WeakMap();

// One of the many level or upright lines that make up a chart's grid and axes.
function isRuling(shape, rect) {
  const isFlat = ({ width, height }) => Math.min(width, height) < 0.5 && Math.max(width, height) > 0;
  if (!isFlat(rect)) return false;
  const svg = shape.ownerSVGElement;
  const lines = svg.querySelectorAll("line, path");
  if (rulings.get(svg)?.of !== lines.length) rulings.set(svg, { of: lines.length, flat: [...lines].filter((line) => isFlat(line.getBoundingClientRect())).length });
  return rulings.get(svg).flat > MOST_RULINGS;
}

function labelsOf(element) {
  const labels = [...(element.ariaLabelledByElements?.length ? element.ariaLabelledByElements : plain(element).labels ?? [])];
  // A web component's toggle is labelled from outside, through its host.
  const around = !labels.length && isToggle(element) && element.getRootNode().host?.closest("label");
  return around ? [around] : labels;
}

export function labelOf(element) {
  // On a <label> that shows words, aria-label is a tooltip.
  const spoken = (label) => (label.ariaLabel && label.localName === "label" && label.innerText.trim() ? "" : label.ariaLabel);
  const ownText = (label) =>
    spoken(label) || [...plain(label).childNodes]
      .filter((node) => !(node instanceof Comment) && !node.matches?.("select, textarea, [role=listbox]") && (node.checkVisibility?.() !== false || !label.checkVisibility()))
      .map((node) => (node.querySelector?.("[role=listbox]") ? ownText(node) : (node.alt ?? node.innerText ?? node.data ?? "")))
      .join("");
  const words = squeeze(labelsOf(element).map(ownText).join(" "));
  // A label that wraps a whole widget also holds its value and its icons.
  const given = squeeze(element.ariaLabel);
  return given && words.includes(given) && !element.hasAttribute("aria-labelledby") ? given : words;
}

/** @returns {Marks} */
export function stateMarks(element, act) {
  const aria = (name) => element.getAttribute("aria-" + name);
  const classes = [...element.classList].filter((name) => !ONLY_A_STYLE.test(name));
  const styled = (pattern) => classes.some((name) => pattern.test(name));
  const item = element.parentElement;
  const inChosenItem = item?.localName === "li" && item.children.length === 1 && item.matches(".selected, .active");
  const current = aria("current") && aria("current") !== "false";
  const looksOff = styled(/(^|[_-])disabled$/);
  const disabled = element.matches(":disabled") || element.closest("[aria-disabled=true]") !== null || (looksOff && element.localName !== "button");
  return {
    checked: (element.checked === true && !statesItsOwn(element)) || aria("checked") === "true" || aria("pressed") === "true",
    mixed: element.indeterminate === true || aria("checked") === "mixed" || aria("pressed") === "mixed",
    invalid: aria("invalid") === "true",
    selected: aria("selected") === "true" || current || inChosenItem || (act !== "field" && !aria("selected") && styled(/(^|[_-])(active|selected|clicked)$/)),
    expanded: element.localName === "summary" ? String(element.parentElement.open) : aria("expanded"),
    disabled,
    dimmed: looksOff && !disabled, // a button has a way to say so, and one that does not may still answer
    readonly: act === "field" && (element.readOnly || aria("readonly") === "true"),
    focused: (element === focused() || (isCodeEditor(element) && element.contains(focused()))) && (act === "field" || act === "list" || isSlider(element)),
    popup: aria("haspopup") && aria("haspopup") !== "false" && act !== "field",
  };
}

// A link that only leads somewhere: no script of its own, and no hint that one sends it as a form.
function isPlainLink(element, events) {
  const scripted = events.includes("click") || element.matches("[data-method], [data-turbo-method], [hx-post], [hx-delete]");
  return element.localName === "a" && !scripted && !/^(#?$|javascript:)/i.test(element.getAttribute("href")?.trim() ?? "");
}

// A link's address as short as it can be given. One that stays on this page says nothing.
function addressOf(link) {
  const [{ href }, page] = [link, document.URL.split("#")[0]];
  if (typeof href !== "string" || !/^(https?|file|mailto|tel):/.test(href)) return "";
  if (href.split("#")[0] === page) return /#[!/].+/.exec(href)?.[0];
  return href.startsWith(`${origin}/`) ? href.slice(origin.length) : href;
}

export function valueMarks(element, style, act, events) {
  /** @type {Marks} */
  const marks = {
    type: element.localName === "input" && element.type,
    label: labelOf(element),
    labelSeen: labelsOf(element).some(isApparent),
    placeholder: element.getAttribute("placeholder") ?? element.ariaPlaceholder,
    id: element.id,
    field: element.getAttribute("name"),
    value: element.ariaValueText ?? element.ariaValueNow,
    min: element.getAttribute("min") ?? element.getAttribute("aria-valuemin"),
    max: element.getAttribute("max") ?? element.getAttribute("aria-valuemax"),
    multiple: element.multiple === true,
    accept: element.accept,
    link: isPlainLink(element, events),
    href: element.localName === "a" && addressOf(element),
  };
  if (act === "file" && !(marks.label || marks.field || marks.id || element.ariaLabel || element.title)) marks.placeholder ||= element.multiple ? "Choose Files" : "Choose File";
  if (isCodeEditor(element)) marks.label ||= element.querySelector("textarea[aria-label], [role=textbox]")?.ariaLabel;
  if (isConcealed(element) || (act === "field" && /disc|circle|square/.test(style.webkitTextSecurity))) {
    marks.filled = element.value !== "";
  } else if (act === "file") marks.value = [...element.files].map((file) => file.name).join(", ");
  else if (act === "field") marks.value = element.value;
  else if (element.localName === "progress" || element.localName === "meter") marks.value = element.getAttribute("value");
  else if (element.localName === "input" && !isToggle(element)) {
    marks.caption = element.value || { submit: "Submit", reset: "Reset" }[element.type];
  }
  return marks;
}

// What an element looks like, and what it may be called where its words do not say.
/** @returns {Marks} */
export function lookMarks(element, style, pseudos, { bare, wordless, spoken }) {
  const tag = element.localName;
  // A web component is labelled from outside, and acted on inside.
  const root = element.getRootNode();
  const host = root instanceof ShadowRoot && root.querySelectorAll(NATIVE_CONTROLS).length === 1 && element.matches(NATIVE_CONTROLS) ? root.host : null;
  const label = squeeze(element.ariaLabel || host?.ariaLabel);
  const name = label || squeeze(element.getAttribute("alt") || element.getAttribute("title") || host?.getAttribute("title") || (tag === "svg" && element.querySelector("title")?.textContent) || "");
  // Words that a control keeps for screen readers are its name.
  const forReaders = spoken && !(wordless && name) && squeeze(element.innerText);
  return {
    name: name || (wordless && (forReaders || /^(previous|next)$/.exec(element.getAttribute("data-direction"))?.[0])),
    spoken: label || (tag === "img" ? squeeze(element.alt) : !wordless && forReaders),
    classes: element.getAttribute("class"),
    outlined: ["Top", "Left", "Right", "Bottom"].every((side) => parseFloat(style[`border${side}Width`]) > 0),
    picture: (bare || !element.textContent.trim()) && pictureOf(element, [style, ...pseudos.filter(Boolean)]),
  };
}

// The name of the picture that the element shows, through its source or its styles.
function pictureOf(element, styles) {
  if (element.localName === "svg") {
    const symbol = element.querySelector("use")?.href.baseVal.split("#")[1] ?? element.getAttribute("data-icon");
    if (symbol) return symbol.replace(/^.*:|^icon[-_]|[-_]icon$/g, "");
  }
  const sources = [element.localName === "iframe" ? "" : element.currentSrc || element.src];
  for (const each of styles) sources.push(...[each.content, each.backgroundImage].map((value) => /url\("(.*?)"\)/.exec(value)?.[1]));
  const source = sources.find((url) => typeof url === "string" && url && !/^(data|blob):/.test(url));
  return source?.split(/[?#]/)[0].split("/").pop().replace(/([-_]hover)?\.\w+$/, "");
}

export function scrollMark(element, style) {
  const room = /auto|scroll/.test(style.overflowY) && element.scrollHeight - element.clientHeight;
  if (!(room > 4) || element === document.body || element === document.documentElement) return "";
  return element.scrollTop < 1 ? "top" : element.scrollTop > room - 1 ? "bottom" : "middle";
}

// Where a shape lies, in pixels from the top left corner of its <svg>.
export function shapeMarks(element, style, rect) {
  const origin = element.ownerSVGElement.getBoundingClientRect();
  const place = ({ x, y }) => {
    const point = new DOMPoint(x, y).matrixTransform(element.getScreenCTM());
    return `${Math.round(point.x - origin.x)},${Math.round(point.y - origin.y)}`;
  };
  /** @type {Marks} */
  const marks = { shape: true, paint: style.fill === "none" || element.localName === "line" ? style.stroke : style.fill };
  if (element.localName === "line") {
    const end = (n) => place({ x: element["x" + n].baseVal.value, y: element["y" + n].baseVal.value });
    marks.points = `${end(1)} ${end(2)}`;
  } else if (element.points?.length <= 12) marks.points = [...element.points].map(place).join(" ");
  else if (element.localName === "circle") {
    marks.center = place({ x: element.cx.baseVal.value, y: element.cy.baseVal.value });
    marks.r = String(Math.round(rect.width / 2));
  } else if (element.localName === "text") {
    marks.center = [rect.x + rect.width / 2 - origin.x, rect.y + rect.height / 2 - origin.y].map(Math.round).join(",");
  } else marks.box = boxText(rect, -origin.x, -origin.y);
  marks.hollow = style.fill === "none" && !["line", "polyline", "path"].includes(element.localName);
  if (element.localName === "polygon") marks.size = String(Math.round(Math.max(rect.width, rect.height)));
  if (element.localName === "text") marks.size = String(Math.round(parseFloat(style.fontSize)));
  return marks;
}

export const boxText = (rect, dx, dy) => [rect.x + dx, rect.y + dy, rect.width, rect.height].map(Math.round).join(",");
