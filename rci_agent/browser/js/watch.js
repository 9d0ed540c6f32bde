// Knows whether the page has changed, and whether it is still busy.

import { across, answer } from "./bridge.js";
import { offer } from "./calls.js";
import { labelOf } from "./marks.js";

const SHORT_ANIMATION_MS = 1000;
const DOWNLOAD_START_MS = 700;
const MOST_CHANGES = 30;
const HIDING = /hid|show|open|visible|none/;
const STIRRING = "input change focusin focusout scroll resize toggle load animationend transitionend pointerover".split(" ");

export const shadowRoots = new WeakMap();
// `stirs` counts whatever may have changed the look of the page.
export const watched = { document: null, id: "", settled: null, stirs: 0 };
const roots = new Set();
const changedAt = new Map();
const now = () => performance.now();
const rootWatchers = [];
let downloads = 0;
let changes = 0;
let refusal = "";
let busySince = now();
let quiet = false;

// Something was done to the page, so it must be watched again before it counts as still.
export function poke() {
  busySince = now();
  quiet = false;
  watched.stirs++;
  across("poke");
}

// Whether a change of an attribute may have brought its element into view.
function mayReveal({ target, attributeName: name, oldValue }) {
  const hiding = (value) => value?.split(/[ ;]+/).filter((word) => HIDING.test(word)).join() ?? "";
  return name === "hidden" || name === "open" || ((name === "class" || name === "style") && hiding(oldValue) !== hiding(target.getAttribute?.(name)));
}

const observer = new MutationObserver((records) => {
  changes++;
  watched.stirs++;
  if (watched.settled !== document) return;
  const changed = records.values().flatMap((record) => (record.type === "childList" ? record.addedNodes : record.type === "characterData" || mayReveal(record) ? [record.target] : []));
  for (const node of changed.take(MOST_CHANGES)) {
    const element = node instanceof Element ? node : node.parentElement;
    changedAt.delete(element);
    changedAt.set(element, Date.now());
    if (changedAt.size > MOST_CHANGES) changedAt.delete(changedAt.keys().next().value);
  }
});

// The last few elements that were added, rewritten or revealed after that time.
export const changedSince = (time) => [...changedAt].filter(([element, at]) => at >= time && element?.isConnected).map(([element]) => element);

export function attachedRoots() {
  for (const root of roots) if (!root.deref()) roots.delete(root);
  return [...roots].map((root) => root.deref()).filter((root) => root?.isConnected);
}

for (const type of STIRRING) addEventListener(type, () => watched.stirs++, { capture: true, passive: true });
const observe = (root) =>
  observer.observe(root, { subtree: true, childList: true, attributeOldValue: true, characterData: true });

// `watcher` is called with each shadow root that the page attaches.
export const onShadowRoot = (watcher) => rootWatchers.push(watcher);

answer("shadowRoot", (root) => {
  shadowRoots.set(root.host, root);
  roots.add(new WeakRef(root));
  observe(root);
  for (const watcher of rootWatchers) watcher(root);
});
answer("ended", () => void changes++);

// A new tab or frame keeps its window, and so this script, when its first real document arrives.
function watchDocument() {
  if (watched.document === document) return;
  Object.assign(watched, { document, id: `${performance.timeOrigin}-${now()}` });
  observe(document);
  poke();
}
watchDocument();

// The browser announces a download a moment after the page asks for it.
window.navigation?.addEventListener("navigate", (event) => {
  if (event.downloadRequest === null) return;
  downloads++;
  setTimeout(() => downloads--, DOWNLOAD_START_MS);
});

for (const type of ["pointerover", "pointerdown", "pointerup", "pointermove", "keydown", "keyup", "input", "load"]) {
  addEventListener(type, (event) => event.isTrusted && (type !== "load" || event.target === document) && poke(), true);
}

// A field that is found invalid matters only if that stopped a submit. Scripts also check as one types.
let submitting = false;
const submitsForm = (node) => node.type === "submit" && node.form;
addEventListener("keydown", (event) => (submitting = event.key === "Enter"), true);
addEventListener("click", (event) => (submitting = event.composedPath().some(submitsForm)), true);
addEventListener("submit", () => (submitting = false), true);
addEventListener(
  "invalid",
  (event) => {
    const target = /** @type {HTMLInputElement} */ (event.target);
    const reason = `${labelOf(target) || target.name}: ${target.validationMessage}`;
    setTimeout(() => submitting && target.matches(":focus") && (refusal = reason));
  },
  true,
);

// A tab in the background gets no frames.
export const nextFrame = () => new Promise((done) => (requestAnimationFrame(done), setTimeout(done, 100)));
export const tick = () => nextFrame().then(() => new Promise((done) => setTimeout(done)));

function busy() {
  const moving = (animation) =>
    animation.playState === "running" && animation.effect.getComputedTiming().endTime <= SHORT_ANIMATION_MS;
  return document.readyState !== "complete" || downloads || across("pending") || document.getAnimations().some(moving);
}

// Whatever answers a load after its first frame is a script, or a refresh.
const loadsInOneFrame = () => watched.settled !== document && !document.querySelector("script, iframe, [onload], [onerror], meta[http-equiv=refresh i]");

// Resolves once the page has been still for two frames, or has had `limitMs` since the last input.
export async function settle(limitMs) {
  watchDocument();
  const since = busySince; // a page that redraws what is under the mouse would push a moving start on for ever
  const patient = () => now() - since < (document.readyState === "loading" ? 10 * limitMs : limitMs);
  for (let still = 0; !quiet && still < (still && loadsInOneFrame() ? 1 : 2) && patient(); ) {
    const before = changes;
    await tick();
    still = changes === before && !busy() ? still + 1 : 0;
  }
  across("waited");
  [quiet, watched.settled] = [true, document];
  const refused = refusal;
  refusal = "";
  return refused;
}

// For an input that no script can hear. If it has set nothing off, the page need not be watched again.
export async function unheard(act) {
  const [wasQuiet, before] = [quiet, changes];
  act();
  await null; // for the observer
  quiet = wasQuiet && changes === before && !busy();
  if (quiet) across("waited");
}

export async function awaitChange(limitMs) {
  const [before, started] = [changes, now()];
  while (changes === before && now() - started < limitMs) await tick();
  poke();
}

offer({ settle, awaitChange, nextFrame, changeCount: () => changes });
offer({ nextPaint: () => tick().then(tick), pixelRatio: () => devicePixelRatio, windowSize: () => [innerWidth, innerHeight] });
