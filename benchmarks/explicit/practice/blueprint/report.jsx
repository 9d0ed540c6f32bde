import * as B from "@blueprintjs/core";
import { DateInput, DateRangeInput, TimePicker } from "@blueprintjs/datetime";
import "@blueprintjs/datetime/lib/css/blueprint-datetime.css";
import { enUS } from "date-fns/locale";
import { createRoot } from "react-dom/client";
import { binders, flipped, Pick, Shell } from "./_shell.jsx";
import { usePage } from "./_state.js";

const two = (number) => String(number).padStart(2, "0");
const day = (date) => (date ? `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}` : "");
const DATES = { locale: enUS, dateFnsFormat: "yyyy-MM-dd", minDate: new Date(2029, 0, 1), maxDate: new Date(2033, 11, 31) };

function Report() {
  const [s, set, act] = usePage({
    title: "Weekly sales", from: "2031-01-06", to: "2031-01-12", currency: "Euro", sections: ["Revenue"], first: "2031-02-03", time: "08:00",
    days: ["Mon"], format: "PDF", recipients: ["cfo@acme.example"], protect: false, _tab: "Content",
  });
  const { text, check, value } = binders(s, set);
  const content = (
    <div className="columns">
      <div>
        <B.FormGroup label="Report title" labelFor="title" labelInfo="(required)"><B.InputGroup {...text("title")} /></B.FormGroup>
        <B.FormGroup label="Period"><DateRangeInput {...DATES} shortcuts={false} defaultValue={[new Date(2031, 0, 6), new Date(2031, 0, 12)]} onChange={([from, to]) => { set("from")(day(from)); set("to")(day(to)); }} /></B.FormGroup>
        <B.FormGroup label="Currency"><Pick of={["Euro", "Japanese yen", "Pound sterling", "Swiss franc", "US dollar"]} {...value("currency")} /></B.FormGroup>
      </div>
      <B.FormGroup label="Sections">{["Revenue", "Refunds", "Top products", "Top customers"].map((name) => <B.CheckboxCard key={name} compact label={name} checked={s.sections.includes(name)} onChange={() => set("sections")(flipped(s.sections, name))} />)}</B.FormGroup>
    </div>
  );
  const schedule = (
    <>
      <B.FormGroup label="First run" labelFor="first"><DateInput {...DATES} inputProps={{ id: "first" }} value={s.first || null} onChange={(date) => set("first")(date?.slice(0, 10) ?? "")} /></B.FormGroup>
      <B.FormGroup label="Run at"><TimePicker showArrowButtons defaultValue={new Date(2031, 0, 1, 8)} onChange={(time) => set("time")(`${two(time.getHours())}:${two(time.getMinutes())}`)} /></B.FormGroup>
      <B.FormGroup label="Days"><B.ButtonGroup>{["Mon", "Tue", "Wed", "Thu", "Fri"].map((name) => <B.Button key={name} text={name} active={s.days.includes(name)} onClick={() => set("days")(flipped(s.days, name))} />)}</B.ButtonGroup></B.FormGroup>
    </>
  );
  const delivery = (
    <>
      <B.RadioGroup inline label="File format" selectedValue={s.format} onChange={text("format").onChange}>
        {["PDF", "Excel", "PowerPoint"].map((name) => <B.Radio key={name} label={name} value={name} disabled={name === "PowerPoint"} />)}
      </B.RadioGroup>
      <B.FormGroup label="Recipients" labelFor="recipients"><B.TagInput addOnBlur inputProps={{ id: "recipients" }} values={s.recipients} onChange={set("recipients")} /></B.FormGroup>
      <B.Switch label="Protect with a password" {...check("protect")} />
    </>
  );
  return (
    <Shell brand="Ledgerline" links={["Reports", "Budgets", "Help"]} s={s} act={act}>
      <B.H3>Scheduled report</B.H3>
      <B.Tabs id="parts" selectedTabId={s._tab} onChange={(id) => set("_tab")(id)}>
        <B.Tab id="Content" title="Content" panel={content} /><B.Tab id="Schedule" title="Schedule" panel={schedule} /><B.Tab id="Delivery" title="Delivery" panel={delivery} />
      </B.Tabs>
      <div className="row"><B.Button intent="primary" text="Save" onClick={() => act("save")} /><B.Button text="Run now" onClick={() => act("run")} /></div>
    </Shell>
  );
}
createRoot(document.getElementById("app")).render(<Report />);
