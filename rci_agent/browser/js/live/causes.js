// Runs among a live page's own scripts, and in its workers, to tell what lies behind each request: an input,
// or a timer that was set so long ago. It also keeps back a socket message that follows an input.
// It stands alone, since it shares no world with our other modules. `chrome/traffic.py` hears its notes.

(() => {
  const scope = /** @type {any} */ (globalThis);
  const tell = scope.__rciNote;
  if (!tell || scope.__rciCauses) return;
  delete scope.__rciNote;

  const EDITS = ["keydown", "keyup", "beforeinput", "input", "change", "drop"];
  const INPUTS = [...EDITS, "pointerdown", "pointerup", "mousedown", "mouseup", "click", "dblclick", "submit"];
  const LEAVING = ["beforeunload", "pagehide", "unload", "visibilitychange"];
  const AT_ONCE_MS = 150;
  const SOON_MS = 2000;
  const LONGEST_OWED_MS = 10_000;
  const MICROTASKS = 12; // libraries pass a request through a few promises before they send it
  const OURS = { capture: true, rci: true }; // so `main/listeners.js` does not take a listener for the page's
  const { apply } = Reflect;
  const { stringify } = JSON;
  const { URL, Set, Map, Proxy, WebSocket, ArrayBuffer, Uint8Array, queueMicrotask: soon } = scope;
  const now = performance.now.bind(performance);

  let input = { at: -Infinity, edits: false };
  let running = null; // the chain of timers whose callback runs now
  const owed = new Map(); // the timers that an input set, with when each is due and whether it may be an autosave

  const wrap = (owner, name, around) => owner?.[name] && (owner[name] = new Proxy(owner[name], { apply: around }));
  for (const type of INPUTS) {
    addEventListener(type, () => (input = { at: now(), edits: EDITS.includes(type) }), OURS);
  }

  const chainNow = () => running ?? { since: now(), rounds: -1, afterInput: now() - input.at, edits: input.edits };

  function within(chain, callback, self, args) {
    running = chain;
    try {
      return apply(callback, self, args);
    } finally {
      const end = (left) => (left ? soon(() => end(left - 1)) : running === chain && (running = null));
      end(MICROTASKS);
    }
  }

  wrap(scope, "setTimeout", (set, self, [callback, ...rest]) => {
    if (typeof callback !== "function") return apply(set, self, [callback, ...rest]);
    const parent = chainNow();
    const chain = { ...parent, rounds: parent.rounds + 1 };
    const id = apply(set, self, [(...args) => (owed.delete(id), within(chain, callback, scope, args)), ...rest]);
    if (chain.afterInput < AT_ONCE_MS && chain.rounds < 3 && !(rest[0] > LONGEST_OWED_MS)) {
      owed.set(id, { due: now() + (Number(rest[0]) || 0), edits: chain.edits });
    }
    return id;
  });
  wrap(scope, "setInterval", (set, self, [callback, ...rest]) => {
    if (typeof callback !== "function") return apply(set, self, [callback, ...rest]);
    const parent = chainNow();
    let rounds = 0;
    return apply(set, self, [(...args) => within({ ...parent, rounds: rounds++ }, callback, scope, args), ...rest]);
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(scope, name, (clear, self, args) => (owed.delete(args[0]), apply(clear, self, args)));
  }

  function note(address, more) {
    try {
      const url = new URL(address?.url ?? address, scope.document?.baseURI ?? location.href).href.split("#")[0];
      const type = scope.event?.type;
      const timer = running && { age: (now() - running.since) / 1000, rounds: running.rounds };
      tell(stringify({ url, direct: INPUTS.includes(type), leaving: LEAVING.includes(type), ...timer, ...more }));
    } catch {
      // The page's own call says what is wrong with the address.
    }
  }

  const addresses = new WeakMap();
  const noting = (send, self, args) => (note(args[0]), apply(send, self, args));
  wrap(scope, "fetch", noting);
  wrap(scope.Navigator?.prototype, "sendBeacon", noting);
  wrap(XMLHttpRequest.prototype, "open", (open, request, args) => (addresses.set(request, args[1]), apply(open, request, args)));
  wrap(XMLHttpRequest.prototype, "send", (send, request, args) => (note(addresses.get(request)), apply(send, request, args)));

  // Calls on sockets that wait for a verdict, or behind one that does, so that their order is kept.
  const queue = [];
  const sockets = new Set();
  const talk = { sent: -Infinity, heard: -Infinity }; // the last message that followed an input, and the last answer
  const hear = () => (talk.heard = now());
  const copyOf = (data) =>
    ArrayBuffer.isView(data)
      ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice()
      : data instanceof ArrayBuffer ? data.slice(0) : data;

  wrap(WebSocket.prototype, "send", (send, socket, args) => {
    const answers = scope.event?.type === "message" && scope.event.target === socket;
    const held = chainNow().afterInput < SOON_MS && !answers;
    if (socket.readyState !== WebSocket.OPEN || !(held || sockets.has(socket))) return apply(send, socket, args);
    const data = copyOf(args[0]);
    sockets.add(socket);
    socket.addEventListener("message", hear);
    queue.push({ held, go: () => apply(send, socket, [data]) });
    if (held) note(socket.url, { message: typeof data === "string" ? data.slice(0, 10_000) : "" });
  });
  wrap(WebSocket.prototype, "close", (close, socket, args) => {
    if (!sockets.has(socket)) return apply(close, socket, args);
    queue.push({ held: false, go: () => apply(close, socket, args) });
  });

  Object.defineProperty(scope, "__rciCauses", {
    value: {
      // The verdict on the oldest message that is held.
      release(allowed) {
        const first = queue.shift();
        if (allowed) {
          talk.sent = now();
          first?.go();
        }
        while (queue[0] && !queue[0].held) queue.shift().go();
        if (!queue.length) sockets.clear();
      },
      // The seconds since the last answer, or -1 if the last message has had none.
      silence: () => (talk.heard < talk.sent ? -1 : (now() - talk.heard) / 1000),
      owes: (clicksToo, withinMs) => [...owed.values()].some(({ due, edits }) => (edits || clicksToo) && due - now() <= withinMs),
    },
  });
})();
