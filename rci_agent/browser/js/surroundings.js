// The words that belong to an element: those of its own record, and those around it that are no other record's.
// `page/locating.py` finds a target by them, and `page/identities.py` chooses those that a script keeps.

import { offer } from "./calls.js";
import { isShorter } from "./extent.js";
import { labelOf, squeeze } from "./marks.js";
import { CELLS, HEADINGS, columnOf, hasWords, isOnButton, phrasesIn } from "./phrases.js";
import { element } from "./pointing.js";
import { isDialog } from "./records.js";
import { everywhere, holders } from "./seeking.js";
import { ancestry, childrenOf, isDrawn, parentOf, plain, rootOf } from "./sight.js";
import { ids, register } from "./snapshot.js";
import { namesColumns } from "./tables.js";

const ROWS = "tr, [role=row]";
const ITEMS = "li, article, [role=listitem], [role=article], [role=treeitem]";
const MENUS = "menu, nav, [role=menu], [role=menubar], [role=tablist], [role=navigation]";
const FRAMING = `${MENUS}, aside, [role=banner], body > header, body > footer, [role=alert], [role=status], [role=listbox]`;
const CONTROLS = "a, button, label, [role=button], [role=combobox], [role=option], [role=tab], [contenteditable]";
const NO_TITLE = /^\p{Lu}{2}$| ago$|^(just )?now$/u; // initials that stand for a portrait, or an age
const COMMAND = /^(edit|view|open|show|details|delete|remove|select|choose|more|actions?)$/i;
const LARGE_PAGE = 1500; // elements; of more, only the parts that hold a wanted text are read
const LONGEST_CARD = 1400;

const is = (node, selector) => node instanceof Element && plain(node).matches(selector);
const lookOf = (node) => `${plain(node).localName} ${plain(node).classList[0] ?? ""}`;
const classesOf = (node) => [...plain(node).classList];
const isLike = (a, b) => a.localName === b.localName && ((!classesOf(a)[0] && !classesOf(b)[0]) || classesOf(a).some((name) => classesOf(b).includes(name)));
const folded = (text) => squeeze(text).toLowerCase().replaceAll("\u2019", "'");

// Equal for the same control in two records.
function likeness(node) {
  const { textContent, ariaLabel, title, placeholder, type, role } = plain(node);
  const name = squeeze(`${textContent} ${labelOf(node)} ${ariaLabel ?? ""} ${title ?? ""} ${placeholder ?? ""}`).replace(/\d+/g, "");
  return [type, role, name || (lookOf(node) + plain(node).firstElementChild?.getAttribute("class"))].join();
}

class Surroundings {
  #control;
  #shared;
  #likeness;

  // `shared` saves work between the elements of one question.
  constructor(control, shared) {
    [this.#control, this.#shared, this.#likeness] = [control, shared, likeness(control)];
  }

  // A branch that has the same control is another record.
  #isRival(branch) {
    const key = this.#likeness + this.#control.localName;
    const known = this.#shared.rivals.get(key) ?? this.#shared.rivals.set(key, new Map()).get(key);
    const isTwin = (node) => node.localName === this.#control.localName && isShorter(node) && likeness(node) === this.#likeness && (isDrawn(node) || isDrawn(parentOf(node)));
    const holds = (node) => isTwin(node) || [node, rootOf(node)].some((root) => root && [...plain(root).querySelectorAll(this.#control.localName)].some(isTwin));
    if (!known.has(branch)) known.set(branch, branch instanceof Element && holds(branch));
    return known.get(branch);
  }

  // So is one that is built like ours and has its words in the same place, though it lacks the control.
  #isCounterpart(other, ours) {
    if (!(other instanceof Element) || lookOf(other) !== lookOf(ours) || is(ours, CELLS)) return false;
    if (is(ours, `${ROWS}, ${ITEMS}`)) return true;
    if (!isShorter(other) || !isShorter(ours)) return false;
    const placeOf = (branch) => {
      const first = this.#phrases(branch).find((phrase) => !isOnButton(phrase) && !this.#control.contains(phrase.holder));
      const chain = first && ancestry(first.holder);
      return chain && chain.slice(0, chain.indexOf(branch)).map(lookOf).join(">") + "<";
    };
    const place = placeOf(ours);
    return Boolean(place) && (place !== "<" || Boolean(plain(ours).classList[0]) || !this.#control.labels?.length) && place === placeOf(other);
  }

  // Rows, items and dialogs within a branch are records of their own.
  #phrases(branch, nested = "") {
    const { wanted, large, phrases } = this.#shared;
    const known = phrases.get(nested) ?? phrases.set(nested, new Map()).get(nested);
    const isIdle = (node) => large && !isShorter(node) && !wanted.some((text) => folded(plain(node).textContent).includes(text));
    const skips = (node) => Boolean(nested) && (is(node, nested) || isDialog(node) || isIdle(node));
    if (!known.has(branch)) known.set(branch, phrasesIn([branch], skips));
    return known.get(branch);
  }

  #saysMore = (phrases) => phrases.some((phrase) => !isOnButton(phrase) && !ancestry(phrase.holder).includes(this.#control));

  // The siblings of a branch that are about it. Among rivals, that is the heading or the text that comes before.
  #beside(branch) {
    const [parent, { children }] = [parentOf(branch), this.#shared];
    if (!children.has(parent)) children.set(parent, [...childrenOf(parent)].filter((node) => node instanceof Element || (node instanceof Text && node.data.trim())));
    const siblings = children.get(parent);
    if (is(branch, ROWS) && siblings.length > 1) return { others: [], rivalled: true, among: true };
    if (!siblings.some((node) => node !== branch && this.#isRival(node))) return { others: siblings.filter((node) => node !== branch && !this.#isCounterpart(node, branch)) };
    const isRecord = (node) => this.#isCounterpart(node, branch) || this.#isRival(node);
    const before = siblings.slice(0, siblings.indexOf(branch));
    const end = before.findLastIndex((node) => !isRecord(node)) + 1;
    const others = before.slice(before.slice(0, end).findLastIndex(isRecord) + 1, end);
    // A menu and a page's main part may both have a link "Pages", but they are not two of a kind.
    const among = siblings.some((node) => node !== branch && isLike(node, branch) && this.#isRival(node));
    return { others, among, rivalled: true, leading: among && end === before.length && this.#isRival(siblings.at(-1)) };
  }

  // The element's own record, as its kind, its top element, and the branches beside the element that are not in it.
  #record() {
    const foreign = new Set();
    const chain = ancestry(this.#control);
    const row = chain.find((node) => is(node, ROWS) || is(node, ITEMS) || isDialog(node));
    const own = (top) => phrasesIn([top], (node) => foreign.has(node) || (!chain.includes(node) && is(node, is(top, ROWS) ? ROWS : `${ROWS}, [role=treeitem], li:has(${this.#control.localName})`)));
    for (const node of chain) {
      if (node === document.body || node === document.documentElement) break;
      if (isDialog(node)) return { kind: "dialog", top: node };
      if (is(node, ROWS)) {
        const phrases = partsOfRow(node).flatMap(own);
        const isWeek = phrases.length > 3 && phrases.every((phrase) => /^\d\d?$/.test(phrase.text));
        if (namesColumns(node) || isWeek || holdsFilters(node)) break;
        if (phrases.length) return { kind: "row", top: node, phrases };
      }
      if (is(node, "[role=option], option")) return { kind: "card", top: node, phrases: node.localName === "option" ? [] : phrasesIn([node]) };
      if (is(row, ROWS) && row !== node && row.contains(node) && isShorter(row) && (is(node, CELLS) || !this.#beside(node).among)) continue;
      const { others, among, leading } = this.#beside(node);
      if (isShorter(node, 10 * LONGEST_CARD) && (among || isItem(node)) && !holdsLandmark(node)) {
        const phrases = own(node);
        if (this.#saysMore(phrases) || (node === this.#control && phrases.length > 1) || (node !== this.#control && among && phrases.some((phrase) => !this.#control.contains(phrase.holder)))) {
          return { kind: "card", top: node, phrases };
        }
        // Names and their buttons may follow each other with nothing around each pair.
        if (leading && others.length && !is(row, ROWS)) return { kind: "card", top: node, phrases: phrasesIn([...others, node]) };
      }
      if (!is(row, ROWS) || !row.contains(parentOf(node))) {
        const kept = new Set([node, ...others]);
        for (const sibling of childrenOf(parentOf(node))) if (sibling instanceof Element && !kept.has(sibling)) foreign.add(sibling);
      }
    }
    return { kind: "page", top: document.body };
  }

  // The phrases from a branch up to its dialog or page, the nearest first.
  #around(start) {
    const groups = [];
    for (const branch of ancestry(start)) {
      if (branch === document.body || branch === document.documentElement || isDialog(branch)) break;
      const { others } = this.#beside(branch);
      const nested = `${ROWS}, ${ITEMS}, ${FRAMING}`;
      const inline = others.some((node) => node instanceof Text);
      // A sentence is read as one, whatever elements it is made of.
      const phrases = inline ? phrasesIn([...childrenOf(parentOf(branch))].filter((node) => node === branch || others.includes(node)), (node) => node === branch || is(node, nested)) : others.flatMap((node) => this.#phrases(node, nested));
      if (phrases.length) groups.push(phrases);
    }
    return groups;
  }

  read() {
    const { kind, top, phrases } = this.#record();
    const groups = [phrases ?? [], ...this.#around(phrases ? top : this.#control)];
    const titles = phrases ? titlesOf(phrases, kind) : titlesAround(groups);
    const told = (phrase, depth, before) => ({
      text: phrase.text,
      depth,
      title: titles.includes(phrase),
      heading: depth > 0 && isHeading(phrase),
      column: (kind === "row" && !depth && columnOf(phrase.holder, this.#shared.headers)) || labelBefore(phrase, before),
      kind: phrase.field ? "field" : ancestry(phrase.holder).includes(this.#control) ? "own" : phrase.holder?.closest(CONTROLS) ? "control" : "text",
    });
    return {
      kind,
      column: columnOf(this.#control, this.#shared.headers),
      phrases: groups.flatMap((group, depth) => group.map((phrase, index) => told(phrase, depth, group[index - 1]))),
    };
  }
}

const isHeading = (phrase) => phrase.first && !phrase.field && ancestry(phrase.holder).slice(0, 3).some((node) => is(node, HEADINGS) && isShorter(node, phrase.text.length + 40));

// What a record is called: its heading, or else its first words. A line and its first part both count.
function titlesOf(phrases, kind) {
  const worded = phrases.filter((phrase) => !NO_TITLE.test(phrase.text) && !(COMMAND.test(phrase.text) && phrase.holder?.closest(CONTROLS)));
  const usable = kind !== "page" && worded.every(isOnButton) ? worded : worded.filter((phrase) => !isOnButton(phrase));
  const first = (kind !== "row" && usable.find(isHeading)) || usable[0];
  return phrases.filter((phrase) => phrase === first || (phrase.joined && phrase.holder === first?.holder));
}

// A list with one card looks like any part of a page, so there the nearest words and the nearest heading count.
function titlesAround(groups) {
  const [nearest, headed] = [groups[1] ?? [], groups.find((group) => group.some(isHeading)) ?? []];
  const words = titlesOf(nearest, "page").filter((phrase) => isHeading(phrase) || !/ .* .*[.?!]$/.test(phrase.text));
  const heading = titlesOf(headed, "page").filter((phrase) => !words.length || !phrase.holder.closest("h1, body > h2, main > h2"));
  return [...words, ...heading];
}

const holdsLandmark = (node) => is(node, "main, aside, [role=main], :has(main, [role=main], h1 ~ table)");

// One entry of a list, also where the list has no other.
function isItem(node) {
  if (plain(node).closest(MENUS)) return false;
  if (plain(node).closest("dialog, [role=dialog]") && !is(node, ITEMS)) return false;
  if (is(node, "article")) return isShorter(node, LONGEST_CARD);
  return is(node, ITEMS) || (/(^|[\s_-])(card|tile)(\s|$)/i.test(plain(node).getAttribute("class")) && isShorter(node, LONGEST_CARD) && !plain(node).querySelector("input, select, textarea"));
}

// Such a row lies in the group of a grid's headers, apart from its records.
function holdsFilters(row) {
  const [group, grid] = [row.closest("[role=rowgroup]"), row.closest("[role=grid], [role=treegrid], [role=table]")];
  return Boolean(group?.querySelector("[role=columnheader]") && grid?.querySelector("[role=rowgroup]:not(:has([role=columnheader]))"));
}

// A grid with pinned columns draws one row in several elements.
function partsOfRow(row) {
  const grid = row.ariaRowIndex && row.closest("[role=grid], [role=treegrid]");
  return grid ? [...grid.querySelectorAll(`[role=row][aria-rowindex="${CSS.escape(row.ariaRowIndex)}"]`)] : [row];
}

// In a card, "Owner:" does for the phrase after it what a column's header does.
function labelBefore(phrase, before) {
  const labels = before && !phrase.joined && !before.joined && (before.text.endsWith(":") || before.holder?.closest("dt"));
  return labels && hasWords(before.text) ? before.text.replace(/\s*:$/, "") : "";
}

offer({
  surroundingsOf(numbers, wanted) {
    const large = document.getElementsByTagName("*").length > LARGE_PAGE;
    const shared = { wanted: wanted.map(folded), large, children: new Map(), rivals: new Map(), phrases: new Map(), headers: new Map() };
    return numbers.map((id) => new Surroundings(element(id), shared).read());
  },
  pointedAtBy(id) {
    const focus = element(id);
    const isList = is(focus, "[role=combobox], [role=listbox], [aria-autocomplete]");
    const marked = isList && [...document.querySelectorAll("[role=option]:is([aria-selected=true], [data-highlighted], .active)")].filter(isDrawn);
    const active = focus.ariaActiveDescendantElement ?? (marked.length === 1 ? marked[0] : null);
    return (active && isDrawn(active) && ids.get(active)) || null;
  },
  // The parts of a long page that may be a record with these words. Null if there are more than `most`.
  partsMentioning(words, most) {
    const wanted = folded(words).split(" ");
    const fields = everywhere("input", "textarea").filter((field) => folded(field.value) === folded(words));
    const found = [...fields, ...holders((text) => wanted.every((word) => folded(text).includes(word))).take(most + 1)];
    const partOf = (node) => {
      const chain = ancestry(node instanceof Text ? node.parentElement : node);
      return chain.find((each) => is(each, ROWS) && isShorter(each)) ?? chain.findLast((each, index) => !index || isShorter(each, LONGEST_CARD));
    };
    return found.length > most ? null : [...new Set(found.map(partOf))].map(register);
  },
});
