// Counts the timers and requests that the page is still waiting for.

import { across, answer } from "../bridge.js";
import { Set, apply, wrap } from "./wrapping.js";

const SHORT_TIMER_MS = 1000;
const ANIMATION_FRAME_MS = 35;
const CAUSE_WINDOW_MS = 60;
const LONGEST_CHAIN = 3;
const XHR_DONE = 4;

const timers = new Set();
const [remember, forget, awaits] = [timers.add, timers.delete, timers.has].map((method) => method.bind(timers));
const later = window.setTimeout.bind(window);
const now = performance.now.bind(performance);
const requests = new Set();
const [begin, end, endAll] = [requests.add, requests.delete, requests.clear].map((method) => method.bind(requests));
let counting = true; // from an input until the page has settled after it
let cause = { at: now(), depth: 0 };

answer("poke", () => {
  counting = true;
  cause = { at: now(), depth: 0 };
});
answer("pending", () => timers.size + requests.size);
// A request that has outlasted one wait is a long poll or a stream, and holds up no other.
answer("waited", () => {
  counting = false;
  endAll();
});

// Only timers that follow from an input count. A page's own heartbeat would never let it settle.
const followsInput = () => now() - cause.at < CAUSE_WINDOW_MS && cause.depth < LONGEST_CHAIN;
wrap(window, "setTimeout", (set, _, args) => {
  const id = apply(set, window, args);
  const delay = args[1];
  if (followsInput() && !(delay > SHORT_TIMER_MS)) {
    const depth = cause.depth + 1;
    remember(id);
    later(() => forget(id) && across("ended"), delay);
    // Set a moment earlier, so that timers made by the callback count as its children.
    later(() => awaits(id) && (cause = { at: now(), depth }), delay - 1);
  }
  return id;
});
// jQuery animates on a fast interval, whose first frames may change nothing.
wrap(window, "setInterval", (set, _, args) => {
  const id = apply(set, window, args);
  if (followsInput() && !(args[1] > ANIMATION_FRAME_MS)) {
    remember(id);
    later(() => forget(id), SHORT_TIMER_MS);
  }
  return id;
});
for (const name of ["clearTimeout", "clearInterval"]) {
  wrap(window, name, (clear, _, args) => (forget(args[0]), clear(args[0])));
}

// Returns what to call when the request ends.
function track() {
  const request = {};
  if (counting) begin(request);
  return () => {
    if (end(request)) cause = { at: now(), depth: cause.depth + 1 };
    across("ended");
  };
}
wrap(window, "fetch", async (send, _, args) => {
  const ended = track();
  try {
    return await apply(send, window, args);
  } finally {
    ended();
  }
});
wrap(XMLHttpRequest.prototype, "send", (send, request, args) => {
  const sent = apply(send, request, args);
  if (request.readyState !== XHR_DONE) request.addEventListener("loadend", track(), { once: true });
  return sent;
});
