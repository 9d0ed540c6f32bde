import { html } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { act, checkbox, dialog, item, listed, s, select, set, start, submenu, text } from "./_page.js";

const TASKS = [
  ["Book the van", "Due 3 May"], ["Book the cleaner", "Due 12 May"], ["Read the gas meter", "Meter number G4-88213"],
  ["Redirect the post", "Due 6 May"], ["Return the keys", "Due 14 May"], ["Cancel broadband", "Due 28 April"],
];
const first = { done: ["Cancel broadband"], starred: [], deleted: [], title: "", assignee: "", urgent: false, _search: "", _dialog: "", _doomed: "" };
const openMenu = (e) => e.currentTarget.nextElementSibling.show();

const task = ([name, about]) => {
  const id = name.replaceAll(" ", "-");
  return html`<md-list-item>
    <md-checkbox slot="start" aria-label=${name} ?checked=${s.done.includes(name)} @change=${(e) => listed("done", name, e.target.checked)}></md-checkbox>
    <div slot="headline">${name}</div><div slot="supporting-text">${about}</div>
    <div slot="end">
      <md-icon-button toggle aria-label="Star" aria-label-selected="Unstar" @change=${(e) => listed("starred", name, e.target.selected)}><span>☆</span><span slot="selected">★</span></md-icon-button>
      <md-icon-button id=${id} aria-label="More options" @click=${openMenu}>⋮</md-icon-button>
      <md-menu anchor=${id} positioning="popover">${item("Duplicate", () => act(`duplicate ${name}`))}${item("Snooze", () => act(`snooze ${name}`))}
        ${item("Delete", () => (set("_doomed", name), set("_dialog", "delete")))}</md-menu>
    </div></md-list-item>`;
};

start("Ticklist", ["Today", "Upcoming", "Archive"], first, () => html`
  <h1>Moving house</h1><p>Shared with Dev, Marta and Sam.</p>
  <div class="line">
    <md-filled-text-field type="search" placeholder="Search tasks" @input=${(e) => set("_search", e.target.value)}></md-filled-text-field>
    <span class="anchor"><md-outlined-button id="list" @click=${openMenu}>List options</md-outlined-button>
      <md-menu anchor="list" has-overflow>${item("Print", () => act("print"))}
        ${submenu("Share", ["Copy link", "Send by email"].map((how) => item(how, () => act(how.toLowerCase()))))}
        ${item("Archive completed", () => act("archive completed"))}</md-menu></span>
    <md-fab label="New task" variant="primary" @click=${() => set("_dialog", "new")}></md-fab>
  </div>
  <md-list>${repeat(TASKS.filter(([name]) => !s.deleted.includes(name) && name.toLowerCase().includes(s._search.toLowerCase())), ([name]) => name, task)}</md-list>
  ${dialog(s._dialog === "new", "New task", html`<div class="line">${text("title", "Title")}${select("assignee", "Assign to", ["Dev", "Marta", "Sam"])}</div>
    ${checkbox("urgent", "Urgent")}`, "Create", () => act("create"))}
  ${dialog(s._dialog === "delete", "Delete this task?", `"${s._doomed}" will be gone for everyone.`, "Delete", () => listed("deleted", s._doomed, true))}`);
