import * as B from "@blueprintjs/core";
import { MultiSelect, Select, Suggest } from "@blueprintjs/select";
import "@blueprintjs/core/lib/css/blueprint.css";
import "@blueprintjs/select/lib/css/blueprint-select.css";
import "./_style.css";

export const Shell = ({ brand, links, s, act, children }) => (
  <>
    <B.Navbar><B.NavbarGroup>
      <B.NavbarHeading>{brand}</B.NavbarHeading><B.NavbarDivider />
      {links.map((link) => <B.Button key={link} variant="minimal" text={link} onClick={() => act(`go ${link}`)} />)}
    </B.NavbarGroup></B.Navbar>
    <main>{children}{s.actions.length > 0 && <B.Callout intent="success">Last action: {s.actions.at(-1)}</B.Callout>}</main>
  </>
);

export const flipped = (list, name) => (list.includes(name) ? list.filter((other) => other !== name) : [...list, name].sort());
export const binders = (s, set) => ({
  text: (id) => ({ id, value: s[id], onChange: (event) => set(id)(event.target.value) }),
  check: (id) => ({ checked: s[id], onChange: (event) => set(id)(event.target.checked) }),
  value: (id) => ({ value: s[id], onChange: set(id) }),
});

const listing = (items, chosen) => ({
  items,
  itemPredicate: (query, item) => item.toLowerCase().includes(query.toLowerCase()),
  itemRenderer: (item, { handleClick, modifiers }) => <B.MenuItem key={item} text={item} roleStructure="listoption" active={modifiers.active} selected={chosen.includes(item)} onClick={handleClick} />,
  noResults: <B.MenuItem disabled text="No results." roleStructure="listoption" />,
});
export const Pick = ({ of, value, onChange }) => <Select {...listing(of, [value])} onItemSelect={onChange}><B.Button text={value} endIcon="caret-down" /></Select>;
export const Complete = ({ of, value, onChange, ...inputProps }) => (
  <Suggest {...listing(of, [value])} selectedItem={value || null} inputValueRenderer={String} onItemSelect={onChange} inputProps={inputProps} />
);
export function Many({ of, value, onChange, placeholder }) {
  const flip = (item) => onChange(flipped(value, item));
  return <MultiSelect {...listing(of, value)} resetOnSelect placeholder={placeholder} selectedItems={value} tagRenderer={String} onItemSelect={flip} onRemove={flip} />;
}
