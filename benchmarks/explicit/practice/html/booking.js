// Native controls only.
import { $, actions, did, drawPage, each, fieldsOf, options } from "./_page.js";

const address = (kind) => `<fieldset><legend>${kind} address</legend><div class="row">
  <label>Street <input name="${kind.toLowerCase()}Street"></label>
  <label>City <input name="${kind.toLowerCase()}City"></label>
  <label>Postcode <input name="${kind.toLowerCase()}Postcode" size="8"></label>
  <label>Floor <select name="${kind.toLowerCase()}Floor">${options("Ground", "First", "Second", "Third or higher")}</select></label>
</div></fieldset>`;
const yesOrNo = (name, question) => `<div class="row"><span>${question}</span>
  ${each(["Yes", "No"], (value) => `<label><input type="radio" name="${name}" value="${value}"> ${value}</label>`)}</div>`;

drawPage("Tortoise Removals", ["Prices", "Storage", "My bookings", "Contact us"], `
<h1>Book a move</h1>
<p>Tell us about your move, and we will send a fixed quote within a day.</p>
<form>
  <div class="row">
    <label for="first">First name</label><input id="first" name="first">
    <label for="last">Last name</label><input id="last" name="last">
  </div>
  <div class="row">
    <label>E-mail address * <input type="email" name="email" required></label>
    <input type="tel" name="phone" placeholder="Mobile number">
  </div>
  ${address("Pickup")}${address("Delivery")}
  <div class="row">
    <label>Moving date <input type="date" name="date"></label>
    <label>Start time <input type="time" name="time"></label>
    <label>Number of boxes <input type="number" name="boxes" min="0" max="200" value="10"></label>
  </div>
  <fieldset><legend>Van size</legend>
    ${each(["Small", "Medium", "Large", "Extra large"], (size) =>
      `<label><input type="radio" name="van" value="${size}" ${size === "Medium" ? "checked" : ""}> ${size}</label> `)}
  </fieldset>
  ${yesOrNo("lift", "Is there a lift?")}${yesOrNo("parking", "Can we park outside?")}
  <div class="row">
    <label><input type="checkbox" name="packing"> Packing service</label>
    <label><input type="checkbox" name="unpacking"> Unpacking service</label>
    <label><input type="checkbox" name="piano" disabled> Piano transport</label>
    <input type="checkbox" name="offers" checked><span>Send me offers by e-mail</span>
  </div>
  <details><summary>Insurance and bulky items</summary><div class="row">
    <label>Cover (thousand euros) <input type="range" name="cover" min="0" max="50" step="5" value="10"></label>
    <label>Bulky items <select name="bulky" multiple>${options("Bed", "Fridge", "Sofa", "Wardrobe", "Washing machine")}</select></label>
  </div></details>
  <div class="row"><div>Notes for the crew<br><textarea name="notes" cols="60"></textarea></div></div>
  <label><input type="checkbox" name="terms" required> I accept the <a href="#terms">terms of carriage</a></label>
  <div class="row">
    <input type="submit" value="Request quote">
    <button type="button" data-does="save draft">Save draft</button>
    <button type="reset">Clear form</button>
  </div>
</form>`);

$("form").onsubmit = (event) => {
  event.preventDefault();
  did("request quote");
};
window.state = () => ({ ...fieldsOf($("form")), actions, _link: location.hash });
