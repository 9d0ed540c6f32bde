import "@material/web/all.js";
import "@material/web/labs/segmentedbutton/outlined-segmented-button.js";
import "@material/web/labs/segmentedbuttonset/outlined-segmented-button-set.js";
import { html, render } from "lit";
import "./_style.css";

export const s = { actions: [], _saved: false };
let redraw;

// `_saved` says that nothing has changed since the last action, so a goal can ask for Save to come last.
export function set(key, value) {
  s[key] = value;
  s._saved &&= key[0] === "_";
  redraw();
}

export function act(name, changes) {
  Object.assign(s, changes, { actions: [...s.actions, name], _saved: true });
  redraw();
}

export const listed = (key, item, on) => set(key, on ? [...new Set([...s[key], item])].sort() : s[key].filter((other) => other !== item));

export const text = (key, label, type = "text") =>
  html`<md-outlined-text-field label=${label} type=${type} .value=${s[key]} @input=${(e) => set(key, e.target.value)}></md-outlined-text-field>`;
export const select = (key, label, options) =>
  html`<md-outlined-select label=${label} @change=${(e) => set(key, e.target.value)}>${options.map((o) =>
    html`<md-select-option value=${o} ?selected=${s[key] === o}><div slot="headline">${o}</div></md-select-option>`)}</md-outlined-select>`;
export const checkbox = (key, label) =>
  html`<label><md-checkbox aria-label=${label} ?checked=${s[key]} @change=${(e) => set(key, e.target.checked)}></md-checkbox>${label}</label>`;
export const toggle = (key, label, disabled = false) =>
  html`<label class="setting">${label}<md-switch ?disabled=${disabled} ?selected=${s[key]} @change=${(e) => set(key, e.target.selected)}></md-switch></label>`;
export const radios = (key, label, options) =>
  html`<div class="line" role="radiogroup" aria-label=${label}><b>${label}</b>${options.map((o, i) =>
    html`<md-radio id="${key}${i}" name=${key} aria-label=${o} ?checked=${s[key] === o} @change=${() => set(key, o)}></md-radio><label for="${key}${i}">${o}</label>`)}</div>`;
export const slider = (key, label, min, max, step = 1) =>
  html`<div class="line">${label}<md-slider labeled aria-label=${label} min=${min} max=${max} step=${step} .value=${s[key]} @input=${(e) => set(key, e.target.value)}></md-slider>${s[key]}</div>`;
export const chips = (key, label, options) =>
  html`<md-chip-set aria-label=${label}>${options.map((o) =>
    html`<md-filter-chip label=${o} ?selected=${s[key].includes(o)} @click=${() => listed(key, o, !s[key].includes(o))}></md-filter-chip>`)}</md-chip-set>`;
export const segments = (key, options) =>
  html`<md-outlined-segmented-button-set style="width: 420px" @segmented-button-set-selection=${(e) => set(key, options[e.detail.index])}>${options.map((o) =>
    html`<md-outlined-segmented-button label=${o} ?selected=${s[key] === o}></md-outlined-segmented-button>`)}</md-outlined-segmented-button-set>`;
export const tabs = (panels) =>
  html`<md-tabs @change=${(e) => set("_tab", Object.keys(panels)[e.target.activeTabIndex])}>${Object.keys(panels).map((name) =>
    html`<md-primary-tab>${name}</md-primary-tab>`)}</md-tabs>
    ${Object.entries(panels).map(([name, panel]) => html`<div role="tabpanel" aria-label=${name} ?hidden=${name !== s._tab}>${panel}</div>`)}`;
export const item = (label, run) => html`<md-menu-item @click=${run}><div slot="headline">${label}</div></md-menu-item>`;
export const submenu = (label, items) =>
  html`<md-sub-menu><md-menu-item slot="item"><div slot="headline">${label}</div><span slot="end" aria-hidden="true">▸</span></md-menu-item><md-menu slot="menu">${items}</md-menu></md-sub-menu>`;
export const dialog = (open, title, content, label, confirm) =>
  html`<md-dialog ?open=${open} @closed=${() => set("_dialog", "")}><div slot="headline">${title}</div><div slot="content">${content}</div>
    <div slot="actions"><md-text-button @click=${() => set("_dialog", "")}>Cancel</md-text-button>
    <md-text-button @click=${() => (confirm(), set("_dialog", ""))}>${label}</md-text-button></div></md-dialog>`;

export function start(brand, links, first, body) {
  Object.assign(s, first);
  redraw = () => render(html`<header><b>${brand}</b>${links.map((link) => html`<md-text-button @click=${() => act(`open ${link}`)}>${link}</md-text-button>`)}</header>
    <main>${body()}<p role="status">${s._saved ? `Done: ${s.actions.at(-1)}` : ""}</p></main>`, document.getElementById("app"));
  redraw();
  window.state = () => s;
}
