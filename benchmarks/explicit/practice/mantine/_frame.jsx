import "@mantine/core/styles.css";
import "@mantine/dates/styles.css";
import { Anchor, Container, Group, MantineProvider, Stack, Text, Title } from "@mantine/core";
import React, { useState } from "react";
import { createRoot } from "react-dom/client";

const data = (state) =>
  JSON.stringify(Object.entries(state).filter(([key]) => !key.startsWith("_") && key !== "actions"));

// Lists of choices are kept sorted, so the order of picking does not count.
export function useStore(first) {
  const [s, setAll] = useState({ actions: [], _link: "", _notice: "", ...first });
  const [saved, setSaved] = useState(null);
  const set = (changes) => setAll((now) => ({ ...now, ...changes }));
  const act = (action, _notice, changes) =>
    setAll((now) => ({ ...now, ...changes, _notice, actions: [...now.actions, action] }));
  const save = (action, notice) => (setSaved(data(s)), act(action, notice));
  const plain = (v) => (v?.target ? v.target.value : Array.isArray(v) ? [...v].sort() : v);
  const value = (key) => ({ value: s[key], onChange: (v) => set({ [key]: plain(v) }) });
  const check = (key) => ({ checked: s[key], onChange: (e) => set({ [key]: e.target.checked }) });
  window.state = () => ({ ...s, changedAfterSave: saved !== null && saved !== data(s) });
  return { s, set, act, save, value, check };
}

export const Frame = ({ store: { s, set }, brand, links, title, help, children }) => (
  <>
    <Group component="nav" p="sm" gap="lg" bg="gray.1">
      <Text fw={700}>{brand}</Text>
      {links.map((name) => (
        <Anchor key={name} href="#" fw={s._link === name ? 700 : 400}
          onClick={(e) => (e.preventDefault(), set({ _link: name }))}>{name}</Anchor>
      ))}
    </Group>
    <Container component="main" py="sm">
      <Stack gap="sm">
        <Title order={2}>{title}</Title>
        <Text c="dimmed" size="sm">{help}</Text>
        {children}
        <Text role="status" c="teal">{s._notice}</Text>
      </Stack>
    </Container>
  </>
);

export const draw = (Page) =>
  createRoot(document.getElementById("app")).render(<MantineProvider><Page /></MantineProvider>);
