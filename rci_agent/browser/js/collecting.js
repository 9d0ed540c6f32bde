// What `collect` asks of a page. `collecting/` in Python drives it, and `rows/` does the reading.

import { across } from "./bridge.js";
import { offer } from "./calls.js";
import { element } from "./pointing.js";
import { readCards } from "./rows/cards.js";
import { readGrid } from "./rows/grids.js";
import { nearest, pagerAgain, pagerAt, pagingBy, spinnersBy, wordsAround } from "./rows/pagers.js";
import { Track } from "./rows/scrollers.js";
import { holderOf, holdersNamed, keep, lastingTargets, serialOf, sourceAt } from "./rows/sources.js";
import { saysLoading } from "./rows/texts.js";
import { register } from "./snapshot.js";
import { poke, tick } from "./watch.js";

const LONG_LIST = 300; // a list that draws more rows than this keeps each in an element of its own

let drawnRows = [];

// Of a long list, only the rows from the one with the serial `from` on are read.
function readRows(source, from) {
  const holder = holderOf(source);
  if (!holder) return undefined;
  const wanted = (rows) => {
    drawnRows = rows;
    return from && rows.length > LONG_LIST ? Math.max(rows.findIndex((row) => serialOf(row) === from), 0) : 0;
  };
  drawnRows = undefined;
  const reading = source.isTable ? readGrid(holder, wanted) : readCards(holder, source, wanted);
  drawnRows ??= reading.lines.map((line) => line.element);
  return { holder, footer: "", ...reading };
}

// A row that only keeps the place of one that is on its way.
function isPlaceholder({ element, cells }) {
  const texts = Object.values(cells).map(({ text }) => text).filter(Boolean);
  const marked = () => element.ariaBusy === "true" || /skeleton|loading/i.test(element.getAttribute("class")) || element.querySelector("[class*=skeleton i], [aria-busy=true]");
  return texts.length ? texts.every((text) => saysLoading(text) && (texts.length > 1 || /[.…]$/.test(text) || marked())) : Boolean(marked());
}

function drawn(source, from) {
  const reading = readRows(source, from);
  if (!reading) return null;
  const { holder, names, lines, declared, footer } = reading;
  const track = new Track(holder, drawnRows);
  const rows = lines.map((line) => ({ ...line, ...track.spanOf(line.element), serial: serialOf(line.element), loading: isPlaceholder(line) }));
  const numbered = rows.every((row) => row.index);
  rows.sort((a, b) => (numbered ? a.index - b.index : Math.abs(a.start - b.start) > 1 && (a.end <= b.start + 2 || b.end <= a.start + 2) ? a.start - b.start : 0));
  const { words, loading } = wordsAround(holder, drawnRows);
  const sideways = new Track(holder, drawnRows, "across");
  return {
    serial: keep(holder),
    names,
    rows: rows.map(({ element: _, ...row }) => row),
    declared,
    footer,
    words,
    signs: loading + spinnersBy(holder, drawnRows) + Number(document.readyState === "loading"),
    pending: Boolean(across("pending")),
    course: track.course(rows),
    band: sideways.area === document.scrollingElement || sideways.axis === track.axis ? null : { at: sideways.at, last: sideways.last, size: sideways.size, room_after: Boolean(sideways.canvas) },
  };
}

// What the page does about a scroll counts as caused by it, however late the browser tells it of the scroll.
async function scrollRows(source, position, direction) {
  const holder = holderOf(source);
  if (!holder) return null;
  const hearing = new AbortController();
  addEventListener("scroll", poke, { capture: true, signal: hearing.signal });
  poke();
  new Track(holder, drawnRows.filter((row) => row.isConnected), direction).moveTo(position);
  await tick();
  poke();
  hearing.abort();
  return true;
}

offer({
  sourceAt: (id, holds) => sourceAt(element(id), holds),
  sourcesNamed: (name) => holdersNamed(name).map((holder) => sourceAt(holder, true)),
  lastingTargets,
  drawn,
  scrollRows,
  paging: (source) => (holderOf(source) ? pagingBy(holderOf(source), drawnRows) : null),
  pagerAmong(ids, source) {
    const holder = source && holderOf(source);
    const control = nearest(holder, ids.map(element));
    return { ...pagerAt(control, holder), id: register(control) };
  },
  pagerAgain(pager, turns, source) {
    const found = pagerAgain(pager, turns, source && holderOf(source), source ? drawnRows : []);
    return found ? { id: register(found.control), off: found.off } : null;
  },
});
