import { draw, each, options } from "./_form.js";

draw("Hotel Miramar", ["Rooms", "Dining", "Spa", "Contact"], `
  <h2>Reserve your stay</h2>
  <sl-tab-group>
    ${each(["Stay", "Guest", "Feedback"], (t) => `<sl-tab slot="nav" panel="${t}">${t}</sl-tab>`)}
    <sl-tab-panel name="Stay">
      <div class="row">
        <sl-input name="arrive" type="date" label="Check-in"></sl-input><sl-input name="leave" type="date" label="Check-out"></sl-input>
        <sl-input name="adults" type="number" label="Adults" value="2"></sl-input><sl-input name="children" type="number" label="Children" value="0"></sl-input>
      </div>
      <div class="row">
        <sl-select name="room" label="Room type" value="double" hoist>${options("option", "Single", "Double", "Double deluxe", "Junior suite")}</sl-select>
        <sl-select name="extras" label="Extras" multiple clearable hoist>${options("option", "Airport transfer", "Cot", "Late checkout", "Parking")}</sl-select>
        <sl-radio-group name="board" label="Meals" value="room-only">${options("radio-button", "Room only", "Breakfast", "Half board")}</sl-radio-group>
      </div>
      <sl-details summary="Room preferences"><div class="row">
        <sl-radio-group name="view" label="View" value="any">${options("radio", "Any", "Garden", "Sea")}</sl-radio-group>
        <sl-range name="floor" label="Lowest floor" min="0" max="12"></sl-range><sl-checkbox name="quiet">Away from the lift</sl-checkbox>
      </div></sl-details>
      <sl-details summary="Cancellation policy">Free until 48 hours before you arrive. After that we charge the first night.</sl-details>
    </sl-tab-panel>
    <sl-tab-panel name="Guest">
      <div class="row"><sl-input name="guest" label="Full name" required></sl-input>
        <sl-input name="email" type="email" label="Email"></sl-input><sl-input name="mobile" placeholder="Mobile number"></sl-input></div>
      <sl-textarea name="requests" label="Special requests" rows="2" help-text="We will do our best, but cannot promise."></sl-textarea>
      <p><sl-switch name="offers" checked>Email me offers</sl-switch></p><sl-checkbox name="terms">I accept the booking terms</sl-checkbox>
    </sl-tab-panel>
    <sl-tab-panel name="Feedback"><p>Stayed with us before? Tell us how it went.</p>
      ${each(["Cleanliness", "Service", "Location"], (r) => `<p>${r} <sl-rating name="${r}" label="${r}"></sl-rating></p>`)}
      <sl-button data-act="review">Send review</sl-button>
    </sl-tab-panel>
  </sl-tab-group>
  <sl-button data-act="availability">Check availability</sl-button> <sl-button variant="primary" data-act="book">Book now</sl-button>`,
() => ({ _tab: document.querySelector("sl-tab[active]")?.panel ?? "Stay" }));
