// Finds where to put the mouse, and does the few things that a mouse and keyboard cannot do reliably.

const SPOTS = [0.5, 0.25, 0.75, 0.08, 0.92];
const SCREENS_TRIED = 20;

class Refusal extends Error {}

function element(id) {
  const found = shown.get(id);
  if (!found?.isConnected) throw Object.assign(new Refusal("the element has left the page"), { gone: true });
  return found;
}

function topmostAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && (inner = rootOf(hit)?.elementFromPoint(x, y)) && inner !== hit; ) hit = inner;
  return hit;
}

function ancestry(node) {
  const chain = [];
  for (; node; node = parentOf(node)) chain.push(node);
  return chain;
}

function reaches(target, hit) {
  const chain = ancestry(hit);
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
  for (const rect of target.getClientRects()) {
    const part = overlap(rect, { left: 0, top: 0, right: innerWidth, bottom: innerHeight });
    for (const down of SPOTS) {
      for (const across of SPOTS) {
        yield [Math.round(part.left + across * (part.right - part.left)), Math.round(part.top + down * (part.bottom - part.top))];
      }
    }
  }
}

function pointOn(id, at, mustReach) {
  const named = element(id);
  for (const target of [named, ...(isToggle(named) ? named.labels : [])]) {
    for (const block of ["nearest", "center"]) {
      target.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
      const rect = target.getBoundingClientRect();
      const [x, y] = at ?? [rect.width / 2, rect.height / 2];
      const exact = [Math.round(rect.x + x), Math.round(rect.y + y)];
      if (!mustReach) return exact;
      const open = [];
      for (const spot of at ? [exact] : spotsOn(target)) {
        const hit = topmostAt(...spot);
        if (!reaches(named, hit)) continue;
        // Rather a row's own surface than the delete button in its middle.
        if ((ancestry(hit).find((node) => active.has(node) || node === target) ?? target) === target) return spot;
        open.push(spot);
      }
      if (open.length) return open[0];
      const beyond = x < 0 || y < 0 || x > rect.width || y > rect.height;
      if (at && beyond) throw new Refusal(`that point is outside it: its size is ${Math.round(rect.width)},${Math.round(rect.height)}`);
    }
  }
  const rect = named.getBoundingClientRect();
  const hit = topmostAt(rect.x + rect.width / 2, rect.y + rect.height / 2);
  // Its own control takes the click for a caption that lets clicks through.
  if (getComputedStyle(named).pointerEvents === "none" && active.has(hit) && (hit.contains(named) || named instanceof SVGElement)) {
    return [Math.round(rect.x + rect.width / 2), Math.round(rect.y + rect.height / 2)];
  }
  throw coveredBy(hit);
}

// A point of a frame's document, as a point of this one.
function pointThrough(id, [x, y], mustReach) {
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

function firstShown(xpath) {
  let matches;
  try {
    matches = document.evaluate(xpath, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  } catch {
    throw new Refusal("that is not a valid XPath for elements");
  }
  for (let index = 0; index < matches.snapshotLength; index++) {
    const match = matches.snapshotItem(index);
    const id = ids.get(match.nodeType === Node.TEXT_NODE ? match.parentElement : match);
    if (shown.has(id)) return id;
  }
  return null;
}

// XPaths for an element alone, the likeliest to last first: by the words of its row, its address, or its place.
function pathsTo(id) {
  const target = element(id);
  if (target.getRootNode() !== document) return [];
  const [byWords, byPlace, steps] = [[], [], []];
  for (let node = target; node; node = node.parentElement) {
    const words = node === target ? null : ownWords(node);
    if (words) byWords.push([`//${node.localName}[.//text()[normalize-space()='${words}']]`, ...steps].join("/"));
    if (/^[a-z][a-z_-]*\d?$/i.test(node.id)) byPlace.push([`//*[@id='${node.id}']`, ...steps].join("/"));
    const siblings = [...(node.parentElement?.children ?? [node])].filter((other) => other.localName === node.localName);
    const test = node instanceof SVGElement ? `*[name()='${node.localName}']` : node.localName;
    steps.unshift(`${test}[${siblings.indexOf(node) + 1}]`);
  }
  const href = target.localName === "a" && target.getAttribute("href");
  const byAddress = href && /^[^']{2,200}$/.test(href) ? [`//a[@href='${href}']`] : [];
  const ownId = /^[a-z][a-z_-]*$/i.test(target.id) ? byPlace.slice(0, 1) : [];
  const isAlone = (path) => document.evaluate(`count(${path})`, document).numberValue === 1;
  const plain = (path) => !/\/\w+:\w/.test(path.replace(/'[^']*'/g, "")); // a prefixed tag needs a namespace
  return [...ownId, ...byWords.slice(0, 1), ...byAddress, ...byWords.slice(1), ...byPlace, "/" + steps.join("/")].filter(plain).filter(isAlone);
}

// Words that set one of several like rows or cards apart from the others.
function ownWords(row) {
  const others = [...(row.parentElement?.children ?? [])].filter((other) => other !== row && other.localName === row.localName);
  if (!others.length || row.localName === "td" || row.textContent.length > 500) return null;
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const words = squeeze(walker.currentNode.data);
    const usable = /\p{L}/u.test(words) && /^[^']{2,60}$/.test(words) && shown.has(ids.get(walker.currentNode.parentElement));
    if (usable && !others.some((other) => other.textContent.includes(words))) return words;
  }
  return null;
}

function announce(field) {
  poke();
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

// Through the prototype's setter, which frameworks that track the value cannot mistake for their own.
function setValue(id, value) {
  const field = element(id);
  const probe = Object.assign(document.createElement("input"), { type: field.type });
  probe.value = value;
  if (value && !probe.value) return false;
  field.focus();
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, value);
  announce(field);
  return true;
}

function choose(id) {
  const option = element(id);
  const select = option.closest("select");
  select.focus();
  option.selected = true;
  announce(select);
}

function selectText(id, part) {
  const target = element(id);
  const missing = new Refusal("it does not contain that text");
  const whole = target.value ?? target.textContent;
  const asWord = new RegExp(`(?<![\\p{L}\\d])${part?.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![\\p{L}\\d])`, "u");
  const start = part ? (asWord.exec(whole)?.index ?? whole.indexOf(part)) : 0;
  const end = start + (part || whole).length;
  if (start < 0 || start === end) throw missing;
  poke();
  target.focus();
  if (target.select) return part ? target.setSelectionRange(start, end) : target.select();
  const walker = document.createTreeWalker(target, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  for (let passed = 0, node; (node = walker.nextNode()); passed += node.length) {
    if (start >= passed && start < passed + node.length) range.setStart(node, start - passed);
    if (end > passed && end <= passed + node.length) range.setEnd(node, end - passed);
  }
  getSelection().removeAllRanges();
  getSelection().addRange(range);
}

// Screen by screen until new content shows, so that a list that recycles its rows skips none.
async function scrollArea(id, direction) {
  let area = id ? element(id) : document.scrollingElement;
  while (area !== document.scrollingElement && !scrollMark(area, getComputedStyle(area))) area = parentOf(area) ?? document.scrollingElement;
  const [start, content] = [area.scrollTop, area.textContent];
  for (let screens = 1, before = NaN; area.scrollTop !== before && area.textContent === content; screens++) {
    before = area.scrollTop;
    poke();
    area.scrollBy({ top: direction * (screens < SCREENS_TRIED ? 0.9 * area.clientHeight : area.scrollHeight), behavior: "instant" });
    await tick();
  }
  return area.scrollTop !== start;
}

function reveal(id) {
  poke();
  shown.get(id)?.scrollIntoView({ block: "start", behavior: "instant" });
}

function stateOf(id) {
  const field = element(id);
  if (field.localName === "option") return field.selected;
  return isToggle(field) ? field.checked : (field.value ?? field.innerText);
}

function focusedId() {
  return ancestry(focused()).map((node) => ids.get(node)).find((id) => shown.has(id)) ?? null;
}

// A field may cut or reshape a secret, and what is left of it could not be recognised and masked.
function conceal(id) {
  element(id).wasPassword = true;
}

function focusOn(id) {
  element(id).focus();
  return ancestry(focused()).includes(element(id));
}

const calls = {
  settle, awaitChange, snapshot, reserveRefs, element, pointOn, pointThrough, firstShown, pathsTo,
  setValue, choose, selectText, scrollArea, reveal, stateOf, focusedId, focusOn, conceal, nextPaint: () => tick().then(tick),
};

Object.defineProperty(window, "__rci", {
  async value(name, args) {
    try {
      return { value: await calls[name](...args) };
    } catch (error) {
      if (error instanceof Refusal) return { refusal: error.message, layer: error.layer, gone: error.gone };
      throw error;
    }
  },
});
