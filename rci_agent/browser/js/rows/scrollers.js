// The area that scrolls a table's rows, and where the rows lie in it.

import { ancestry, extentOf, parentOf, plain } from "../sight.js";
import { canvasAround } from "./grids.js";

const AXES = {
  down: { offset: "scrollTop", size: "clientHeight", length: "scrollHeight", overflow: "overflowY", start: "top", end: "bottom", beside: "left" },
  across: { offset: "scrollLeft", size: "clientWidth", length: "scrollWidth", overflow: "overflowX", start: "left", end: "right", beside: "top" },
};
const SLACK_PX = 30;
const NEARBY = 4; // levels between a grid and the box that also holds its scroll bars
const MOST_OTHER_TEXT = 500;

function scrollsAlong(node, axis) {
  if (node === document.documentElement || (node === document.body && getComputedStyle(document.documentElement).overflow === "visible")) return false;
  const spare = plain(node)[axis.length] - plain(node)[axis.size];
  if (!(spare > 1) || !plain(node)[axis.size]) return false;
  const overflow = getComputedStyle(node)[axis.overflow];
  // Grids with scroll bars of their own hide the browser's.
  return /auto|scroll/.test(overflow) || (overflow === "hidden" && spare > SLACK_PX);
}

// A canvas is scrolled by an empty box that lies over it.
function sheetOver(canvas, axis) {
  const boxes = ancestry(canvas).slice(1, NEARBY + 1).filter((box) => box !== document.body);
  return boxes.values().flatMap((box) => box.querySelectorAll("div")).find((each) => scrollsAlong(each, axis) && !each.textContent.trim());
}

export class Track {
  // `rows` are elements. A list that only scrolls sideways is followed that way.
  constructor(holder, rows, direction) {
    const canvas = canvasAround(holder);
    const middle = rows[rows.length >> 1];
    const find = (axis) => {
      if (canvas) return sheetOver(canvas, axis);
      const inner = () => [...holder.querySelectorAll("div")].find((each) => scrollsAlong(each, axis) && each.querySelector("[role=gridcell]"));
      return ancestry(middle ? parentOf(middle) : holder).find((node) => scrollsAlong(node, axis)) ?? (axis === AXES.across ? inner() : undefined);
    };
    const tops = rows.slice(0, 3).map((row) => extentOf(row).getBoundingClientRect().top);
    const sideways = !canvas && tops.length === 3 && tops.every((top) => top === extentOf(rows.at(-1)).getBoundingClientRect().top);
    this.axis = AXES[direction ?? (sideways && find(AXES.across) ? "across" : "down")];
    this.area = find(this.axis) ?? document.scrollingElement;
    this.holder = holder;
    this.rows = rows;
    this.canvas = canvas;
    this.size = this.area[this.axis.size];
    this.last = this.area[this.axis.length] - this.size;
    // An area that is filled from its end counts backwards.
    const { flexDirection, direction: writing } = getComputedStyle(this.area);
    const reversed = this.axis === AXES.down ? flexDirection === "column-reverse" : writing === "rtl";
    this.zero = reversed ? -this.last : 0;
    this.at = this.area[this.axis.offset] - this.zero;
    this.origin = (this.area === document.scrollingElement ? 0 : this.area.getBoundingClientRect()[this.axis.start]) - this.at;
  }

  moveTo(position) {
    this.area.scrollTo({ [this.axis.start]: Math.min(position, this.last) + this.zero, behavior: "instant" });
  }

  // Counted from the start of all that scrolls.
  spanOf(element) {
    const rect = extentOf(element).getBoundingClientRect();
    return { start: rect[this.axis.start] - this.origin, end: rect[this.axis.end] - this.origin, beside: rect[this.axis.beside] };
  }

  // The stretch that the list takes up, with the blank room that it keeps for rows that are not drawn.
  #stretch() {
    const parent = this.rows.length ? parentOf(this.rows[this.rows.length >> 1]) : this.holder;
    const own = this.holder.textContent.length;
    let stretch = this.spanOf(parent);
    for (const box of ancestry(parent)) {
      if (box === document.body || plain(box).textContent.length - own > MOST_OTHER_TEXT) break;
      if (box === this.area) return { start: 0, end: this.last + this.size };
      const { start, end } = this.spanOf(box);
      stretch = { ...stretch, start: Math.min(start, stretch.start), end: Math.max(end, stretch.end) };
    }
    return stretch;
  }

  // Where to scroll for the first rows and for the next ones, and whether others should be drawn then.
  course(spans) {
    const { at, last, size } = this;
    const place = { at, last, size };
    if (this.canvas) return { ...place, first: 0, next: at + 0.9 * size, room_before: at > 0, room_after: at < last - 1, top: 0 };
    const stretch = this.#stretch();
    // A row that has the focus stays drawn far from the others.
    const top = Math.max(spans.findIndex(({ end }) => end > at), 0);
    let reach = spans[top];
    for (const span of spans.slice(top)) if (span.start - reach.end < size / 2) reach = span;
    const leeway = reach ? Math.max(reach.end - reach.start, SLACK_PX) : 0;
    const roomAfter = Boolean(reach) && stretch.end - reach.end > leeway;
    const roomBefore = Boolean(reach) && spans[0].start - stretch.start > 3 * leeway;
    const next = roomAfter ? Math.max(reach.start - leeway, at + size / 2) : last;
    return { ...place, first: Math.max(Math.min(stretch.start, this.spanOf(this.holder).start) - size / 2, 0), next, room_before: roomBefore, room_after: roomAfter, top };
  }
}
