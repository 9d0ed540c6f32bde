import { Accordion, AccordionTab } from "primereact/accordion";
import { Button } from "primereact/button";
import { Checkbox } from "primereact/checkbox";
import { FloatLabel } from "primereact/floatlabel";
import { InputText } from "primereact/inputtext";
import { InputTextarea } from "primereact/inputtextarea";
import { ListBox } from "primereact/listbox";
import { Rating } from "primereact/rating";
import { Stepper } from "primereact/stepper";
import { StepperPanel } from "primereact/stepperpanel";
import { ToggleButton } from "primereact/togglebutton";
import { Tree } from "primereact/tree";
import { useRef } from "react";
import { Beside, Field, Row, Shell, mount } from "./_shell.jsx";
import { useStore } from "./_store.jsx";

const branch = (label, ...leaves) => ({ key: label, label, selectable: false, children: leaves.map((leaf) => ({ key: leaf, label: leaf })) });
const PROBLEMS = [
  branch("Plumbing", "Dripping tap", "Blocked drain", "No hot water"),
  branch("Electrics", "Dead socket", "Flickering light"),
  branch("Doors and windows", "Broken lock", "Cracked pane"),
];

function Repair() {
  const { values, set, act, commit, notice } = useStore({
    problem: "", details: "", urgent: false, slot: "", key: false, pets: false, name: "", phone: "", flat: "", rating: null, comment: "",
  });
  const stepper = useRef();
  const next = <Button label="Next" onClick={() => stepper.current.nextCallback()} />;
  const back = <Button label="Back" severity="secondary" onClick={() => stepper.current.prevCallback()} />;
  const text = (key, label) => <FloatLabel><InputText id={key} value={values[key]} onChange={(e) => set(key, e.target.value)} /><label htmlFor={key}>{label}</label></FloatLabel>;
  const tick = (key, label) => <Beside id={key} label={label}><Checkbox inputId={key} checked={values[key]} onChange={(e) => set(key, e.checked)} /></Beside>;
  const link = (label) => <p><a href="#" onClick={(e) => { e.preventDefault(); act(`open ${label}`, `${label} is downloading.`); }}>{label}</a></p>;
  const menu = ["My home", "Rent", "Messages", "Sign out"].map((label) => ({ label, command: () => act(`go ${label}`, `Opening ${label}…`) }));
  return (
    <Shell brand="Quayside Homes" menu={menu} title="Report a repair" help="If you smell gas, leave the building and phone us at once." notice={notice}>
      <div style={{ display: "grid", gridTemplateColumns: "2fr 1fr", gap: 24 }}>
        <Stepper ref={stepper}>
          <StepperPanel header="Problem">
            <Tree value={PROBLEMS} selectionMode="single" selectionKeys={values.problem} onSelectionChange={(e) => set("problem", e.value)} />
            <Row>
              <InputTextarea placeholder="Describe the problem" cols={36} value={values.details} onChange={(e) => set("details", e.target.value)} />
              <ToggleButton onLabel="Urgent" offLabel="Not urgent" checked={values.urgent} onChange={(e) => set("urgent", e.value)} />
              {next}
            </Row>
          </StepperPanel>
          <StepperPanel header="Visit">
            <Field label="Preferred time"><ListBox options={["Weekday morning", "Weekday afternoon", "Saturday morning"]} value={values.slot} onChange={(e) => set("slot", e.value)} /></Field>
            <Row>{tick("key", "You may use the spare key")}{tick("pets", "There are pets at home")}</Row>
            <Row>{back}{next}</Row>
          </StepperPanel>
          <StepperPanel header="Contact">
            <Row>{text("name", "Your name")}{text("phone", "Phone")}{text("flat", "Flat number")}</Row>
            <Row>{back}<Button label="Send request" onClick={() => commit("send", "We have your request.")} /></Row>
          </StepperPanel>
        </Stepper>
        <Accordion activeIndex={0}>
          <AccordionTab header="Rate your last repair">
            <Rating cancel={false} value={values.rating} onChange={(e) => set("rating", e.value)} />
            <Row><InputText placeholder="Comment" value={values.comment} onChange={(e) => set("comment", e.target.value)} /></Row>
            <Button label="Send feedback" size="small" onClick={() => commit("feedback", "Thank you for your feedback.")} />
          </AccordionTab>
          <AccordionTab header="Documents">{link("Tenant handbook")}{link("Gas safety certificate")}{link("Fire safety plan")}</AccordionTab>
          <AccordionTab header="Opening hours"><p>Monday to Friday, 8:30 to 17:00.</p></AccordionTab>
        </Accordion>
      </div>
    </Shell>
  );
}

mount(<Repair />);
