import "@cloudscape-design/global-styles/index.css";
import { Alert, SpaceBetween, TopNavigation } from "@cloudscape-design/components";
import { I18nProvider } from "@cloudscape-design/components/i18n";
import messages from "@cloudscape-design/components/i18n/messages/all.en";
import { useState } from "react";
import { createRoot } from "react-dom/client";

export const options = (...names) => names.map((name) => ({ label: name, value: name }));
export const commands = (...names) => names.map((name) => ({ id: name, text: name }));

// `_saved` says that nothing has changed since the last action, so a goal can ask for Save to come last.
export function usePage(first) {
  const [s, setState] = useState({ ...first, actions: [], _saved: false });
  window.state = () => s;
  const set = (key, value) => setState((old) => ({ ...old, [key]: value, _saved: old._saved && key[0] === "_" }));
  const act = (name, changes) => setState((old) => ({ ...old, ...changes, actions: [...old.actions, name], _saved: true }));
  return {
    s, set, act,
    value: (key) => ({ value: s[key], onChange: ({ detail }) => set(key, detail.value) }),
    checked: (key) => ({ checked: s[key], onChange: ({ detail }) => set(key, detail.checked) }),
    one: (key, ...names) => ({
      options: options(...names), selectedOption: s[key] ? options(s[key])[0] : null,
      onChange: ({ detail }) => set(key, detail.selectedOption.value),
    }),
    many: (key, ...names) => ({
      options: options(...names), selectedOptions: options(...s[key]),
      onChange: ({ detail }) => set(key, detail.selectedOptions.map((option) => option.value).sort()),
    }),
  };
}

export function Frame({ brand, page: { s, act }, children }) {
  const open = (name) => act(`open ${name}`);
  return (
    <>
      <TopNavigation identity={{ href: "#", title: brand }} utilities={[
        ...["Documentation", "Status"].map((text) => ({ type: "button", text, onClick: () => open(text) })),
        { type: "menu-dropdown", text: "Account", iconName: "user-profile", items: commands("Profile", "Billing", "Security credentials"), onItemClick: ({ detail }) => open(detail.id) },
      ]} />
      <main style={{ maxWidth: 1150, margin: "16px auto", padding: "0 16px 40px" }}>
        <SpaceBetween size="m">{children}{s._saved && <Alert type="success">Done: {s.actions.at(-1)}</Alert>}</SpaceBetween>
      </main>
    </>
  );
}

export const mount = (Page) =>
  createRoot(document.getElementById("app")).render(<I18nProvider locale="en" messages={[messages]}><Page /></I18nProvider>);
