// Reads as much of a document as Python asks for.

import { Refusal, offer } from "./calls.js";
import { Bookmark, Extent, earlier, isShorter, unitOf } from "./extent.js";
import { DIALOGS, Layer } from "./layers.js";
import { focused } from "./marks.js";
import { everywhere, inWindow, named, showing } from "./seeking.js";
import { ancestry, isDrawn, plain } from "./sight.js";
import { active, byRef, ids, refCounter, register, shown, treeOf } from "./snapshot.js";
import { changedSince, watched } from "./watch.js";
import { matching } from "./xpaths.js";

const SMALL_PAGE = 1500; // elements: such a page is read from its top, and far beyond one view
const SMALL_PAGE_VIEWS = 5;
const ISLAND = 1500;
const MOST_ISLANDS = 30;
const FRAMES = "iframe, frame";
const POPUPS = `${DIALOGS}, [role=listbox], [role=menu], [role=alert], :popover-open`;

let bookmark;
let bookmarkId;
let lastStamp;
let lastAddress;

// A link to a part of the page takes the view there, as it does the window.
function jump() {
  const address = watched.id + location.hash;
  const target = address !== lastAddress && location.hash && document.querySelector(":target");
  lastAddress = address;
  return target && isDrawn(target) ? register(unitOf(target)) : 0;
}

function startOf(id) {
  if (id !== bookmarkId) bookmark = shown.has(id) ? new Bookmark(shown.get(id)) : null;
  const start = bookmark?.find();
  bookmarkId = start && register(start);
  return start;
}

const islandsAround = (elements) => new Map(elements.flatMap((element) => [[element instanceof Text ? element : unitOf(element), ISLAND], [element, ISLAND]]));

// The stretch that a view shows. Dialogs, frames, the focus and what has just changed are read wherever they lie.
function forView({ start: startId, behind, budget, since }, popups, layer) {
  const jumped = window === top && jump();
  const start = startOf(jumped || startId);
  const small = document.getElementsByTagName("*").length <= SMALL_PAGE;
  const fresh = changedSince(since).filter((element) => isDrawn(element) && isShorter(element));
  const table = start && plain(start).closest("table, [role=table], [role=grid], [role=treegrid]");
  const header = table?.querySelector("tr, [role=row]");
  const islands = islandsAround([...fresh, header, focused()].filter((element) => element && element !== document.body));
  for (const element of [...popups, ...(layer && !small ? layer.parts() : [])]) islands.set(element, budget);
  const starts = new Map();
  if (start) starts.set((!small && earlier(start, behind)) || document.documentElement, Infinity);
  starts.set(start ?? document.documentElement, budget * (small ? SMALL_PAGE_VIEWS : 1));
  return { extent: new Extent(starts, islands), fresh: new Set(fresh), start: bookmarkId, jumped };
}

function sought({ name, text, skip, most, xpath, ref, elements = [], window }) {
  return [
    ...elements.map((id) => shown.get(id)),
    byRef.get(ref)?.deref(),
    ...(name ? named(name) : []),
    ...(text ? showing(text).drop(skip).take(most) : []),
    ...(xpath ? matching(xpath).filter((element) => isDrawn(element) || element.localName === "option").take(MOST_ISLANDS) : []),
    ...(window ? inWindow() : []),
  ].filter((element) => element?.isConnected);
}

// Only the islands around what is sought or, for nothing in particular, the whole document.
function forSearch(seek, frames) {
  if (seek.all) return { extent: new Extent(new Map([[document.documentElement, Infinity]]), new Map()) };
  const found = sought(seek);
  return { extent: new Extent(new Map(), islandsAround([...found, ...frames])), more: found.length >= seek.most };
}

// With `view`, this is the page's new snapshot. With `seek`, it adds to the last one.
export function snapshot({ view, seek, firstRef, leaveOut, heedsLayers }) {
  if (watched.settled !== document) throw Object.assign(new Refusal("a new document has just arrived"), { gone: true });
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const about = { documentId: watched.id, status: arrival?.responseStatus ?? 0, title: document.title, address: location.href, readAt: Date.now() };
  refCounter.next = firstRef ?? refCounter.next;
  if (!document.documentElement) return { ...about, tree: "{}", nextRef: refCounter.next };

  const popups = everywhere("[role]", "[popover]", "dialog", "iframe", "frame").filter((each) => plain(each).matches(`${POPUPS}, ${FRAMES}`) && isDrawn(each)).slice(-MOST_ISLANDS);
  const layer = heedsLayers ? Layer.find(popups.filter((each) => plain(each).matches(DIALOGS))) : null;
  const frames = popups.filter((each) => plain(each).matches(FRAMES));
  const { extent, fresh, ...told } = { fresh: new Set(), ...(view ? forView(view, popups, layer) : forSearch(seek, frames)) };
  if (view) {
    shown.clear();
    active.clear();
  }
  const tree = treeOf(extent, { layer, fresh, live: heedsLayers, skipped: new Set(leaveOut ? document.querySelectorAll(leaveOut) : []) });
  if (view) lastStamp = stamp();
  return { ...about, ...told, tree: JSON.stringify(tree), nextRef: refCounter.next, layer: ids.get(layer?.element) };
}

// Scripts set the values of fields without a trace, so those are compared.
const stamp = () =>
  JSON.stringify([watched.id, watched.stirs, location.href, [...active].map((each) => [each.value, each.checked, each.indeterminate])], (_, value) =>
    value instanceof Node || value instanceof NodeList ? 0 : value);

offer({
  snapshot,
  idsAround: (element) => ancestry(element).map((each) => ids.get(each)),
  reserveRefs: (nextRef) => void (refCounter.next = nextRef),
  isUnchanged: () => watched.settled === document && stamp() === lastStamp,
  scrollPosition: () => [scrollX, scrollY, ...ancestry(document.elementFromPoint(innerWidth / 2, innerHeight / 2)).map((each) => plain(each).scrollTop).filter(Boolean)],
});
