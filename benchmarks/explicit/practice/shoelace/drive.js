import { actions, draw, each, options } from "./_form.js";

const FILES = ["Budget 2026.xlsx", "Budget 2027.xlsx", "Lease agreement.pdf", "Site plan.png", "Minutes.docx"];
const tree = (folders) => each(Object.entries(folders), ([name, inner]) => `<sl-tree-item data-folder="${name}">${name}${tree(inner)}</sl-tree-item>`);
const item = (label, on = "") => `<sl-menu-item data-act="${`${label} ${on}`.trim()}">${label}</sl-menu-item>`;
const $ = (css) => document.querySelector(css), all = (css) => [...document.querySelectorAll(css)];

draw("Filebay", ["My files", "Shared with me", "Recent", "Bin"], `
  <div style="display: flex; gap: 32px">
    <sl-tree style="width: 220px">${tree({ Finance: { Invoices: { Paid: {}, Overdue: {} }, Payroll: {} }, Legal: { Contracts: {} }, Photos: {} })}</sl-tree>
    <main><h2>Office move</h2>
      <div class="row"><sl-input name="_search" placeholder="Filter files" clearable></sl-input>
        <sl-dropdown><sl-button slot="trigger" caret>New</sl-button><sl-menu>${item("Folder")}${item("Document")}
          <sl-menu-item>From template<sl-menu slot="submenu">${item("Invoice")}${item("Meeting notes")}</sl-menu></sl-menu-item></sl-menu></sl-dropdown>
        <sl-dropdown><sl-button slot="trigger" caret>View</sl-button><sl-menu>
          <sl-menu-item type="checkbox">Show hidden files</sl-menu-item><sl-menu-item type="checkbox" checked>Show extensions</sl-menu-item></sl-menu></sl-dropdown>
        <sl-button data-act="download">Download selected</sl-button></div>
      <p>Labels: ${each(["Urgent", "Draft", "Board"], (t) => `<sl-tag removable>${t}</sl-tag> `)}</p>
      <table><tr><th></th><th>Name</th><th>Available offline</th><th></th></tr>${each(FILES, (f) => `<tr data-file="${f}">
        <td><sl-checkbox name="select ${f}"></sl-checkbox></td><td>${f}</td><td><sl-switch name="offline ${f}"></sl-switch></td>
        <td><sl-button size="small" data-open="share">Share</sl-button> <sl-button size="small" data-open="remove">Delete</sl-button>
          <sl-dropdown hoist><sl-button slot="trigger" size="small" caret>More</sl-button><sl-menu>${item("Duplicate", f)}${item("Lock", f)}</sl-menu></sl-dropdown>
        </td></tr>`)}</table>
    </main>
  </div>
  <sl-drawer id="share" label="Share file">
    <sl-input id="who" label="Email address"></sl-input><br>
    <sl-select id="role" label="Permission" value="can-view">${options("option", "Can view", "Can comment", "Can edit")}</sl-select><br>
    <sl-checkbox id="notify" checked>Notify by email</sl-checkbox><sl-button slot="footer" variant="primary">Invite</sl-button>
  </sl-drawer>
  <sl-dialog id="remove" label="Delete this file?">It stays in the bin for 30 days.
    <sl-button slot="footer">Cancel</sl-button><sl-button slot="footer" variant="danger">Move to bin</sl-button></sl-dialog>`,
() => ({
  _folder: $("sl-tree-item[selected]")?.dataset.folder ?? "", labels: all("sl-tag").map((t) => t.textContent),
  view: all("sl-menu-item[checked]").map((m) => m.textContent),
}));

let row;
for (const b of all("[data-open]")) b.onclick = () => { row = b.closest("tr"); $(`#${b.dataset.open}`).show(); };
for (const b of all("[slot=footer]")) b.onclick = () => b.parentElement.hide();
$("#share [variant=primary]").addEventListener("click", () =>
  actions.push(`share ${row.dataset.file} ${$("#who").value} ${$("#role").value} ${$("#notify").checked ? "notified" : "quietly"}`));
$("#remove [variant=danger]").addEventListener("click", () => { actions.push(`delete ${row.dataset.file}`); row.hidden = true; });
document.addEventListener("sl-remove", (e) => e.target.remove());
$("[name=_search]").addEventListener("sl-input", (e) => {
  for (const r of all("[data-file]")) {
    r.hidden = actions.includes(`delete ${r.dataset.file}`) || !r.dataset.file.toLowerCase().includes(e.target.value.toLowerCase());
  }
});
