// Finds where to put the mouse, and scrolls there.

import { Refusal, offer } from "./calls.js";
import { heardAt } from "./listening.js";
import { scrollMark } from "./marks.js";
import { ancestry, centreOf, extentOf, isClear, isToggle, overlap, parentOf, plain, showsIn, standIn, topmostAt, viewport } from "./sight.js";
import { active, ids, register, shown } from "./snapshot.js";
import { poke, tick } from "./watch.js";

const SPOTS = [0.5, 0.25, 0.75, 0.08, 0.92];
const SCREENS_TRIED = 20;

export function element(id) {
  const found = shown.get(id);
  if (!found?.isConnected) throw Object.assign(new Refusal("the element has left the page"), { gone: true });
  return found;
}

function reaches(target, hit) {
  const chain = ancestry(hit);
  // A chart or a grid takes its mouse events through a clear, empty sheet that lies on its canvas.
  const isSheet = () => ancestry(target).slice(1, 4).some((box) => box !== document.body && chain.includes(box)) && !hit.textContent.trim() && isClear(getComputedStyle(hit).backgroundColor);
  if (hit && target.localName === "canvas" && isSheet()) return true;
  // A slot's text reports the host as the hit.
  return chain.includes(target) || chain.some((node) => node.control === target) || (hit && hit === target.getRootNode().host && target.querySelector("slot"));
}

function coveredBy(hit) {
  if (!hit) return new Refusal("it is out of the mouse's reach");
  const layer = ancestry(hit).find((node) => ["fixed", "absolute", "sticky"].includes(getComputedStyle(node).position)) ?? hit;
  return Object.assign(new Refusal("covered"), { layer: { tag: layer.localName, id: layer.id, n: ids.get(layer) } });
}

// The points of an element that the mouse could aim at, the likeliest first.
function* spotsOn(target) {
  for (const rect of extentOf(target).getClientRects()) {
    const part = overlap(rect, viewport());
    for (const down of SPOTS) {
      for (const across of SPOTS) {
        yield [Math.round(part.left + across * (part.right - part.left)), Math.round(part.top + down * (part.bottom - part.top))];
      }
    }
  }
}

// Pages take a press on the very middle of a draggable item for a screen reader's, and start a drag by keyboard.
function offMiddle([x, y]) {
  const item = ancestry(topmostAt(x, y)).find((node) => plain(node).getAttribute("draggable") === "true");
  const middle = item && centreOf(plain(item).getBoundingClientRect());
  return middle && Math.hypot(x - middle[0], y - middle[1]) < 1 ? [x + 2, y] : [x, y];
}

function bringIntoView(target, block) {
  const boxless = (node) => getComputedStyle(node).display === "contents";
  while (boxless(target) && target.firstElementChild) target = target.firstElementChild;
  if (!boxless(target)) return plain(target).scrollIntoView({ block, inline: "nearest", behavior: "instant" });
  // Bare text cannot be asked to come into view, so each box around it is moved as far as it takes.
  const offset = (top, height) => extentOf(target).getBoundingClientRect().top - top - height / 2;
  if (block === "nearest") return;
  for (const box of ancestry(target)) {
    if (scrollMark(box, getComputedStyle(box))) box.scrollBy({ top: offset(box.getBoundingClientRect().top, box.clientHeight), behavior: "instant" });
  }
  scrollBy({ top: offset(0, innerHeight), behavior: "instant" });
}

// The elements at a point of the window, innermost first, each with the point as counted from its corner.
export function elementAt([x, y]) {
  const hit = topmostAt(x, y);
  if (!hit) throw new Refusal("that point is outside the window");
  return ancestry(hit).map((node) => {
    const rect = extentOf(node).getBoundingClientRect();
    const style = getComputedStyle(node);
    const inset = [node.clientLeft + parseFloat(style.paddingLeft), node.clientTop + parseFloat(style.paddingTop)];
    return { id: register(node), at: [Math.round(x - rect.x), Math.round(y - rect.y)], inset };
  });
}

// The boxes of the controls that a person sees in the window now, by their ids.
export function controlBoxes() {
  return [...active].filter((node) => node.isConnected).flatMap((node) => {
    const seen = [node, standIn(node)].find((each) => {
      const rect = each && extentOf(each).getBoundingClientRect();
      return rect && showsIn(rect, viewport()) && spotsOn(each).take(SPOTS.length ** 2).some((spot) => reaches(each, topmostAt(...spot)));
    });
    if (!seen) return [];
    const { left, top, right, bottom } = overlap(extentOf(seen).getBoundingClientRect(), viewport());
    return [[ids.get(node), [left, top], [right, bottom]]];
  });
}

export function pointOn(id, at, mustReach) {
  const named = element(id);
  const around = standIn(named);
  for (const target of new Set([named, ...(isToggle(named) ? named.labels : []), around ?? named])) {
    for (const block of ["nearest", "center"]) {
      const before = extentOf(target).getBoundingClientRect();
      bringIntoView(target, block);
      const rect = extentOf(target).getBoundingClientRect();
      if (rect.x !== before.x || rect.y !== before.y) poke();
      const [x, y] = at ?? [rect.width / 2, rect.height / 2];
      const exact = [Math.round(rect.x + x), Math.round(rect.y + y)];
      if (!mustReach) return exact;
      const open = [];
      for (const spot of at ? [exact] : spotsOn(target).map(offMiddle)) {
        const hit = topmostAt(...spot);
        if (!reaches(named, hit) && !(target === around && reaches(around, hit))) continue;
        // Rather a row's own surface than the delete button in its middle.
        if ((ancestry(hit).find((node) => active.has(node) || node === target) ?? target) === target) return spot;
        open.push(spot);
      }
      if (open.length) return open[0];
      const beyond = x < 0 || y < 0 || x > rect.width || y > rect.height;
      if (at && beyond) throw new Refusal(`that point is outside it: its size is ${Math.round(rect.width)},${Math.round(rect.height)}`);
    }
  }
  const rect = extentOf(named).getBoundingClientRect();
  const hit = topmostAt(rect.x + rect.width / 2, rect.y + rect.height / 2);
  // Its own control takes the click for a caption that lets clicks through.
  if (getComputedStyle(named).pointerEvents === "none" && active.has(hit) && (hit.contains(named) || named instanceof SVGElement)) {
    return [Math.round(rect.x + rect.width / 2), Math.round(rect.y + rect.height / 2)];
  }
  // The mouse falls through an inert part to the box around it, which is no layer.
  if (ancestry(named).includes(hit) && ancestry(named).some((node) => plain(node).inert)) {
    throw new Refusal("the page has switched that part off for now, as it does during a dialog or a drag; `press escape` may end that");
  }
  throw coveredBy(hit);
}

let left, entered; // what was under the mouse before its last move, and after
addEventListener("pointermove", (event) => ([left, entered] = [entered, topmostAt(event.clientX, event.clientY)]), true);

// A script that has heard the mouse move may answer in the next frame.
async function answerToMove() {
  if (!entered || heardAt(left, entered).has("hover")) await tick();
}

// A point of a frame's document, as a point of this one.
export function pointThrough(id, [x, y], mustReach) {
  const frame = element(id);
  const style = getComputedStyle(frame);
  const locate = () => {
    const rect = frame.getBoundingClientRect();
    const scale = rect.width / frame.offsetWidth;
    return [
      Math.round(rect.x + scale * (frame.clientLeft + parseFloat(style.paddingLeft) + x)),
      Math.round(rect.y + scale * (frame.clientTop + parseFloat(style.paddingTop) + y)),
    ];
  };
  if (mustReach && topmostAt(...locate()) !== frame) {
    frame.scrollIntoView({ block: "nearest", behavior: "instant" });
    scrollBy({ top: locate()[1] - innerHeight / 2, behavior: "instant" });
    if (topmostAt(...locate()) !== frame) throw coveredBy(topmostAt(...locate()));
  }
  return locate();
}

// Screen by screen until new content shows, so that a list that recycles its rows skips none.
export async function scrollArea(id, direction) {
  let area = id ? element(id) : document.scrollingElement;
  while (area !== document.scrollingElement && !scrollMark(area, getComputedStyle(area))) area = parentOf(area) ?? document.scrollingElement;
  const [start, content] = [area.scrollTop, area.textContent];
  for (let screens = 1, before = NaN; area.scrollTop !== before && area.textContent === content; screens++) {
    before = area.scrollTop;
    poke();
    area.scrollBy({ top: direction * (screens < SCREENS_TRIED ? 0.9 * area.clientHeight : area.scrollHeight), behavior: "instant" });
    await tick();
  }
  return { moved: area.scrollTop !== start, brought: area.textContent !== content };
}

export function reveal(id) {
  poke();
  if (shown.has(id)) bringIntoView(shown.get(id), "start");
  else if (!id) scrollTo({ top: 0, behavior: "instant" });
}

offer({ answerToMove, element, elementAt, controlBoxes, pointOn, pointThrough, scrollArea, reveal });
