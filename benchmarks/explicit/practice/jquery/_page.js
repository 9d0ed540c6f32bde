import "./_jquery.js";
import "jquery-ui-dist/jquery-ui.js";
import "jquery-ui-dist/jquery-ui.css";
import "./_style.css";

const actions = [];
let atLastAction;
let read;

export const options = (names) => names.map((name) => `<option>${name}</option>`).join("");

export function draw(brand, links, html) {
  $("#app").html(`<nav><b>${brand}</b>${links.map((link) => `<a href="#" data-act="go ${link}">${link}</a>`).join("")}</nav>
    <main>${html}<p id="status" role="status"></p></main>`);
  $(document).on("click", "[data-act]", (event) => { event.preventDefault(); act(event.currentTarget.dataset.act); });
}

const changeable = () => JSON.stringify(Object.entries(read()).filter(([key]) => key[0] !== "_"));

export function act(name) {
  actions.push(name);
  atLastAction = changeable();
  $("#status").text(`Last action: ${name}`);
}

// `_saved` says that nothing has changed since the last action, so a goal can ask for Save to come last.
export function report(reader) {
  read = reader;
  window.state = () => ({ ...read(), actions, _saved: atLastAction === changeable() });
}
