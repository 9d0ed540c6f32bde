import * as A from "@ariakit/react";
import { useState } from "react";
import "./_style.css";

export function usePage(first) {
  const [s, setAll] = useState({ ...first, actions: [] });
  window.state = () => s;
  const set = (key) => (value) => setAll((old) => ({ ...old, [key]: Array.isArray(value) ? [...value].sort() : value }));
  const act = (action) => setAll((old) => ({ ...old, actions: [...old.actions, action] }));
  const text = (key) => ({ value: s[key], onChange: (event) => set(key)(event.target.value) });
  return { s, set, act, text };
}

export const Nav = ({ brand, links, act }) => (
  <nav><b>{brand}</b>{links.map((link) => <a key={link} href={`#${link}`} onClick={() => act(`go ${link}`)}>{link}</a>)}</nav>
);

export const Item = (props) => <A.MenuItem className="item" {...props} />;

export const Choice = ({ label, options, value, setValue }) => (
  <div className="row">
    <A.SelectProvider value={value} setValue={setValue}>
      <A.SelectLabel>{label}</A.SelectLabel>
      <A.Select>{[value].flat().join(", ") || "None"}<A.SelectArrow /></A.Select>
      <A.SelectPopover gutter={4} className="popup">
        {options.map((o) => <A.SelectItem key={o} value={o} className="item"><A.SelectItemCheck />{o}</A.SelectItem>)}
      </A.SelectPopover>
    </A.SelectProvider>
  </div>
);

export const Suggest = ({ label, options, value, setValue }) => (
  <div className="row">
    <A.ComboboxProvider value={value} setValue={setValue}>
      <A.ComboboxLabel>{label}</A.ComboboxLabel>
      <A.Combobox placeholder="Start typing" />
      <A.ComboboxPopover gutter={4} sameWidth className="popup">
        {options.filter((o) => o.toLowerCase().includes(value.toLowerCase())).map((o) => <A.ComboboxItem key={o} value={o} className="item" />)}
      </A.ComboboxPopover>
    </A.ComboboxProvider>
  </div>
);

export const Section = ({ title, children }) => (
  <A.DisclosureProvider>
    <h3><A.Disclosure>{title}</A.Disclosure></h3>
    <A.DisclosureContent>{children}</A.DisclosureContent>
  </A.DisclosureProvider>
);
