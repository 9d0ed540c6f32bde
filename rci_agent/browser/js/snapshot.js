// Writes what a person could see, by scrolling alone, as a tree of marked elements.

import { isShorter } from "./extent.js";
import { GAP_PX, keepsTextInSight, pseudoOf, readAsWords, standsApart } from "./inline.js";
import { isSeeThrough, isVeiled } from "./layers.js";
import { mouseEvents } from "./listening.js";
import {
  ICON_PX, SHAPES, actOf, boxText, isCodeEditor, isScenery, lookMarks, scrollMark, shapeMarks, squeeze,
  stateMarks,  valueMarks,
} from "./marks.js";
import { MOST_SHAPES, childrenOf, clipWithin, extentOf, isClear, isMasked, isToggle, liesWithin, plain, showsIn, sorted, standIn, viewport } from "./sight.js";
import { Columns, hidesButtons, isCell, isRow, namesColumns } from "./tables.js";
import { drawsOnlyPart } from "./undrawn.js";
import { cleaned, fallbackOf, formatOf, generatedText, isMonospaced, itemNumber, ligatureOf, textOf } from "./words.js";

const UNSEEN_TAGS = new Set("script style noscript template head defs title desc datalist".split(" "));
const BUTTONS = "button, [role=button]";
const GROUP_ROLES = new Set(["radiogroup", "listbox", "group", "progressbar", "meter"]);
const ORNAMENT = /^[\s»«›‹<>|/·•●▪▸▾◂▴►▼]+$/; // what styles put between or after words, only for the look
const UNDRAWN = "[this holds more lines than are drawn: scroll it, or find TEXT]";
const UNDRAWN_EDITOR = "[this editor holds more lines than are drawn, and `fill` replaces them all: scroll it, or find TEXT]";
const LINE_PX = 65;
const SMALLEST_VEIL_PX = 30;
const DEEPEST = 120;
const CHARACTERS_PER_REF = 12;

export const ids = new WeakMap();
export const shown = new Map();
export const active = new Set();
export const byRef = new Map();
export const refCounter = { next: 1 };
const refs = new WeakMap();
const forgetRef = new FinalizationRegistry((ref) => byRef.delete(ref));
// Each document counts from a number of its own, so that an id never stands for an element of the next one.
let lastId = Math.floor(Math.random() * 2 ** 24) * 2 ** 26;

// Makes an element known to Python by a number, until the next view is read.
export function register(element) {
  let id = ids.get(element);
  if (!id) ids.set(element, (id = ++lastId));
  shown.set(id, element);
  return id;
}

function refOf(element) {
  if (!refs.has(element)) {
    const ref = refCounter.next++;
    refs.set(element, ref);
    byRef.set(ref, new WeakRef(element));
    forgetRef.register(element, ref);
  }
  return refs.get(element);
}

/** @param {Marks} marks */
function written(marks, inside = []) {
  const node = {};
  for (const key in marks) {
    const value = marks[key];
    if (value) node[key] = value === true ? "1" : typeof value === "string" ? cleaned(value) : String(value);
  }
  if (inside.length) node.inside = inside;
  return node;
}

// A row often keeps its buttons transparent until the mouse is on it.
function noteRevealed(part, control) {
  const buttons = part.matches(BUTTONS) ? [part] : [...part.querySelectorAll(BUTTONS)];
  const names = buttons.filter((button) => button.checkVisibility()).map((button) => squeeze(button.ariaLabel || button.title || button.textContent));
  control.reveals = [control.reveals, ...names].filter(Boolean).join(", ");
}

// What is left when the wrappers that hold nothing else are taken off.
function innermostOf(node) {
  const inner = [...childrenOf(node)].filter((child) => child instanceof Element);
  return inner.length === 1 && (innermostOf(inner[0]) || inner[0]);
}

function cover(part) {
  if (typeof part === "string") return;
  part.covered ??= "shown";
  part.inside?.forEach(cover);
}

const hasContent = (parts) => parts.some((part) => typeof part !== "string" || part.trim());
const hasWords = (parts) => parts.some((part) => (typeof part === "string" ? part.trim() : part.inside && hasWords(part.inside)));

function optionsOf(select) {
  const offered = [...select.options].filter((option) => getComputedStyle(option).display !== "none");
  const marks = (option) => ({ t: "option", n: register(option), value: option.value, selected: option.selected, disabled: option.disabled });
  return offered.map((option) => written(marks(option), [cleaned(option.label)]));
}

// A list whose like items all leave their events to it, as sortable lists do.
function holdsItems(element, live) {
  const first = element.firstElementChild;
  if (element.childElementCount < (live && first?.localName === "li" ? 2 : 3) || element instanceof SVGElement || !(first.localName === "li" || first.classList.length)) return false;
  return [...element.children].every((child) => child.localName === first.localName && child.classList[0] === first.classList[0]);
}

// Editors and grids that draw only what is in sight keep their lines in any order, and place each by itself.
function inReadingOrder(node, { exact, columns }) {
  const first = (exact || columns) && plain(node).childElementCount > 1 && plain(node).firstElementChild;
  const placed = first && (exact || first.role === "row") && getComputedStyle(first).position === "absolute";
  const onlyElements = () => [...plain(node).childNodes].every((child) => !(child instanceof Text) || !child.data.trim());
  return placed && onlyElements() ? sorted(plain(node).children, (rect) => Math.round(rect.top)) : childrenOf(node);
}

export function treeOf(extent, { layer, fresh, live, skipped }) {
  const screen = viewport();
  const eventsOf = mouseEvents();
  const reading = { extent, fresh, eventsOf };
  const veils = [];
  const controls = new Map(); // what was written for each
  let shapes = 0;
  let cuts = 0;
  let unsaid = 0; // how many elements were passed over that only a screen reader is told of

  function cut(out, outer, resume) {
    cuts++;
    out.push(written({ cut: true, n: resume && register(resume), block: true, covered: outer.covered }));
  }

  function readChildren(node, inner, out) {
    const children = inReadingOrder(node, inner);
    let ahead = extent.ahead(node) ?? 0;
    let skipping = false;
    for (let index = 0, child; (child = children[index]); index++) {
      const wanted = ahead > 0 && extent.ahead(child) !== undefined;
      const isText = child instanceof Text;
      if (!isText && !(child instanceof Element)) continue;
      if (!extent.reading && !wanted) {
        if (!skipping && (skipping = !isText || /\S/.test(child.data))) cut(out, inner);
        if (skipping && !ahead) break;
      } else if (isText) {
        if (wanted) [ahead, skipping] = [ahead - 1, false];
        const words = textOf(child, inner);
        if (words.length > 1) extent.spend(words.length);
        if (typeof out.at(-1) === "string") out[out.length - 1] += words;
        else if (words) out.push(words);
      } else if (wanted) {
        [ahead, skipping] = [ahead - 1, false];
        extent.within(child, () => guarded(child, inner, out));
      } else guarded(child, inner, out);
    }
  }

  // One odd element must not cost the page, nor vanish in silence.
  function guarded(node, outer, out) {
    try {
      if (!(live && outer.depth < DEEPEST && readAsWords(node, outer, out, reading))) visit(node, outer, out);
    } catch (error) {
      out.push(written({ t: "div", block: true }, [cleaned(`[an element could not be read: ${error.message}]`)]));
    }
  }

  // How it lies in the text, and in its table.
  function layoutMarks(element, tag, role, style, display, rect, outer, hasStandIn) {
    const [row, cell] = [isRow(tag, role), (isCell(role, display) && !(live && outer.control && !outer.row)) || (outer.row && (tag === "td" || tag === "th"))];
    const inline = cell || display.startsWith("inline") || display === "contents" || style.float !== "none";
    const block = outer.inSvg ? SHAPES.has(tag) : row || (!inline && !outer.inRow && !hasStandIn) || (tag === "li" && outer.width > 0 && rect.width > 0.9 * outer.width);
    /** @type {Marks} */
    const marks = { t: tag, block, gap: !block && (cell || (display !== "inline" && display !== "contents")), cell, row, role };
    if (live && display === "inline" && !outer.exact && (element.nextSibling || element.previousSibling)) {
      marks.gap ||= standsApart(style);
    }
    if (row) outer.columns?.startRow(element);
    if (row) marks.header = Boolean(namesColumns(element));
    if (cell && outer.row) marks.passed = outer.columns?.place(element);
    return marks;
  }

  function coverOf(node, style, outer) {
    if (!outer.covered || node === layer.element) return "";
    const mayRise = style.position !== "static" || style.pointerEvents !== outer.style?.pointerEvents;
    const announces = style.position === "fixed" && style.pointerEvents === "none" && plain(node).matches("[role=alert], [role=status], [role=tooltip], [aria-live]");
    return announces || (mayRise && layer.isBelow(node)) ? "" : outer.covered;
  }

  function visit(node, outer, out) {
    const element = plain(node);
    const tag = element.localName;
    if (UNSEEN_TAGS.has(tag) || skipped.has(node)) return;
    const style = getComputedStyle(node);
    const { position, display, visibility, color } = style;
    const flows = display === "inline" || display === "contents"; // it has no box that could clip, scroll or indent
    const hasStandIn = (tag === "input" && element.type === "file") || Boolean(standIn(element));
    if (display === "none" && !hasStandIn) return;
    if (tag === "br") return void out.push("\n");
    const rect = (display === "contents" ? extentOf(node) : element).getBoundingClientRect();
    if (isMasked(style, rect, position) && !hasStandIn && !isToggle(element) && tag !== "select") {
      unsaid += Number(style.opacity === "1");
      if (live && outer.control && style.opacity === "0") noteRevealed(element, outer.control);
      // An input may be hidden by a wrapper of its own.
      const input = innermostOf(node);
      const visibly = input && standIn(input);
      return void (visibly && !element.contains(visibly) && visit(input, outer, out));
    }

    const outOfFlow = position === "absolute" || position === "fixed";
    const clip = position === "fixed" && !outer.transformed ? screen : outOfFlow ? outer.anchorClip : outer.clip;
    const shape = outer.inSvg && SHAPES.has(tag);
    const area = shape ? new DOMRect(rect.x - 1, rect.y - 1, rect.width + 2, rect.height + 2) : rect;
    const seen = hasStandIn || (visibility === "visible" && showsIn(area, clip));
    const isToast = () => element.ariaModal === "false" || (live && !layer && !element.ariaModal && element.querySelectorAll("button").length < 2);
    const role = element.role === "alertdialog" && isToast() ? "alert" : element.role;
    const marks = layoutMarks(element, tag, role, style, display, rect, outer, hasStandIn);
    marks.covered = coverOf(node, style, outer);
    marks.start = marks.block && seen && !outer.unbroken && !(marks.row && outer.columns?.continued);
    if (marks.start && extent.endsHere()) {
      cut(out, marks, node);
      if (extent.ahead(node) === undefined) return;
    }
    marks.start ||= extent.beginsAt(node);

    const events = eventsOf(node);
    const scroll = seen && tag !== "select" && (!flows || outer.inSvg) && scrollMark(element, style);
    const drawing = tag === "svg" && Math.max(rect.width, rect.height) > ICON_PX;
    const ownAct = actOf(element, style, rect, outer, events);
    if (isScenery(element, style, rect, outer, ownAct)) return;
    const picture = outer.picture || (drawing && !ownAct && (outer.control || element.ariaHidden === "true" || role === "img"));
    const inert = outer.inSvg && !ownAct && (picture || style.pointerEvents === "none");
    let act = seen ? ownAct : "";
    if (seen && !act && !picture && !inert && (shape || drawing || tag === "canvas")) act = shape ? "click" : "grab";
    if (seen && !act) act = scroll ? "scroll" : outer.itemsAct;
    if (seen && !act && live && hidesButtons(element, tag, role)) act = "hover";
    if (shape && tag !== "text" && picture && !ownAct) return;
    if (shape && ++shapes > MOST_SHAPES && tag !== "text") return;

    marks.n = register(node);
    marks.fresh = fresh.has(node);
    const paint = style.backgroundColor;
    const painted = !isClear(paint);
    const editable = act === "field" && tag !== "input" && tag !== "textarea";
    const startsExact = !outer.exact && (editable || tag === "pre" || role === "code");
    const code = outer.code || ((startsExact || outer.exact) && tag !== "code" && isMonospaced(style)) || isCodeEditor(element);
    marks.exact = startsExact;
    if (!code) {
      if (seen && painted && paint !== outer.background) marks.paint = paint;
      if (outer.style && color !== outer.color) marks.ink = color;
      if (outer.editor) marks.format = formatOf(element, style, outer.style);
    }
    if (act) {
      active.add(node);
      Object.assign(marks, { act, ref: refOf(node), scroll, editable }, valueMarks(element, style, act, events), stateMarks(element, act));
      if (role === "treeitem") marks.level = element.ariaLevel ?? outer.level + 1;
      extent.spend(CHARACTERS_PER_REF + Math.min(String(marks.value ?? "").length, 2000));
    } else if (seen && (GROUP_ROLES.has(role) || tag === "progress" || tag === "meter")) {
      Object.assign(marks, valueMarks(element, style, "", events), { spoken: element.ariaLabel, role: role ?? (tag === "meter" ? tag : "progressbar") });
    }
    if (marks.cell) extent.spend(3);

    const generates = !outer.inSvg && tag !== "input" && visibility === "visible";
    const pseudos = generates ? [pseudoOf(node, "::before"), pseudoOf(node, "::after")] : [];
    const transformed = style.transform !== "none";
    let innerClip = flows ? clip : clipWithin(element, style, rect, clip);
    if (code && seen && innerClip.left > -Infinity) innerClip = { ...innerClip, left: -Infinity, right: Infinity }; // editors scroll long lines by script
    const paintedBehind = pseudos.some((each) => each && each.position === "absolute" && (!isClear(each.backgroundColor) || each.backgroundImage !== "none"));
    const inner = {
      style,
      color,
      visibility,
      clip: innerClip,
      anchorClip: position !== "static" || transformed ? innerClip : outer.anchorClip,
      transformed: outer.transformed || transformed,
      // Over a picture or another layer, the colour behind the text is not known.
      background: drawing || paintedBehind || style.backgroundImage !== "none" ? "" : painted ? paint : outOfFlow ? "" : outer.background,
      inSvg: outer.inSvg ? tag !== "foreignObject" : drawing,
      inRow: display === "contents" ? outer.inRow : display.endsWith("flex") && style.flexDirection.startsWith("row"),
      // Then its text need not be measured.
      inPlainSight: seen && liesWithin(rect, clip) && keepsTextInSight(element, style, display, innerClip !== page),
      width: rect.width,
      itemsAct: (ownAct === "grab" || ownAct === "click") && holdsItems(element, live) ? ownAct : "",
      dx: outer.dx + (innerClip === clip ? 0 : element.scrollLeft),
      dy: outer.dy + (innerClip === clip ? 0 : element.scrollTop),
      depth: outer.depth + 1,
      covered: marks.covered,
      unbroken: outer.unbroken || ((marks.row || act === "control") && isShorter(node)),
      control: act === "control" ? marks : outer.control,
      picture,
      exact: outer.exact || startsExact,
      code,
      editor: editable ? marks : outer.editor,
      columns: tag === "table" || /^(table|grid|treegrid)$/.test(role) ? new Columns() : outer.columns,
      row: marks.row || (outer.row && !marks.cell),
      level: role === "tree" ? 0 : outer.level + Number(role === "group"),
    };

    // Boxes side by side, each a line high, are read as one line.
    marks.line = (inner.inRow || display === "grid") && rect.height < LINE_PX && element.childElementCount > 1 && !inner.exact;

    const inside = [];
    const [cutsBefore, unsaidBefore] = [cuts, unsaid];
    const ligature = seen && ligatureOf(element, style);
    const generate = (pseudo) => {
      const words = pseudo && extent.reading && (seen || showsIn(new DOMRect(rect.x - 2, rect.y - 2, rect.width + 4, rect.height + 4), clip)) && generatedText(pseudo, inner);
      if (!words || (ORNAMENT.test(words) && (act ? element : element.parentElement ?? element).textContent.trim())) {
        // An ornament is left out, but it still keeps two words apart.
        const parts = live && pseudo && !inner.exact && pseudo.position !== "absolute" && (words || parseFloat(pseudo.marginLeft) + parseFloat(pseudo.marginRight) >= GAP_PX);
        return void (marks.gap ||= Boolean(parts) && !marks.block);
      }
      if (!inner.editor) inside.push(written({ t: "span", generated: true, gap: pseudo.display !== "inline", covered: marks.covered }, [words]));
      else if (!element.textContent.trim()) inner.editor.placeholder ||= words;
    };
    if (tag === "select") inside.push(...(seen ? optionsOf(element) : []));
    else if (tag === "iframe" || tag === "frame") marks.frame = seen;
    else if (tag === "canvas") inside.push(...(seen ? fallbackOf(element) : []));
    else if (!ligature && tag !== "textarea" && (tag !== "svg" || drawing) && style.contentVisibility !== "hidden") {
      const number = tag === "li" && seen && itemNumber(element, style);
      if (number) marks.number = number;
      generate(pseudos[0]);
      readChildren(node, inner, inside);
      generate(pseudos[1]);
    }
    marks.partial = cuts > cutsBefore;

    const bare = !hasContent(inside);
    if (!seen && bare) {
      unsaid += Number(outOfFlow && rect.width <= 1);
      shown.delete(marks.n);
      // An empty cell keeps its column, and an empty line of an editor its place.
      if (marks.cell && outer.row) out.push(written({ t: tag, cell: true, passed: marks.passed, covered: marks.covered }));
      else if (inner.exact && inside.length && visibility === "visible") out.push(written({ t: tag, block: marks.block }, inside));
      else if (marks.block && tag !== "span") out.push(written({ t: tag, block: true }));
      return;
    }
    if (seen && !(code && !act) && (act || bare || inside.every((part) => part.generated) || position === "absolute" || (picture && drawing))) {
      const wordless = !hasWords(inside);
      Object.assign(marks, lookMarks(element, style, pseudos, { bare, wordless, spoken: act === "control" && (wordless || unsaid > unsaidBefore) }));
      marks.box = boxText(rect, outer.dx, outer.dy);
      marks.floating = position === "absolute";
      marks.picture = ligature || marks.picture;
      if (bare && painted && marks.outlined) marks.paint = paint;
    }
    if (shape && seen && (act || tag !== "text")) Object.assign(marks, { box: "" }, shapeMarks(element, style, rect));
    if (outer.depth > DEEPEST && !act && !marks.frame) for (const part of inside) out.push(part);
    else out.push(written(marks, inside));
    if (act && !marks.covered) controls.set(node, out.at(-1));
    if (live && outOfFlow && bare && isSeeThrough(paint) && Math.min(rect.width, rect.height) >= SMALLEST_VEIL_PX) veils.push(element);
    if (live && seen && (editable || (scroll && !outer.editor)) && drawsOnlyPart(element)) {
      out.push(written({ t: "div", block: true, covered: marks.covered }, [editable ? UNDRAWN_EDITOR : UNDRAWN]));
    }
  }

  const root = document.documentElement;
  const style = getComputedStyle(root);
  const left = style.direction === "rtl" ? innerWidth - root.scrollWidth : -scrollX;
  const page = { left, top: -scrollY, right: Infinity, bottom: Infinity };
  const background = style.colorScheme.includes("dark") || window !== top ? "" : "rgb(255, 255, 255)";
  const out = [];
  const around = { clip: page, anchorClip: page, background, dx: scrollX, dy: scrollY, depth: 0, level: 0, covered: layer?.mark };
  extent.within(root, () => visit(root, around, out));
  for (const [control, part] of veils.length ? controls : []) if (!veils.includes(control) && isVeiled(control, veils)) cover(part);
  return out[0] ?? {};
}
