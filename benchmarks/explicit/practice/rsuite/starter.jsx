import { Accordion, Button, Checkbox, CheckTree, DatePicker, Input, List, PinInput, Radio, RadioGroup, RadioTile, RadioTileGroup, RangeSlider, Steps, Toggle, TreePicker } from "rsuite";
import { branch, Field, Frame, Line, mount, options } from "./_frame.jsx";
import { usePage } from "./_state.js";

const TEAMS = [branch("Engineering", options("Platform", "Mobile", "Quality")), branch("Commercial", options("Sales", "Marketing")), branch("Operations", options("Finance", "Facilities"))];
const DRIVES = [branch("Company", options("Handbook", "Templates")), branch("Projects", options("Apollo", "Borealis", "Cascade"))];
const KIT = ["Monitor", "Headset", "Docking station", "Keyboard", "Webcam"];

mount(function Starter() {
  const page = usePage({
    first: "", last: "", team: null, start: null, contract: "Permanent", hours: [9, 17], laptop: "Standard", kit: ["Keyboard"],
    drives: ["Handbook"], vpn: false, pin: "", welcome: true, buddy: false, _step: 0, _marked: [],
  });
  const { s, set, act, bind } = page;
  const move = (items, kit) => (set("kit")(kit), set("_marked")(s._marked.filter((item) => !items.includes(item))));
  const spare = KIT.filter((item) => !s.kit.includes(item));
  const side = (title, items) => (
    <Field label={title}>
      <List bordered size="xs" aria-label={title} style={{ height: 220 }}>
        {items.map((item) => (
          <List.Item key={item} style={{ padding: 2 }}>
            <Checkbox checked={s._marked.includes(item)} onChange={(_, on) => set("_marked")(on ? [...s._marked, item] : s._marked.filter((m) => m !== item))}>{item}</Checkbox>
          </List.Item>
        ))}
      </List>
    </Field>
  );
  return (
    <Frame brand="PeopleDesk" links={["Directory", "Time off", "Reports"]} title="Add a new starter" about="IT needs five working days to prepare the equipment." page={page}>
      <Steps current={s._step} style={{ margin: "16px 0" }}>{["Person", "Equipment", "Access"].map((title) => <Steps.Item key={title} title={title} />)}</Steps>
      {s._step === 0 && <>
        <Line>
          <Field id="first" label="First name"><Input {...bind("first")} /></Field>
          <Field id="last" label="Last name"><Input {...bind("last")} /></Field>
        </Line>
        <Line>
          <Field id="team" label="Team"><TreePicker block data={TEAMS} {...bind("team")} /></Field>
          <Field id="start" label="Start date"><DatePicker block oneTap format="dd/MM/yyyy" calendarDefaultDate={new Date(2027, 2, 1)} {...bind("start")} /></Field>
        </Line>
        <Line>
          <Field label="Contract"><RadioGroup inline name="contract" {...bind("contract")}>{["Permanent", "Fixed term", "Intern"].map((c) => <Radio key={c} value={c}>{c}</Radio>)}</RadioGroup></Field>
          <Field label={`Working hours: ${s.hours[0]}:00 to ${s.hours[1]}:00`}><RangeSlider min={6} max={20} graduated style={{ margin: 14 }} {...bind("hours")} /></Field>
        </Line>
      </>}
      {s._step === 1 && <>
        <RadioTileGroup inline aria-label="Laptop" {...bind("laptop")}>
          <RadioTile value="Standard" label="Standard laptop">14 inch, 16 GB</RadioTile>
          <RadioTile value="Developer" label="Developer laptop">16 inch, 64 GB</RadioTile>
          <RadioTile value="Own" label="Own device">Enrolled on the first day</RadioTile>
        </RadioTileGroup>
        <Line>
          {side("Available", spare)}
          <div style={{ display: "grid", gap: 8, marginBottom: 70 }}>
            <Button onClick={() => move(spare, [...s.kit, ...spare.filter((item) => s._marked.includes(item))])}>Add ›</Button>
            <Button onClick={() => move(s.kit, s.kit.filter((item) => !s._marked.includes(item)))}>‹ Remove</Button>
          </div>
          {side("Issued", s.kit)}
        </Line>
      </>}
      {s._step === 2 && (
        <Line>
          <Field label="Shared drives"><CheckTree height={270} data={DRIVES} defaultExpandItemValues={["Company"]} {...bind("drives")} /></Field>
          <Accordion bordered defaultActiveKey="security" style={{ flex: 1, alignSelf: "start" }}>
            <Accordion.Panel header="Security" eventKey="security">
              <Toggle checked={s.vpn} onChange={set("vpn")}>VPN access</Toggle>
              <Line><Field label="Door PIN"><PinInput length={4} {...bind("pin")} /></Field></Line>
            </Accordion.Panel>
            <Accordion.Panel header="First day" eventKey="first-day">
              <Checkbox checked={s.welcome} onChange={(_, on) => set("welcome")(on)}>Send welcome email</Checkbox>
              <Checkbox checked={s.buddy} onChange={(_, on) => set("buddy")(on)}>Assign a buddy</Checkbox>
            </Accordion.Panel>
          </Accordion>
        </Line>
      )}
      <Line>
        <Button disabled={!s._step} onClick={() => set("_step")(s._step - 1)}>Previous</Button>
        {s._step < 2 ? <Button appearance="primary" onClick={() => set("_step")(s._step + 1)}>Next</Button>
          : <Button appearance="primary" onClick={() => act("finish")}>Finish</Button>}
        <Button appearance="subtle" onClick={() => act("save draft")}>Save draft</Button>
      </Line>
    </Frame>
  );
});
