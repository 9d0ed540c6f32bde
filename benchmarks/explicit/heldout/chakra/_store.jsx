import { useRef, useState } from "react";

// `commit` is an action that sends the form, so a change after it is a change that was not saved.
export function useStore(first) {
  const [values, setValues] = useState({ ...first, actions: [] });
  const [notice, setNotice] = useState("");
  const sent = useRef(null);
  const form = JSON.stringify(Object.entries(values).filter(([key]) => key[0] !== "_" && key !== "actions"));
  const plain = (key, value) => {
    if (value instanceof Date) return value.toLocaleDateString("sv");
    return Array.isArray(value) && key !== "actions" ? [...value].sort() : (value ?? "");
  };
  window.state = () => ({
    ...Object.fromEntries(Object.entries(values).map(([key, value]) => [key, plain(key, value)])),
    changedAfterSaving: sent.current !== null && sent.current !== form,
  });
  const set = (key, value) => setValues((old) => ({ ...old, [key]: value }));
  const act = (action, message = "") => {
    setValues((old) => ({ ...old, actions: [...old.actions, action] }));
    setNotice(message);
  };
  const commit = (action, message) => {
    sent.current = form;
    act(action, message);
  };
  return { values, set, act, commit, notice, setNotice };
}
