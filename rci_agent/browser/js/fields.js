// Finds the field behind what a step names, says what kind it is, and reads the text of an editor.

import { offer } from "./calls.js";
import { heardAt } from "./listening.js";
import { focused } from "./marks.js";
import { element } from "./pointing.js";
import { ancestry, floatsFrom, parentOf, plain, rootOf, showsIn } from "./sight.js";
import { register } from "./snapshot.js";
import { drawsOnlyPart } from "./undrawn.js";
import { poke, tick } from "./watch.js";
import { isMonospaced } from "./words.js";

const NOT_TYPED_IN = new Set("checkbox radio button submit reset image file hidden".split(" "));
const WIDEST_BOX_PX = 90;
const TALLEST_TAGS_PX = 250;
const LONGEST_PIECE = 6;

const isEditor = (node) => Boolean(node.editContext) || (node.isContentEditable && !node.parentElement?.isContentEditable);
export const isField = (node) => node.localName === "textarea" || (node.localName === "input" && !NOT_TYPED_IN.has(node.type)) || isEditor(node);
const isMonospace = (node) => isMonospaced(getComputedStyle(node));

// Through shadow roots too.
export function* within(node) {
  for (const child of [...plain(node).children, ...(rootOf(node)?.children ?? [])]) {
    yield child;
    yield* within(child);
  }
}

// Code editors draw the text themselves, and take the keys in a field that nobody sees.
export function takesKeysUnseen(field) {
  if (field.localName !== "textarea") return Boolean(field.editContext);
  const tiny = (node) => node && Math.min(node.offsetWidth, node.offsetHeight) < 4 && getComputedStyle(node).overflow !== "visible";
  return field.checkVisibility() && (tiny(field) || tiny(field.parentElement) || getComputedStyle(field).opacity === "0" || Number(getComputedStyle(field).zIndex) < 0);
}

// The element in which such an editor draws.
export const drawnIn = (field) => ancestry(field).slice(1).find((node) => node.offsetHeight > 12 && node.offsetWidth > 40);

// What a caption is the name of, if it says so.
export function captioned(caption) {
  const ids = ancestry(caption).slice(0, 3).filter((node) => node.id && node.textContent.trim() === caption.textContent.trim()).map((node) => node.id);
  const named = ids.flatMap((id) => [...caption.getRootNode().querySelectorAll(`[aria-labelledby~="${CSS.escape(id)}"]`)]);
  return caption.closest("label")?.control ?? named.find((node) => node.checkVisibility() && !node.contains(caption));
}

function fieldBehind(target) {
  const host = target.isContentEditable ? ancestry(target).find(isEditor) : target;
  if (isField(host) || host.matches("[role=slider], [role=spinbutton]")) return host;
  const usable = (node) => node.checkVisibility() && node.ariaHidden !== "true" && node.getBoundingClientRect().right > 0;
  const inside = [...within(target)].filter((node) => (isField(node) || node.role === "slider") && usable(node));
  if (inside.length === 1 || (inside.length && (boxesFrom(inside[0]).length || datePartsAround(inside[0])))) return inside[0];
  const editors = inside.filter((node) => isEditor(node) || takesKeysUnseen(node));
  if (editors.length || !isMonospace(target)) return editors.length === 1 ? editors[0] : null;
  // A line of a code editor stands for the editor.
  const around = ancestry(target).find((node) => node.querySelector("textarea"));
  return [...(around ? within(around) : [])].find((node) => takesKeysUnseen(node) && usable(node) && drawnIn(node)?.contains(target));
}

// A row of small boxes that share one code, with no words between them.
function boxesFrom(first) {
  const isBox = (node) => node.localName === "input" && isField(node) && node.checkVisibility() &&
    (node.maxLength > 0 ? node.maxLength <= LONGEST_PIECE : node.offsetWidth <= WIDEST_BOX_PX);
  if (!isBox(first)) return [];
  const boxes = [first];
  const walker = document.createTreeWalker(first.getRootNode(), NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  walker.currentNode = first;
  for (let node; (node = /** @type {any} */ (walker.nextNode())); ) {
    if (node instanceof Text ? /\p{L}/u.test(node.data) && node.parentElement.offsetWidth > 1 : isField(node) && !isBox(node)) break;
    if (node instanceof Element && isBox(node)) {
      if (Math.abs(node.getBoundingClientRect().top - first.getBoundingClientRect().top) > 5) break;
      boxes.push(node);
    }
  }
  return boxes.length > 2 ? boxes : [];
}

// The year, month and day of a date field whose parts are typed one by one.
function datePartsAround(part) {
  const group = part.role === "spinbutton" && part.closest("[role=group]");
  const parts = group ? [...group.querySelectorAll("[role=spinbutton]")] : [];
  const named = (word, fits) => parts.find((each) => word.test(each.ariaLabel)) ?? parts.find((each) => fits(Number(each.ariaValueMax)));
  const found = [named(/year/i, (max) => max > 999), named(/month/i, (max) => max === 12), named(/^day/i, (max) => max > 27 && max < 32)];
  return found.every(Boolean) ? found : null;
}

// Whether a picker's calendar has opened beside the field.
function showsCalendar(id) {
  const field = element(id);
  const grids = [...document.querySelectorAll("[role=grid], table, [class*=calendar i]")];
  return grids.some((grid) => grid.checkVisibility({ visibilityProperty: true }) && floatsFrom(field, grid) && /2[45]\D*2[56]\D*2[67]/.test(grid.textContent));
}

function decimalMark(field) {
  try {
    return new Intl.NumberFormat(field.closest("[lang]")?.lang || "en").format(0.5).includes(",") ? "," : ".";
  } catch {
    return "."; // the page names no real language
  }
}

// Where the tags would be that a page makes of a field's text.
export function wordsBeside(field) {
  const near = ancestry(field).slice(1, 4).findLast((node) => !plain(node).matches("form, body, html") && node.offsetHeight < TALLEST_TAGS_PX);
  return near?.innerText ?? "";
}

// Null if there is nothing to fill.
function fieldAt(id) {
  const target = element(id);
  const field = fieldBehind(target) ?? (captioned(target) && fieldBehind(captioned(target)));
  if (!field) return null;
  const unseen = takesKeysUnseen(field);
  const input = field.localName === "input";
  const box = field.closest(".monaco-editor, .ace_editor, .CodeMirror") ?? (isEditor(field) ? field : null);
  const described = field.ariaDescribedByElements ?? [];
  return {
    id: register(field),
    kind: input || field.role === "spinbutton" ? "input" : field.role === "slider" ? "slider" : unseen || isEditor(field) ? "editor" : "textarea",
    type: input ? field.type : "",
    hidden: unseen || (field !== target && field.type === "range"),
    drawn: box && drawsOnlyPart(box) ? editorText(box) : null,
    heard: [...heardAt(field, focused())],
    empty: input && field.value === "" && !field.validity.badInput,
    around: wordsBeside(field),
    counts: field.role === "spinbutton",
    readonly: Boolean(field.readOnly || field.disabled) || field.ariaReadOnly === "true",
    boxes: boxesFrom(field).map((box) => ({ id: register(box), width: Math.max(box.maxLength, 0) })),
    dateParts: (datePartsAround(field) ?? []).map((part) => register(part)),
    hint: [field.placeholder, field.value, field.title, field.ariaLabel, ...[...(field.labels ?? []), ...described].map((node) => node.textContent)].join(" "),
    decimalMark: decimalMark(field),
  };
}

// The field that has opened in a grid's cell, or over it, and has taken the focus.
function editorOfCell(id) {
  const [cell, field] = [element(id), focused()];
  if (!field || !isField(field)) return null;
  return ancestry(field).includes(cell) || showsIn(field.getBoundingClientRect(), cell.getBoundingClientRect()) ? fieldAt(register(field)) : null;
}

// A line for each paragraph, which `innerText` does not give.
export function editorText(editor) {
  const lines = [];
  let line = null;
  const endLine = () => {
    if (line !== null) lines.push(line);
    line = null;
  };
  function read(node) {
    if (node instanceof Text) {
      const folds = !/^(pre|break)/.test(getComputedStyle(node.parentElement).whiteSpace);
      const text = folds ? node.data.replace(/[ \t\n]+/g, " ").replace(line ? /^$/ : /^ /, "") : node.data;
      if (text) line = (line ?? "") + text;
    } else if (node.localName === "br") {
      line ??= "";
      endLine();
    } else if (node instanceof Element) {
      const { display, pointerEvents, userSelect } = getComputedStyle(node);
      const placeholder = node.getAttribute("contenteditable") === "false" && (pointerEvents === "none" || userSelect === "none");
      if (display === "none" || placeholder || node.localName === "textarea") return;
      const block = !/^(inline|contents)/.test(display);
      if (block) endLine();
      node.childNodes.forEach(read);
      if (block) endLine();
    }
  }
  editor.childNodes.forEach(read);
  endLine();
  return lines.join("\n").replace(/[\ufeff\u200b]/g, "").replaceAll("\xa0", " ");
}

// These events carry a clipboard of their own, so the user's is neither read nor overwritten.
async function clipboardEvent(type, clipboardData) {
  await tick(); // an editor learns of a new selection a moment later
  poke();
  return !focused().dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }));
}

function paragraphsOf(text, editor) {
  // Where spaces are folded, they are kept as typing keeps them. Elsewhere the editor only needs to be told.
  const folds = !/^(pre|break)/.test(getComputedStyle(editor).whiteSpace);
  const kept = (line) => line.replace(/^ | (?= )/g, "&nbsp;").replace(/\t+/g, '<span style="white-space: pre">$&</span>');
  const lines = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").split(/\r?\n/).map((line) => line || "<br>");
  const html = lines.map((line) => `<p style="white-space: pre-wrap">${folds ? kept(line) : line}</p>`).join("");
  // Editors that are built on ProseMirror take what is so marked as it is, and not as Markdown.
  return editor.matches(".ProseMirror") ? html.replace("<p", '<p data-pm-slice="1 1 []"') : html;
}

// False if the page leaves plain text to the browser, which then has to be given it.
async function paste(text, asHtml) {
  const html = asHtml ? paragraphsOf(text, focused()) : "";
  const data = new DataTransfer();
  data.setData("text/plain", text);
  if (html) data.setData("text/html", html);
  return (await clipboardEvent("paste", data)) || (html !== "" && isEditor(focused()) && document.execCommand("insertHTML", false, html));
}

// Null from a rich-text editor, whose copy would not show its lines as they are.
async function copy() {
  const data = new DataTransfer();
  await clipboardEvent("copy", data);
  const field = /** @type {any} */ (focused());
  if (!takesKeysUnseen(field) && data.types.includes("text/html")) return null;
  return data.types.includes("text/plain") ? data.getData("text/plain") : (field.value ?? null);
}

// The editor or text area that has the focus. Null for any other element.
function aroundCaret() {
  const field = /** @type {any} */ (focused());
  if (!field || field.localName === "input" || field.role === "spinbutton" || !isField(field)) return null;
  const unseen = takesKeysUnseen(field);
  const code = unseen || (isEditor(field) && isMonospace(field));
  const text = unseen ? editorText(drawnIn(field) ?? parentOf(field)) : (field.value ?? editorText(field));
  const selected = field.localName === "textarea" ? field.selectionEnd - field.selectionStart : 0;
  return { text, selected, code, rich: !code && isEditor(field) };
}

offer({ editorOfCell, fieldAt, showsCalendar, dropFocus: () => /** @type {any} */ (focused())?.blur(), paste, copy, aroundCaret });
