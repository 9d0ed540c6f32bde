import {
  ActionIcon, Badge, Button, Checkbox, Group, Menu, Modal, NumberInput, Pagination, SegmentedControl, Select,
  Stack, Table, Text, TextInput, UnstyledButton,
} from "@mantine/core";
import React from "react";
import { draw, Frame, useStore } from "./_frame.jsx";

const LOANS = `Middlemarch|Ines Carvalho;Dracula|Tom Whitlock;Persuasion|Priya Raman;Moby-Dick|Owen Pryce;Emma|Tom Whitlock
;Kidnapped|Hana Sato;Frankenstein|Luca Ferri;Dracula|Hana Sato;Walden|Priya Raman;Ivanhoe|Greta Lund;Jane Eyre|Owen Pryce
;Silas Marner|Yusuf Demir;Candide|Greta Lund;The Odyssey|Luca Ferri;Bleak House|Ines Carvalho;Nostromo|Yusuf Demir
;Villette|Ada Nwosu;Treasure Island|Ada Nwosu`.split(";").map((line, n) => {
  const [Title, Borrower] = line.trim().split("|");
  const Due = `2026-03-${10 + ((n * 7) % 19)}`;
  return { id: `L${201 + n}`, Title, Borrower, Due, status: Due < "2026-03-17" ? "Overdue" : "On loan" };
});
const CLOSED = { _dialog: null, _loan: null, _card: "", _barcode: "", _period: "2 weeks", _fee: 5 };

draw(() => {
  const store = useStore({ _search: "", _show: "All", _sort: "", _page: 1, selected: [], gone: [], ...CLOSED });
  const { s, set, act, value } = store;
  const [column, way] = s._sort.split(" ");
  const rows = LOANS.filter((l) => !s.gone.includes(l.id) && ["All", l.status].includes(s._show))
    .filter((l) => `${l.Title} ${l.Borrower}`.toLowerCase().includes(s._search.toLowerCase()))
    .sort((a, b) => (column ? a[column].localeCompare(b[column]) * (way === "up" ? 1 : -1) : 0));
  const toggle = (id) =>
    set({ selected: s.selected.includes(id) ? s.selected.filter((x) => x !== id) : [...s.selected, id].sort() });
  const close = () => set(CLOSED);
  const without = (id) => ({ gone: [...s.gone, id].sort() });
  return (
    <Frame store={store} brand="Eastgate Library" links={["Catalogue", "Members", "Holds", "Fines", "Reports"]}
      title="Current loans" help="A renewal adds two weeks. Tick loans to remind their borrowers.">
      <Group>
        <TextInput placeholder="Search title or borrower" w={230} value={s._search}
          onChange={(e) => set({ _search: e.target.value, _page: 1 })} />
        <SegmentedControl data={["All", "On loan", "Overdue"]} value={s._show} onChange={(_show) => set({ _show, _page: 1 })} />
        <Button variant="light" disabled={!s.selected.length}
          onClick={() => act(`remind ${s.selected.join(" ")}`, "Reminders sent.", { selected: [] })}>Send reminder</Button>
        <Button onClick={() => set({ _dialog: "new" })}>New loan</Button>
        <Menu>
          <Menu.Target><Button variant="default">Tools</Button></Menu.Target>
          <Menu.Dropdown>
            <Menu.Item onClick={() => act("print", "Sent to the printer.")}>Print list</Menu.Item>
            <Menu.Sub>
              <Menu.Sub.Target><Menu.Sub.Item>Export</Menu.Sub.Item></Menu.Sub.Target>
              <Menu.Sub.Dropdown>
                {["CSV", "Excel", "MARC"].map((x) => (
                  <Menu.Item key={x} onClick={() => act(`export ${x}`, `Exported as ${x}.`)}>{x}</Menu.Item>
                ))}
              </Menu.Sub.Dropdown>
            </Menu.Sub>
          </Menu.Dropdown>
        </Menu>
      </Group>
      <Table>
        <Table.Thead>
          <Table.Tr>
            <Table.Th />
            {["Title", "Borrower", "Due"].map((name) => (
              <Table.Th key={name}>
                <UnstyledButton fw={600} onClick={() => set({ _sort: `${name} ${s._sort === `${name} up` ? "down" : "up"}` })}>
                  {name} {column === name && (way === "up" ? "↑" : "↓")}
                </UnstyledButton>
              </Table.Th>
            ))}
            <Table.Th>Status</Table.Th>
            <Table.Th />
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.slice(s._page * 8 - 8, s._page * 8).map((l) => (
            <Table.Tr key={l.id}>
              <Table.Td><Checkbox aria-label="Select row" checked={s.selected.includes(l.id)} onChange={() => toggle(l.id)} /></Table.Td>
              <Table.Td>{l.Title}</Table.Td>
              <Table.Td>{l.Borrower}</Table.Td>
              <Table.Td>{l.Due}</Table.Td>
              <Table.Td><Badge variant="light" color={l.status === "Overdue" ? "red" : "blue"}>{l.status}</Badge></Table.Td>
              <Table.Td>
                <Group gap="xs">
                  <Button size="xs" variant="default" onClick={() => act(`renew ${l.id}`, `${l.Title} renewed.`)}>Renew</Button>
                  <Button size="xs" variant="default" onClick={() => act(`return ${l.id}`, `${l.Title} returned.`, without(l.id))}>Return</Button>
                  <Menu>
                    <Menu.Target><ActionIcon variant="subtle" aria-label="More actions">⋯</ActionIcon></Menu.Target>
                    <Menu.Dropdown>
                      <Menu.Item onClick={() => act(`recall ${l.id}`, `${l.Title} recalled.`)}>Recall</Menu.Item>
                      <Menu.Item color="red" onClick={() => set({ _dialog: "lost", _loan: l.id })}>Mark as lost</Menu.Item>
                    </Menu.Dropdown>
                  </Menu>
                </Group>
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      <Pagination total={Math.ceil(rows.length / 8)} {...value("_page")} />
      <Modal opened={s._dialog === "new"} onClose={close} title="New loan">
        <Stack>
          <TextInput label="Library card" {...value("_card")} />
          <TextInput label="Item barcode" {...value("_barcode")} />
          <Select label="Loan period" data={["1 week", "2 weeks", "4 weeks"]} allowDeselect={false} {...value("_period")} />
          <Group justify="end">
            <Button variant="default" onClick={close}>Cancel</Button>
            <Button onClick={() => act(`lend ${s._card}|${s._barcode}|${s._period}`, "Checked out.", CLOSED)}>Check out</Button>
          </Group>
        </Stack>
      </Modal>
      <Modal opened={s._dialog === "lost"} onClose={close} title="Mark this item as lost?">
        <Stack>
          <Text size="sm">The borrower will be charged and the loan will end.</Text>
          <NumberInput label="Replacement fee" {...value("_fee")} />
          <Group justify="end">
            <Button variant="default" onClick={close}>Cancel</Button>
            <Button color="red" onClick={() => act(`lost ${s._loan} ${s._fee}`, "Marked as lost.", { ...CLOSED, ...without(s._loan) })}>Confirm</Button>
          </Group>
        </Stack>
      </Modal>
    </Frame>
  );
});
