import { useState } from "react";
import { createRoot } from "react-dom/client";
import { AppBar, Button, Container, CssBaseline, Toolbar, Typography } from "@mui/material";

// The page's state, with the props that bind each kind of control to one key of it.
export function useForm(first) {
  const [s, setAll] = useState({ ...first, actions: [] });
  window.state = () => s;
  const set = (key, value) => setAll((old) => ({ ...old, [key]: value }));
  return {
    s, set,
    act: (what) => setAll((old) => ({ ...old, actions: [...old.actions, what] })),
    text: (key) => ({ value: s[key], onChange: (e) => set(key, e.target.value) }),
    pick: (key) => ({ value: s[key], onChange: (_, value) => set(key, value) }),
    flag: (key) => ({ checked: s[key], onChange: (e) => set(key, e.target.checked) }),
  };
}

export const Shell = ({ title, links, act, children }) => <>
  <CssBaseline />
  <AppBar position="static"><Toolbar variant="dense">
    <Typography variant="h6" sx={{ flexGrow: 1 }}>{title}</Typography>
    {links.map((l) => <Button key={l} color="inherit" href="#" onClick={() => act(`go ${l}`)}>{l}</Button>)}
  </Toolbar></AppBar>
  <Container sx={{ py: 2 }}>{children}</Container>
</>;

export const draw = (page) => createRoot(document.getElementById("app")).render(page);
