// From an XPath to an element, and from an element to XPaths that last.

import { Refusal, offer } from "./calls.js";
import { squeeze } from "./marks.js";
import { element } from "./pointing.js";
import { ancestry, isDrawn, plain } from "./sight.js";
import { ids, shown } from "./snapshot.js";

export function* matching(xpath) {
  let matches;
  try {
    matches = document.evaluate(xpath, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  } catch {
    throw new Refusal("that is not a valid XPath for elements");
  }
  for (let index = 0; index < matches.snapshotLength; index++) {
    const match = matches.snapshotItem(index);
    const element = match instanceof Text ? match.parentElement : match;
    if (element instanceof Element) yield element;
  }
}

const shownMatches = (xpath) => matching(xpath).map((match) => ids.get(match)).filter((id) => shown.has(id));

const PASSING = /\d|active|selected|checked|current|focus|hover|open|expand|collaps|highlight|disabled|state|status|index|row$|col$|odd|even|first|last/i;
const LANDMARKS = /^(nav|header|footer|main|aside|form|dialog|table|thead|tfoot|fieldset)$/;
const MOST_PATHS = 10;

// The tests that an element passes by what it is, and not by where it stands or what state it is in.
function testsFor(node) {
  const { attributes, classList, localName } = plain(node);
  const lasts = ({ name, value }) => /^(id|name|aria-label|title|download|role|type|for|contenteditable|data-[\w-]+)$/.test(name) && /^[\w .:/-]{1,60}$/.test(value) && !PASSING.test(`${value} ${name}`);
  const href = localName === "a" && plain(node).getAttribute("href");
  return [
    ...[...attributes].filter(lasts).sort((a, b) => Number(b.name === "id") - Number(a.name === "id")).map(({ name, value }) => `[@${name}="${value}"]`),
    ...(href && /^[^"]{2,200}$/.test(href) ? [`[@href="${href}"]`] : []),
    ...[...classList].filter((name) => /^[\w-]+$/.test(name) && !PASSING.test(name)).slice(0, 3).map((name) => `[contains(@class, "${name}")]`),
  ];
}

// XPaths for an element that has no name of its own. With `inRecord`, its record will tell it from its likes.
function pathsTo(id, inRecord) {
  const target = element(id);
  if (target.getRootNode() !== document) return [];
  const tagOf = (node) => (node instanceof HTMLElement && !plain(node).localName.includes(":") ? plain(node).localName : "*");
  const text = squeeze(plain(target).textContent);
  const words = /^[^"]{1,80}$/.test(text) && !target.isContentEditable && target.localName !== "select" ? `[normalize-space()="${text}"]` : "";
  // Icon buttons may differ only in a made-up class, or in what they draw.
  const [classes, drawn] = [plain(target).getAttribute("class"), plain(target).querySelector("path[d]")?.getAttribute("d").slice(0, 24)];
  const looks = inRecord && !words ? [drawn && `[.//*[starts-with(@d, "${drawn}")]]`, classes && `[@class="${classes}"]`].filter((test) => test && test.split('"').length === 3) : [];
  const own = [...testsFor(target), ...looks, ""].map((test) => `//${tagOf(target)}${test}${words}`);
  const anchors = ancestry(target).slice(1, -2).flatMap((node) => [...(LANDMARKS.test(tagOf(node)) ? [""] : []), ...testsFor(node)].map((test) => `//${tagOf(node)}${test}`));
  const isAlone = (path) => [...matching(path).filter(isDrawn).take(2)].length === 1;
  const anchored = anchors.slice(0, 3 * MOST_PATHS).values().flatMap((anchor) => [own[0], own.at(-1)].map((path) => anchor + path));
  return [...(inRecord ? own : own.filter(isAlone)), ...(inRecord ? anchored : anchored.filter(isAlone)).take(inRecord ? MOST_PATHS : 1)];
}

offer({ firstShown: (xpath) => shownMatches(xpath).next().value ?? null, allShown: (xpath) => [...shownMatches(xpath)], pathsTo });
