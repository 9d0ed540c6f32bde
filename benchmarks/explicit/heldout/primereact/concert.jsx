import { AutoComplete } from "primereact/autocomplete";
import { Button } from "primereact/button";
import { Calendar } from "primereact/calendar";
import { Checkbox } from "primereact/checkbox";
import { Chips } from "primereact/chips";
import { Dropdown } from "primereact/dropdown";
import { InputNumber } from "primereact/inputnumber";
import { InputSwitch } from "primereact/inputswitch";
import { InputText } from "primereact/inputtext";
import { InputTextarea } from "primereact/inputtextarea";
import { MultiSelect } from "primereact/multiselect";
import { RadioButton } from "primereact/radiobutton";
import { SelectButton } from "primereact/selectbutton";
import { Slider } from "primereact/slider";
import { TabPanel, TabView } from "primereact/tabview";
import { useState } from "react";
import { Beside, Field, Row, Shell, mount } from "./_shell.jsx";
import { useStore } from "./_store.jsx";

const VENUES = ["Assembly Rooms", "Corn Exchange", "Cornmarket Hall", "Old Tramshed", "St Brannock's Church", "Town Hall"];

function Concert() {
  const { values, set, act, commit, notice } = useStore({
    title: "Spring concert", subtitle: "", genre: "Classical", venue: "", date: new Date(2027, 3, 10), description: "",
    adult: 18, child: 8, limit: 6, seating: "Reserved", refunds: "No refunds", waitlist: false, door: true, held: 10,
    channels: ["Newsletter"], keywords: ["choir"], contact: "", featured: false, remaining: true, _tab: 0,
  });
  const [venues, setVenues] = useState([]);
  const bind = (key) => ({ value: values[key], onChange: (e) => set(key, e.value) });
  const text = (key, label) => <Field id={key} label={label}><InputText id={key} value={values[key]} onChange={(e) => set(key, e.target.value)} /></Field>;
  const number = (key, label, more) => <Field id={key} label={label}><InputNumber inputId={key} value={values[key]} onValueChange={(e) => set(key, e.value)} onChange={(e) => set(key, e.value)} {...more} /></Field>;
  const toggle = (key, label) => <Beside id={key} label={label}><InputSwitch inputId={key} checked={values[key]} onChange={(e) => set(key, e.value)} /></Beside>;
  const tick = (key, label) => <Beside id={key} label={label}><Checkbox inputId={key} checked={values[key]} onChange={(e) => set(key, e.checked)} /></Beside>;
  const menu = ["Events", "Box office", "Audience", "Help"].map((label) => ({ label, command: () => act(`go ${label}`, `Opening ${label}…`) }));
  return (
    <Shell brand="Front Row" menu={menu} title="Edit event" help="Nobody can buy tickets until the event is published." notice={notice}>
      <TabView activeIndex={values._tab} onTabChange={(e) => set("_tab", e.index)}>
        <TabPanel header="Details">
          <Row>{text("title", "Title")}{text("subtitle", "Subtitle")}
            <Field id="genre" label="Genre"><Dropdown inputId="genre" options={["Classical", "Folk", "Jazz", "Opera", "Rock", "World"]} {...bind("genre")} /></Field>
          </Row>
          <Row>
            <Field id="venue" label="Venue"><AutoComplete inputId="venue" suggestions={venues} completeMethod={(e) => setVenues(VENUES.filter((v) => v.toLowerCase().includes(e.query.toLowerCase())))} {...bind("venue")} /></Field>
            <Field id="date" label="Date"><Calendar inputId="date" showIcon placeholder="mm/dd/yyyy" {...bind("date")} /></Field>
          </Row>
          <Field id="description" label="Description"><InputTextarea id="description" rows={3} value={values.description} onChange={(e) => set("description", e.target.value)} /></Field>
        </TabPanel>
        <TabPanel header="Tickets">
          <Row>{number("adult", "Adult price")}{number("child", "Child price")}{number("limit", "Max tickets per order", { showButtons: true, min: 1, max: 20 })}</Row>
          <Row>
            <Field label="Seating"><SelectButton allowEmpty={false} options={["Reserved", "Unreserved", "Standing"]} {...bind("seating")} /></Field>
            <Field label={<span id="held">Seats held back: {values.held}%</span>}><Slider ariaLabelledBy="held" step={5} max={50} style={{ margin: "16px 0" }} {...bind("held")} /></Field>
          </Row>
          <h4>Refund policy</h4>
          <Row>{["No refunds", "Up to 7 days before", "Up to 24 hours before"].map((r, i) => (
            <Beside key={r} id={`r${i}`} label={r}><RadioButton inputId={`r${i}`} name="refunds" checked={values.refunds === r} onChange={() => set("refunds", r)} /></Beside>
          ))}</Row>
          <Row>{toggle("waitlist", "Waiting list")}{toggle("door", "Sell at the door")}</Row>
        </TabPanel>
        <TabPanel header="Promotion">
          <Row>
            <Field id="channels" label="Channels"><MultiSelect inputId="channels" options={["Facebook", "Instagram", "Local radio", "Newsletter", "Posters"]} {...bind("channels")} /></Field>
            <Field id="keywords" label="Keywords"><Chips inputId="keywords" {...bind("keywords")} /></Field>
            {text("contact", "Press contact email")}
          </Row>
          <Row>{tick("featured", "Feature on the home page")}{tick("remaining", "Show remaining tickets")}</Row>
        </TabPanel>
      </TabView>
      <Row>
        <Button label="Preview" text onClick={() => act("preview", "A preview link was sent to you.")} />
        <Button label="Save draft" outlined onClick={() => commit("draft", "Draft saved.")} />
        <Button label="Publish" onClick={() => commit("publish", "The event is live.")} />
      </Row>
    </Shell>
  );
}

mount(<Concert />);
