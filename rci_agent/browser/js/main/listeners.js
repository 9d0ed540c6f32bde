// What only a witness can know of an element: who listens to it, and whether it has a closed shadow root.

import { across, answer } from "../bridge.js";
import { Element, Map, apply, wrap } from "./wrapping.js";

const TYPES = (
  "click dblclick contextmenu mouseup pointerup mousedown pointerdown dragstart drop mousemove pointermove " +
  "mouseover mouseenter pointerenter"
).split(" ");
const BITS = { __proto__: null, ...Object.fromEntries(TYPES.map((type, index) => [type, 1 << index])) };
const HANDLERS = TYPES.map((type) => "on" + type);

// The mouse events that each element hears, as bits.
const heard = new WeakMap();
const [heardBy, hear] = [heard.get.bind(heard), heard.set.bind(heard)];
let delegated = new Map();

wrap(EventTarget.prototype, "addEventListener", (add, target, args) => {
  if (typeof args[0] === "string" && BITS[args[0]] && target instanceof Element) hear(target, heardBy(target) | BITS[args[0]]);
  return apply(add, target, args);
});

wrap(Element.prototype, "attachShadow", (attach, host, args) => {
  const root = apply(attach, host, args);
  across("shadowRoot", root);
  return root;
});

// jQuery handles a child's events on its container; it is the child that a person acts on.
// Returns the events that the container hears only on their behalf.
function delegate(container) {
  let passedOn = 0;
  try {
    const handlers = window.jQuery?._data?.(container, "events");
    for (const type in handlers) {
      if (!BITS[type]) continue;
      if (handlers[type].every((handler) => handler.selector)) passedOn |= BITS[type];
      for (const { selector } of handlers[type]) {
        if (selector) for (const child of window.jQuery(container).find(selector).get()) delegated.set(child, delegated.get(child) | BITS[type]);
      }
    }
  } catch {
    // Whatever goes by that name here, the element's own listeners still count.
  }
  return passedOn;
}

// A reading starts here, and then asks about each element after its ancestors.
answer("startReading", () => {
  delegated = new Map();
  delegate(document);
});

answer("eventsOf", (element) => {
  const own = heardBy(element);
  const bits = (own && own & ~delegate(element)) | delegated.get(element);
  let types = "";
  for (let index = 0; index < TYPES.length; index++) {
    if (bits & (1 << index) || element[HANDLERS[index]]) types += TYPES[index] + " ";
  }
  return types || undefined;
});
