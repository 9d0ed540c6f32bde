import {
  Button, Checkbox, createTableColumn, DataGrid, DataGridBody, DataGridCell, DataGridHeader, DataGridHeaderCell,
  DataGridRow, Dialog, DialogActions, DialogBody, DialogContent, DialogSurface, DialogTitle, Field, Input, Menu,
  MenuButton, MenuItem, MenuList, MenuPopover, MenuTrigger, SearchBox, Textarea, Toolbar, ToolbarButton, Tree,
  TreeItem, TreeItemLayout,
} from "@fluentui/react-components";
import React from "react";
import { Choice, draw, Frame, Grid, useStore } from "./_frame.jsx";

const FOLDERS = { Suppliers: ["Logistics", "Software"], Property: ["Leases", "Insurance"] };
const FILES = `Courier framework|Logistics|Mina Okafor;Pallet hire|Logistics|Lars Engel;Payroll licence|Software|Ruth Amsel
;Backup service|Software|Mina Okafor;Harbour Street lease|Leases|Lars Engel;Mill Lane lease|Leases|Ruth Amsel
;Flood cover|Insurance|Dev Anand;Liability cover|Insurance|Dev Anand`.split(";").map((line, n) => {
  const [Name, folder, Owner] = line.trim().split("|");
  return { Name, folder, Owner, Expires: `2027-0${1 + ((n * 4) % 9)}-28` };
});
const CLOSED = { _dialog: "", _file: "", _text: "", _access: "Can view", _note: "", _notify: true };
const COLUMNS = [
  ...["Name", "Owner", "Expires"].map((columnId) =>
    createTableColumn({ columnId, compare: (a, b) => a[columnId].localeCompare(b[columnId]) })),
  createTableColumn({ columnId: "Actions" }),
];
const Popup = ({ trigger, children }) => (
  <Menu><MenuTrigger disableButtonEnhancement>{trigger}</MenuTrigger><MenuPopover><MenuList>{children}</MenuList></MenuPopover></Menu>
);

draw(() => {
  const store = useStore({ _folder: "", _search: "", _sort: "", selected: [], deleted: [], ...CLOSED });
  const { s, set, act, value, check, choice } = store;
  const items = FILES.filter((f) => !s.deleted.includes(f.Name) && ["", f.folder].includes(s._folder))
    .filter((f) => f.Name.toLowerCase().includes(s._search.toLowerCase()));
  const bulk = (action) => () => act(`${action}: ${s.selected.join(", ")}`, `${action}: done.`, { selected: [] });
  const open = (_dialog, _file, _text = "") => () => set({ _dialog, _file, _text });
  const finish = {
    Share: () => act(`share ${[s._file, s._text, s._access, s._note, s._notify].join("|")}`, "Shared.", CLOSED),
    Rename: () => act(`rename ${s._file}|${s._text}`, "Renamed.", CLOSED),
    Delete: () => set({ ...CLOSED, deleted: [...s.deleted, s._file].sort(), _notice: "Deleted." }),
  };
  const actions = ({ Name }) => (
    <span onClick={(e) => e.stopPropagation()}>
      <Button size="small" onClick={open("Share", Name)}>Share</Button>{" "}
      <Popup trigger={<MenuButton size="small" aria-label="More options" />}>
        <MenuItem onClick={() => act(`download ${Name}`, "Download started.")}>Download</MenuItem>
        <MenuItem onClick={open("Rename", Name, Name)}>Rename</MenuItem>
        <MenuItem onClick={open("Delete", Name)}>Delete</MenuItem>
      </Popup>
    </span>
  );
  const leaf = (name, _folder = name) => (
    <TreeItem key={name} itemType="leaf" onClick={() => set({ _folder })}>
      <TreeItemLayout style={{ fontWeight: s._folder === _folder ? 700 : 400 }}>{name}</TreeItemLayout>
    </TreeItem>
  );
  return (
    <Frame store={store} brand="Clausebox" links={["Home", "Templates", "Approvals", "Recycle bin"]}
      title={s._folder || "All contracts"} help="Owners are reminded 60 days before a contract expires.">
      <Grid columns="200px 1fr">
        <Tree aria-label="Folders">
          {leaf("All contracts", "")}
          {Object.entries(FOLDERS).map(([name, inner]) => (
            <TreeItem key={name} itemType="branch">
              <TreeItemLayout>{name}</TreeItemLayout><Tree>{inner.map((x) => leaf(x))}</Tree>
            </TreeItem>
          ))}
        </Tree>
        <div>
          <Toolbar aria-label="Contract actions">
            <SearchBox placeholder="Filter by name" {...value("_search")} />
            <Popup trigger={<MenuButton appearance="primary">New</MenuButton>}>
              <MenuItem onClick={() => act("new blank", "Blank contract created.")}>Blank contract</MenuItem>
              <Popup trigger={<MenuItem>From template</MenuItem>}>
                {["Mutual NDA", "One-way NDA", "Service agreement"].map((x) => (
                  <MenuItem key={x} onClick={() => act(`new ${x}`, `${x} created.`)}>{x}</MenuItem>
                ))}
              </Popup>
            </Popup>
            {["Request signature", "Archive"].map((x) => (
              <ToolbarButton key={x} disabled={!s.selected.length} onClick={bulk(x)}>{x}</ToolbarButton>
            ))}
          </Toolbar>
          <DataGrid items={items} columns={COLUMNS} sortable selectionMode="multiselect" getRowId={(f) => f.Name}
            selectedItems={s.selected} onSelectionChange={(_, d) => set({ selected: [...d.selectedItems].sort() })}
            onSortChange={(_, d) => set({ _sort: `${d.sortColumn} ${d.sortDirection}` })}>
            <DataGridHeader>
              <DataGridRow selectionCell={{ checkboxIndicator: { "aria-label": "Select all rows" } }}>
                {({ columnId }) => <DataGridHeaderCell>{columnId}</DataGridHeaderCell>}
              </DataGridRow>
            </DataGridHeader>
            <DataGridBody>
              {({ item, rowId }) => (
                <DataGridRow key={rowId} selectionCell={{ checkboxIndicator: { "aria-label": "Select row" } }}>
                  {({ columnId }) => <DataGridCell>{item[columnId] ?? actions(item)}</DataGridCell>}
                </DataGridRow>
              )}
            </DataGridBody>
          </DataGrid>
        </div>
      </Grid>
      {s._dialog && (
        <Dialog open onOpenChange={() => set(CLOSED)}>
          <DialogSurface><DialogBody>
            <DialogTitle>{s._dialog} “{s._file}”</DialogTitle>
            <DialogContent>
              {s._dialog === "Delete" && "It will stay in the recycle bin for 30 days."}
              {s._dialog === "Rename" && <Field label="New name"><Input {...value("_text")} /></Field>}
              {s._dialog === "Share" && (
                <Grid>
                  <Field label="Email address"><Input type="email" {...value("_text")} /></Field>
                  <Field label="Permission"><Choice of={["Can view", "Can comment", "Can edit"]} {...choice("_access")} /></Field>
                  <Textarea placeholder="Add a message" {...value("_note")} />
                  <Checkbox label="Notify me when it is opened" {...check("_notify")} />
                </Grid>
              )}
            </DialogContent>
            <DialogActions>
              <Button appearance="primary" onClick={finish[s._dialog]}>{{ Share: "Send", Rename: "Save", Delete: "Delete" }[s._dialog]}</Button>
              <Button onClick={() => set(CLOSED)}>Cancel</Button>
            </DialogActions>
          </DialogBody></DialogSurface>
        </Dialog>
      )}
    </Frame>
  );
});
