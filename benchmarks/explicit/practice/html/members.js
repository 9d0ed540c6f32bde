// A table with search, sorting, paging, a <dialog> and the browser's own confirm.
import { $, actions, all, did, drawPage, each, fieldsOf, options } from "./_page.js";

const PAGE_SIZE = 6;
const PLANS = ["Junior", "Adult", "Family", "Senior"];
let members = [
  "Marta Quist", "Omar Haddad", "Ann Reyes", "Anna Reyes", "Tomas Vik", "Priya Nair", "Luc Moreau", "Sofia Bianchi",
  "Ken Arai", "Nora Walsh", "Pavel Horak", "Zoe Adler", "Idris Bello", "Elin Dahl", "Rui Costa", "Wen Zhao",
].map((name, index) => ({ number: 101 + index, name, plan: PLANS[(index * 3) % 4], joined: 2010 + ((index * 7) % 15) }));
const ticked = new Set();
const view = { page: 1, sort: "" };
let edited = null;

drawPage("Harbour Rowing Club", ["Calendar", "Boats", "Members", "Fees"], `
<h1>Members</h1>
<p>Tick members to send them a reminder. Removing a member cannot be undone.</p>
<div class="row">
  <input type="search" id="search" placeholder="Search by name">
  <label>Show plan <select id="filter">${options("All", ...PLANS)}</select></label>
  <button id="remind">Send reminder</button><button data-does="export">Export list</button>
  <button id="add">+ New member</button>
</div>
<table>
  <thead><tr><th></th>${each(["Number", "Name", "Plan", "Joined"], (title) => `<th><button>${title}</button></th>`)}<th></th></tr></thead>
  <tbody></tbody>
</table>
<div class="row"><button id="back">Previous</button><span id="where"></span><button id="on">Next</button></div>
<dialog><form method="dialog">
  <h2></h2>
  <div class="row"><label>Full name <input name="name" required></label></div>
  <div class="row"><label>Plan <select name="plan">${options(...PLANS)}</select></label></div>
  <div class="row"><label>Year joined <input name="joined" type="number" value="2025"></label></div>
  <button value="save">Save</button> <button value="cancel" formnovalidate>Cancel</button>
</form></dialog>`);

function rowOf(member) {
  const row = document.createElement("tr");
  row.insertCell().innerHTML = `<input type="checkbox" ${ticked.has(member) ? "checked" : ""}>`;
  for (const value of Object.values(member)) row.insertCell().textContent = value;
  row.insertCell().innerHTML = '<button>Edit</button> <button>Renew</button> <button title="Remove">✕</button>';
  const [box, edit, renew, remove] = all("input, button", row);
  box.onchange = () => (box.checked ? ticked.add(member) : ticked.delete(member));
  edit.onclick = () => openForm(member);
  renew.onclick = () => did(`renew ${member.name}`);
  remove.onclick = () => {
    if (!confirm(`Remove ${member.name} from the club?`)) return;
    members = members.filter((other) => other !== member);
    did(`remove ${member.name}`);
    draw();
  };
  return row;
}

function draw(page = view.page) {
  const [words, plan] = [$("#search").value.toLowerCase(), $("#filter").value];
  const shown = members.filter((member) => member.name.toLowerCase().includes(words) && ["All", member.plan].includes(plan));
  const [column, way] = view.sort.split(" ");
  if (column) shown.sort((a, b) => `${a[column]}`.localeCompare(`${b[column]}`) * (way === "ascending" ? 1 : -1));
  const pages = Math.max(1, Math.ceil(shown.length / PAGE_SIZE));
  view.page = Math.min(page, pages);
  $("tbody").replaceChildren(...shown.slice((view.page - 1) * PAGE_SIZE, view.page * PAGE_SIZE).map(rowOf));
  $("#where").textContent = `Page ${view.page} of ${pages}`;
  $("#back").disabled = view.page === 1;
  $("#on").disabled = view.page === pages;
}

function openForm(member) {
  edited = member;
  $("dialog form").reset();
  $("dialog h2").textContent = member ? "Edit member" : "New member";
  if (member) for (const field of all("dialog [name]")) field.value = member[field.name];
  $("dialog").showModal();
}

$("dialog form").onsubmit = (event) => {
  if (event.submitter.value !== "save") return;
  const values = fieldsOf($("dialog"));
  did(`${edited ? `edit ${edited.name}` : "add"}: ${Object.values(values).join(", ")}`);
  if (edited) Object.assign(edited, values);
  else members.push({ number: members.at(-1).number + 1, ...values });
  draw();
};
for (const button of all("th button")) {
  button.onclick = () => {
    const header = button.parentElement;
    const way = header.ariaSort === "ascending" ? "descending" : "ascending";
    for (const other of all("th")) other.ariaSort = other === header ? way : null;
    view.sort = `${button.textContent.toLowerCase()} ${way}`;
    draw(1);
  };
}
const tickedNames = () => [...ticked].map((member) => member.name).sort();
$("#search").oninput = $("#filter").onchange = () => draw(1);
$("#back").onclick = () => draw(view.page - 1);
$("#on").onclick = () => draw(view.page + 1);
$("#add").onclick = () => openForm(null);
$("#remind").onclick = () => {
  if (!ticked.size) return alert("Tick at least one member first.");
  did(`remind ${tickedNames().join(", ")}`);
  ticked.clear();
  draw();
};
draw();
window.state = () => ({
  actions, ticked: tickedNames(), dialogOpen: $("dialog").open,
  _page: view.page, _sort: view.sort, _search: $("#search").value, _filter: $("#filter").value,
});
