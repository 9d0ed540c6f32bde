import "bootstrap";
import "bootstrap/dist/css/bootstrap.min.css";

export const $ = (selector) => document.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const each = (items, draw) => items.map(draw).join("");
export const options = (...names) => each(names, (name) => `<option>${name}</option>`);
export const actions = [];

export function did(action) {
  actions.push(action);
  $("#status").textContent = `Done: ${action}`;
}

export const field = (name, label, attributes = "") => `<div class="col mb-3">
  <label class="form-label" for="${name}">${label}</label><input class="form-control" id="${name}" name="${name}" ${attributes}></div>`;
export const list = (name, label, ...names) => `<div class="col mb-3">
  <label class="form-label" for="${name}">${label}</label><select class="form-select" id="${name}" name="${name}">${options(...names)}</select></div>`;
export const check = (name, label, attributes = "") => `<div class="form-check ${attributes.includes("switch") ? "form-switch" : ""} mb-2">
  <input class="form-check-input" type="checkbox" id="${name}" name="${name}" ${attributes}><label class="form-check-label" for="${name}">${label}</label></div>`;

export function drawPage(main) {
  const links = each(["Dashboard", "Products", "Customers"], (name) => `<li class="nav-item"><a class="nav-link" href="#${name}">${name}</a></li>`);
  const account = each(["Profile", "Switch shop", "Sign out"], (name) => `<li><a class="dropdown-item" href="#" data-does="${name.toLowerCase()}">${name}</a></li>`);
  $("#app").innerHTML = `<nav class="navbar navbar-expand bg-dark" data-bs-theme="dark"><div class="container">
    <a class="navbar-brand" href="#">Stallholder</a><ul class="navbar-nav me-auto">${links}</ul>
    <ul class="navbar-nav"><li class="nav-item dropdown">
      <a class="nav-link dropdown-toggle" href="#" role="button" data-bs-toggle="dropdown" aria-expanded="false">Robin</a>
      <ul class="dropdown-menu dropdown-menu-end">${account}</ul></li></ul>
  </div></nav><main class="container py-3">${main}<p id="status" class="text-success mt-3" role="status"></p></main>`;
  $("#app").addEventListener("click", ({ target }) => target.dataset.does && did(target.dataset.does));
}

/** The values of the named controls. */
export function fieldsOf(within) {
  const fields = all("[name]:not([type=radio]), [name]:checked", within);
  return Object.fromEntries(fields.map((each) => [each.name, each.type === "checkbox" ? each.checked : each.value]));
}
