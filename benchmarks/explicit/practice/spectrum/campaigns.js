import { $, actions, draw, each, field, items } from "./_parts.js";
import "@spectrum-web-components/dialog/sp-dialog-wrapper.js";
import "@spectrum-web-components/overlay/overlay-trigger.js";
import "@spectrum-web-components/search/sp-search.js";
import "@spectrum-web-components/sidenav/sp-sidenav.js";
import "@spectrum-web-components/sidenav/sp-sidenav-item.js";
import "@spectrum-web-components/table/elements.js";

const CAMPAIGNS = [["Winter sale", "Email", "Dana"], ["Winter recap", "Social", "Ravi"], ["Loyalty bonus", "Email", "Ravi"], ["Store opening", "Display", "Mei"]];
const folder = (name, inner = "") => `<sp-sidenav-item value="${name}" label="${name}">${inner}</sp-sidenav-item>`;

draw("Beacon", ["Audiences", "Assets", "Reports"], `
  <h1>Campaigns</h1>
  <div class="columns">
    <sp-sidenav id="folder" variant="multilevel" value="Everything" label="Folders">
      ${folder("Everything")}${folder("Retail", folder("Outlets") + folder("Flagships"))}${folder("Online", folder("Marketplace") + folder("Web shop"))}
    </sp-sidenav>
    <div>
      <div class="row">
        <sp-search id="search" label="Search campaigns" placeholder="Search campaigns"></sp-search>
        ${field("period", "Period", "sp-picker", 'value="Last 7 days"', items(["Today", "Last 7 days", "Last 30 days", "This year"]))}
        <sp-action-group id="metric" selects="single" selected='["Clicks"]' compact label="Metric">
          ${each(["Clicks", "Views", "Revenue"], (m) => `<sp-action-button value="${m}">${m}</sp-action-button>`)}
        </sp-action-group>
        <sp-action-menu label="Tools">
          <span slot="label">Tools</span>
          <sp-menu-item data-action="import">Import list</sp-menu-item>
          <sp-menu-item>Download<sp-menu slot="submenu" id="download">${items(["CSV", "Excel", "PDF"])}</sp-menu></sp-menu-item>
        </sp-action-menu>
      </div>
      <sp-table id="table" selects="multiple">
        <sp-table-head>${each(["Name", "Channel", "Owner", "Actions"], (c) => `<sp-table-head-cell>${c}</sp-table-head-cell>`)}</sp-table-head>
        <sp-table-body>${each(CAMPAIGNS, (row) => `
          <sp-table-row value="${row[0]}">
            ${each(row, (cell) => `<sp-table-cell>${cell}</sp-table-cell>`)}
            <sp-table-cell><sp-action-menu quiet size="s" label="More actions">
              ${each(["Duplicate", "Pause", "Send test"], (a) => `<sp-menu-item data-action="${a} ${row[0]}">${a}</sp-menu-item>`)}
            </sp-action-menu></sp-table-cell>
          </sp-table-row>`)}
        </sp-table-body>
      </sp-table>
      <p>Archived campaigns stop sending at once.</p>
      <div class="row">
        <overlay-trigger type="modal" triggered-by="click">
          <sp-button slot="trigger">New campaign</sp-button>
          <sp-dialog-wrapper id="dialog" slot="click-content" headline="Create a campaign" confirm-label="Create" cancel-label="Cancel" underlay>
            ${field("title", "Campaign name", "sp-textfield")}
            ${field("channel", "Channel", "sp-picker", 'value="Email"', items(["Email", "Social", "Display"]))}
            <sp-checkbox id="track">Track opens</sp-checkbox>
          </sp-dialog-wrapper>
        </overlay-trigger>
        <sp-button variant="secondary" data-action="archive">Archive selected</sp-button>
        <sp-switch id="digest" checked>Weekly digest</sp-switch>
        <sp-checkbox id="alerts">Budget alerts</sp-checkbox>
      </div>
    </div>
  </div>`);

const created = [];
const close = () => $("dialog").dispatchEvent(new Event("close", { bubbles: true, composed: true }));
$("dialog").addEventListener("cancel", close);
$("dialog").addEventListener("confirm", () => {
  created.push({ name: $("title").value, channel: $("channel").value, track: $("track").checked });
  close();
});
$("download").addEventListener("change", (event) => actions.push(`download ${event.target.value}`));
// A click on a row's menu is not meant to select the row.
for (const menu of $("table").querySelectorAll("sp-action-menu")) {
  for (const kind of ["click", "change"]) menu.addEventListener(kind, (event) => event.stopPropagation());
}
$("search").addEventListener("submit", (event) => event.preventDefault());
$("search").addEventListener("input", () => {
  for (const row of $("table").querySelectorAll("sp-table-row")) {
    row.style.display = row.value.toLowerCase().includes($("search").value.toLowerCase()) ? "" : "none";
  }
});

window.state = () => ({
  selected: [...$("table").selected].sort(),
  period: $("period").value,
  metric: $("metric").selected[0],
  digest: $("digest").checked,
  alerts: $("alerts").checked,
  created,
  actions,
  _search: $("search").value,
  _folder: $("folder").value,
});
