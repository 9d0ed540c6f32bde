import {
  Button, Drawer, DrawerActions, DrawerCloseButton, DrawerContent, DrawerHead, DrawerPanelBody, DrawerPanelContent, Flex, FormGroup, Modal,
  ModalBody, ModalFooter, ModalHeader, Pagination, SearchInput, Switch, Tab, Tabs, TextArea, Title, ToggleGroup, ToggleGroupItem,
} from "@patternfly/react-core";
import { ActionsColumn, Table, Tbody, Td, Th, Thead, Tr, TreeRowWrapper } from "@patternfly/react-table";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { Choice, Links, toggled, usePage } from "./_parts.jsx";

const MACHINES = [
  ["web-01", "Running", "Priya"], ["web-02", "Stopped", "Priya"], ["db-main", "Running", "Jonas"], ["db-replica", "Paused", "Jonas"],
  ["cache-01", "Running", "Alba"], ["mailer", "Stopped", "Tom"], ["build-agent", "Running", "Alba"],
];
const SITES = { Europe: { Dublin: 12, Frankfurt: 30 }, Americas: { Ohio: 18, Santiago: 6 } };

function Sites({ chosen, onChange }) {
  const [open, setOpen] = useState([]);
  const rows = Object.entries(SITES).flatMap(([region, sites], i) => {
    const names = Object.keys(sites);
    return [
      { name: region, names, hosts: "", props: { isExpanded: open.includes(region), "aria-level": 1, "aria-posinset": i + 1, "aria-setsize": names.length } },
      ...names.map((name, j) => ({ name, names: [name], hosts: sites[name], props: { isHidden: !open.includes(region), "aria-level": 2, "aria-posinset": j + 1, "aria-setsize": 0 } })),
    ];
  });
  return (
    <Table isTreeTable aria-label="Sites">
      <Thead><Tr><Th>Site</Th><Th>Hosts</Th></Tr></Thead>
      <Tbody>
        {rows.map(({ name, names, hosts, props }, rowIndex) => {
          const treeRow = {
            rowIndex,
            props: { ...props, isChecked: names.every((n) => chosen.includes(n)), checkboxId: `site-${name}` },
            onCollapse: () => setOpen(toggled(open, name)),
            onCheckChange: (_event, checked) => onChange([...chosen.filter((n) => !names.includes(n)), ...(checked ? names : [])].sort()),
          };
          return <TreeRowWrapper key={name} row={{ props: treeRow.props }}><Td treeRow={treeRow}>{name}</Td><Td>{hosts}</Td></TreeRowWrapper>;
        })}
      </Tbody>
    </Table>
  );
}

function Machines() {
  const { s, set, act, on } = usePage({ selected: [], sites: [], notes: {}, refresh: true, density: "Compact", _search: "", _status: [], _sort: "", _page: 1, _tab: 0 });
  const [shown, setShown] = useState("");
  const [note, setNote] = useState("");
  const [deleting, setDeleting] = useState("");
  const columns = ["Name", "Status", "Owner"];
  const [by, direction] = s._sort.split(" ");
  const index = columns.indexOf(by);
  const rows = MACHINES.filter(([name, status]) => name.includes(s._search) && (!s._status.length || s._status.includes(status)) && !s.actions.includes(`delete ${name}`));
  if (by) rows.sort((a, b) => a[index].localeCompare(b[index]) * (direction === "asc" ? 1 : -1));
  const sort = (columnIndex) => ({ columnIndex, sortBy: { index, direction }, onSort: (_event, i, way) => set("_sort", `${columns[i]} ${way}`) });
  const narrow = (key, value) => { set(key, value); set("_page", 1); };
  const panel = (
    <DrawerPanelContent>
      <DrawerHead><Title headingLevel="h2">{shown}</Title><DrawerActions><DrawerCloseButton onClick={() => setShown("")} /></DrawerActions></DrawerHead>
      <DrawerPanelBody>
        <FormGroup label="Note" fieldId="note"><TextArea id="note" value={note} onChange={(_event, v) => setNote(v)} /></FormGroup>
        <Button onClick={() => { set("notes", { ...s.notes, [shown]: note }); setShown(""); }}>Save note</Button>
      </DrawerPanelBody>
    </DrawerPanelContent>
  );
  return (
    <Drawer isExpanded={!!shown}>
      <DrawerContent panelContent={panel}>
        <main style={{ padding: "8px 24px" }}>
          <Links names={["Overview", "Networks", "Billing"]} act={act} />
          <Title headingLevel="h1">Compute</Title>
          <p>A stopped machine keeps its disks.</p>
          <Tabs activeKey={s._tab} onSelect={on("_tab")}>
            <Tab eventKey={0} title="Machines">
              <Flex style={{ padding: "12px 0" }}>
                <div><SearchInput aria-label="Find by name" placeholder="Find by name" value={s._search} onChange={(_event, v) => narrow("_search", v)} /></div>
                <Choice placeholder="Filter by status" options={["Running", "Paused", "Stopped"]} value={s._status} onChange={(v) => narrow("_status", v)} />
                <ToggleGroup aria-label="Density">
                  {["Compact", "Roomy"].map((d) => <ToggleGroupItem key={d} text={d} isSelected={s.density === d} onChange={() => set("density", d)} />)}
                </ToggleGroup>
                <Switch id="refresh" label="Auto-refresh" isChecked={s.refresh} onChange={on("refresh")} />
                <Button isDisabled={!s.selected.length} onClick={() => act(`snapshot ${s.selected.join(" ")}`)}>Take snapshot</Button>
              </Flex>
              <Table aria-label="Machines" variant={s.density === "Compact" ? "compact" : undefined}>
                <Thead><Tr><Th screenReaderText="Select" />{columns.map((c, i) => <Th key={c} sort={sort(i)}>{c}</Th>)}<Th screenReaderText="Actions" /></Tr></Thead>
                <Tbody>
                  {rows.slice(s._page * 5 - 5, s._page * 5).map(([name, status, owner], rowIndex) => (
                    <Tr key={name}>
                      <Td select={{ rowIndex, isSelected: s.selected.includes(name), onSelect: () => set("selected", toggled(s.selected, name)) }} />
                      <Td><Button variant="link" isInline onClick={() => { setShown(name); setNote(s.notes[name] ?? ""); }}>{name}</Button></Td>
                      <Td>{status}</Td><Td>{owner}</Td>
                      <Td isActionCell>
                        <ActionsColumn items={[
                          { title: "Restart", isDisabled: status !== "Running", onClick: () => act(`restart ${name}`) },
                          { title: "Clone", onClick: () => act(`clone ${name}`) },
                          { title: "Delete", onClick: () => setDeleting(name) },
                        ]} />
                      </Td>
                    </Tr>
                  ))}
                </Tbody>
              </Table>
              <Pagination isCompact itemCount={rows.length} perPage={5} perPageOptions={[]} page={s._page} onSetPage={on("_page")} />
            </Tab>
            <Tab eventKey={1} title="Sites">
              <Sites chosen={s.sites} onChange={(v) => set("sites", v)} />
              <Button onClick={() => act("maintenance")}>Schedule maintenance</Button>
            </Tab>
          </Tabs>
          <Modal variant="small" isOpen={!!deleting} onClose={() => setDeleting("")} aria-labelledby="deleting">
            <ModalHeader labelId="deleting" title={`Delete ${deleting}?`} />
            <ModalBody>Its disks are erased too.</ModalBody>
            <ModalFooter>
              <Button variant="danger" onClick={() => { act(`delete ${deleting}`); setDeleting(""); }}>Delete machine</Button>
              <Button variant="link" onClick={() => setDeleting("")}>Cancel</Button>
            </ModalFooter>
          </Modal>
        </main>
      </DrawerContent>
    </Drawer>
  );
}

createRoot(document.getElementById("app")).render(<Machines />);
