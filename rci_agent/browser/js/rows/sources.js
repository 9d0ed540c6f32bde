// Which table or list a target means, and where that is once the page has drawn it anew.

import { squeeze } from "../marks.js";
import { everywhere } from "../seeking.js";
import { ancestry, isDrawn, parentOf, plain } from "../sight.js";
import { ANY_LIST, itemsOf, listAround, listWithin, modelOf } from "./cards.js";
import { ANY_TABLE, gridNames, hasRows, isShownTable, tableAround, withItsBody } from "./grids.js";
import { contentOf, drawnParts, partsOf } from "./texts.js";

const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading], legend, figcaption, summary";
const BELOW_A_HEADING = 3;

const serials = new WeakMap();
const bySerial = new Map();
let lastSerial = Math.floor(Math.random() * 2 ** 24) * 2 ** 26; // so that none is that of an earlier document

export function serialOf(element) {
  if (!serials.has(element)) serials.set(element, ++lastSerial);
  return serials.get(element);
}

export function keep(element) {
  bySerial.set(serialOf(element), new WeakRef(element));
  return serialOf(element);
}

export function kept(serial) {
  const element = bySerial.get(serial)?.deref();
  return element?.isConnected && isShownTable(element) ? element : undefined;
}

export const shownTables = () => [...new Set(everywhere(ANY_TABLE).filter(isShownTable).map((table) => withItsBody(tableAround(table))))];
const tableWithin = (element) => shownTables().filter((table) => ancestry(table).includes(element)).sort((a, b) => b.textContent.length - a.textContent.length)[0];

// A table of headers may stand over a body that is made of plain boxes.
function asTable(table) {
  if (!table) return undefined;
  const holder = withItsBody(table);
  const list = !hasRows(holder) && holder.localName === "table" && below(holder, listWithin);
  const columns = list ? gridNames(holder) : [];
  return list && drawnParts(list.item).length === columns.length && columns.length > 1 ? { ...list, columns } : { holder, count: Infinity };
}

const anyWithin = (element) => asTable(tableWithin(element)) ?? listWithin(element);

function below(heading, within) {
  for (const node of ancestry(heading).slice(0, BELOW_A_HEADING)) {
    const siblings = parentOf(node) ? drawnParts(parentOf(node)) : [];
    for (const next of siblings.slice(siblings.indexOf(node) + 1)) {
      if (plain(next).matches(HEADINGS)) return undefined;
      const found = within(next);
      if (found?.count > 1) return found;
    }
  }
}

// With `holds`, the element was named as the box around the rows.
function meantBy(element, holds) {
  const table = tableAround(element);
  if (table === element || (table && !tableWithin(element) && !isLayout(table, element))) return asTable(table);
  const around = listAround(element);
  const inside = anyWithin(element);
  if (inside && (!around || inside.count > around.count || plain(element).matches(ANY_LIST) || (holds && inside.holder === element))) return inside;
  const named = (!around || ancestry(element).slice(0, 2).some((node) => plain(node).matches(HEADINGS))) && !holds && below(element, anyWithin);
  if (named && (!around || named.count > around.count)) return named;
  // A list may have one item today, or none.
  const parts = drawnParts(element);
  if (holds && parts.length < 2 && !(around?.item === element && element.textContent.trim())) return { holder: element, item: parts[0] };
  return around ?? (named || undefined);
}

// A table of one row may only lay out the page.
const isLayout = (table, element) => table.rows?.length === 1 && !table.querySelector("th") && table.contains(listAround(element)?.holder) && !listAround(element).holder.matches("tr, tbody");

const stepOf = (node) => `${node.localName}#${/\d/.test(plain(node).id) ? "" : plain(node).id}.${plain(node).classList[0] ?? ""}`;
const placeOf = (node) => ancestry(node).map((each) => (parentOf(each) ? partsOf(parentOf(each)).filter((other) => stepOf(other) === stepOf(each)).indexOf(each) : 0));

// All that is needed to read it, and to find it again in another document.
export function sourceAt(element, holds = false) {
  const found = meantBy(element, holds);
  if (!found) return null;
  const { holder, item, wrapped, count, columns = [] } = found;
  const isTable = count === Infinity;
  const names = isTable ? gridNames(holder) : columns;
  return { serial: keep(holder), isTable, names, steps: ancestry(holder).map(stepOf), place: placeOf(holder), model: item && modelOf(item), wrapped };
}

export function holderOf(source) {
  const same = kept(source.serial);
  if (same) return same;
  const likeness = (holder) => {
    const [steps, place] = [ancestry(holder).map(stepOf), placeOf(holder)];
    return steps.filter((step, index) => step === source.steps[index]).length * 100 + place.filter((at, index) => at === source.place[index]).length;
  };
  const hasItsNames = (table) => source.names.filter((name) => gridNames(table).includes(name)).length > source.names.length / 2;
  const isInItsPlace = (holder) => ancestry(holder).slice(0, 3).every((node, index) => stepOf(node) === source.steps[index]);
  // A grid that numbers its columns may be showing others now.
  const goesByPlace = (table) => !source.names.some(Boolean) || table.querySelector("[aria-colindex]");
  const candidates = source.isTable
    ? shownTables().filter((table) => hasItsNames(table) || (goesByPlace(table) && isInItsPlace(table)))
    : everywhere(source.steps[0].split("#")[0]).filter((holder) => isInItsPlace(holder) && isDrawn(holder) && (source.steps[0] !== `${holder.localName}#.` || itemsOf(holder, source).length));
  return candidates.map((holder) => [likeness(holder), holder]).sort(([a], [b]) => b - a)[0]?.[1];
}

const folded = (text) => squeeze(text).toLowerCase();
const titlesOf = (holder) => [holder.ariaLabel, holder.caption?.innerText, ...(holder.ariaLabelledByElements ?? []).map((label) => label.textContent)].map(squeeze).filter(Boolean);
const headersOf = (table) => gridNames(table).flatMap((name) => name.split(" / ")).filter(Boolean);

// Those with this label or caption, or else with this header.
export function holdersNamed(name) {
  const tables = shownTables();
  const has = (names) => names.some((each) => folded(each) === folded(name));
  const titled = [...tables, ...everywhere(ANY_LIST).filter(isDrawn)].filter((holder) => has(titlesOf(holder)));
  return titled.length ? titled : tables.filter((table) => has(headersOf(table)));
}

// Tomorrow's rows are others, so a script names a table by its title or a header, or else by an XPath.
export function lastingTargets(source, given) {
  const holder = holderOf(source);
  const names = [...titlesOf(holder), ...(source.isTable ? headersOf(holder) : source.names)].filter((name) => /\p{L}/u.test(name) && !/\d/.test(name));
  const marksOf = (node) => {
    const usable = (name) => /^[a-z][\w -]*$/i.test(node.getAttribute(name) ?? "") && !/\d{3}/.test(node.getAttribute(name));
    return ["id", "data-testid", "role", "class"].filter(usable).map((name) => `//${node.localName}[@${name}='${node.getAttribute(name)}']`);
  };
  const paths = [];
  let tail = "";
  // No XPath reaches into a shadow root, so its host stands for what is in it.
  const outside = ancestry(holder).find((node) => node.getRootNode() === document);
  for (let node = outside; node; node = plain(node).parentElement) {
    paths.push(...[...marksOf(plain(node)), `//${node.localName}`].map((path) => path + tail));
    tail = `/${node.localName}${tail}`;
  }
  const isAlone = (path) => /^[^:]*$/.test(path) && document.evaluate(`count(${path})`, document).numberValue === 1;
  // Words that stand outside the rows, such as a heading over them, last too.
  const isOutside = !folded(contentOf(holder).text).includes(folded(given));
  const own = isOutside || holdersNamed(given).includes(holder) ? given : "";
  return { name: own || names.find((name) => holdersNamed(name).length === 1), xpath: paths.find(isAlone) };
}
