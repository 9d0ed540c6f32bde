// Decides how much of a long page is read: one stretch for the view, and islands that matter wherever they lie.

import { ancestry, childrenOf, isDrawn, parentOf, plain, rootOf } from "./sight.js";

const SMALL_UNIT = 300;
const LONGEST_ROW = 2000;
const FEW_CHILDREN = 30;

const lengthOf = (element) => plain(element).textContent.replace(/\s+/g, " ").length;

// Whether it holds fewer characters than that. A crowd of children settles it without reading them.
export function isShorter(node, length = LONGEST_ROW) {
  const element = plain(node);
  if (element.childElementCount > FEW_CHILDREN && !element.matches("tr, [role=row]")) return false;
  if (node === document.body || element.lastElementChild?.childElementCount > 10 * FEW_CHILDREN) return false;
  const raw = element.textContent.length;
  return raw < length || (raw < 10 * length && lengthOf(node) < length);
}

// The element with as much around it as gives it its meaning: its row, its label, its sentence.
export function unitOf(element) {
  const chain = ancestry(element);
  const row = chain.findIndex((node) => plain(node).matches("tr, [role=row]"));
  if (row >= 0 && isShorter(chain[row])) return chain[row];
  let index = 0;
  const inline = (node) => /^(inline|contents)/.test(getComputedStyle(node).display);
  while (chain[index + 1] && isShorter(chain[index + 1], inline(chain[index]) ? LONGEST_ROW : SMALL_UNIT)) index++;
  return chain[index];
}

// An element that lies about so many characters earlier, or null for the top of the page.
export function earlier(element, characters) {
  let at = element;
  while (at && characters > 0) {
    const previous = plain(at).previousElementSibling;
    at = previous ?? parentOf(at);
    if (!previous) continue;
    for (let last; isDrawn(at) && !isShorter(at) && (last = (rootOf(at) ?? plain(at)).lastElementChild); ) at = last;
    if (isDrawn(at)) characters -= 5 + lengthOf(at);
  }
  return at ? unitOf(at) : null;
}

// Where the view starts. If the page draws itself anew, it is whatever has taken that element's place.
export class Bookmark {
  #steps;
  #address = location.pathname;

  constructor(element) {
    this.element = element;
    const chain = ancestry(element).reverse();
    this.#steps = chain.slice(1).map((node, index) => [...childrenOf(chain[index])].indexOf(node));
  }

  find() {
    const old = this.element;
    if (!old.isConnected) {
      const heir = this.#steps.reduce((node, step) => node instanceof Element && childrenOf(node)[step], document.documentElement);
      if (heir?.localName !== old.localName || this.#address !== location.pathname) return null;
      this.element = heir;
    }
    return isDrawn(this.element) ? this.element : null;
  }
}

export class Extent {
  #ahead = new Map(); // for each element on the way to something that is wanted, how many of its children are too
  #islands;
  #starts;
  #firsts;
  #inStretch = false;
  #left = 0;
  reading = false;

  // `starts` and `islands` map elements to budgets in characters. An island also ends where its element does.
  constructor(starts, islands) {
    [this.#islands, this.#firsts] = [islands, starts];
    this.#starts = [...starts].map(([element, budget]) => ({ element, budget, around: new Set(ancestry(element)) }));
    for (const element of [...starts.keys(), ...islands.keys()]) {
      for (let node = element, below = 0; node; node = parentOf(node), below = 1) {
        const known = this.#ahead.has(node);
        this.#ahead.set(node, (this.#ahead.get(node) ?? 0) + below);
        if (known) break;
      }
    }
  }

  // Undefined for an element that leads to nothing.
  ahead(node) {
    return this.#ahead.get(node);
  }

  // Whether a stretch or an island begins at this element.
  beginsAt(element) {
    return this.#islands.has(element) || this.#firsts.has(element);
  }

  spend(characters) {
    this.#left -= characters;
  }

  // Is asked wherever a line starts.
  endsHere() {
    if (!this.reading || this.#left > 0) return false;
    this.reading = this.#inStretch = false;
    return true;
  }

  // Calls `visit` for an element that is wanted, or that leads to one.
  within(element, visit) {
    const visiting = !this.reading && this.#islands.has(element);
    if (this.#islands.has(element)) {
      this.#left = Math.max(visiting ? 0 : this.#left, this.#islands.get(element));
      this.reading = true;
    }
    this.#begin((start) => start.element === element);
    visit();
    this.#begin((start) => start.around.has(element)); // it was hidden, and so never met
    if (visiting && !this.#inStretch) this.reading = false;
  }

  #begin(isDue) {
    for (const start of this.#starts.filter(isDue)) {
      this.#starts = this.#starts.slice(this.#starts.indexOf(start) + 1);
      this.#left = start.budget;
      this.reading = this.#inStretch = true;
    }
  }
}
