import * as B from "@blueprintjs/core";
import { createRoot } from "react-dom/client";
import { binders, flipped, Shell } from "./_shell.jsx";
import { usePage } from "./_state.js";

const PROJECTS = { Logistics: { Shipping: { Ports: {}, Carriers: {} }, Fleet: {} }, Retail: { Stores: {}, Pricing: {} }, Sandbox: {} };
const DATASETS = [["orders", "Hana"], ["orders_2030", "Hana"], ["customers", "Omar"], ["returns", "Lucy"], ["suppliers", "Omar"], ["web_sessions", "Felix"]];

function Datasets() {
  const [s, set, act] = usePage({
    starred: ["customers"], filters: ["Certified", "Updated this week", "Mine"], columns: ["Owner"], deleted: [], shared: [], descriptions: {},
    _project: "Sandbox", _open: [], _sharing: "", _deleting: "", _email: "", _access: "Viewer", _notify: true,
  });
  const { text, check } = binders(s, set);
  const nodes = (projects) => Object.entries(projects).map(([id, inside]) => ({
    id, label: id, icon: "folder-close", isSelected: s._project === id, isExpanded: s._open.includes(id), childNodes: Object.keys(inside).length ? nodes(inside) : undefined,
  }));
  const fold = ({ id }) => set("_open")(flipped(s._open, id));
  const menu = (name) => (
    <B.Menu>
      <B.MenuItem icon="refresh" text="Rebuild" onClick={() => act(`rebuild ${name}`)} />
      <B.MenuItem icon="export" text="Export as">{["CSV", "Parquet", "JSON"].map((kind) => <B.MenuItem key={kind} text={kind} onClick={() => act(`export ${name} ${kind}`)} />)}</B.MenuItem>
      <B.MenuDivider />
      <B.MenuItem icon="trash" intent="danger" text="Delete" onClick={() => set("_deleting")(name)} />
    </B.Menu>
  );
  const columns = <B.Menu role="listbox">{["Owner", "Rows", "Format"].map((name) => <B.MenuItem key={name} text={name} roleStructure="listoption" selected={s.columns.includes(name)} onClick={() => set("columns")(flipped(s.columns, name))} />)}</B.Menu>;
  return (
    <Shell brand="Quarry" links={["Pipelines", "Notebooks", "Admin"]} s={s} act={act}>
      <B.H3>Datasets</B.H3>
      <div className="columns">
        <B.Card><B.H5>Projects</B.H5><B.Tree contents={nodes(PROJECTS)} onNodeClick={({ id }) => set("_project")(id)} onNodeExpand={fold} onNodeCollapse={fold} /></B.Card>
        <div style={{ flex: 3 }}>
          <div className="row">
            Filters: {s.filters.map((name) => <B.Tag key={name} onRemove={() => set("filters")(s.filters.filter((other) => other !== name))}>{name}</B.Tag>)}
            <B.Popover content={columns} placement="bottom"><B.Button icon="th" text="Columns" /></B.Popover>
          </div>
          <B.HTMLTable striped>
            <thead><tr><th /><th>Name</th><th>Description</th>{s.columns.map((name) => <th key={name}>{name}</th>)}<th /></tr></thead>
            <tbody>
              {DATASETS.filter(([name]) => !s.deleted.includes(name)).map(([name, Owner]) => (
                <tr key={name}>
                  <td><B.Button variant="minimal" aria-label="Star" aria-pressed={s.starred.includes(name)} icon={s.starred.includes(name) ? "star" : "star-empty"} onClick={() => set("starred")(flipped(s.starred, name))} /></td>
                  <td><B.ContextMenu content={menu(name)}>{name}</B.ContextMenu></td>
                  <td><B.EditableText placeholder="Add a description" onConfirm={(words) => (words || s.descriptions[name]) && set("descriptions")({ ...s.descriptions, [name]: words })} /></td>
                  {s.columns.map((column) => <td key={column}>{{ Owner, Rows: name.length * 1370, Format: "Table" }[column]}</td>)}
                  <td><B.ButtonGroup><B.Button text="Share" onClick={() => set("_sharing")(name)} /><B.Popover content={menu(name)} placement="bottom"><B.Button icon="more" aria-label="More actions" /></B.Popover></B.ButtonGroup></td>
                </tr>
              ))}
            </tbody>
          </B.HTMLTable>
        </div>
      </div>
      <B.Drawer size="360px" title={`Share ${s._sharing}`} isOpen={!!s._sharing} onClose={() => set("_sharing")("")}>
        <div className={B.Classes.DIALOG_BODY}>
          <B.FormGroup label="Email" labelFor="_email"><B.InputGroup {...text("_email")} /></B.FormGroup>
          <B.RadioGroup label="Access" selectedValue={s._access} onChange={text("_access").onChange} options={["Viewer", "Editor", "Manager"].map((value) => ({ value }))} />
          <B.Switch label="Send a notification" {...check("_notify")} />
          <B.Button intent="primary" text="Invite" disabled={!s._email} onClick={() => act("invite", { shared: [...s.shared, [s._sharing, s._email, s._access, s._notify ? "notified" : "silent"].join(" ")], _sharing: "", _email: "" })} />
        </div>
      </B.Drawer>
      <B.Alert isOpen={!!s._deleting} intent="danger" icon="trash" confirmButtonText="Move to trash" cancelButtonText="Cancel" onClose={() => set("_deleting")("")} onConfirm={() => set("deleted")([...s.deleted, s._deleting])}>
        Move {s._deleting} to the trash?
      </B.Alert>
    </Shell>
  );
}
createRoot(document.getElementById("app")).render(<Datasets />);
