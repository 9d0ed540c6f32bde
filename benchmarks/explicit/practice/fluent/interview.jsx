import {
  Button, Checkbox, Combobox, Field, Input, Radio, RadioGroup, Rating, Select, SpinButton, Switch, Tab, TabList,
  Tag, TagPicker, TagPickerControl, TagPickerGroup, TagPickerInput, TagPickerList, TagPickerOption, Textarea,
  ToggleButton,
} from "@fluentui/react-components";
import { DatePicker } from "@fluentui/react-datepicker-compat";
import React from "react";
import { Choice, draw, Frame, Grid, options, Row, useStore } from "./_frame.jsx";

const PANEL = ["Anika Rao", "Ben Castellan", "Chloe Dubois", "Dmitri Volkov", "Esther Kamau", "Felix Ortner"];
const ROOMS = ["Aurora (4 seats)", "Borealis (8 seats)", "Cirrus (6 seats)", "Delta (12 seats)"];
const iso = (d) => (d ? new Date(d - d.getTimezoneOffset() * 60000).toISOString().slice(0, 10) : "");

draw(() => {
  const store = useStore({
    _tab: "Schedule", round: "Phone screen", panel: ["Anika Rao"], day: "2026-02-09", start: "09:00", minutes: 45,
    format: "Video call", room: "", record: false, sendCv: true, technical: 0, communication: 0, verdict: "",
    strengths: "", concerns: "", starred: false, following: true, salary: "", bonus: "", benefits: [], level: "Mid",
    relocation: false,
  });
  const { s, set, save, value, check, choice } = store;
  const day = React.useMemo(() => (s.day ? new Date(`${s.day}T00:00`) : null), [s.day]);
  const toggle = (key) => ({ checked: s[key], onClick: () => set({ [key]: !s[key] }) });
  return (
    <Frame store={store} brand="Shortlist" links={["Jobs", "Candidates", "Talent pool", "Analytics"]}
      title="Jonas Weberling, Data Engineer" help="Applied on 12 January. Reference: APP-58213. Source: referral.">
      <Row>
        <TabList selectedValue={s._tab} onTabSelect={(_, d) => set({ _tab: d.value })}>
          {["Schedule", "Scorecard", "Offer"].map((x) => <Tab key={x} value={x}>{x}</Tab>)}
        </TabList>
        <ToggleButton {...toggle("starred")}>Star</ToggleButton>
        <ToggleButton {...toggle("following")}>Follow</ToggleButton>
      </Row>
      {s._tab === "Schedule" && (
        <Grid columns="1fr 1fr">
          <Field label="Round" required>
            <Choice of={["Phone screen", "Technical", "System design", "Final"]} {...choice("round")} />
          </Field>
          <Field label="Interviewers">
            <TagPicker {...choice("panel")}>
              <TagPickerControl>
                <TagPickerGroup aria-label="Chosen interviewers">
                  {s.panel.map((x) => <Tag key={x} value={x}>{x}</Tag>)}
                </TagPickerGroup>
                <TagPickerInput />
              </TagPickerControl>
              <TagPickerList>
                {PANEL.filter((x) => !s.panel.includes(x)).map((x) => <TagPickerOption key={x} value={x}>{x}</TagPickerOption>)}
              </TagPickerList>
            </TagPicker>
          </Field>
          <Field label="Date">
            <DatePicker value={day} onSelectDate={(d) => set({ day: iso(d) })} />
          </Field>
          <Field label="Start time">
            <Select {...value("start")}>{["09:00", "10:30", "13:00", "14:30", "16:00"].map((x) => <option key={x}>{x}</option>)}</Select>
          </Field>
          <Field label="Duration (minutes)"><SpinButton step={15} min={15} {...value("minutes")} /></Field>
          <Field label="Room" hint="Only needed on site">
            <Combobox placeholder="Find a room" defaultValue={s.room} {...choice("room")}>{options(ROOMS)}</Combobox>
          </Field>
          <Field label="Format">
            <RadioGroup layout="horizontal" {...value("format")}>
              {["Video call", "Phone", "On site"].map((x) => <Radio key={x} value={x} label={x} />)}
            </RadioGroup>
          </Field>
          <Row>
            <Switch label="Record the interview" {...check("record")} />
            <Checkbox label="Attach CV to the invitation" {...check("sendCv")} />
          </Row>
          <Row>
            <Button appearance="primary" onClick={() => save("invite", "Invitations sent.")}>Send invitations</Button>
            <Button onClick={() => save("hold", "The slot is held.")}>Hold slot</Button>
          </Row>
        </Grid>
      )}
      {s._tab === "Scorecard" && (
        <Grid columns="1fr 1fr">
          <Field label="Technical skills"><Rating {...value("technical")} /></Field>
          <Field label="Communication"><Rating {...value("communication")} /></Field>
          <Field label="Strengths"><Textarea {...value("strengths")} /></Field>
          <Field label="Concerns"><Textarea {...value("concerns")} /></Field>
          <Field label="Recommendation">
            <RadioGroup {...value("verdict")}>
              {["Strong hire", "Hire", "No hire"].map((x) => <Radio key={x} value={x} label={x} />)}
            </RadioGroup>
          </Field>
          <Row><Button appearance="primary" onClick={() => save("scorecard", "Scorecard submitted.")}>Submit scorecard</Button></Row>
        </Grid>
      )}
      {s._tab === "Offer" && (
        <Grid columns="1fr 1fr">
          <Field label="Base salary"><Input contentBefore="€" {...value("salary")} /></Field>
          <Field label="Signing bonus"><Input contentBefore="€" {...value("bonus")} /></Field>
          <Field label="Level"><Choice of={["Junior", "Mid", "Senior", "Staff"]} {...choice("level")} /></Field>
          <Field label="Benefits">
            <Choice multiselect of={["Bike lease", "Childcare", "Dental", "Gym", "Stock options"]} {...choice("benefits")} />
          </Field>
          <Checkbox label="Include relocation support" {...check("relocation")} />
          <Row><Button appearance="primary" onClick={() => save("offer", "Sent for approval.")}>Request approval</Button></Row>
        </Grid>
      )}
    </Frame>
  );
});
