import { useState } from "react";
import { createRoot } from "react-dom/client";
import { Layout, Menu } from "antd";
import "antd/dist/reset.css";

// The page's state, with the props that bind each kind of control to one key of it.
export function useForm(first) {
  const [s, setAll] = useState({ ...first, actions: [] });
  window.state = () => s;
  const set = (key, value) => setAll((old) => ({ ...old, [key]: value ?? null }));
  return {
    s, set,
    act: (what) => setAll((old) => ({ ...old, actions: [...old.actions, what] })),
    text: (key) => ({ id: key, value: s[key], onChange: (e) => set(key, e.target.value) }),
    pick: (key) => ({ id: key, value: s[key], onChange: (value) => set(key, value) }),
    many: (key) => ({ id: key, value: s[key], onChange: (values) => set(key, [...values].sort()) }),
  };
}

export const options = (...names) => names.map((n) => ({ value: n, label: n }));
export const item = (label, ...children) => ({ key: label, label, ...(children.length && { children: children.map((c) => item(c)) }) });

export const Shell = ({ title, menu, act, children }) => <Layout style={{ minHeight: "100vh" }}>
  <Layout.Header style={{ display: "flex", gap: 32, color: "white" }}><b>{title}</b>
    <Menu theme="dark" mode="horizontal" style={{ flex: 1 }} items={menu} onClick={({ key }) => act(`go ${key}`)} />
  </Layout.Header>
  <Layout.Content style={{ margin: 16, padding: 16, background: "white" }}>{children}</Layout.Content>
</Layout>;

export const draw = (page) => createRoot(document.getElementById("app")).render(page);
