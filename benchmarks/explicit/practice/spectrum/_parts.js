import "@spectrum-web-components/theme/sp-theme.js";
import "@spectrum-web-components/theme/src/themes.js";
import "@spectrum-web-components/action-button/sp-action-button.js";
import "@spectrum-web-components/action-group/sp-action-group.js";
import "@spectrum-web-components/action-menu/sp-action-menu.js";
import "@spectrum-web-components/button/sp-button.js";
import "@spectrum-web-components/checkbox/sp-checkbox.js";
import "@spectrum-web-components/field-label/sp-field-label.js";
import "@spectrum-web-components/menu/sp-menu.js";
import "@spectrum-web-components/menu/sp-menu-item.js";
import "@spectrum-web-components/picker/sp-picker.js";
import "@spectrum-web-components/switch/sp-switch.js";
import "@spectrum-web-components/textfield/sp-textfield.js";

export const actions = [];
export const $ = (id) => document.getElementById(id);
export const each = (values, html) => values.map(html).join("");
export const items = (values) => each(values, (v) => `<sp-menu-item value="${v}">${v}</sp-menu-item>`);
export const field = (id, label, tag, attributes = "", inner = "") =>
  `<div><sp-field-label for="${id}">${label}</sp-field-label><${tag} id="${id}" ${attributes}>${inner}</${tag}></div>`;

export function draw(brand, links, html) {
  $("app").innerHTML = `
    <style>
      body { margin: 0; } main { padding: 0 24px 24px; }
      nav { display: flex; gap: 18px; padding: 10px 24px; background: #e8e8e8; }
      .row { display: flex; flex-wrap: wrap; gap: 20px; align-items: end; margin: 12px 0; }
      .columns { display: flex; gap: 32px; } .columns > :last-child { flex: 1; }
    </style>
    <sp-theme system="spectrum" color="light" scale="medium">
      <nav><b>${brand}</b>${each(links, (l) => `<a href="#${l}" data-action="go ${l}">${l}</a>`)}</nav>
      <main>${html}</main>
    </sp-theme>`;
  for (const control of document.querySelectorAll("[data-action]")) {
    control.addEventListener("click", () => actions.push(control.dataset.action));
  }
}
