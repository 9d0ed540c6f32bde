import * as B from "@blueprintjs/core";
import { createRoot } from "react-dom/client";
import { binders, Complete, Many, Pick, Shell } from "./_shell.jsx";
import { usePage } from "./_state.js";

function Rule() {
  const [s, set, act] = usePage({
    name: "High load", metric: "CPU usage", host: "", range: [20, 80], minutes: 5, severity: "Warning", teams: ["Platform"], tags: ["prod", "legacy"],
    repeat: "Never", enabled: true, resolve: false, retries: 2, runbook: "", _advanced: false,
  });
  const { text, check, value } = binders(s, set);
  return (
    <Shell brand="Watchtower" links={["Dashboards", "Incidents", "Status"]} s={s} act={act}>
      <B.Breadcrumbs items={[...["Monitoring", "Alert rules"].map((name) => ({ text: name, onClick: () => act(`go ${name}`) })), { text: "Edit" }]} />
      <B.H2><B.EditableText placeholder="Rule name" selectAllOnFocus {...value("name")} /></B.H2>
      <p>Click the name to change it. The rule fires when the metric leaves its normal range.</p>
      <div className="columns">
        <div>
          <B.FormGroup label="Metric"><Pick of={["CPU usage", "Disk usage", "Disk latency", "Error rate", "Memory usage", "Queue depth"]} {...value("metric")} /></B.FormGroup>
          <B.FormGroup label="Host" labelFor="host"><Complete id="host" of={["api-01", "api-02", "cache-01", "db-primary", "db-replica"]} {...value("host")} /></B.FormGroup>
          <B.FormGroup label="Normal range (%)"><B.RangeSlider max={100} stepSize={5} labelStepSize={25} handleHtmlProps={{ start: { "aria-label": "Lower bound" }, end: { "aria-label": "Upper bound" } }} {...value("range")} /></B.FormGroup>
          <B.FormGroup label="Minutes before firing" labelFor="minutes"><B.NumericInput id="minutes" min={1} defaultValue={5} onValueChange={set("minutes")} /></B.FormGroup>
        </div>
        <div>
          <B.FormGroup label="Severity"><B.SegmentedControl options={["Info", "Warning", "Critical"].map((name) => ({ label: name, value: name }))} value={s.severity} onValueChange={set("severity")} /></B.FormGroup>
          <B.FormGroup label="Teams to notify"><Many placeholder="Add a team" of={["Database", "Network", "Platform", "Security", "Support"]} {...value("teams")} /></B.FormGroup>
          <B.FormGroup label="Tags" labelFor="tags" helperText="Press Enter after each tag."><B.TagInput inputProps={{ id: "tags" }} values={s.tags} onChange={set("tags")} /></B.FormGroup>
          <B.FormGroup label="Repeat notification" labelFor="repeat"><B.HTMLSelect options={["Never", "Every hour", "Every day"]} {...text("repeat")} /></B.FormGroup>
        </div>
        <div>
          <B.Switch label="Rule enabled" {...check("enabled")} />
          <B.Checkbox label="Resolve automatically" {...check("resolve")} />
          <B.Button text={s._advanced ? "Hide advanced" : "Show advanced"} onClick={() => set("_advanced")(!s._advanced)} />
          <B.Collapse isOpen={s._advanced}><B.Card>
            <B.FormGroup label="Retries"><B.Slider max={10} labelStepSize={2} {...value("retries")} /></B.FormGroup>
            <B.FormGroup label="Runbook" labelFor="runbook"><B.TextArea fill {...text("runbook")} /></B.FormGroup>
          </B.Card></B.Collapse>
          <div className="row"><B.Button intent="primary" text="Save rule" onClick={() => act("save")} /><B.Button text="Test rule" onClick={() => act("test")} /></div>
        </div>
      </div>
    </Shell>
  );
}
createRoot(document.getElementById("app")).render(<Rule />);
