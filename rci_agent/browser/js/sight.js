// What a person can see of an element, and where it lies in the tree that is drawn.

import { shadowRoots } from "./watch.js";

const FAR_AWAY_PX = 3000;
const SMALLEST_FIELD_PX = 20;
const LARGEST_STAND_IN_PX = 90;
export const MOST_SHAPES = 150;

export const isClear = (colour) => /(^rgba\(.*,|\/) 0(\.0\d*)?\)$/.test(colour);
export const rootOf = (element) => element.shadowRoot ?? shadowRoots.get(element);
export const isToggle = (element) => element.localName === "input" && (element.type === "checkbox" || element.type === "radio");
// A switch that cancels its clicks leaves `checked` behind, and keeps only `aria-checked` up to date.
export const statesItsOwn = (toggle) => toggle.role === "switch" && toggle.hasAttribute("aria-checked");
export const isDrawn = (element) => plain(element).checkVisibility({ visibilityProperty: true }) || getComputedStyle(element).display === "contents";
export const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

const byPrototype = {
  get(form, key) {
    const value = Reflect.get(HTMLFormElement.prototype, key, form);
    return typeof value === "function" ? value.bind(form) : value;
  },
};

// A form's fields hide its own properties: with a field named "children", `form.children` is that field.
export const plain = (node) => (node instanceof HTMLFormElement ? new Proxy(node, byPrototype) : node);

export function parentOf(node) {
  const { assignedSlot, parentElement, parentNode } = plain(node);
  const closed = !assignedSlot && parentElement && shadowRoots.get(parentElement);
  const slot = closed && [...closed.querySelectorAll("slot")].find((each) => each.assignedNodes().includes(node));
  return assignedSlot ?? (slot || parentElement) ?? (parentNode instanceof ShadowRoot ? parentNode.host : undefined);
}

export function ancestry(node) {
  const chain = [];
  for (; node; node = parentOf(node)) chain.push(node);
  return chain;
}

// Whether it lies out of the flow that the anchor is in, as a list or a calendar does that has dropped down.
export const floatsFrom = (anchor, node) => ancestry(node).some((each) => !each.contains(anchor) && /absolute|fixed/.test(getComputedStyle(each).position));

export function childrenOf(node) {
  const element = plain(node);
  const tag = element.localName;
  if (tag === "details" && !element.open) return element.querySelectorAll(":scope > summary");
  if ((tag === "svg" || tag === "g") && element.children.length <= MOST_SHAPES) {
    // In reading order: the order of drawing is not something that a person sees.
    return sorted(element.children, (rect) => Math.round((rect.top + rect.bottom) / 16));
  }
  const slotted = tag === "slot" && element.assignedNodes?.();
  return slotted?.length ? slotted : (rootOf(node) ?? element).childNodes;
}

export function sorted(elements, rowOf) {
  const parts = [...elements].map((part) => [part, part.getBoundingClientRect()]);
  return parts.sort(([, a], [, b]) => rowOf(a) - rowOf(b) || a.left - b.left).map(([part]) => part);
}

export function topmostAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && (inner = rootOf(hit)?.elementFromPoint(x, y)) && inner !== hit; ) hit = inner;
  return hit;
}

// What to measure for an element. One with `display: contents` has no box, so its content stands for it.
export function extentOf(element, style = getComputedStyle(element)) {
  if (style.display !== "contents") return plain(element);
  const range = document.createRange();
  range.selectNodeContents(element);
  return range;
}

export const overlap = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

export const showsIn = (rect, clip) =>
  Math.min(rect.right, clip.right) - Math.max(rect.left, clip.left) > 1 && Math.min(rect.bottom, clip.bottom) - Math.max(rect.top, clip.top) > 1;

export const centreOf = ({ left, top, right, bottom }) => [(left + right) / 2, (top + bottom) / 2];

export const liesWithin = (rect, clip) => rect.left >= clip.left && rect.top >= clip.top && rect.right <= clip.right && rect.bottom <= clip.bottom;

// The area in which the content of an element with a box of its own can come into view.
export function clipWithin(element, style, rect, clip) {
  if (style.overflow === "visible") return clip;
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

export function isMasked(style, rect, position = style.position) {
  const { clipPath } = style;
  const positioned = position === "absolute" || position === "fixed";
  return (
    style.opacity < 0.05 ||
    (clipPath !== "none" && /inset\((50|100)%|circle\(0/.test(clipPath)) ||
    (positioned && (/^rect\([01]px, [01]px/.test(style.clip) || rect.left + scrollX > FAR_AWAY_PX))
  );
}

export const isApparent = (element) =>
  ancestry(element).slice(0, 3).every((node) => !isMasked(getComputedStyle(node), plain(node).getBoundingClientRect())) &&
  plain(element).checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
  showsIn(plain(element).getBoundingClientRect(), { left: -scrollX, top: -Infinity, right: Infinity, bottom: Infinity });

// Pages hide the real input of a checkbox, switch, slider or list, and show its label or a styled box around it.
export function standIn(input) {
  const labelOf = () => [...input.labels].find((each) => each.checkVisibility({ opacityProperty: true, visibilityProperty: true }));
  if (input.localName === "button") return input.hasAttribute("aria-checked") && !isApparent(input) ? labelOf() : undefined;
  // A web component may keep its empty field, or a slider's two, transparent over what it draws.
  const host = input.matches?.("input:not([type=checkbox], [type=radio], [type=hidden], [role=combobox], [tabindex='-1']), textarea") && input.getRootNode().host;
  if (host && input.offsetWidth > SMALLEST_FIELD_PX && input.checkVisibility({ visibilityProperty: true }) && !input.checkVisibility({ opacityProperty: true }) && isApparent(host)) return host;
  if (input.localName !== "input" || !(isToggle(input) || input.type === "range" || input.role === "combobox")) return undefined;
  const label = isToggle(input) && labelOf();
  if (label || !input.checkVisibility({ visibilityProperty: true }) || input.ariaHidden === "true") return label || undefined;
  if (isApparent(input)) return undefined;
  const fits = (box) =>
    !(box instanceof HTMLFormElement) && box !== document.body && box.offsetHeight < LARGEST_STAND_IN_PX && box.querySelectorAll("input").length === 1;
  return ancestry(input).slice(1, 4).find((box) => fits(box) && isApparent(box));
}
