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

// No mouse or key sets these off before a form is sent. Any other event counts as one that a person may cause.
const IMPERSONAL =
  /^(load|DOMContentLoaded|readystatechange|submit|formdata|error|unhandledrejection|page(show|hide)|unload|popstate|hashchange|message|storage|o(n|ff)line|visibilitychange|resize)$/;
function kindOf(type) {
  if (/^(key|beforeinput|textInput)/.test(type)) return "keys";
  if (/^(mouse|pointer)(over|out|enter|leave|move)/.test(type)) return "hover";
  return /^(mouse|pointer)|click/.test(type) ? "clicks" : IMPERSONAL.test(type) ? "" : "other";
}
const listened = new WeakMap(); // every type of event, for each element, root, document and window
const [listenedBy, listen] = [listened.get.bind(listened), listened.set.bind(listened)];
const walkerOf = document.createTreeWalker.bind(document);
const { keys } = Object;
let handlers; // the names of all handler properties
let drawsFrames = false; // then it may look at a field in each, and needs no event

wrap(EventTarget.prototype, "addEventListener", (add, target, args) => {
  const added = apply(add, target, args);
  const [type, owner] = [args[0], target ?? window];
  if (typeof type !== "string" || args[2]?.rci) return added;
  if (BITS[type] && target instanceof Element) hear(target, heardBy(target) | BITS[type]);
  if (!listenedBy(owner)) listen(owner, { __proto__: null });
  listenedBy(owner)[type] = true;
  return added;
});

wrap(window, "requestAnimationFrame", (request, _, args) => ((drawsFrames = true), apply(request, window, args)));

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
    const events = window.jQuery?._data?.(container, "events");
    for (const type in events) {
      if (!BITS[type]) continue;
      if (events[type].every((handler) => handler.selector)) passedOn |= BITS[type];
      for (const { selector } of events[type]) {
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

function eventsOf(element) {
  const own = heardBy(element);
  const bits = (own && own & ~delegate(element)) | delegated.get(element);
  let types = "";
  for (let index = 0; index < TYPES.length; index++) {
    if (bits & (1 << index) || element[HANDLERS[index]]) types += (types && " ") + TYPES[index];
  }
  return types;
}

// For so many elements, from this one on in the order of the document.
answer("eventsFrom", (element, count) => {
  const walker = walkerOf(document, 1);
  walker.currentNode = element;
  let all = eventsOf(element);
  try {
    while (--count && walker.nextNode()) all += "," + eventsOf(walker.currentNode);
  } catch {
    // An odd element is asked about again, by itself.
  }
  return all;
});

answer("kindsHeard", (target) => {
  handlers ??= [...keys(HTMLElement.prototype), "onbeforeunload"].filter((name) => name.startsWith("on"));
  const types = [...keys(listenedBy(target) ?? {}), ...handlers.filter((name) => target[name]).map((name) => name.slice(2))];
  return types.map(kindOf).join(" ") + (drawsFrames ? " other" : "");
});
