import { useState } from "react";

// `_saved` says that nothing has changed since the last action, so a goal can ask for Save to come last.
export function usePage(first) {
  const [s, setState] = useState({ ...first, actions: [], _saved: false });
  window.state = () => s;
  const set = (key) => (value) => setState((old) => ({ ...old, [key]: value, _saved: old._saved && key[0] === "_" }));
  const act = (name, changes) => setState((old) => ({ ...old, ...changes, actions: [...old.actions, name], _saved: true }));
  return [s, set, act];
}
