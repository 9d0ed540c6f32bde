import { useState } from "react";
import { Button, Checkbox, Chip, Dialog, DialogActions, DialogContent, DialogTitle, IconButton, Menu, MenuItem, Pagination,
  Rating, Stack, SvgIcon, Table, TableBody, TableCell, TableHead, TableRow, TableSortLabel, TextField, Tooltip,
  Typography } from "@mui/material";
import { SimpleTreeView, TreeItem } from "@mui/x-tree-view";
import { Shell, draw, useForm } from "./_form.jsx";

const BOOKS = ["Dune|Frank Herbert|1965", "Emma|Jane Austen|1815", "Beloved|Toni Morrison|1987", "Dune Messiah|Frank Herbert|1969",
  "Kindred|Octavia Butler|1979", "Middlemarch|George Eliot|1871", "Solaris|Stanislaw Lem|1961", "Persuasion|Jane Austen|1817",
  "Ubik|Philip K. Dick|1969", "Rebecca|Daphne du Maurier|1938", "Ulysses|James Joyce|1922"]
  .map((b) => b.split("|")).map(([Title, Author, Year]) => ({ Title, Author, Year }));
const SHELVES = { "Ground floor": ["New arrivals", "Children"], "First floor": ["Fiction", "Poetry"], Basement: ["Archive", "Maps"] };

function Library() {
  const { s, set, act, text, pick } = useForm({
    _search: "", _page: 1, _sort: "", _shelf: null, selected: [], withdrawn: [], filters: ["Hardback", "English", "Available"],
    ...Object.fromEntries(BOOKS.map((b) => [`rating ${b.Title}`, 0])),
  });
  const [menu, setMenu] = useState(null), [ask, setAsk] = useState(null), [card, setCard] = useState(""), [days, setDays] = useState("14");
  const [column, order] = s._sort.split(" ");
  const rows = BOOKS.filter((b) => !s.withdrawn.includes(b.Title) && (b.Title + b.Author).toLowerCase().includes(s._search.toLowerCase()));
  if (column) rows.sort((a, b) => a[column].localeCompare(b[column]) * (order === "asc" ? 1 : -1));
  const flip = (key, x) => set(key, s[key].includes(x) ? s[key].filter((y) => y !== x) : [...s[key], x].sort());
  const closing = (then) => () => { then?.(); setMenu(null); setAsk(null); };
  return <Shell title="Eastgate Library" links={["Catalogue", "Loans", "Members", "Reports"]} act={act}>
    <Stack direction="row" spacing={3}>
      <div style={{ width: 220 }}><Typography variant="overline">Locations</Typography>
        <SimpleTreeView selectedItems={s._shelf} onSelectedItemsChange={(_, id) => set("_shelf", id)}>
          {Object.entries(SHELVES).map(([floor, shelves]) => <TreeItem key={floor} itemId={floor} label={floor}>
            {shelves.map((x) => <TreeItem key={x} itemId={x} label={x} />)}</TreeItem>)}
        </SimpleTreeView></div>
      <Stack spacing={2} sx={{ flex: 1 }}>
        <Typography variant="h5">Holdings</Typography>
        <Stack direction="row" spacing={1}>
          <TextField size="small" placeholder="Search title or author…" {...text("_search")} onInput={() => set("_page", 1)} />
          {s.filters.map((f) => <Chip key={f} label={f} onDelete={() => flip("filters", f)} />)}
          <Button disabled={!s.selected.length} onClick={() => act(`labels ${s.selected}`)}>Print labels</Button>
          <Button onClick={() => act("export")}>Export</Button>
        </Stack>
        <Table size="small"><TableHead><TableRow><TableCell />
          {["Title", "Author", "Year"].map((c) => <TableCell key={c} sortDirection={column === c && order}>
            <TableSortLabel active={column === c} direction={column === c ? order : "asc"}
              onClick={() => set("_sort", `${c} ${s._sort === `${c} asc` ? "desc" : "asc"}`)}>{c}</TableSortLabel></TableCell>)}
          <TableCell>Staff rating</TableCell><TableCell />
        </TableRow></TableHead><TableBody>
          {rows.slice(s._page * 5 - 5, s._page * 5).map(({ Title, Author, Year }) => <TableRow key={Title} hover>
            <TableCell padding="checkbox"><Checkbox checked={s.selected.includes(Title)} onChange={() => flip("selected", Title)} /></TableCell>
            <TableCell>{Title}</TableCell><TableCell>{Author}</TableCell><TableCell>{Year}</TableCell>
            <TableCell><Rating {...pick(`rating ${Title}`)} /></TableCell>
            <TableCell><Button onClick={() => setAsk({ lend: Title })}>Lend</Button>
              <Tooltip title="More actions"><IconButton onClick={(e) => setMenu({ at: e.currentTarget, Title })}>
                <SvgIcon><path d="M10 4h4v4h-4zm0 6h4v4h-4zm0 6h4v4h-4z" /></SvgIcon></IconButton></Tooltip></TableCell>
          </TableRow>)}
        </TableBody></Table>
        <Pagination count={Math.ceil(rows.length / 5)} page={s._page} onChange={(_, p) => set("_page", p)} />
      </Stack>
    </Stack>
    {menu && <Menu open anchorEl={menu.at} onClose={closing()}>
      {["Reserve", "Mark as damaged"].map((m) => <MenuItem key={m} onClick={closing(() => act(`${m} ${menu.Title}`))}>{m}</MenuItem>)}
      <MenuItem onClick={() => { setAsk({ withdraw: menu.Title }); setMenu(null); }}>Withdraw</MenuItem>
    </Menu>}
    {ask && <Dialog open onClose={closing()}>
      <DialogTitle>{ask.lend ? `Lend ${ask.lend}` : `Withdraw ${ask.withdraw}?`}</DialogTitle>
      <DialogContent>{ask.lend ? <Stack spacing={2} sx={{ pt: 1 }}>
        <TextField label="Member card" value={card} onChange={(e) => setCard(e.target.value)} />
        <TextField type="number" label="Loan period (days)" value={days} onChange={(e) => setDays(e.target.value)} />
      </Stack> : "The book will no longer show in the public catalogue."}</DialogContent>
      <DialogActions><Button onClick={closing()}>Cancel</Button>
        {ask.lend ? <Button onClick={closing(() => act(`lend ${ask.lend} ${card} ${days}`))}>Check out</Button>
          : <Button color="error" onClick={closing(() => flip("withdrawn", ask.withdraw))}>Yes, withdraw</Button>}</DialogActions>
    </Dialog>}
  </Shell>;
}
draw(<Library />);
