import {
  Button, Cards, Checkbox, ColumnLayout, DatePicker, DateRangePicker, Form, FormField, Header, Input, Select, SegmentedControl, SpaceBetween,
  Tabs, ToggleButton, TokenGroup, TreeView,
} from "@cloudscape-design/components";
import { commands, Frame, mount, usePage } from "./_frame.jsx";

const unit = (name, ...children) => ({ name, children });
const UNITS = [unit("Production", unit("Storefront"), unit("Payments")), unit("Research", unit("Data lab"), unit("Model training")), unit("Shared services")];
const REPORTS = [["Cost by service", "One line for each service."], ["Cost by account", "One line for each account."], ["Idle resources", "Whatever ran unused."]]
  .map(([name, about]) => ({ name, about }));
const RANGES = [[7, "day"], [30, "day"], [6, "month"]].map(([amount, unit]) => ({ key: `last-${amount}-${unit}`, amount, unit, type: "relative" }));
const described = (range) => (!range ? "" : range.type === "relative" ? `last ${range.amount} ${range.unit}` : `${range.startDate} to ${range.endDate}`);

mount(function Budget() {
  const page = usePage({
    name: "Platform team", amount: "4000", currency: "US dollar", period: "Monthly", start: "2027-04-01", credits: true, taxes: false, starred: false,
    accounts: ["Storefront"], threshold: "80", recipients: ["finance@example.com", "ops@example.com"], reports: [], range: "",
    _range: null, _tab: "Details", _email: "", _open: ["Production"],
  });
  const { s, set, act, value, checked, one } = page;
  const listed = (key, item, on) => set(key, on ? [...new Set([...s[key], item])].sort() : s[key].filter((other) => other !== item));
  const tab = (label, content) => ({ id: label, label, content: <SpaceBetween size="m">{content.props.children}</SpaceBetween> });
  return (
    <Frame brand="Stratus Billing" page={page}>
      <Form header={<Header variant="h1" description="A budget warns you. It never stops a resource." actions={
        <ToggleButton iconName="star" pressedIconName="star-filled" pressed={s.starred} onChange={({ detail }) => set("starred", detail.pressed)}>Favorite</ToggleButton>}>Edit budget</Header>}
        actions={<SpaceBetween direction="horizontal" size="xs">
          <Button variant="link" onClick={() => act("cancel")}>Cancel</Button><Button variant="primary" onClick={() => act("save")}>Save changes</Button>
        </SpaceBetween>}>
        <Tabs variant="container" activeTabId={s._tab} onChange={({ detail }) => set("_tab", detail.activeTabId)} tabs={[
          tab("Details", <>
            <ColumnLayout columns={2}>
              <FormField label="Budget name"><Input {...value("name")} /></FormField>
              <FormField label="Start date" constraintText="Use YYYY/MM/DD format."><DatePicker placeholder="YYYY/MM/DD" {...value("start")} /></FormField>
              <FormField label="Budget amount"><Input type="number" {...value("amount")} /></FormField>
              <FormField label="Currency"><Select {...one("currency", "Australian dollar", "Euro", "Pound sterling", "US dollar", "Yen")} /></FormField>
            </ColumnLayout>
            <FormField label="Period"><SegmentedControl options={commands("Monthly", "Quarterly", "Yearly")} selectedId={s.period} onChange={({ detail }) => set("period", detail.selectedId)} /></FormField>
            <Checkbox {...checked("credits")}>Include credits</Checkbox>
            <Checkbox {...checked("taxes")}>Include taxes</Checkbox>
            <Checkbox checked={false} disabled description="Needs an enterprise plan.">Include support fees</Checkbox>
          </>),
          tab("Accounts", <>
            <p>Only the ticked accounts count towards this budget.</p>
            <TreeView ariaLabel="Accounts" items={UNITS} getItemId={(u) => u.name} getItemChildren={(u) => u.children} expandedItems={s._open}
              onItemToggle={({ detail }) => listed("_open", detail.id, detail.expanded)}
              renderItem={({ name, children }) => ({ announcementLabel: name, content: children.length ? name
                : <Checkbox checked={s.accounts.includes(name)} onChange={({ detail }) => listed("accounts", name, detail.checked)}>{name}</Checkbox> })} />
          </>),
          tab("Alerts", <>
            <FormField label="Alert threshold (%)"><Input type="number" {...value("threshold")} /></FormField>
            <FormField label="Recipient email" secondaryControl={<Button disabled={!s._email} onClick={() => (listed("recipients", s._email, true), set("_email", ""))}>Add</Button>}>
              <Input type="email" {...value("_email")} />
            </FormField>
            <TokenGroup items={s.recipients.map((label) => ({ label, dismissLabel: `Remove ${label}` }))} onDismiss={({ detail }) => listed("recipients", s.recipients[detail.itemIndex], false)} />
          </>),
          tab("Reports", <>
            <FormField label="Report range">
              <DateRangePicker dateOnly placeholder="Choose a date range" relativeOptions={RANGES} value={s._range} isValidRange={() => ({ valid: true })}
                onChange={({ detail }) => (set("_range", detail.value), set("range", described(detail.value)))} />
            </FormField>
            <Cards trackBy="name" selectionType="multi" items={REPORTS} cardsPerRow={[{ cards: 3 }]} ariaLabels={{ selectionGroupLabel: "Reports", itemSelectionLabel: (_, r) => r.name }}
              cardDefinition={{ header: (r) => r.name, sections: [{ id: "about", content: (r) => r.about }] }} selectedItems={REPORTS.filter((r) => s.reports.includes(r.name))}
              onSelectionChange={({ detail }) => set("reports", detail.selectedItems.map((r) => r.name).sort())} />
          </>),
        ]} />
      </Form>
    </Frame>
  );
});
