import { html } from "lit";
import { act, checkbox, chips, dialog, radios, s, segments, select, set, slider, start, tabs, text, toggle } from "./_page.js";

const first = {
  mode: "Heat", day: 20, night: 16, fan: "Auto", eco: false, window: true, days: ["Fri", "Mon", "Thu", "Tue", "Wed"], wake: "06:30", sleep: "22:30",
  awayFrom: "", awayUntil: "", water: false, name: "Hallway", room: "Hall", unit: "Celsius", lock: false, voice: false, _tab: "Climate", _dialog: "",
};

start("Hearth", ["Rooms", "Energy", "Help"], first, () => html`
  <h1>Thermostat</h1><p>It is 19 °C inside and 6 °C outside.</p>
  ${tabs({
    Climate: html`<div class="line">Mode ${segments("mode", ["Heat", "Cool", "Off"])}</div>
      ${slider("day", "Day temperature", 10, 28)}${slider("night", "Night temperature", 10, 28)}
      <div class="line">${select("fan", "Fan speed", ["Auto", "Low", "Medium", "High"])}</div>
      ${toggle("eco", "Eco mode")}${toggle("window", "Open window detection")}`,
    Schedule: html`<h2>Repeat on</h2>${chips("days", "Repeat on", ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"])}
      <div class="line">${text("wake", "Wake time", "time")}${text("sleep", "Sleep time", "time")}</div>
      <h2>Holiday</h2><div class="line">${text("awayFrom", "Away from", "date")}${text("awayUntil", "Away until", "date")}</div>
      ${checkbox("water", "Keep hot water on while away")}`,
    Device: html`<div class="line">${text("name", "Device name")}${select("room", "Room", ["Bedroom", "Guest bedroom", "Hall", "Kitchen", "Living room"])}</div>
      ${radios("unit", "Units", ["Celsius", "Fahrenheit"])}${toggle("lock", "Child lock")}${toggle("voice", "Voice control (needs a hub)", true)}
      <md-outlined-button @click=${() => set("_dialog", "restart")}>Restart device</md-outlined-button>`,
  })}
  <div class="line"><md-filled-button @click=${() => act("apply")}>Apply</md-filled-button>
    <md-outlined-button @click=${() => act("apply to all")}>Apply to all rooms</md-outlined-button></div>
  ${dialog(s._dialog === "restart", "Restart the thermostat?", "Heating stops for about a minute.", "Restart", () => act("restart"))}`);
