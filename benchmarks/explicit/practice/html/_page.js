import "./_style.css";

export const $ = (selector) => document.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const each = (items, draw) => items.map(draw).join("");
export const options = (...names) => each(names, (name) => `<option>${name}</option>`);
export const actions = [];

export function did(action) {
  actions.push(action);
  $("#status").textContent = `Done: ${action}`;
}

export function drawPage(brand, links, main) {
  const anchors = each(links, (link) => `<a href="#${link.toLowerCase().replaceAll(" ", "-")}">${link}</a> `);
  $("#app").innerHTML = `<header><b>${brand}</b><nav class="row">${anchors}</nav></header>
    <main>${main}<p id="status" role="status"></p></main>`;
  for (const button of all("[data-does]")) button.onclick = () => did(button.dataset.does);
}

/** The values of the named native controls. */
export function fieldsOf(within) {
  const values = {};
  for (const field of all("[name]:is(input, select, textarea)", within)) {
    if (field.type === "radio") values[field.name] = field.checked ? field.value : (values[field.name] ?? "");
    else if (field.type === "checkbox") values[field.name] = field.checked;
    else if (field.multiple) values[field.name] = [...field.selectedOptions].map((option) => option.value);
    else values[field.name] = field.value;
  }
  return values;
}
