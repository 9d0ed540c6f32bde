import { parseDate } from "@internationalized/date";
import * as A from "react-aria-components";
import { createRoot } from "react-dom/client";
import { Count, keysOf, Month, Pick, Segments, Shell, Slide, Text } from "./_parts.jsx";
import { usePage } from "./_state.js";

const LISTS = ["Customers", "Former customers", "Trial users", "Press", "Staff"];
const Section = ({ title, children }) => (
  <A.Disclosure id={title}><A.Heading><A.Button slot="trigger">{title}</A.Button></A.Heading><A.DisclosurePanel>{children}</A.DisclosurePanel></A.Disclosure>
);

function Newsletter() {
  const [s, set, act] = usePage({
    subject: "Spring news", preview: "", body: "", style: [], align: "Left", font: "Georgia", size: 14, lists: ["Customers"], day: "2031-03-10",
    expires: "", opens: true, clicks: false, sender: "Fern & Co", replyTo: "", batch: 500, _tab: "Content",
  });
  const text = (key) => ({ value: s[key], onChange: set(key) });
  return (
    <Shell brand="Postbird" links={["Campaigns", "Reports", "Account"]} act={act}>
      <h1>Edit campaign</h1>
      <div className="columns">
        <A.Tabs selectedKey={s._tab} onSelectionChange={set("_tab")}>
          <A.TabList aria-label="Campaign">{["Content", "Audience", "Schedule"].map((name) => <A.Tab key={name} id={name}>{name}</A.Tab>)}</A.TabList>
          <A.TabPanel id="Content">
            <Text label="Subject" {...text("subject")} />
            <Text label="Preview text" help="Shown after the subject in the inbox." {...text("preview")} />
            <A.Toolbar aria-label="Formatting">
              <A.ToggleButtonGroup aria-label="Style" selectionMode="multiple" selectedKeys={s.style} onSelectionChange={(keys) => set("style")(keysOf(keys))}>
                {["Bold", "Italic", "Underline"].map((name) => <A.ToggleButton key={name} id={name} aria-label={name}>{name[0]}</A.ToggleButton>)}
              </A.ToggleButtonGroup>
              <A.ToggleButtonGroup aria-label="Alignment" disallowEmptySelection selectedKeys={[s.align]} onSelectionChange={(keys) => set("align")([...keys][0])}>
                {["Left", "Center", "Right"].map((name) => <A.ToggleButton key={name} id={name}>{name}</A.ToggleButton>)}
              </A.ToggleButtonGroup>
            </A.Toolbar>
            <Pick label="Font" of={["Arial", "Courier", "Georgia", "Verdana"]} {...text("font")} />
            <Slide label="Text size" minValue={10} maxValue={24} {...text("size")} />
            <Text long label="Message" {...text("body")} />
          </A.TabPanel>
          <A.TabPanel id="Audience">
            <p>People on several lists get one copy.</p>
            <A.GridList aria-label="Mailing lists" selectionMode="multiple" disabledKeys={["Press"]} selectedKeys={s.lists} onSelectionChange={(keys) => set("lists")(keysOf(keys, LISTS))}>
              {LISTS.map((name) => (
                <A.GridListItem key={name} id={name} textValue={name}><A.Checkbox slot="selection" />{name}<A.Button onPress={() => act(`export ${name}`)}>Export</A.Button></A.GridListItem>
              ))}
            </A.GridList>
          </A.TabPanel>
          <A.TabPanel id="Schedule">
            <h3>Send date</h3>
            <A.Calendar aria-label="Send date" value={parseDate(s.day)} onChange={(date) => set("day")(date.toString())}><Month /></A.Calendar>
            <A.DateField defaultValue={s.expires ? parseDate(s.expires) : null} onChange={(date) => set("expires")(date?.toString() ?? "")}><A.Label>Offer expires</A.Label><Segments /></A.DateField>
          </A.TabPanel>
        </A.Tabs>
        <div>
          <A.DisclosureGroup>
            <Section title="Sender"><Text label="From name" {...text("sender")} /><Text label="Reply-to address" {...text("replyTo")} /></Section>
            <Section title="Tracking">
              <A.Switch isSelected={s.opens} onChange={set("opens")}>Track opens</A.Switch><A.Switch isSelected={s.clicks} onChange={set("clicks")}>Track clicks</A.Switch>
            </Section>
            <Section title="Delivery"><Count label="Emails per hour" step={50} {...text("batch")} /></Section>
          </A.DisclosureGroup>
          <div className="row"><A.Button onPress={() => act("save")}>Save draft</A.Button><A.Button onPress={() => act("test")}>Send test</A.Button></div>
          <p role="status">{s.actions.length > 0 && `Last action: ${s.actions.at(-1)}`}</p>
        </div>
      </div>
    </Shell>
  );
}
createRoot(document.getElementById("app")).render(<Newsletter />);
