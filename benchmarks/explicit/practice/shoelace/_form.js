import "@shoelace-style/shoelace/dist/themes/light.css";
import "@shoelace-style/shoelace/dist/shoelace.js";

export const each = (names, draw) => names.map(draw).join("");
export const slug = (name) => name.toLowerCase().replaceAll(" ", "-"); // An option's value may hold no space.
export const options = (tag, ...names) => each(names, (n) => `<sl-${tag} value="${slug(n)}">${n}</sl-${tag}>`);
export const actions = [];

// Draws the page. Each element with a name is a key of the state, and data-act records a click or a menu choice.
export function draw(title, links, html, more) {
  const app = document.getElementById("app");
  app.innerHTML = `<style>
    body { font-family: sans-serif; margin: 16px 32px } nav, .row { display: flex; gap: 16px; align-items: end; margin-bottom: 14px }
    .row > * { flex: 1 } td, th { padding: 4px 16px; text-align: left }</style>
    <nav><b>${title}</b>${each(links, (l) => `<a href="#" data-act="go ${l}">${l}</a>`)}</nav>${html}`;
  const record = (element) => element && !element.disabled && actions.push(element.dataset.act);
  app.addEventListener("click", (e) => record(e.target.closest("[data-act]:not(sl-menu-item)")));
  app.addEventListener("sl-select", (e) => e.detail.item.dataset.act && record(e.detail.item));
  const read = (e) => (e.matches("sl-checkbox, sl-switch") ? e.checked : e.multiple ? [...e.value].sort() : e.value);
  window.state = () => ({
    ...Object.fromEntries([...app.querySelectorAll("[name]:not(sl-tab-panel)")].map((e) => [e.getAttribute("name"), read(e)])),
    ...more(), actions,
  });
}
