// Finds a layer that covers the page, such as a dialog's backdrop or a cookie wall, and what lies above it.

import { ancestry, centreOf, isClear, isDrawn, liesWithin, overlap, plain, showsIn, topmostAt, viewport } from "./sight.js";

const CORNERS = [[0.02, 0.02], [0.9, 0.02], [0.02, 0.6], [0.9, 0.6]];
const GRID = [0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95];
const CONTROLS_TRIED = 300;
export const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog]";

const onScreen = (element) => showsIn(plain(element).getBoundingClientRect(), viewport());
const middleOf = (element) => centreOf(overlap(plain(element).getBoundingClientRect(), viewport()));

export const isSeeThrough = (colour) => /^rgba|\//.test(colour) && !isClear(colour);

// Whether one of these veils, each over a part of the page, takes the mouse for all that shows of the element.
export function isVeiled(element, veils) {
  const { left, top, right, bottom } = overlap(plain(element).getBoundingClientRect(), viewport());
  const inner = { left: left + 2, top: top + 2, right: right - 2, bottom: bottom - 2 };
  const over = veils.filter((veil) => liesWithin(inner, veil.getBoundingClientRect()));
  const stack = over.length ? plain(element).getRootNode().elementsFromPoint(...centreOf(inner)) : [];
  const own = stack.findIndex((hit) => plain(element).contains(hit));
  return own > 0 && stack.slice(0, own).some((hit) => over.includes(hit));
}

function fillsWindow(element) {
  const { position, zIndex, backgroundColor } = getComputedStyle(element);
  if ((position !== "fixed" && position !== "absolute") || Number(zIndex) < 0 || element === document.body) return false;
  if (plain(element).matches(":modal")) return true; // its backdrop takes every click
  const whole = document.documentElement.scrollHeight;
  const rect = plain(element).getBoundingClientRect();
  const { left, top, right, bottom } = overlap(rect, viewport());
  // Applications lay themselves out with absolute boxes too, but those are not see-through.
  const veils = () => rect.height > 0.9 * whole && isSeeThrough(backgroundColor);
  return (right - left) * (bottom - top) > 0.9 * innerWidth * innerHeight && (position === "fixed" || veils());
}

export class Layer {
  // `dialogs` are those that are open anywhere on the page.
  static find(dialogs) {
    const hits = CORNERS.map(([x, y]) => ancestry(topmostAt(x * innerWidth, y * innerHeight)).find(fillsWindow));
    const element = hits.find((hit, index) => hit && hits.lastIndexOf(hit) > index);
    if (!element) return null;
    const layer = new Layer(element);
    const asks = dialogs.some((dialog) => onScreen(dialog) && (ancestry(dialog).includes(element) || layer.isBelow(dialog)));
    const { backgroundColor, backdropFilter } = getComputedStyle(element);
    const paints = !isClear(backgroundColor) || backdropFilter !== "none";
    layer.mark = asks || paints ? "hidden" : "shown";
    return (asks && (paints || plain(element).matches(":modal"))) || layer.#coversAControl() ? layer : null;
  }

  // The `covered` mark of what lies beneath. A clear layer, as behind an open menu, hides nothing from the eye.
  mark = "";
  #around;

  constructor(element) {
    this.element = element;
    this.#around = new Set(ancestry(element));
  }

  // The layer, and the boxes that are seen to lie on it.
  parts() {
    const hits = GRID.flatMap((x) => GRID.map((y) => topmostAt(x * innerWidth, y * innerHeight)));
    const outermost = (hit) => ancestry(hit).findLast((node) => !this.#around.has(node) && getComputedStyle(node).position !== "static");
    return [this.element, ...new Set([...new Set(hits)].map(outermost).filter(Boolean)), plain(this.element).nextElementSibling, plain(this.element).previousElementSibling].filter(Boolean);
  }

  // Whether the layer lies below this element.
  isBelow(other) {
    if (this.#around.has(other) || !onScreen(other)) return other === this.element;
    const stack = plain(other).getRootNode().elementsFromPoint(...middleOf(other));
    return stack.find((each) => each === other || this.#around.has(each) || ancestry(each).includes(this.element)) === other;
  }

  #coversAControl() {
    const controls = document.querySelectorAll("a[href], button, input, select, textarea, [onclick], [tabindex]");
    for (let index = 0; index < Math.min(controls.length, CONTROLS_TRIED); index++) {
      const control = controls[index];
      if (this.#around.has(control) || !isDrawn(control) || !onScreen(control) || ancestry(control).includes(this.element)) continue;
      if (ancestry(topmostAt(...middleOf(control))).includes(this.element)) return true;
    }
    return false;
  }
}
