import "./_jquery.js";
import "fomantic-ui-css/semantic.min.js";
import "fomantic-ui-css/semantic.min.css";

export const each = (items, draw) => items.map(draw).join("");
const field = (label, body, id) => `<div class="field"><label ${id ? `for="${id}"` : ""}>${label}</label>${body}</div>`;
const items = (options) => each(options, (o) => `<div class="item" data-value="${o}">${o}</div>`);

export const row = (...fields) => `<div class="equal width fields">${fields.join("")}</div>`;
export const text = (name, label, value = "", more = "") =>
  field(label, `<input id="${name}" name="${name}" value="${value}" ${more}>`, name);
export const area = (name, label, value = "") => field(label, `<textarea rows="2" name="${name}">${value}</textarea>`);
export const dropdown = (name, label, options, value = "", kind = "") =>
  field(label, `<div class="ui fluid ${kind} selection dropdown"><input type="hidden" name="${name}" value="${value}">
    <i class="dropdown icon"></i><div class="default text">Select</div><div class="menu">${items(options)}</div></div>`);
export const select = (name, label, options) =>
  field(label, `<select id="${name}" name="${name}" class="ui selection dropdown">${each(options, (o) => `<option value="${o}">${o}</option>`)}</select>`, name);
export const check = (name, label, on = false, kind = "") =>
  `<div class="field"><div class="ui ${kind} checkbox"><input type="checkbox" name="${name}" ${on ? "checked" : ""}><label>${label}</label></div></div>`;
export const radios = (name, label, options) =>
  `<div class="inline fields"><label>${label}</label>${each(options, (o, i) =>
    `<div class="field"><div class="ui radio checkbox"><input type="radio" name="${name}" value="${o}" ${i ? "" : "checked"}><label>${o}</label></div></div>`)}</div>`;
export const calendar = (name, label, hint) =>
  field(label, `<div class="ui calendar" id="${name}"><div class="ui input left icon"><i class="calendar icon"></i><input placeholder="${hint}"></div></div>`);
export const slider = (name, label, kind = "") => field(label, `<div class="ui labeled ticked ${kind} slider" id="${name}"></div>`);

export const actions = [];
let read, atLastAction;

export function act(name) {
  actions.push(name);
  atLastAction = JSON.stringify(read(), (key, value) => (key[0] === "_" ? undefined : value));
  $.toast({ message: `Done: ${name}`, class: "success", position: "bottom left" });
}

function formValues() {
  const values = {};
  for (const input of document.querySelectorAll("input[name], select[name], textarea[name]")) {
    if (input.type === "checkbox") values[input.name] = input.checked;
    else if ($(input).parent().is(".multiple")) values[input.name] = input.value.split(",").filter(Boolean).sort();
    else if (input.type !== "radio" || input.checked) values[input.name] = input.value;
  }
  return values;
}

export function draw(brand, links, body, more) {
  $("#app").html(`<div class="ui inverted attached menu"><div class="header item">${brand}</div>
    ${each(links, (link) => `<a class="item" href="#" data-act="open ${link}">${link}</a>`)}
    <div class="right menu"><div class="ui dropdown item commands">My account <i class="dropdown icon"></i><div class="menu">
    ${each(["Profile", "Billing history", "Sign out"], (o) => `<div class="item" data-value="${o.toLowerCase()}">${o}</div>`)}
    </div></div></div></div><div class="ui container" style="padding: 20px 0 60px">${body}</div>`);
  $(".ui.checkbox").checkbox();
  $(".selection.dropdown").not(".additions").dropdown();
  $(".additions.dropdown").dropdown({ allowAdditions: true, hideAdditions: false });
  $(".commands").dropdown({
    action(_, value, item) {
      if ($(item).children(".menu").length) return;
      $(item).closest(".commands").dropdown("hide");
      act(value);
    },
  });
  $(document).on("click", "[data-act]", (event) => (event.preventDefault(), act(event.currentTarget.dataset.act)));
  read = () => ({ ...formValues(), ...more(), actions });
  // `_saved` says that nothing has changed since the last action, so a goal can ask for Save to come last.
  window.state = () => ({
    ...read(),
    _saved: atLastAction === JSON.stringify(read(), (key, value) => (key[0] === "_" ? undefined : value)),
  });
}

export function day(id) {
  const date = $(id).calendar("get date");
  return date ? date.toLocaleDateString("sv") : "";
}
