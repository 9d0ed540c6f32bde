// Every text that a screenshot could show, with where it lies, so that Python can cover the secrets.

import { offer } from "./calls.js";
import { isConcealed } from "./editing.js";
import { squeeze } from "./marks.js";
import { childrenOf, isToggle } from "./sight.js";
import { ids } from "./snapshot.js";

// In reading order. Without `withTexts`, only the fields whose content is never shown to a model.
export function paintedParts(withTexts) {
  const parts = [];
  const range = document.createRange();
  const inWindow = (rect) => rect.bottom > 0 && rect.right > 0 && rect.top < innerHeight && rect.left < innerWidth;
  const boxesOf = (rects) => [...rects].filter(inWindow).map((rect) => [rect.left, rect.top, rect.right, rect.bottom]);
  const add = (text, rects, more = {}) => parts.push({ text: squeeze(text), boxes: boxesOf(rects), ...more });

  function addGenerated(element, pseudo, rect) {
    const { content, position } = getComputedStyle(element, pseudo);
    const text = [...content.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map((quoted) => quoted[1]).join("");
    // Generated text has no box of its own to ask for, and one that is out of the flow can be anywhere.
    if (text) add(text, [["absolute", "fixed"].includes(position) ? new DOMRect(0, 0, innerWidth, innerHeight) : rect]);
  }

  function visit(element) {
    const rect = element.getBoundingClientRect();
    const concealed = isConcealed(element) && element.value !== "";
    const tag = element.localName;
    if (concealed || (withTexts && (tag === "input" || tag === "textarea"))) {
      return add(isToggle(element) ? "" : element.value || element.placeholder, [rect], { concealed });
    }
    if (withTexts) {
      if (tag === "select") return add([...element.options].map((option) => option.label).join(" "), [rect]);
      if (tag === "img") return add(element.naturalWidth ? "" : element.alt, [rect]);
      if (["iframe", "frame", "object", "embed"].includes(tag)) return add("", [rect], { frame: ids.get(element) ?? 0 });
    }
    const generates = withTexts && inWindow(rect);
    if (generates) addGenerated(element, "::before", rect);
    for (const child of childrenOf(element)) {
      if (child.nodeType === Node.ELEMENT_NODE) {
        if (child.getClientRects().length || getComputedStyle(child).display !== "none") visit(child);
      } else if (withTexts && child.nodeType === Node.TEXT_NODE && /\S/.test(child.data)) {
        range.selectNodeContents(child);
        add(child.data, range.getClientRects());
      }
    }
    if (generates) addGenerated(element, "::after", rect);
  }

  if (document.documentElement) visit(document.documentElement);
  return parts;
}

offer({ paintedParts });
