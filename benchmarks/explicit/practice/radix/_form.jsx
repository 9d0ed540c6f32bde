import { useState } from "react";
import { createRoot } from "react-dom/client";
import { Container, Flex, Select, TabNav, Text, Theme } from "@radix-ui/themes";
import "@radix-ui/themes/styles.css";

// The page's state, with the props that bind each kind of control to one key of it.
export function useForm(first) {
  const [s, setAll] = useState({ ...first, actions: [] });
  window.state = () => s;
  const set = (key, value) => setAll((old) => ({ ...old, [key]: Array.isArray(value) ? [...value].sort() : value }));
  return {
    s, set,
    act: (what) => setAll((old) => ({ ...old, actions: [...old.actions, what] })),
    text: (key) => ({ value: s[key], onChange: (e) => set(key, e.target.value) }),
    pick: (key) => ({ value: s[key], onValueChange: (value) => set(key, value) }),
    flag: (key) => ({ checked: s[key], onCheckedChange: (on) => set(key, on) }),
  };
}

export const Field = ({ label, as = "label", children }) => <Flex asChild direction="column" gap="1" flexGrow="1">
  <Text as={as} size="2"><Text weight="bold">{label}</Text>{children}</Text></Flex>;
export const Choice = ({ options, placeholder, ...props }) => <Select.Root {...props}><Select.Trigger placeholder={placeholder} />
  <Select.Content>{options.map((o) => <Select.Item key={o} value={o}>{o}</Select.Item>)}</Select.Content></Select.Root>;
export const Shell = ({ title, links, act, children }) => <Theme><Container p="3"><Flex direction="column" gap="4">
  <Flex align="center" gap="5"><Text weight="bold">{title}</Text><TabNav.Root>
    {links.map((l, i) => <TabNav.Link key={l} href="#" active={!i} onClick={() => act(`go ${l}`)}>{l}</TabNav.Link>)}
  </TabNav.Root></Flex>{children}
</Flex></Container></Theme>;

export const draw = (page) => createRoot(document.getElementById("app")).render(page);
