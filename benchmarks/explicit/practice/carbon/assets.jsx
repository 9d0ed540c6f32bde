import * as C from "@carbon/react";
import { createRoot } from "react-dom/client";
import { binders, Shell } from "./_shell.jsx";
import { usePage } from "./_state.js";

const OWNERS = ["Amara Obi", "Jonas Lind", "Priya Rao", "Luis Vega"];
const ASSETS = ["ThinkPad T14", "ThinkPad X1", "Dell monitor", "Label printer", "iPad Air", "Projector", "Barcode scanner", "Desk phone", "Webcam", "Docking station", "Laser printer", "Headset"]
  .map((name, i) => ({ name, tag: `AS-${410 + ((i * 7) % 12)}`, owner: OWNERS[i % 4] }));
const SITES = { Europe: { Germany: { Hamburg: {}, Munich: {} }, Spain: { Madrid: {} } }, Americas: { Boston: {}, Lima: {} } };

function Assets() {
  const [s, set, act] = usePage({
    selected: [], watched: ["Laptops", "Printers", "Phones"], added: [], _site: "", _search: "", _sort: "", _page: 1, _size: 5,
    _adding: false, _name: "", _condition: "New", _retiring: "",
  });
  const { text, radio } = binders(s, set);
  const [by, direction] = s._sort.split(" ");
  const rows = ASSETS.filter((asset) => Object.values(asset).join(" ").toLowerCase().includes(s._search.toLowerCase()));
  if (by) rows.sort((a, b) => a[by].localeCompare(b[by]) * (direction === "ASC" ? 1 : -1));
  const toggleRow = (name) => set("selected")(s.selected.includes(name) ? s.selected.filter((other) => other !== name) : [...s.selected, name].sort());
  const nodes = (sites) => Object.entries(sites).map(([name, inside]) => (
    <C.TreeNode key={name} id={name} label={name} onSelect={() => set("_site")(name)}>{Object.keys(inside).length ? nodes(inside) : undefined}</C.TreeNode>
  ));
  return (
    <Shell product="Assets" links={["Dashboard", "Orders", "Audits"]} title="Equipment" s={s} act={act}>
      <div className="columns" style={{ gridTemplateColumns: "260px 1fr" }}>
        <div>
          <C.TreeView label="Sites">{nodes(SITES)}</C.TreeView>
          <div>
            <p>Watched categories</p>
            {s.watched.map((name) => <C.DismissibleTag key={name} type="blue" text={name} onClose={() => set("watched")(s.watched.filter((other) => other !== name))} />)}
          </div>
          <C.MenuButton label="Export" kind="tertiary">{["CSV", "Excel", "PDF"].map((name) => <C.MenuItem key={name} label={name} onClick={() => act(`export ${name}`)} />)}</C.MenuButton>
        </div>
        <C.TableContainer style={{ gap: 0 }}>
          <C.TableToolbar>
            <C.TableBatchActions shouldShowBatchActions={s.selected.length > 0} totalSelected={s.selected.length} onCancel={() => set("selected")([])}>
              <C.TableBatchAction onClick={() => act("print labels")}>Print labels</C.TableBatchAction>
              <C.TableBatchAction onClick={() => act("audit")}>Request audit</C.TableBatchAction>
            </C.TableBatchActions>
            <C.TableToolbarContent>
              <C.TableToolbarSearch persistent onChange={(_, value) => { set("_search")(value ?? ""); set("_page")(1); }} />
              <C.Button onClick={() => set("_adding")(true)}>Add asset</C.Button>
            </C.TableToolbarContent>
          </C.TableToolbar>
          <C.Table>
            <C.TableHead><C.TableRow>
              <th />
              {[["name", "Name"], ["tag", "Asset tag"], ["owner", "Owner"]].map(([key, title]) => (
                <C.TableHeader key={key} isSortable isSortHeader={by === key} sortDirection={by === key ? direction : "NONE"} onClick={() => set("_sort")(`${key} ${s._sort === `${key} ASC` ? "DESC" : "ASC"}`)}>{title}</C.TableHeader>
              ))}
              <th />
            </C.TableRow></C.TableHead>
            <C.TableBody>
              {rows.slice((s._page - 1) * s._size, s._page * s._size).map(({ name, tag, owner }) => (
                <C.TableRow key={tag}>
                  <C.TableSelectRow id={tag} name={tag} aria-label="Select row" checked={s.selected.includes(name)} onSelect={() => toggleRow(name)} />
                  <C.TableCell>{name}</C.TableCell><C.TableCell>{tag}</C.TableCell><C.TableCell>{owner}</C.TableCell>
                  <C.TableCell>
                    <C.OverflowMenu flipped>
                      <C.OverflowMenuItem itemText="Send for repair" onClick={() => act(`repair ${name}`)} />
                      <C.OverflowMenuItem itemText="Mark as lost" onClick={() => act(`lost ${name}`)} />
                      <C.OverflowMenuItem itemText="Retire" isDelete onClick={() => set("_retiring")(name)} />
                    </C.OverflowMenu>
                  </C.TableCell>
                </C.TableRow>
              ))}
            </C.TableBody>
          </C.Table>
          <C.Pagination page={s._page} pageSize={s._size} pageSizes={[5, 10, 20]} totalItems={rows.length} onChange={({ page, pageSize }) => { set("_page")(page); set("_size")(pageSize); }} />
        </C.TableContainer>
      </div>
      <C.Modal open={s._adding} modalHeading="New asset" primaryButtonText="Add" secondaryButtonText="Cancel" primaryButtonDisabled={!s._name} onRequestClose={() => set("_adding")(false)}
        onRequestSubmit={() => act("add", { added: [...s.added, `${s._name}, ${s._condition}`], _adding: false, _name: "" })}>
        <C.TextInput data-modal-primary-focus labelText="Asset name" {...text("_name")} />
        <C.RadioButtonGroup legendText="Condition" {...radio("_condition")}>{["New", "Used", "Refurbished"].map((name) => <C.RadioButton key={name} id={name} value={name} labelText={name} />)}</C.RadioButtonGroup>
      </C.Modal>
      <C.Modal danger size="xs" open={!!s._retiring} modalHeading={`Retire ${s._retiring}?`} primaryButtonText="Retire asset" secondaryButtonText="Cancel"
        onRequestClose={() => set("_retiring")("")} onRequestSubmit={() => act(`retire ${s._retiring}`, { _retiring: "" })} />
    </Shell>
  );
}
createRoot(document.getElementById("app")).render(<Assets />);
