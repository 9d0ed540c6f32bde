// From an XPath to an element, and from an element to XPaths that last.

import { Refusal, offer } from "./calls.js";
import { isShorter } from "./extent.js";
import { squeeze } from "./marks.js";
import { element } from "./pointing.js";
import { plain } from "./sight.js";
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

export const firstShown = (xpath) => matching(xpath).map((match) => ids.get(match)).find((id) => shown.has(id)) ?? null;

// XPaths for an element alone, the likeliest to last first: by the words of its row, its address, or its place.
export function pathsTo(id) {
  const target = element(id);
  if (target.getRootNode() !== document) return [];
  const [byWords, byPlace, steps] = [[], [], []];
  for (let node = target; node; node = plain(node).parentElement) {
    const { id, localName: tag } = plain(node);
    const siblings = likeSiblings(node);
    const words = node === target ? null : ownWords(node, siblings);
    if (words) byWords.push([`//${tag}[.//text()[normalize-space()='${words}']]`, ...steps].join("/"));
    if (/^[a-z][a-z_-]*\d?$/i.test(id)) byPlace.push([`//*[@id='${id}']`, ...steps].join("/"));
    steps.unshift(`${node instanceof SVGElement ? `*[name()='${tag}']` : tag}[${siblings.indexOf(node) + 1}]`);
  }
  const href = target.localName === "a" && target.getAttribute("href");
  const byAddress = href && /^[^']{2,200}$/.test(href) ? [`//a[@href='${href}']`] : [];
  const ownId = /^[a-z][a-z_-]*$/i.test(target.id) ? byPlace.slice(0, 1) : [];
  const isAlone = (path) => document.evaluate(`count(${path})`, document).numberValue === 1;
  const unprefixed = (path) => !/\/\w+:\w/.test(path.replace(/'[^']*'/g, "")); // a prefixed tag needs a namespace
  return [...ownId, ...byWords.slice(0, 1), ...byAddress, ...byWords.slice(1), ...byPlace, "/" + steps.join("/")].filter(unprefixed).filter(isAlone);
}

function likeSiblings(node) {
  const { parentElement, localName } = plain(node);
  return parentElement ? [...plain(parentElement).children].filter((other) => plain(other).localName === localName) : [node];
}

// Words that set one of several like rows or cards apart from the others.
function ownWords(row, siblings) {
  if (siblings.length < 2 || row.localName === "td" || !isShorter(row, 500)) return null;
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const words = squeeze(walker.currentNode.nodeValue);
    const usable = /\p{L}/u.test(words) && /^[^']{2,60}$/.test(words) && shown.has(ids.get(walker.currentNode.parentElement));
    if (usable && !siblings.some((other) => other !== row && plain(other).textContent.includes(words))) return words;
  }
  return null;
}

offer({ firstShown, pathsTo });
