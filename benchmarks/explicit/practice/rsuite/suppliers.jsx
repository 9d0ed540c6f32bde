import { Button, Checkbox, CheckPicker, Dropdown, InlineEdit, Input, Modal, Pagination, Rate, Table } from "rsuite";
import { Frame, Line, mount, options } from "./_frame.jsx";
import { usePage } from "./_state.js";

const { Column, HeaderCell, Cell } = Table;
const SUPPLIERS = [
  ["Harbour Fish", "Seafood", "Mo Salter", 4, "HF-2210"], ["Green Acre", "Produce", "Jill Oakes", 3, "GA-1043"],
  ["Green Acre Dairy", "Dairy", "Tom Oakes", 2, "GD-7781"], ["Brook Bakery", "Bakery", "Ines Duarte", 5, "BB-3092"],
  ["Upland Meats", "Meat", "Rob Kerr", 3, "UM-5518"], ["Citrus House", "Produce", "Lea Marin", 1, "CH-6604"],
  ["Alpine Cheese", "Dairy", "Urs Keller", 4, "AC-9127"], ["Oyster Bay", "Seafood", "Nan Price", 2, "OB-4450"],
].map(([name, kind, contact, stars, account]) => ({ name, kind, contact, stars, account }));
const toggled = (list, item) => (list.includes(item) ? list.filter((other) => other !== item) : [...list, item]);

mount(function Suppliers() {
  const page = usePage({
    ...Object.fromEntries(SUPPLIERS.flatMap((r) => [[`rating ${r.name}`, r.stars], [`contact ${r.name}`, r.contact]])),
    selected: [], reason: "", _search: "", _kinds: [], _page: 1, _sort: "", _open: [], _suspending: "", _menu: null,
  });
  const { s, set, act, bind } = page;
  const [column, direction] = s._sort.split(" ");
  const rows = SUPPLIERS.filter((r) => r.name.toLowerCase().includes(s._search.toLowerCase()) && (!s._kinds.length || s._kinds.includes(r.kind)));
  if (column) rows.sort((a, b) => a[column].localeCompare(b[column]) * (direction === "asc" ? 1 : -1));
  const filter = (key) => ({ value: s[key], onChange: (value) => (set(key)(value), set("_page")(1)) });
  const close = () => set("_suspending")("");
  return (
    <Frame brand="Back of House" links={["Menus", "Stock", "Invoices"]} title="Suppliers" about="Click a contact to edit it. Right-click a row for more." page={page}>
      <Line>
        <Input placeholder="Search suppliers" style={{ width: 240 }} {...filter("_search")} />
        <CheckPicker label="Type" searchable={false} data={options("Bakery", "Dairy", "Meat", "Produce", "Seafood")} style={{ width: 240 }} {...filter("_kinds")} />
        <Dropdown title="Bulk actions" onSelect={(key) => act(key)}>
          <Dropdown.Item eventKey="request prices">Request price list</Dropdown.Item>
          <Dropdown.Item eventKey="request certificates">Request certificates</Dropdown.Item>
          <Dropdown.Menu title="Export">{["CSV", "PDF"].map((f) => <Dropdown.Item key={f} eventKey={`export ${f}`}>{f}</Dropdown.Item>)}</Dropdown.Menu>
        </Dropdown>
      </Line>
      <Table autoHeight rowHeight={56} rowKey="name" data={rows.slice(s._page * 5 - 5, s._page * 5)} shouldUpdateScroll={false}
        sortColumn={column} sortType={direction} defaultSortType="asc" onSortColumn={(key, type) => set("_sort")(`${key} ${type}`)}
        expandedRowKeys={s._open} rowExpandedHeight={60}
        renderRowExpanded={(r) => <div>Account number: {r.account} <Button size="xs" onClick={() => act(`statement ${r.name}`)}>Download statement</Button></div>}
        onRowContextMenu={(r, event) => (event.preventDefault(), set("_menu")({ name: r.name, left: event.clientX, top: event.clientY }))}>
        <Column width={50}><HeaderCell> </HeaderCell>
          <Cell style={{ padding: 6 }}>{(r) => <Checkbox checked={s.selected.includes(r.name)} onChange={() => set("selected")(toggled(s.selected, r.name))} />}</Cell></Column>
        <Column width={50}><HeaderCell> </HeaderCell>
          <Cell>{(r) => <Button size="xs" appearance="subtle" aria-label="Expand row" aria-expanded={s._open.includes(r.name)} onClick={() => set("_open")(toggled(s._open, r.name))}>{s._open.includes(r.name) ? "−" : "+"}</Button>}</Cell></Column>
        <Column width={170} sortable><HeaderCell>Supplier</HeaderCell><Cell dataKey="name" /></Column>
        <Column width={100} sortable><HeaderCell>Type</HeaderCell><Cell dataKey="kind" /></Column>
        <Column width={270}><HeaderCell>Contact</HeaderCell>
          <Cell>{(r) => <InlineEdit key={r.name} size="sm" value={s[`contact ${r.name}`]} onChange={set(`contact ${r.name}`)} />}</Cell></Column>
        <Column width={150}><HeaderCell>Rating</HeaderCell>
          <Cell>{(r) => <Rate size="xs" color="yellow" value={s[`rating ${r.name}`]} onChange={set(`rating ${r.name}`)} />}</Cell></Column>
        <Column width={170}><HeaderCell>Actions</HeaderCell>
          <Cell>{(r) => <><Button size="xs" appearance="link" onClick={() => act(`order ${r.name}`)}>Order</Button>
            <Button size="xs" appearance="link" onClick={() => set("_suspending")(r.name)}>Suspend</Button></>}</Cell></Column>
      </Table>
      <Line><Pagination prev next total={rows.length} limit={5} activePage={s._page} onChangePage={set("_page")} /></Line>
      {s._menu && (
        <div style={{ position: "fixed", inset: 0, zIndex: 9 }} onClick={() => set("_menu")(null)}>
          <Dropdown.Menu onSelect={(key) => act(`${key} ${s._menu.name}`)} style={{ position: "absolute", left: s._menu.left, top: s._menu.top, border: "1px solid #ddd" }}>
            <Dropdown.Item eventKey="prefer">Mark as preferred</Dropdown.Item>
            <Dropdown.Item eventKey="audit">Schedule audit</Dropdown.Item>
          </Dropdown.Menu>
        </div>
      )}
      <Modal size="xs" open={!!s._suspending} onClose={close}>
        <Modal.Header><Modal.Title>Suspend {s._suspending}?</Modal.Title></Modal.Header>
        <Modal.Body><label htmlFor="reason">Reason</label><Input {...bind("reason")} /></Modal.Body>
        <Modal.Footer>
          <Button appearance="primary" color="red" onClick={() => act(`suspend ${s._suspending}`, { _suspending: "" })}>Confirm</Button>
          <Button appearance="subtle" onClick={close}>Cancel</Button>
        </Modal.Footer>
      </Modal>
    </Frame>
  );
});
