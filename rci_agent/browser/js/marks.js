// What one element is to a person: how it can be acted on, its state, its look.

import { across } from "./bridge.js";
import { isConcealed } from "./editing.js";
import { shadowRoots } from "./watch.js";

const WIDGET_ROLES = new Set(
  ("button link tab checkbox radio switch option menuitem menuitemcheckbox menuitemradio " +
    "treeitem combobox textbox searchbox slider spinbutton").split(" "),
);
const BUTTON_TYPES = new Set(["button", "submit", "reset", "image"]);
const CLICKS = ["click", "dblclick", "contextmenu", "mouseup", "pointerup"];
const GRABS = ["mousedown", "pointerdown", "dragstart", "drop", "mousemove", "pointermove"];
const HOVERS = ["mouseover", "mouseenter", "pointerenter"];
export const SHAPES = new Set(["circle", "ellipse", "rect", "line", "polygon", "polyline", "path", "text", "image"]);
export const ICON_PX = 40;

export const squeeze = (text) => (text ?? "").replace(/\s+/g, " ").trim();
export const rootOf = (element) => element.shadowRoot ?? shadowRoots.get(element);
export const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
export const isToggle = (element) => element.localName === "input" && ["checkbox", "radio"].includes(element.type);
const isSlider = (element) => element.matches("[role=slider], [class*=slider]");

export function focused() {
  let element = document.activeElement;
  while (element && rootOf(element)?.activeElement) element = rootOf(element).activeElement;
  return element;
}

// The mouse events that the page listens for on an element.
export const eventsOf = (element) => across("eventsOf", element)?.split(" ") ?? [];

// "field", "list", "file", "control", or, for what only scripts and styles make active, "grab", "click", "hover".
export function actOf(element, style, parentStyle, events) {
  const tag = element.localName;
  if (tag === "select") return "list";
  if (tag === "textarea") return "field";
  if (tag === "input") {
    if (element.type === "file") return "file";
    return isToggle(element) || BUTTON_TYPES.has(element.type) ? "control" : "field";
  }
  if (element.isContentEditable) return element.parentElement?.isContentEditable ? "" : "field";
  if (tag === "button" || tag === "summary" || (tag === "a" && element.hasAttribute("href"))) return "control";
  if (tag === "body" || tag === "html" || (tag === "label" && element.control)) return "";
  if (WIDGET_ROLES.has(element.role)) return "control";
  const hears = (types) => types.some((type) => events.includes(type));
  const cursor = style.cursor === parentStyle?.cursor ? "" : style.cursor;
  if (hears(GRABS) || element.getAttribute("draggable") === "true" || /move|grab|resize/.test(cursor)) return "grab";
  if (hears(CLICKS) || cursor === "pointer" || element.getAttribute("tabindex") === "0") return "click";
  return hears(HOVERS) ? "hover" : "";
}

export function labelOf(element) {
  const labelled = element.ariaLabelledByElements ?? element.labels ?? [];
  const ownText = (label) =>
    [...label.childNodes]
      .filter((node) => !node.matches?.("select, textarea") && node.checkVisibility?.() !== false)
      .map((node) => node.alt ?? node.innerText ?? node.data ?? "")
      .join("");
  return squeeze([...labelled].map(ownText).join(" "));
}

/** @returns {Marks} */
export function stateMarks(element, act) {
  const aria = (name) => element.getAttribute("aria-" + name);
  const styled = (words) => new RegExp(`(^|[\\s_-])(${words})(\\s|$)`).test(element.getAttribute("class"));
  const item = element.parentElement;
  const inChosenItem = item?.localName === "li" && item.children.length === 1 && item.matches(".selected, .active");
  const current = aria("current") && aria("current") !== "false";
  return {
    checked: element.checked === true || aria("checked") === "true" || aria("pressed") === "true",
    selected: aria("selected") === "true" || current || inChosenItem || (act !== "field" && styled("active|selected|clicked")),
    expanded: element.localName === "summary" ? String(element.parentElement.open) : aria("expanded"),
    disabled: element.matches(":disabled") || aria("disabled") === "true" || styled("disabled"),
    readonly: act === "field" && element.readOnly,
    focused: element === focused() && (act === "field" || act === "list" || isSlider(element)),
    popup: aria("haspopup") && aria("haspopup") !== "false" && act !== "field",
  };
}

// A link that only leads somewhere: no script of its own, and no hint that one sends it as a form.
function isPlainLink(element, events) {
  const scripted = events.includes("click") || element.matches("[data-method], [data-turbo-method], [hx-post], [hx-delete]");
  return element.localName === "a" && !scripted && !/^(#?$|javascript:)/i.test(element.getAttribute("href")?.trim() ?? "");
}

export function valueMarks(element, style, act, events) {
  /** @type {Marks} */
  const marks = {
    type: element.localName === "input" && element.type,
    label: labelOf(element),
    placeholder: element.getAttribute("placeholder"),
    id: element.id,
    field: element.getAttribute("name"),
    value: element.getAttribute("aria-valuenow"),
    min: element.getAttribute("min") ?? element.getAttribute("aria-valuemin"),
    max: element.getAttribute("max") ?? element.getAttribute("aria-valuemax"),
    multiple: element.multiple === true,
    accept: element.accept,
    link: isPlainLink(element, events),
  };
  if (isConcealed(element) || (act === "field" && /disc|circle|square/.test(style.webkitTextSecurity))) {
    // A "show password" button must not reveal it either.
    element.wasPassword = true;
    marks.filled = element.value !== "";
  } else if (act === "file") marks.value = [...element.files].map((file) => file.name).join(", ");
  else if (act === "field") marks.value = element.value;
  else if (element.localName === "input" && !isToggle(element)) {
    marks.caption = element.value || { submit: "Submit", reset: "Reset" }[element.type];
  }
  return marks;
}

// The file name of the picture that the element shows, through its source or its styles.
export function pictureOf(element, style) {
  const sources = [element.localName === "iframe" ? "" : element.currentSrc || element.src];
  for (const each of [style, getComputedStyle(element, "::before"), getComputedStyle(element, "::after")]) {
    sources.push(...[each.content, each.backgroundImage].map((value) => /url\("(.*?)"\)/.exec(value)?.[1]));
  }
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
