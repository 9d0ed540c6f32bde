import * as C from "@carbon/react";
import { createRoot } from "react-dom/client";
import { binders, Shell } from "./_shell.jsx";
import { usePage } from "./_state.js";

const TABS = ["Details", "Schedule", "Notifications"];
const options = (names) => names.map((name) => <C.SelectItem key={name} value={name} text={name} />);

function Change() {
  const [s, set, act] = usePage({
    summary: "", rollback: "", category: "Software", risk: "Low", services: [], date: "09/10/2031", time: "", half: "AM", zone: "UTC",
    downtime: [10, 30], channels: ["Email"], customers: false, reminder: 2, _tab: "Details",
  });
  const { text, number, toggle, many, radio } = binders(s, set);
  // Only a real change is stored, or the slider and the page would redraw each other without end.
  const setDowntime = ({ value, valueUpper }) => `${value},${valueUpper}` !== `${s.downtime}` && set("downtime")([Number(value), Number(valueUpper)]);
  const flip = (name) => set("channels")(s.channels.includes(name) ? s.channels.filter((other) => other !== name) : [...s.channels, name].sort());
  return (
    <Shell product="Service Desk" links={["Incidents", "Problems", "Knowledge"]} title="Change request CHG-2207" s={s} act={act}>
      <C.Tabs selectedIndex={TABS.indexOf(s._tab)} onChange={({ selectedIndex }) => set("_tab")(TABS[selectedIndex])}>
        <C.TabList aria-label="Sections">{TABS.map((name) => <C.Tab key={name}>{name}</C.Tab>)}</C.TabList>
        <C.TabPanels>
          <C.TabPanel><div className="columns">
            <div><C.TextInput labelText="Summary" {...text("summary")} /><C.TextArea labelText="Rollback plan" helperText="What to do if the change fails" {...text("rollback")} /></div>
            <div>
              <C.Select labelText="Category" {...text("category")}>{options(["Software", "Hardware", "Network", "Database"])}</C.Select>
              <C.RadioButtonGroup legendText="Risk" {...radio("risk")}>{["Low", "Medium", "High"].map((name) => <C.RadioButton key={name} id={name} value={name} labelText={name} />)}</C.RadioButtonGroup>
            </div>
            <div><C.FilterableMultiSelect titleText="Affected services" placeholder="Filter" items={["Billing API", "Checkout", "Intranet", "Payroll", "VPN", "Warehouse"]} {...many("services")} /></div>
          </div></C.TabPanel>
          <C.TabPanel><div className="columns">
            <div>
              <C.DatePicker datePickerType="single" value="09/10/2031" onChange={(_, date) => set("date")(date)}><C.DatePickerInput id="date" labelText="Planned date" placeholder="mm/dd/yyyy" onChange={text("date").onChange} /></C.DatePicker>
              <C.TimePicker labelText="Start time" {...text("time")}>
                <C.TimePickerSelect aria-label="AM or PM" {...text("half")}>{options(["AM", "PM"])}</C.TimePickerSelect>
                <C.TimePickerSelect aria-label="Time zone" {...text("zone")}>{options(["UTC", "CET", "EST"])}</C.TimePickerSelect>
              </C.TimePicker>
            </div>
            <div>
              <C.Slider labelText="Expected downtime (minutes)" ariaLabelInput="Shortest downtime" unstable_ariaLabelInputUpper="Longest downtime" min={0} max={120} step={5}
                value={10} unstable_valueUpper={30} onChange={setDowntime} />
            </div>
          </div></C.TabPanel>
          <C.TabPanel><div className="columns">
            <div role="group" aria-label="Channels">
              {["Email", "Text message", "Status page"].map((name, i) => <C.SelectableTile key={name} id={`channel${i}`} selected={s.channels.includes(name)} onClick={() => flip(name)}>{name}</C.SelectableTile>)}
            </div>
            <div><C.Toggle labelText="Notify customers" labelA="No" labelB="Yes" {...toggle("customers")} /><C.NumberInput label="Reminder (days before)" min={0} max={14} {...number("reminder")} /></div>
          </div></C.TabPanel>
        </C.TabPanels>
      </C.Tabs>
      <C.ComboButton label="Submit for approval" onClick={() => act("submit")}>
        <C.MenuItem label="Save as draft" onClick={() => act("draft")} />
        <C.MenuItem label="Save as template" onClick={() => act("template")} />
      </C.ComboButton>
    </Shell>
  );
}
createRoot(document.getElementById("app")).render(<Change />);
