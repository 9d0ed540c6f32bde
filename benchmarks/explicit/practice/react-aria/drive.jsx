import * as A from "react-aria-components";
import { createRoot } from "react-dom/client";
import { keysOf, Shell } from "./_parts.jsx";
import { usePage } from "./_state.js";

const FOLDERS = { Clients: { Acme: { Contracts: {}, Invoices: {} }, Borealis: {} }, Marketing: { Logos: {}, Campaigns: {} }, Archive: {} };
const FILES = [["Budget.xlsx", "Noor", 84], ["Budget draft.xlsx", "Ivan", 61], ["Kickoff.pptx", "Mei", 930], ["Minutes.docx", "Noor", 22], ["Roadmap.pdf", "Tomas", 410], ["Team photo.jpg", "Mei", 2200]];
const COLUMNS = ["Name", "Owner", "Size"];
const entries = (names) => names.map((name) => <A.MenuItem key={name} id={name}>{name}</A.MenuItem>);
const branch = (folders) => Object.entries(folders).map(([name, inside]) => (
  <A.TreeItem key={name} id={name} textValue={name}>
    <A.TreeItemContent>{({ hasChildItems, isExpanded }) => <>{hasChildItems && <A.Button slot="chevron">{isExpanded ? "▾" : "▸"}</A.Button>}{name}</>}</A.TreeItemContent>
    {branch(inside)}
  </A.TreeItem>
));

function Drive() {
  const [s, set, act] = usePage({
    selected: [], show: ["File extensions"], density: "Comfortable", labels: ["Finance", "Urgent", "Draft", "Shared"], deleted: [],
    _folder: "Archive", _sort: "Name ascending", _search: "", _deleting: "",
  });
  const [column, direction] = s._sort.split(" ");
  const at = COLUMNS.indexOf(column);
  const files = FILES.filter(([name]) => !s.deleted.includes(name) && name.toLowerCase().includes(s._search.toLowerCase()))
    .sort((a, b) => (a[at] > b[at] ? 1 : -1) * (direction === "ascending" ? 1 : -1));
  return (
    <Shell brand="Stash" links={["Recent", "Starred", "Trash"]} act={act}>
      <h1>Team files</h1>
      <div className="columns">
        <div>
          <A.Tree aria-label="Folders" selectionMode="single" disallowEmptySelection selectedKeys={[s._folder]} onSelectionChange={(keys) => set("_folder")([...keys][0])}>{branch(FOLDERS)}</A.Tree>
          <p>Current folder: {s._folder}</p>
          <A.TagGroup onRemove={(keys) => set("labels")(s.labels.filter((name) => !keys.has(name)))}>
            <A.Label>Labels</A.Label>
            <A.TagList>{s.labels.map((name) => <A.Tag key={name} id={name} textValue={name}>{name}<A.Button slot="remove">×</A.Button></A.Tag>)}</A.TagList>
          </A.TagGroup>
        </div>
        <div>
          <A.SearchField aria-label="Search files" value={s._search} onChange={set("_search")}><A.Input placeholder="Search files" /></A.SearchField>
          <A.Toolbar aria-label="File actions">
            <A.Button isDisabled={!s.selected.length} onPress={() => act("download")}>Download</A.Button>
            <A.MenuTrigger>
              <A.Button>New</A.Button>
              <A.Popover><A.Menu>
                <A.MenuItem onAction={() => act("new Folder")}>Folder</A.MenuItem>
                <A.SubmenuTrigger>
                  <A.MenuItem>From template</A.MenuItem>
                  <A.Popover><A.Menu onAction={(key) => act(`new ${key}`)}>{entries(["Invoice", "Meeting notes", "Project plan"])}</A.Menu></A.Popover>
                </A.SubmenuTrigger>
              </A.Menu></A.Popover>
            </A.MenuTrigger>
            <A.MenuTrigger>
              <A.Button>View</A.Button>
              <A.Popover><A.Menu>
                <A.MenuSection selectionMode="multiple" selectedKeys={s.show} onSelectionChange={(keys) => set("show")(keysOf(keys))}>
                  <A.Header>Show</A.Header>{entries(["File extensions", "Hidden files", "Preview pane"])}
                </A.MenuSection>
                <A.MenuSection selectionMode="single" disallowEmptySelection selectedKeys={[s.density]} onSelectionChange={(keys) => set("density")([...keys][0])}>
                  <A.Header>Density</A.Header>{entries(["Compact", "Comfortable", "Spacious"])}
                </A.MenuSection>
              </A.Menu></A.Popover>
            </A.MenuTrigger>
          </A.Toolbar>
          <A.Table aria-label="Files" selectionMode="multiple" selectedKeys={s.selected} onSelectionChange={(keys) => set("selected")(keysOf(keys, files.map(([name]) => name)))}
            sortDescriptor={{ column, direction }} onSortChange={(sort) => set("_sort")(`${sort.column} ${sort.direction}`)}>
            <A.TableHeader>
              <A.Column><A.Checkbox slot="selection" /></A.Column>
              {COLUMNS.map((name) => <A.Column key={name} id={name} isRowHeader={name === "Name"} allowsSorting>{name}</A.Column>)}
              <A.Column>Actions</A.Column>
            </A.TableHeader>
            <A.TableBody>
              {files.map(([name, owner, size]) => (
                <A.Row key={name} id={name}>
                  <A.Cell><A.Checkbox slot="selection" /></A.Cell><A.Cell>{name}</A.Cell><A.Cell>{owner}</A.Cell><A.Cell>{size} KB</A.Cell>
                  <A.Cell>
                    <A.MenuTrigger>
                      <A.Button aria-label="More">⋯</A.Button>
                      <A.Popover><A.Menu onAction={(key) => (key === "Delete" ? set("_deleting")(name) : act(`${key} ${name}`))}>{entries(["Duplicate", "Copy link", "Delete"])}</A.Menu></A.Popover>
                    </A.MenuTrigger>
                  </A.Cell>
                </A.Row>
              ))}
            </A.TableBody>
          </A.Table>
          <p role="status">{s.actions.length > 0 && `Last action: ${s.actions.at(-1)}`}</p>
        </div>
      </div>
      <A.Modal isOpen={!!s._deleting} onOpenChange={() => set("_deleting")("")}>
        <A.Dialog role="alertdialog">
          <A.Heading slot="title">Delete {s._deleting}?</A.Heading>
          <p>It stays in the trash for 30 days.</p>
          <A.Button slot="close">Cancel</A.Button> <A.Button slot="close" onPress={() => set("deleted")([...s.deleted, s._deleting])}>Delete</A.Button>
        </A.Dialog>
      </A.Modal>
    </Shell>
  );
}
createRoot(document.getElementById("app")).render(<Drive />);
