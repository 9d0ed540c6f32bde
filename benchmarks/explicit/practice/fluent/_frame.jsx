import { Dropdown, FluentProvider, Link, Option, Text, Title3, webLightTheme } from "@fluentui/react-components";
import React, { useState } from "react";
import { createRoot } from "react-dom/client";

const data = (state) =>
  JSON.stringify(Object.entries(state).filter(([key]) => !key.startsWith("_") && key !== "actions"));

export function useStore(first) {
  const [s, setAll] = useState({ actions: [], _link: "", _notice: "", ...first });
  const [saved, setSaved] = useState(null);
  const set = (changes) => setAll((now) => ({ ...now, ...changes }));
  const act = (action, _notice, changes) =>
    setAll((now) => ({ ...now, ...changes, _notice, actions: [...now.actions, action] }));
  const save = (action, notice) => (setSaved(data(s)), act(action, notice));
  const value = (key) => ({ value: s[key], onChange: (_, d) => set({ [key]: d.value ?? Number(d.displayValue) }) });
  const check = (key) => ({ checked: s[key], onChange: (_, d) => set({ [key]: d.checked }) });
  // Lists of choices are kept sorted, so the order of picking does not count.
  const choice = (key) => {
    const many = Array.isArray(s[key]);
    const selectedOptions = many ? s[key] : [s[key]];
    const onOptionSelect = (_, d) => set({ [key]: many ? [...d.selectedOptions].sort() : (d.optionValue ?? "") });
    return { selectedOptions, onOptionSelect };
  };
  window.state = () => ({ ...s, changedAfterSave: saved !== null && saved !== data(s) });
  return { s, set, act, save, value, check, choice };
}

export const Row = (props) => <div style={{ display: "flex", gap: 16, alignItems: "end", flexWrap: "wrap" }} {...props} />;
export const Grid = ({ columns = "1fr", ...props }) => (
  <div style={{ display: "grid", gap: 12, gridTemplateColumns: columns, alignItems: "start" }} {...props} />
);
export const options = (names) => names.map((name) => <Option key={name}>{name}</Option>);
export const Choice = ({ of, ...props }) => (
  <Dropdown value={props.selectedOptions.join(", ")} {...props}>{options(of)}</Dropdown>
);

export const Frame = ({ store: { s, set }, brand, links, title, help, children }) => (
  <>
    <nav style={{ display: "flex", gap: 24, padding: 12, background: "#f0f0f0" }}>
      <Text weight="bold">{brand}</Text>
      {links.map((name) => (
        <Link key={name} href="#" inline={s._link === name}
          onClick={(e) => (e.preventDefault(), set({ _link: name }))}>{name}</Link>
      ))}
    </nav>
    <main style={{ padding: 16, maxWidth: 1100 }}>
      <Grid>
        <Title3 as="h1" style={{ margin: 0 }}>{title}</Title3>
        <Text>{help}</Text>
        {children}
        <Text role="status">{s._notice}</Text>
      </Grid>
    </main>
  </>
);

export const draw = (Page) =>
  createRoot(document.getElementById("app")).render(<FluentProvider theme={webLightTheme}><Page /></FluentProvider>);
