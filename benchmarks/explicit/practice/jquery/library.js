import { act, draw, report } from "./_page.js";
import DataTable from "datatables.net-dt";
import "jstree";
import "datatables.net-dt/css/dataTables.dataTables.css";
import "jstree/dist/themes/default/style.css";

const TITLES = ["Beloved", "Bleak House", "Dracula", "Dune", "Dune Messiah", "Emma", "Frankenstein", "Hamlet", "Ivanhoe", "Jane Eyre", "Kim", "Middlemarch", "Moby-Dick", "Persuasion", "Rebecca", "Solaris", "Ulysses", "Walden"];
const MEMBERS = ["Ada Novak", "Ben Osei", "Carla Ruiz", "Dev Patel", "Elin Berg"];
const SHELVES = { Fiction: { Crime: {}, Fantasy: {}, Classics: {} }, "Non-fiction": { History: {}, Science: { Astronomy: {}, Biology: {} }, Travel: {} }, Periodicals: {} };
const nodes = (shelves) => Object.entries(shelves).map(([text, inside]) => ({ id: text, text, children: nodes(inside), state: { selected: text === "Periodicals" } }));
const item = (name) => `<li data-act="${name}"><div>${name}</div></li>`;

draw("Town Library", ["Catalogue", "Members", "Fines"], `
  <h1>Loans</h1>
  <div class="columns">
    <div>
      <span class="caption">Shelves for the next stocktake</span><div id="shelves"></div>
      <p><button data-act="stocktake">Start stocktake</button></p>
      <ul id="menu">
        ${item("Print slips")}
        <li><div>Reports</div><ul>${["Overdue items", "Most borrowed", "New members"].map(item).join("")}</ul></li>
        <li class="ui-state-disabled"><div>Close the year</div></li>
      </ul>
    </div>
    <div style="flex: 3"><table id="loans" class="display compact">
      <thead><tr><th></th><th>Title</th><th>Member</th><th>Due</th><th></th></tr></thead>
      <tbody>${TITLES.map((title, i) => `<tr><td><input type="checkbox" value="${title}"></td><td>${title}</td><td>${MEMBERS[i % 5]}</td><td>2031-04-${10 + ((i * 7) % 18)}</td>
        <td><button data-act="renew ${title}">Renew</button> <a href="#" class="lost" data-title="${title}">Lost</a></td></tr>`).join("")}</tbody>
    </table><button data-act="remind">Send reminders</button></div>
  </div>
  <div id="confirm" title="Report as lost?">The member will be charged for a new copy.</div>`);

const table = new DataTable("#loans", { order: [[1, "asc"]], columnDefs: [{ targets: [0, 4], orderable: false, searchable: false }] });
$("#shelves").jstree({ core: { data: nodes(SHELVES), animation: 0 }, plugins: ["checkbox"] });
$("#menu").menu();
const close = () => $("#confirm").dialog("close");
$("#confirm").dialog({ autoOpen: false, modal: true });
$("#loans").on("click", ".lost", function (event) {
  event.preventDefault();
  $("#confirm").dialog("option", "buttons", { Yes: () => { act(`lost ${this.dataset.title}`); close(); }, No: close }).dialog("open");
});

$("#shelves").on("ready.jstree", () => report(() => ({
  shelves: $("#shelves").jstree("get_bottom_selected").sort(), selected: table.$("input:checked").map((_, box) => box.value).get().sort(),
  _search: table.search(), _page: table.page() + 1, _length: table.page.len(), _sort: `${table.column(table.order()[0]?.[0] ?? 1).title()} ${table.order()[0]?.[1]}`,
})));
