// Finds what may be wanted anywhere on a long page, from its markup alone. Reading it then shows whether it is.

import { isConcealed } from "./editing.js";
import { isShorter } from "./extent.js";
import { isDrawn, plain, showsIn, standIn, viewport } from "./sight.js";
import { attachedRoots } from "./watch.js";

const MOST_NAMED = 40;
const NAMING = ["aria-label", "title", "alt", "placeholder", "value", "name", "id"];
const SHOWING = ["aria-label", "title", "alt", "placeholder", "href"];

const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/['\u2019]/g, "['\u2019]");
const wordsOf = (text) => text.split(/[\s|]+/).filter(Boolean);
const withAttribute = (names, text) => names.map((name) => `[${name}*="${CSS.escape(text)}" i]`);
// An option or a hidden input is not drawn, though its list or its stand-in is.
const mayShow = (element) => isDrawn(element.localName === "option" ? element.closest("select") ?? element : element) || standIn(element);

// The browser answers several simple selectors, one by one, much sooner than it does a list of them.
export function everywhere(...selectors) {
  const within = (root, selector) => (root === document && /^\w+$/.test(selector) ? root.getElementsByTagName(selector) : root.querySelectorAll(selector));
  return [...new Set([document, ...attachedRoots()].flatMap((root) => selectors.flatMap((selector) => [...within(root, selector)])))];
}

// The innermost elements whose text passes a test, in their order.
export function* holders(passes) {
  function* within(parent) {
    let found = false;
    for (let child = plain(parent).firstElementChild; child; child = plain(child).nextElementSibling) {
      if (!passes(plain(child).textContent)) continue;
      found = true;
      if (mayShow(child)) yield* within(child);
    }
    if (parent instanceof Element && isShorter(parent)) {
      if (!found || passes([...plain(parent).childNodes].map((node) => node.nodeValue ?? " ").join(""))) yield parent;
      return;
    }
    // Bare text in something long is read by itself, with its neighbours to find it again by.
    for (let child = plain(parent).firstChild; child; child = plain(child).nextSibling) {
      if (!(child instanceof Text) || !passes(child.data)) continue;
      found = true;
      yield* [child, child.previousElementSibling, child.nextElementSibling].filter(Boolean);
    }
    if (!found && passes(plain(parent).textContent)) yield parent.host ?? parent;
  }
  for (const root of [document.documentElement, ...attachedRoots()]) yield* within(root);
}

// The likeliest elements to go by a name, with the controls that they label.
export function named(name) {
  const words = wordsOf(name.replace(/^[\s:*]+|[\s:*]+$/g, "") || name);
  const patterns = words.map((word) => new RegExp(literal(word), "i"));
  const whole = new RegExp(`^[\\s:*]*${words.map(literal).join("\\s*")}[\\s:*]*$`, "i");
  const [exact, loose] = [[], []];
  const offer = (element, texts) => {
    const list = texts.some((text) => whole.test(text)) ? exact : loose;
    if (list.length < MOST_NAMED && mayShow(element) && (list === exact || isShorter(element))) list.push(element);
  };
  for (const element of holders((text) => patterns.every((pattern) => pattern.test(text)))) {
    if (element instanceof Text) loose.push(element);
    else offer(element, [plain(element).textContent, element.firstChild?.nodeValue ?? ""]);
    if (exact.length === MOST_NAMED) break;
  }
  const longest = words.toSorted((a, b) => b.length - a.length)[0] ?? name;
  const pictured = withAttribute(["class", "src"], longest).join();
  for (const element of [...everywhere(...withAttribute(NAMING, longest)), ...everywhere("i", "svg", "img").filter((icon) => icon.matches(pictured))]) {
    offer(element, NAMING.map((key) => plain(element).getAttribute(key) ?? ""));
  }
  const found = [...exact, ...loose];
  const labelled = everywhere("[aria-labelledby]").filter((each) => each.ariaLabelledByElements?.some((label) => found.some((part) => label.contains(part))));
  return [...found, ...found.flatMap((part) => plain(part).closest?.("label")?.control ?? []), ...labelled.slice(0, MOST_NAMED)];
}

// The elements that show a text in their words, their name or their value.
export function* showing(text) {
  const pattern = new RegExp(wordsOf(text).map(literal).join("[\\s|]*"), "i");
  const fields = everywhere("input", "textarea").filter((field) => !isConcealed(field) && pattern.test(field.value));
  for (const element of [...fields, ...everywhere(...withAttribute(SHOWING, text.trim()))]) if (mayShow(element)) yield element;
  yield* holders((words) => pattern.test(words));
}

// The largest parts of the page that lie within the window.
export function* inWindow(parent = document.body) {
  for (const child of parent ? plain(parent).children : []) {
    const rect = plain(child).getBoundingClientRect();
    if (rect.height && !showsIn(rect, viewport())) continue;
    if (rect.height && isShorter(child)) yield child;
    else if (plain(child).childElementCount) yield* inWindow(child);
  }
}
