// Finds a list of like items, and reads each item's texts as the cells of a row.

import { ancestry, childrenOf, parentOf, plain } from "../sight.js";
import { ANY_TABLE } from "./grids.js";
import { contentOf, drawnParts, linkOf } from "./texts.js";

const ITEMS = "li, article, [role=listitem], [role=article], [role=option], [role=treeitem], [role=row]";
export const ANY_LIST = "ul, ol, [role=list], [role=feed], [role=listbox]";
const CHROME = "h1, h2, h3, h4, h5, h6, nav, header, footer, aside, main, script, style, option, svg, button, input, label, br, hr, [role=navigation]";
const MOST_PARTS = 12; // more like things than this, side by side, are items and not the fields of one
const SEARCHED = 3000;
// Classes that only say how a thing looks.
const LOOKS = /\d|:|^(css|sc|jsx|Mui|v|q|ng|d|[mp][trblxyse]?|[wh]|text|font|bg|border|rounded|flex|grid|col|row|gap|items|justify|align|fw|fs)(-|[A-Z]|$)/;

const isItem = (node) => plain(node).matches(ITEMS);
const isPlaced = (node) => getComputedStyle(node).position === "absolute";
const build = (node) => [...plain(node).children].slice(0, 6).map((child) => child.localName).join();

function isLike(a, b) {
  if (a.localName !== b.localName) return false;
  if (isItem(a) || (isPlaced(a) && isPlaced(b)) || [...a.classList].some((name) => b.classList.contains(name))) return true;
  const plainly = !a.classList.length && !b.classList.length;
  return plainly ? build(a).split(",")[0] === build(b).split(",")[0] : build(a) === build(b) && (build(a) !== "" || /odd|even/i.test(a.className));
}

const likeOnes = (node) => (plain(node).matches(CHROME) || !parentOf(node) ? [] : drawnParts(parentOf(node)).filter((other) => isLike(node, other)));

// The pieces of text in an item, each under a key that is the same for that piece of every item.
function piecesOf(item) {
  const pieces = [];
  const visit = (node, key, around) => {
    const parts = drawnParts(node);
    const loose = [...childrenOf(node)].some((child) => child instanceof Text && child.data.trim());
    const isPhrase = loose && parts.every((part) => getComputedStyle(part).display === "inline" && !(node === item && part.classList.length));
    const name = nameOf(node, node === item) || around;
    if (isPhrase || !parts.length || plain(node).matches(`select, svg, ${ANY_TABLE}`)) return void pieces.push({ key, name, ...contentOf(node) });
    pieces.push({ key, name, text: loose ? contentOf(node, () => true).text : "", links: [linkOf(plain(node))].filter(Boolean) });
    const counts = new Map();
    let term = "";
    for (const part of parts) {
      if (part.localName === "dt") term = contentOf(part).text;
      if (part.localName === "dt") continue;
      const kind = part.localName === "dd" && term ? `dd ${term}` : `${part.localName}.${part.classList[0] ?? ""}`;
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      visit(part, kind.startsWith("dd ") ? `/${kind} ${counts.get(kind)}` : `${key}/${kind} ${counts.get(kind)}`, part.localName === "dd" ? term : node === item ? "" : name);
    }
  };
  visit(item, "", "");
  return pieces;
}

function nameOf(node, isWhole) {
  const element = plain(node);
  if (isWhole || element.localName === "dd") return "";
  const given = element.getAttribute("itemprop") ?? element.getAttribute("data-field") ?? element.getAttribute("data-label");
  const styled = [...element.classList].find((name) => !LOOKS.test(name))?.split("__").pop().replace(/[-_]+/g, " ");
  return given || styled || (/^h\d$/.test(element.localName) ? "title" : { img: "image", time: "time", button: "button" }[element.localName]);
}

const textsOf = (item) => piecesOf(item).map(({ text }) => text).filter(Boolean);

// Whether like things that lie in each of several larger like things are only their fields.
function areFields(inner, outer) {
  const [count, texts] = [likeOnes(inner).length, textsOf(inner)];
  if (count > MOST_PARTS && !isItem(outer)) return false;
  if (isItem(inner)) return isItem(outer) && texts.length < 2;
  const other = likeOnes(outer).find((each) => each !== outer);
  return texts.length < 2 || isItem(outer) || (texts.length === 2 && other && textsOf(other).includes(texts[0]));
}

// `holder` is the element around all items. They are its children, or those of its like children.
export function listAround(element) {
  const chain = ancestry(element).filter((node) => node !== document.body && node !== document.documentElement);
  const levels = chain.filter((node) => likeOnes(node).length > (isItem(node) ? 0 : 1));
  let [item, outer] = [levels.shift(), undefined];
  while ((outer = levels.shift()) && areFields(item, outer)) item = outer;
  if (!item) return undefined;
  // A layout may put a few cards in each of many rows, and a list may be cut into groups.
  const wraps = outer === parentOf(item) && drawnParts(outer).length === likeOnes(item).length && !plain(outer).matches(ANY_LIST) && !outer.id;
  return { holder: parentOf(wraps ? outer : item), item, wrapped: wraps, count: likeOnes(item).length };
}

// The list with the most text, at or inside an element.
export function listWithin(element) {
  let [best, most] = [undefined, 0];
  const queue = [element];
  for (const box of queue) {
    const parts = drawnParts(box);
    const item = parts[parts.length >> 1];
    const items = item ? likeOnes(item) : [];
    const size = items.length > (item && isItem(item) ? 0 : 1) ? Math.log(1 + items.length) * items.reduce((sum, each) => sum + (each.textContent.length || 1), 0) : 0;
    if (size > most) [best, most] = [item, size];
    if (queue.length < SEARCHED) queue.push(...parts.filter((part) => !plain(part).matches(CHROME) || part.localName === "main").slice(0, MOST_PARTS));
  }
  if (!best) return undefined;
  const inner = drawnParts(best)[0];
  const deeper = inner && likeOnes(inner).length === drawnParts(best).length && listAround(inner);
  return deeper && deeper.wrapped ? deeper : listAround(best);
}

// What makes an element one of this list's items, in a form that outlasts the document.
export const modelOf = (item) => ({ tag: item.localName, classes: [...item.classList], build: build(item), placed: isPlaced(item), marked: isItem(item) });

function fits(node, model) {
  if (node.localName !== model.tag) return false;
  if (model.marked || (model.placed && isPlaced(node)) || model.classes.some((name) => node.classList.contains(name))) return true;
  return model.classes.length || node.classList.length ? build(node) === model.build && (model.build !== "" || /odd|even/i.test(node.className)) : true;
}

export function itemsOf(holder, { model, wrapped }) {
  const parts = drawnParts(holder);
  return (wrapped ? parts.flatMap(drawnParts) : parts).filter((part) => !model || fits(part, model));
}

const isHeading = (node) => node && /head/i.test(node.getAttribute("class"));

// Boxes that are laid out as a table have a row of names first.
function headerOf(holder, items) {
  const [first, second] = items;
  const near = [first, first?.previousElementSibling, holder.previousElementSibling, parentOf(holder)?.previousElementSibling];
  const header = near.find((node) => isHeading(node) && !isHeading(second));
  const sample = header === first ? second : first;
  return header && sample && drawnParts(header).length > 1 && drawnParts(header).length === drawnParts(sample).length ? header : undefined;
}

// Some grids place every cell by itself, with nothing around those of a row.
function looseCells(items) {
  if (items.length < 4 || !items.every(isPlaced) || items.slice(0, 20).some((item) => textsOf(item).length > 1)) return undefined;
  const origin = items[0].parentElement.getBoundingClientRect();
  const rows = Map.groupBy(items, (item) => Math.round(item.getBoundingClientRect().top));
  if (rows.size === items.length || rows.size === 1) return undefined;
  const cell = (item) => [Math.round(item.getBoundingClientRect().left - origin.left), contentOf(item)];
  return [...rows.values()].map((cells) => ({ element: cells[0], index: null, cells: Object.fromEntries(cells.map(cell)) }));
}

export function readCards(holder, source, wanted) {
  let items = itemsOf(holder, source);
  const loose = looseCells(items);
  if (loose) return { names: {}, lines: loose, declared: 0 };
  const header = headerOf(holder, items);
  items = items.filter((item) => item !== header);
  const columns = header ? drawnParts(header).map((cell) => contentOf(cell).text) : source.names;
  const names = { ...columns };
  const cellsOf = (item) => {
    if (columns.length) return drawnParts(item).map((cell, column) => [column, contentOf(cell)]);
    const linked = new Set();
    return piecesOf(item).flatMap(({ key, name, text, links }) => {
      links = links.filter((link) => !linked.has(link) && linked.add(link)); // a picture and a title often lead to one place
      if (!text && !links.length) return [];
      names[`/${key}`] ??= name || (text ? "text" : "");
      return [[`/${key}`, { text, links }]];
    });
  };
  const lines = items.slice(wanted(items)).map((item) => ({ element: item, index: Number(item.ariaPosInSet ?? item.ariaRowIndex) || null, cells: Object.fromEntries(cellsOf(item)) }));
  return { names, lines, declared: Math.max(Number(items.at(-1)?.ariaSetSize) || 0, 0) };
}
