// The few things that a mouse and keyboard cannot do reliably, and reading a field back.

import { Refusal, offer } from "./calls.js";
import { focused, isToggle } from "./marks.js";
import { ancestry, element } from "./pointing.js";
import { ids, shown } from "./snapshot.js";
import { poke } from "./watch.js";

function announce(field) {
  poke();
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

// Through the prototype's setter, which frameworks that track the value cannot mistake for their own.
export function setValue(id, value) {
  const field = element(id);
  const probe = Object.assign(document.createElement("input"), { type: field.type });
  probe.value = value;
  if (value && !probe.value) return false;
  field.focus();
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, value);
  announce(field);
  return true;
}

export function choose(id) {
  const option = element(id);
  const select = option.closest("select");
  select.focus();
  option.selected = true;
  announce(select);
}

export function selectText(id, part) {
  const target = element(id);
  const missing = new Refusal("it does not contain that text");
  const whole = target.value ?? target.textContent;
  const asWord = new RegExp(`(?<![\\p{L}\\d])${part?.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![\\p{L}\\d])`, "u");
  const start = part ? (asWord.exec(whole)?.index ?? whole.indexOf(part)) : 0;
  const end = start + (part || whole).length;
  if (start < 0 || start === end) throw missing;
  poke();
  target.focus();
  if (target.select) return part ? target.setSelectionRange(start, end) : target.select();
  const walker = document.createTreeWalker(target, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  for (let passed = 0, node; (node = walker.nextNode()); passed += node.nodeValue.length) {
    if (start >= passed && start < passed + node.nodeValue.length) range.setStart(node, start - passed);
    if (end > passed && end <= passed + node.nodeValue.length) range.setEnd(node, end - passed);
  }
  getSelection().removeAllRanges();
  getSelection().addRange(range);
}

export function stateOf(id) {
  const field = element(id);
  if (field.localName === "option") return field.selected;
  return isToggle(field) ? field.checked : (field.value ?? field.innerText);
}

export function focusedId() {
  return ancestry(focused()).map((node) => ids.get(node)).find((id) => shown.has(id)) ?? null;
}

const concealed = new Set();

// A field may cut or reshape a secret, and what is left of it could not be recognised and masked.
export function conceal(id) {
  concealed.add(element(id));
  element(id).wasPassword = true;
}

// Whether a field's value is kept from the model. "Show password" may change its type, or put another in its place.
export function isConcealed(field) {
  const replaces = (other) => other.value === field.value && !other.checkVisibility();
  const holdsText = field.localName === "input" && field.value && !isToggle(field);
  if (field.type === "password" || (holdsText && [...concealed].some(replaces))) concealed.add(field);
  return concealed.has(field);
}

export function focusOn(id) {
  element(id).focus();
  return ancestry(focused()).includes(element(id));
}

offer({ setValue, choose, selectText, stateOf, focusedId, conceal, focusOn });
