// What the page's own scripts listen for. `main/listeners.js` is the witness.

import { across } from "./bridge.js";
import { ancestry } from "./sight.js";

// A question to the other world costs as much as reading an element, so each covers those that follow too.
const ASKED_TOGETHER = 40;
const NONE = [];

// For one reading: a function that gives the mouse events that the page listens for on an element.
export function mouseEvents() {
  const known = new Map();
  across("startReading");
  return (element) => {
    if (!known.has(element)) {
      const walker = document.createTreeWalker(document, NodeFilter.SHOW_ELEMENT);
      walker.currentNode = element;
      known.set(element, NONE);
      for (const types of across("eventsFrom", element, ASKED_TOGETHER)?.split(",") ?? []) {
        known.set(walker.currentNode, types ? types.split(" ") : NONE);
        if (!walker.nextNode()) break;
      }
    }
    return known.get(element);
  };
}

// What a script could hear of a person at these elements: "keys", "hover", "clicks" and "other". If in doubt, all four.
export function heardAt(...elements) {
  const targets = new Set([window, ...elements.flatMap(ancestry).flatMap((node) => [node, node.parentNode ?? document])]);
  return new Set([...targets].flatMap((target) => (across("kindsHeard", target) ?? "keys hover clicks other").split(" ")).filter(Boolean));
}
