import { act, draw, options, report } from "./_page.js";

const choices = (type, name, labels) => labels.map((label, i) => `<label for="${name}${i}">${label}</label><input type="${type}" name="${name}" id="${name}${i}" value="${label}">`).join("");
const checked = (name) => $(`[name=${name}]:checked`).map((_, input) => input.value).get();

draw("Roadrunner Vans", ["Fleet", "Offers", "Contact"], `
  <h1>Get a quote</h1>
  <div class="columns">
    <div id="tabs" style="flex: 2">
      <ul><li><a href="#trip">Trip</a></li><li><a href="#vehicle">Vehicle</a></li><li><a href="#route">Route</a></li></ul>
      <div id="trip">
        <div class="field"><label for="city">Pick-up city</label><input id="city"> <small>Start typing to see our depots.</small></div>
        <div class="field"><label for="from">Pick-up date</label><input id="from" value="07/07/2031"></div>
        <div class="field"><label for="to">Return date</label><input id="to" value="07/10/2031"></div>
        <div class="field"><label for="drivers">Drivers</label><input id="drivers" value="1" size="4"></div>
        <div class="field"><span class="caption">Miles per day: <span id="shown">100</span></span><div id="miles"></div></div>
      </div>
      <div id="vehicle">
        <div class="field"><label for="size">Van size</label><select id="size">${options(["Small", "Medium", "Long wheelbase", "Luton box", "Minibus"])}</select></div>
        <fieldset id="gears"><legend>Gearbox</legend>${choices("radio", "gear", ["Manual", "Automatic"])}</fieldset>
        <fieldset id="extras"><legend>Extras</legend>${choices("checkbox", "extra", ["Sat nav", "Roof rack", "Tow bar", "Trolley"])}</fieldset>
      </div>
      <div id="route">
        <p>Drag the stops into the order in which you will visit them.</p>
        <ul id="stops">${["Warehouse", "Old flat", "Storage unit", "New house"].map((stop) => `<li class="ui-state-default">${stop}</li>`).join("")}</ul>
      </div>
    </div>
    <div>
      <div id="more">
        <h3>Your details</h3>
        <div><div class="field"><label for="name">Full name</label><input id="name"></div><div class="field"><label>Phone</label><input id="phone"></div></div>
        <h3>Insurance</h3>
        <div><label><input type="checkbox" id="waiver"> Damage waiver</label><br><label><input type="checkbox" id="tyres" checked> Tyre and glass cover</label></div>
        <h3>Notes for the depot</h3>
        <div><textarea id="notes" placeholder="Anything we should know?"></textarea></div>
      </div>
      <p><button data-act="quote">Get quote</button> <button id="call">Request a call</button></p>
    </div>
  </div>
  <div id="ask" title="Request a call"><label for="when">Best time</label> <select id="when">${options(["Morning", "Afternoon", "Evening"])}</select></div>`);

$("#gear0").prop("checked", true);
$("#city").autocomplete({ source: ["Bath", "Birmingham", "Brighton", "Bristol", "Leeds", "Leicester", "Liverpool", "Manchester", "Newcastle", "Newport"] });
$("#from, #to").datepicker();
$("#drivers").spinner({ min: 1, max: 5 });
$("#miles").slider({ min: 50, max: 300, step: 25, value: 100, change: show, slide: show });
$("#size").selectmenu();
$("#gears, #extras").controlgroup();
$("#stops").sortable({ tolerance: "pointer" });
$("#tabs").tabs();
$("#more").accordion({ heightStyle: "content" });
$("main button").button();
const close = () => $("#ask").dialog("close");
$("#ask").dialog({ autoOpen: false, modal: true, buttons: { Send: () => { act(`call ${$("#when").val()}`); close(); }, Cancel: close } });
$("#call").on("click", () => $("#ask").dialog("open"));

function show(_, { value }) {
  $("#shown").text(value);
}

report(() => ({
  ...Object.fromEntries(["city", "from", "to", "size", "name", "phone", "notes"].map((id) => [id, $(`#${id}`).val()])),
  drivers: $("#drivers").spinner("value"), miles: $("#miles").slider("value"), gearbox: checked("gear")[0], extras: checked("extra"),
  stops: $("#stops li").map((_, stop) => stop.textContent).get(), waiver: $("#waiver").prop("checked"), tyres: $("#tyres").prop("checked"),
}));
