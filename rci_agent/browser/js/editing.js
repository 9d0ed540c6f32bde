// The few things that a mouse and keyboard cannot do reliably, and reading a field back.

import { Refusal, offer } from "./calls.js";
import { editorText, wordsBeside } from "./fields.js";
import { DIALOGS } from "./layers.js";
import { heardAt } from "./listening.js";
import { focused, squeeze } from "./marks.js";
import { element } from "./pointing.js";
import { ancestry, isToggle, statesItsOwn } from "./sight.js";
import { ids, register, shown } from "./snapshot.js";
import { poke, settle, unheard } from "./watch.js";

const END_EDIT_MS = 3000;

function announce(field) {
  poke();
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

// Through the prototype's setter, which frameworks that track the value cannot mistake for their own.
// Returns the value as the browser writes it, or null if it has not the form that this type of field takes.
function setValue(id, value) {
  const field = element(id);
  const probe = Object.assign(document.createElement("input"), { type: field.type });
  probe.value = value;
  if (value && (!probe.value || (field.type === "color" && probe.value === "#000000" && !/^(#0+|black)$/.test(value)))) return null;
  field.focus();
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, value);
  announce(field);
  return probe.value;
}

// Sets a slider one notch from the value, and returns the key for the last notch. Null if there is no such notch.
function setBeside(id, value) {
  const field = element(id);
  const probe = Object.assign(document.createElement("input"), { type: "range", min: field.min, max: field.max, step: field.step, value });
  if (field.step === "any" || Number(probe.value) !== Number(value)) return null;
  probe.stepDown();
  const key = Number(probe.value) < Number(value) ? "arrowup" : (probe.stepUp(), "arrowdown");
  field.focus();
  field.value = probe.value;
  announce(field);
  return key;
}

function optionsOf(id) {
  const offered = [...element(id).options].filter((option) => getComputedStyle(option).display !== "none");
  return offered.map((option) => ({ id: register(option), text: squeeze(option.label), value: option.value, disabled: option.matches(":disabled") }));
}

function choose(id) {
  const option = element(id);
  const select = option.closest("select");
  select.focus();
  option.selected = true;
  announce(select);
}

function selectText(id, part) {
  const target = element(id);
  const missing = new Refusal("it does not contain that text");
  const whole = target.value ?? target.textContent;
  const asWord = new RegExp(`(?<![\\p{L}\\d])${part?.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![\\p{L}\\d])`, "u");
  const start = part ? (asWord.exec(whole)?.index ?? whole.indexOf(part)) : 0;
  const end = start + (part || whole).length;
  if (start < 0 || start === end) throw missing;
  poke();
  target.focus();
  if (target.select && !part) return target.select();
  if (target.selectionStart === null) { // an email or a number, in which a script may only move the caret
    target.select();
    getSelection().modify("move", "backward", "documentboundary");
    for (let at = 0; at < end; at++) getSelection().modify(at < start ? "move" : "extend", "forward", "character");
    return;
  }
  if (target.select) return target.setSelectionRange(start, end);
  const walker = document.createTreeWalker(target, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  for (let passed = 0, node; (node = walker.nextNode()); passed += node.nodeValue.length) {
    if (start >= passed && start < passed + node.nodeValue.length) range.setStart(node, start - passed);
    if (end > passed && end <= passed + node.nodeValue.length) range.setEnd(node, end - passed);
  }
  getSelection().removeAllRanges();
  getSelection().addRange(range);
}

function stateOf(id) {
  const field = element(id);
  if (field.localName === "option") return field.selected;
  return field.value ?? field.ariaValueNow ?? editorText(field);
}

// Null if it does not say whether it is on.
function toggleState(id) {
  const toggle = element(id);
  const on = isToggle(toggle) && !statesItsOwn(toggle) ? `${toggle.checked}${toggle.indeterminate ? " in part" : ""}` : toggle.ariaChecked;
  const dialogs = [...document.querySelectorAll(DIALOGS)].filter((each) => each.checkVisibility());
  return on && { on, radio: toggle.type === "radio" || toggle.role === "radio", dialogs: dialogs.length };
}

function focusedId() {
  return ancestry(focused()).map((node) => ids.get(node)).find((id) => shown.has(id)) ?? null;
}

const concealed = new Set();

// A field may cut or reshape a secret, and what is left of it could not be recognised and masked.
function conceal(id) {
  concealed.add(element(id));
}

// Whether a field's value is kept from the model. "Show password" may change its type, or put another in its place.
export function isConcealed(field) {
  const replaces = (other) => other.value === field.value && !other.checkVisibility();
  const holdsText = field.localName === "input" && field.value && !isToggle(field);
  if (field.type === "password" || (holdsText && [...concealed].some(replaces))) concealed.add(field);
  return concealed.has(field);
}

let lastFocused;

function focusOn(id) {
  lastFocused = element(id);
  lastFocused.focus();
  return ancestry(focused()).includes(lastFocused);
}

function selectValue(id) {
  if (!focusOn(id)) return false;
  lastFocused.select();
  return true;
}

// Only for a field at which no script listens. Unlike setting its value, this obeys its limits as keys do.
async function enterText(id, text) {
  await unheard(() => selectValue(id) && document.execCommand(text ? "insertText" : "delete", false, text));
  return lastFocused.value;
}

// What the field that was filled last holds, if it has lost the focus.
const valueLeftBehind = () => (lastFocused?.isConnected && lastFocused !== focused() ? lastFocused.value : null);

// As if the person had looked away and back.
async function endEdit() {
  const field = /** @type {HTMLElement} */ (focused());
  if (!heardAt(field).has("other")) return;
  poke();
  field.blur();
  field.focus();
  await settle(END_EDIT_MS);
}

// A page may draw a field anew as it is typed in, and the keys after that are lost.
function valueOfSuccessor() {
  const names = (field) => ["id", "name", "aria-label", "placeholder"].map((name) => field.getAttribute(name) ?? "").join("\n");
  const twins = lastFocused && names(lastFocused).trim() ? [...document.querySelectorAll(lastFocused.localName)] : [];
  const [twin, ...others] = twins.filter((field) => names(field) === names(lastFocused));
  if (twin && isConcealed(lastFocused)) concealed.add(twin);
  return others.length ? null : (twin?.value ?? null);
}

function submitsForm(id) {
  const button = element(id).closest("button, input");
  return Boolean(button?.form) && ["submit", "image"].includes(button.type);
}

offer({ setValue, setBeside, optionsOf, choose, selectText, stateOf, toggleState, focusedId, focusOn, valueLeftBehind });
offer({ endEdit, wordsBesideLast: () => wordsBeside(lastFocused) });
offer({ selectValue, enterText, submitsForm, valueOfSuccessor, conceal, concealed: (id) => isConcealed(element(id)) });
