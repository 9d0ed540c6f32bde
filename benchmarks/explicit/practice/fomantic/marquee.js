import { act, area, calendar, check, day, draw, dropdown, each, radios, row, select, slider, text } from "./_page.js";

const STEPS = [["Event", "When and where"], ["Equipment", "What you need"], ["Contact", "Who we should call"]];
const VENUES = ["Ashdown Barn", "Ashford Cricket Club", "Holly Lodge", "Holme Park", "Millbrook Farm", "Riverside Meadow"];
let step = 0;

draw("Canvas &amp; Pole", ["Gallery", "Prices", "Contact us"], `
  <h1 class="ui header">Get a marquee quote<div class="sub header">We answer within one working day.</div></h1>
  <div class="ui three ordered top attached steps">${each(STEPS, ([title, about]) =>
    `<a class="step"><div class="content"><div class="title">${title}</div><div class="description">${about}</div></div></a>`)}</div>
  <div class="ui form attached segment">
    <section>
      ${row(text("event", "Event name"), select("occasion", "Occasion", ["Birthday", "Wedding", "Wedding anniversary", "Company party", "Festival"]), text("guests", "Guests", "40", 'type="number"'))}
      ${row(calendar("from", "Hire from", "Start"), calendar("until", "Hire until", "End"))}
      <div class="field"><label>Venue</label><div class="ui search" id="venues"><div class="ui icon input">
        <input class="prompt" name="venue" placeholder="Search venues..."><i class="search icon"></i></div><div class="results"></div></div></div>
      ${radios("ground", "Ground", ["Grass", "Gravel", "Concrete"])}
      ${check("power", "Mains power on site", true)}${check("water", "Running water on site")}
    </section>
    <section>
      ${row(dropdown("style", "Marquee style", ["Clearspan", "Traditional pole", "Stretch tent", "Tipi"], "Clearspan"),
        dropdown("extras", "Extras", ["Bar counter", "Dance floor", "Fairy lights", "Flood lights", "Heaters", "Stage"], "Heaters", "multiple"))}
      ${slider("tables", "Round tables")}
      ${check("lining", "Ivory lining", false, "toggle")}${check("waiver", "Damage waiver", true, "toggle")}
    </section>
    <section>
      ${row(text("name", "Full name"), text("email", "Email"), text("phone", "Phone"))}
      ${area("notes", "Anything else?")}${check("terms", "I accept the hire terms")}
      <div class="ui negative hidden message">Please accept the hire terms first.</div>
    </section>
  </div>
  <div class="ui bottom attached secondary segment"><button class="ui button" id="back">Back</button>
    <button class="ui primary button" id="next">Next</button><button class="ui positive button" id="send">Request quote</button>
    <button class="ui basic right floated button" data-act="save for later">Save for later</button></div>`,
  () => ({ from: day("#from"), until: day("#until"), tables: $("#tables").slider("get value"), _step: STEPS[step][0] }));

function show(index) {
  step = index;
  $(".step").each((i, el) => void $(el).toggleClass("active", i === step).toggleClass("completed", i < step));
  $("section").hide().eq(step).show();
  $("#back").prop("disabled", !step);
  $("#next").toggle(step < 2);
  $("#send").toggle(step === 2);
  $("#tables").slider("resync");
}

const initialDate = new Date(2027, 5, 1);
$("#from").calendar({ type: "date", initialDate, endCalendar: $("#until") });
$("#until").calendar({ type: "date", initialDate, startCalendar: $("#from") });
$("#venues").search({ source: VENUES.map((title) => ({ title })) });
$("#tables").slider({ min: 0, max: 12, start: 5 });
$(".step").on("click", (event) => show($(event.currentTarget).index()));
$("#back").on("click", () => show(step - 1));
$("#next").on("click", () => show(step + 1));
$("#send").on("click", () => {
  const accepted = $("[name=terms]").prop("checked");
  $(".negative.message").toggleClass("hidden", accepted);
  if (accepted) act("request quote");
});
show(0);
