import { parseDate, parseTime } from "@internationalized/date";
import * as A from "react-aria-components";
import { createRoot } from "react-dom/client";
import { Combo, Count, Many, Month, Pick, Radios, Segments, Shell, Slide, Text } from "./_parts.jsx";
import { usePage } from "./_state.js";

function Stay() {
  const [s, set, act] = usePage({
    destination: "", from: "2031-05-06", to: "2031-05-09", arrival: "15:00", adults: 2, children: 0, price: [60, 300],
    kind: "Any type", amenities: ["Wi-Fi"], board: "Room only", cancellation: false, pets: false, promo: "",
  });
  const setDates = (range) => { set("from")(range?.start.toString() ?? ""); set("to")(range?.end.toString() ?? ""); };
  return (
    <Shell brand="Wayfare" links={["Flights", "Car hire", "My trips", "Help"]} act={act}>
      <A.Breadcrumbs onAction={(key) => act(`go ${key}`)}>
        {["Home", "Europe", "Stays"].map((name) => <A.Breadcrumb key={name} id={name}><A.Link>{name}</A.Link></A.Breadcrumb>)}
      </A.Breadcrumbs>
      <h1>Find a place to stay</h1>
      <p>Prices include taxes. You pay nothing until you book.</p>
      <div className="columns">
        <div>
          <Combo label="Destination" of={["Bergen", "Berlin", "Bern", "Lisbon", "Ljubljana", "Porto", "Prague", "Seville"]} value={s.destination} onChange={set("destination")} />
          <A.DateRangePicker defaultValue={{ start: parseDate("2031-05-06"), end: parseDate("2031-05-09") }} onChange={setDates}>
            <A.Label>Trip dates</A.Label>
            <A.Group><Segments slot="start" /><span aria-hidden="true">–</span><Segments slot="end" /><A.Button>▼</A.Button></A.Group>
            <A.Popover><A.Dialog><A.RangeCalendar><Month /></A.RangeCalendar></A.Dialog></A.Popover>
          </A.DateRangePicker>
          <A.TimeField defaultValue={parseTime("15:00")} onChange={(time) => set("arrival")(time?.toString().slice(0, 5) ?? "")}>
            <A.Label>Arrival time</A.Label><Segments />
          </A.TimeField>
          <Count label="Adults" maxValue={8} value={s.adults} onChange={set("adults")} />
          <Count label="Children" maxValue={6} value={s.children} onChange={set("children")} />
        </div>
        <div>
          <Slide label="Price per night" thumbs={["Minimum", "Maximum"]} maxValue={400} step={10} value={s.price} onChange={set("price")} />
          <Pick label="Property type" of={["Any type", "Hotel", "Hostel", "Apartment", "Guest house"]} value={s.kind} onChange={set("kind")} />
          <Radios label="Meals" of={["Room only", "Breakfast", "Half board", "Full board"]} value={s.board} onChange={set("board")} />
          <A.Switch isSelected={s.cancellation} onChange={set("cancellation")}>Free cancellation</A.Switch>
          <A.Checkbox isSelected={s.pets} onChange={set("pets")}>I am travelling with a pet</A.Checkbox>
        </div>
        <div>
          <Many label="Amenities" of={["Wi-Fi", "Parking", "Pool", "Sauna", "Kitchen", "Air conditioning"]} value={s.amenities} onChange={set("amenities")} />
          <Text label="Promo code" help="From our newsletter." value={s.promo} onChange={set("promo")} />
          <div className="row"><A.Button onPress={() => act("search")}>Search</A.Button><A.Button onPress={() => act("save search")}>Save search</A.Button></div>
          <p role="status">{s.actions.length > 0 && `Last action: ${s.actions.at(-1)}`}</p>
        </div>
      </div>
    </Shell>
  );
}
createRoot(document.getElementById("app")).render(<Stay />);
