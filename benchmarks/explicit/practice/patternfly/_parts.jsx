import "@patternfly/react-core/dist/styles/base.css";
import { MenuToggle, Nav, NavItem, NavList, Select, SelectList, SelectOption } from "@patternfly/react-core";
import { useState } from "react";

export function usePage(first) {
  const [s, setAll] = useState({ ...first, actions: [] });
  window.state = () => s;
  const set = (key, value) => setAll((old) => ({ ...old, [key]: value }));
  const act = (action) => setAll((old) => ({ ...old, actions: [...old.actions, action] }));
  const on = (key) => (_event, value) => set(key, value);
  return { s, set, act, on };
}

export const toggled = (list, item) => (list.includes(item) ? list.filter((x) => x !== item) : [...list, item].sort());

export const Links = ({ names, act }) => (
  <Nav variant="horizontal" aria-label="Global">
    <NavList>{names.map((n) => <NavItem key={n} to={`#${n}`} onClick={() => act(`go ${n}`)}>{n}</NavItem>)}</NavList>
  </Nav>
);

// With a list as its value, it is a checkbox select that shows the placeholder.
export function Choice({ id, options, value, placeholder, onChange }) {
  const [open, setOpen] = useState(false);
  const many = Array.isArray(value);
  const choose = (_event, option) => {
    onChange(many ? toggled(value, option) : option);
    setOpen(many);
  };
  const toggle = (ref) => <MenuToggle id={id} ref={ref} isExpanded={open} onClick={() => setOpen(!open)}>{many ? placeholder : value}</MenuToggle>;
  return (
    <Select role={many ? "menu" : "listbox"} isOpen={open} selected={value} onSelect={choose} onOpenChange={setOpen} toggle={toggle}>
      <SelectList>
        {options.map((o) => <SelectOption key={o} value={o} hasCheckbox={many} isSelected={[value].flat().includes(o)}>{o}</SelectOption>)}
      </SelectList>
    </Select>
  );
}
