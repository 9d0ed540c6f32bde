import { html } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { act, checkbox, chips, listed, radios, s, segments, select, set, start, text, toggle } from "./_page.js";

const first = {
  name: "", email: "", areas: ["Leith", "Portobello"], type: "Any", bedrooms: "1", rentFrom: 600, rentTo: 1400, furnishing: "Either", features: ["Lift"],
  frequency: "Daily", agents: true, shares: false, push: false, note: "", _area: "",
};

function addArea() {
  if (s._area.trim()) listed("areas", s._area.trim(), true);
  set("_area", "");
}

start("Keyhole", ["Saved homes", "Viewings", "Messages"], first, () => html`
  <h1>Create a rental alert</h1><p>We tell you when a home that fits comes up.</p>
  <div class="line">${text("name", "Alert name")}${text("email", "Email address", "email")}</div>
  <div class="line">
    <md-outlined-text-field label="Add an area" supporting-text="Press Enter to add it" .value=${s._area} @input=${(e) => set("_area", e.target.value)}
      @keydown=${(e) => e.key === "Enter" && addArea()}></md-outlined-text-field>
    <md-chip-set aria-label="Areas" style="flex: 1">${repeat(s.areas, (area) => area, (area) =>
      html`<md-input-chip label=${area} @remove=${(e) => (e.preventDefault(), listed("areas", area, false))}></md-input-chip>`)}</md-chip-set>
  </div>
  <div class="line">${select("type", "Property type", ["Any", "Studio", "Flat", "Terraced house", "Detached house"])}${text("bedrooms", "Minimum bedrooms", "number")}</div>
  <div class="line">Monthly rent
    <md-slider range labeled min="400" max="2400" step="100" value-start="600" value-end="1400" aria-label-start="Minimum rent" aria-label-end="Maximum rent"
      @input=${(e) => (set("rentFrom", e.target.valueStart), set("rentTo", e.target.valueEnd))}></md-slider>£${s.rentFrom} to £${s.rentTo}</div>
  ${radios("furnishing", "Furnishing", ["Furnished", "Unfurnished", "Either"])}
  <h2>Must have</h2>${chips("features", "Must have", ["Balcony", "Bike store", "Garden", "Lift", "Parking", "Pets allowed"])}
  <div class="line">${checkbox("agents", "Include letting agents")}${checkbox("shares", "Include house shares")}</div>
  <div class="line">How often ${segments("frequency", ["Instantly", "Daily", "Weekly"])}</div>
  ${toggle("push", "Push notifications")}
  <div class="line">${text("note", "Note to landlords", "textarea")}</div>
  <div class="line"><md-filled-button @click=${() => act("create alert")}>Create alert</md-filled-button>
    <md-filled-tonal-button @click=${() => act("preview")}>Preview matches</md-filled-tonal-button></div>`);
