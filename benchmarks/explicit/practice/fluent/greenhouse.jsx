import {
  Accordion, AccordionHeader, AccordionItem, AccordionPanel, Button, Card, Checkbox, DrawerBody, DrawerHeader,
  DrawerHeaderTitle, Field, Input, Label, OverlayDrawer, Radio, RadioGroup, Select, Slider, SpinButton, Subtitle2,
  Switch, Tag, TagGroup, Text, Textarea,
} from "@fluentui/react-components";
import React from "react";
import { Choice, draw, Frame, Grid, Row, useStore } from "./_frame.jsx";

const BAYS = { tomato: "Tomato house", herb: "Herb tunnel", seed: "Seedling room" };
const CLOSED = { _logging: false, _bay: "", _pest: "", _severity: "Low", _seen: "" };

draw(() => {
  const store = useStore({
    tomatoHeat: 22, tomatoVents: 30, tomatoLights: true, herbHeat: 18, herbVents: 50, herbLights: false, seedHeat: 24,
    seedVents: 10, seedLights: true, source: "Mains", begin: "06:00", Mon: true, Wed: true, Fri: true, Sun: false,
    low: "5", high: "35", phone: "", frost: false, feeds: ["Calcium", "Kelp", "Potash"], ...CLOSED,
  });
  const { s, set, act, save, value, check, choice } = store;
  return (
    <Frame store={store} brand="Verdant Control" links={["Overview", "Sensors", "Harvest log", "Energy use"]}
      title="Climate and water" help="New settings reach the controllers when you apply them.">
      <Grid columns="1fr 1fr 1fr">
        {Object.entries(BAYS).map(([bay, name]) => (
          <Card key={bay}>
            <Subtitle2 as="h2" style={{ margin: 0 }}>{name}</Subtitle2>
            <Field label="Target temperature"><SpinButton {...value(`${bay}Heat`)} /></Field>
            <Label htmlFor={bay}>Vent opening</Label>
            <Row><Slider id={bay} step={10} {...value(`${bay}Vents`)} /><Text>{s[`${bay}Vents`]}%</Text></Row>
            <Row>
              <Switch label="Grow lights" {...check(`${bay}Lights`)} />
              <Button onClick={() => act(`water ${bay}`, `Watering the ${name.toLowerCase()}.`)}>Water now</Button>
            </Row>
          </Card>
        ))}
      </Grid>
      <Accordion multiple collapsible>
        <AccordionItem value="irrigation">
          <AccordionHeader>Irrigation schedule</AccordionHeader>
          <AccordionPanel><Row>
            <Field label="Water source">
              <Select {...value("source")}>{["Mains", "Rainwater tank", "Borehole"].map((x) => <option key={x}>{x}</option>)}</Select>
            </Field>
            <Field label="Start at"><Input type="time" {...value("begin")} /></Field>
            {["Monday", "Wednesday", "Friday", "Sunday"].map((x) => <Checkbox key={x} label={x} {...check(x.slice(0, 3))} />)}
          </Row></AccordionPanel>
        </AccordionItem>
        <AccordionItem value="alarms">
          <AccordionHeader>Alarms</AccordionHeader>
          <AccordionPanel><Row>
            <Field label="Minimum temperature"><Input type="number" {...value("low")} /></Field>
            <Field label="Maximum temperature"><Input type="number" {...value("high")} /></Field>
            <Input placeholder="On-call phone" {...value("phone")} />
            <Switch label="Frost warnings" {...check("frost")} />
          </Row></AccordionPanel>
        </AccordionItem>
      </Accordion>
      <Row>
        <Text>Feed mix</Text>
        <TagGroup aria-label="Feed mix" onDismiss={(_, d) => set({ feeds: s.feeds.filter((x) => x !== d.value) })}>
          {s.feeds.map((x) => <Tag key={x} value={x} dismissible dismissIcon={{ "aria-label": "remove" }}>{x}</Tag>)}
        </TagGroup>
      </Row>
      <Row>
        <Button appearance="primary" onClick={() => save("apply", "Settings applied.")}>Apply settings</Button>
        <Button onClick={() => set({ _logging: true })}>Report pests</Button>
      </Row>
      <OverlayDrawer position="end" open={s._logging} onOpenChange={() => set(CLOSED)}>
        <DrawerHeader><DrawerHeaderTitle>Pest report</DrawerHeaderTitle></DrawerHeader>
        <DrawerBody><Grid>
          <Field label="Location"><Choice of={Object.values(BAYS)} {...choice("_bay")} /></Field>
          <Field label="Pest"><Choice of={["Aphids", "Slugs", "Spider mites", "Whitefly"]} {...choice("_pest")} /></Field>
          <Field label="Severity">
            <RadioGroup {...value("_severity")}>{["Low", "Medium", "High"].map((x) => <Radio key={x} value={x} label={x} />)}</RadioGroup>
          </Field>
          <Field label="Notes"><Textarea {...value("_seen")} /></Field>
          <Row>
            <Button appearance="primary"
              onClick={() => act(`pest ${[s._bay, s._pest, s._severity, s._seen].join("|")}`, "Report filed.", CLOSED)}>File report</Button>
            <Button onClick={() => set(CLOSED)}>Discard</Button>
          </Row>
        </Grid></DrawerBody>
      </OverlayDrawer>
    </Frame>
  );
});
