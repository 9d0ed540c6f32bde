import * as C from "@carbon/react";
import "@carbon/styles/css/styles.min.css";
import "./_style.css";

export const Shell = ({ product, links, title, s, act, children }) => (
  <>
    <C.Header aria-label={product}>
      <C.HeaderName href="#" prefix="Northway">{product}</C.HeaderName>
      <C.HeaderNavigation aria-label="Main">
        {links.map((link) => <C.HeaderMenuItem key={link} href="#" onClick={() => act(`go ${link}`)}>{link}</C.HeaderMenuItem>)}
      </C.HeaderNavigation>
    </C.Header>
    <main>
      <h1>{title}</h1>
      {children}
      {s.actions.length > 0 && <C.InlineNotification kind="success" lowContrast hideCloseButton title="Last action" subtitle={s.actions.at(-1)} />}
    </main>
  </>
);

// The props that tie each kind of Carbon control to one key of the state.
export const binders = (s, set) => ({
  text: (id) => ({ id, value: s[id], onChange: (event) => set(id)(event.target.value) }),
  number: (id) => ({ id, value: s[id], onChange: (_, { value }) => set(id)(value === "" ? "" : Number(value)) }),
  check: (id) => ({ id, checked: s[id], onChange: (_, { checked }) => set(id)(checked) }),
  toggle: (id) => ({ id, toggled: s[id], onToggle: set(id) }),
  one: (id) => ({ id, selectedItem: s[id] || null, itemToString: (item) => item ?? "", onChange: ({ selectedItem }) => set(id)(selectedItem ?? "") }),
  many: (id) => ({ id, initialSelectedItems: s[id], itemToString: (item) => item ?? "", onChange: ({ selectedItems }) => set(id)([...selectedItems].sort()) }),
  radio: (name) => ({ name, valueSelected: s[name], onChange: set(name) }),
});
