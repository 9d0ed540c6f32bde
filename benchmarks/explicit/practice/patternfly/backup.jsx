import {
  Accordion, AccordionContent, AccordionItem, AccordionToggle, Button, Checkbox, DatePicker, DualListSelector, DualListSelectorControl,
  DualListSelectorControlsWrapper, DualListSelectorList, DualListSelectorListItem, DualListSelectorPane, Form, FormGroup, Grid, Label,
  LabelGroup, NumberInput, Radio, Slider, Switch, Tab, Tabs, TextInput, TimePicker, Title, TreeView,
} from "@patternfly/react-core";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { Choice, Links, toggled, usePage } from "./_parts.jsx";

const TEAMS = ["Database team", "Finance", "Network team", "On-call", "Security"];
const FOLDERS = { Home: ["Documents", "Photos"], Services: ["Mail spool", "Web root", "Logs"] };

function Recipients({ chosen, onChange }) {
  const [marked, setMarked] = useState([]);
  const available = TEAMS.filter((t) => !chosen.includes(t));
  const pane = (title, teams, isChosen) => (
    <DualListSelectorPane title={title} isChosen={isChosen}>
      <DualListSelectorList>
        {teams.map((t) => (
          <DualListSelectorListItem key={t} id={`team-${TEAMS.indexOf(t)}`} isSelected={marked.includes(t)} onOptionSelect={() => setMarked(toggled(marked, t))}>{t}</DualListSelectorListItem>
        ))}
      </DualListSelectorList>
    </DualListSelectorPane>
  );
  const control = (label, sign, teams) => (
    <DualListSelectorControl aria-label={label} icon={sign} isDisabled={!teams.length} onClick={() => { onChange(teams.reduce(toggled, chosen)); setMarked([]); }} />
  );
  return (
    <DualListSelector>
      {pane("Available teams", available, false)}
      <DualListSelectorControlsWrapper>
        {control("Add selected", "›", available.filter((t) => marked.includes(t)))}
        {control("Add all", "»", available)}
        {control("Remove all", "«", chosen)}
        {control("Remove selected", "‹", chosen.filter((t) => marked.includes(t)))}
      </DualListSelectorControlsWrapper>
      {pane("Notified teams", chosen, true)}
    </DualListSelector>
  );
}

function Backup() {
  const { s, set, act, on } = usePage({
    name: "nightly-files", storage: "Standard", date: "", time: "", copies: 3, bandwidth: 40, encrypt: false, mode: "Incremental",
    labels: ["legacy", "nightly", "production"], folders: ["Documents"], notified: ["On-call"], verify: false, script: "", _tab: 0, _advanced: false,
  });
  const tree = Object.entries(FOLDERS).map(([name, leaves]) => ({
    name, id: name,
    checkProps: { checked: leaves.every((l) => s.folders.includes(l)) || (leaves.some((l) => s.folders.includes(l)) && null) },
    children: leaves.map((l) => ({ name: l, id: l.replace(" ", "-"), checkProps: { checked: s.folders.includes(l) } })),
  }));
  const check = (event, item) => {
    const leaves = FOLDERS[item.name] ?? [item.name];
    set("folders", [...s.folders.filter((l) => !leaves.includes(l)), ...(event.target.checked ? leaves : [])].sort());
  };
  return (
    <main style={{ padding: "8px 24px", display: "grid", gap: 12 }}>
      <Links names={["Overview", "Restores", "Audit log"]} act={act} />
      <Title headingLevel="h1">Edit backup policy</Title>
      <p>Changes apply from the next run.</p>
      <div>
        <Tabs activeKey={s._tab} onSelect={on("_tab")}>
          <Tab eventKey={0} title="General">
            <Form onSubmit={(e) => e.preventDefault()} style={{ paddingTop: 12 }}>
              <Grid hasGutter md={4}>
                <FormGroup label="Policy name" fieldId="name" isRequired><TextInput id="name" value={s.name} onChange={on("name")} /></FormGroup>
                <FormGroup label="Storage class" fieldId="storage">
                  <Choice id="storage" options={["Standard", "Infrequent access", "Cold archive"]} value={s.storage} onChange={(v) => set("storage", v)} />
                </FormGroup>
                <FormGroup label="Copies to keep">
                  <NumberInput value={s.copies} min={1} inputAriaLabel="Copies to keep" onMinus={() => set("copies", s.copies - 1)} onPlus={() => set("copies", s.copies + 1)} onChange={(e) => set("copies", e.target.value && +e.target.value)} />
                </FormGroup>
                <FormGroup label="Start date"><DatePicker aria-label="Start date" value={s.date} onChange={on("date")} /></FormGroup>
                <FormGroup label="Start time"><TimePicker is24Hour aria-label="Start time" onChange={on("time")} /></FormGroup>
                <FormGroup label="Bandwidth limit"><Slider thumbAriaLabel="Bandwidth limit" value={s.bandwidth} step={10} onChange={on("bandwidth")} /></FormGroup>
                <FormGroup label="Mode" role="radiogroup" fieldId="mode" isInline>
                  {["Full", "Incremental", "Differential"].map((m) => <Radio key={m} id={m} name="mode" label={m} isChecked={s.mode === m} onChange={() => set("mode", m)} />)}
                </FormGroup>
                <Switch id="encrypt" label="Encrypt backups" isChecked={s.encrypt} onChange={on("encrypt")} />
                <LabelGroup categoryName="Labels">{s.labels.map((l) => <Label key={l} onClose={() => set("labels", toggled(s.labels, l))}>{l}</Label>)}</LabelGroup>
              </Grid>
              <Accordion>
                <AccordionItem isExpanded={s._advanced}>
                  <AccordionToggle id="advanced" onClick={() => set("_advanced", !s._advanced)}>Advanced options</AccordionToggle>
                  <AccordionContent>
                    <Checkbox id="verify" label="Verify checksums" isChecked={s.verify} onChange={on("verify")} />
                    <FormGroup label="Pre-backup script" fieldId="script"><TextInput id="script" value={s.script} onChange={on("script")} /></FormGroup>
                  </AccordionContent>
                </AccordionItem>
              </Accordion>
            </Form>
          </Tab>
          <Tab eventKey={1} title="Folders"><TreeView aria-label="Folders to back up" data={tree} hasCheckboxes onCheck={check} /></Tab>
          <Tab eventKey={2} title="Notifications"><Recipients chosen={s.notified} onChange={(v) => set("notified", v)} /></Tab>
        </Tabs>
      </div>
      <div><Button onClick={() => act("save")}>Save policy</Button> <Button variant="secondary" onClick={() => act("run")}>Run now</Button></div>
    </main>
  );
}

createRoot(document.getElementById("app")).render(<Backup />);
