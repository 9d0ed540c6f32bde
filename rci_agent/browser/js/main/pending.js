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
let requests = 0;
let cause = { at: now(), depth: 0 };

answer("poke", () => void (cause = { at: now(), depth: 0 }));
answer("pending", () => timers.size + requests);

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

function requestEnded() {
  requests--;
  cause = { at: now(), depth: cause.depth + 1 };
  across("ended");
}
wrap(window, "fetch", async (send, _, args) => {
  requests++;
  try {
    return await apply(send, window, args);
  } finally {
    requestEnded();
  }
});
wrap(XMLHttpRequest.prototype, "send", (send, request, args) => {
  const sent = apply(send, request, args);
  if (request.readyState !== XHR_DONE) {
    requests++;
    request.addEventListener("loadend", requestEnded, { once: true });
  }
  return sent;
});
