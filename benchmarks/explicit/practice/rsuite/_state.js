import { useState } from "react";

// Lists of choices are sorted and dates are written as days, so the order of the clicks does not matter.
const plain = (value) =>
  value instanceof Date ? value.toLocaleDateString("sv") : Array.isArray(value) ? value.map(plain).sort((a, b) => (a < b ? -1 : 1)) : (value ?? "");

// `_saved` says that nothing has changed since the last action, so a goal can ask for Save to come last.
export function usePage(first) {
  const [s, setState] = useState({ ...first, actions: [], _saved: false });
  window.state = () => ({ ...Object.fromEntries(Object.entries(s).map(([k, v]) => [k, plain(v)])), actions: s.actions });
  const set = (key) => (value) => setState((old) => ({ ...old, [key]: value, _saved: old._saved && key[0] === "_" }));
  const act = (name, changes) => setState((old) => ({ ...old, ...changes, actions: [...old.actions, name], _saved: true }));
  return { s, set, act, bind: (key) => ({ id: key, value: s[key], onChange: set(key) }) };
}
