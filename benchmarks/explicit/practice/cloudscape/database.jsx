import {
  AttributeEditor, Autosuggest, Checkbox, ColumnLayout, Container, ExpandableSection, FormField, Input, KeyValuePairs, Multiselect,
  RadioGroup, Select, Slider, SpaceBetween, Textarea, Tiles, TimeInput, Toggle, Wizard,
} from "@cloudscape-design/components";
import { Frame, mount, options, usePage } from "./_frame.jsx";

mount(function Database() {
  const page = usePage({
    engine: "PostgreSQL", name: "", admin: "admin", region: "Frankfurt", size: "Small", storage: 100, autoscale: false, description: "",
    network: "", groups: ["default"], access: "Private", retention: "7", window: "", protect: false, upgrades: true, tags: [], _step: 0,
  });
  const { s, set, act, value, checked, one, many } = page;
  const tagField = (label, column) => ({
    label,
    control: (tag, row) => <Input value={tag[column]} placeholder={`Enter ${label.toLowerCase()}`}
      onChange={({ detail }) => set("tags", s.tags.with(row, tag.with(column, detail.value)))} />,
  });
  const step = (title, content) => ({ title, content: <Container><SpaceBetween size="m">{content.props.children}</SpaceBetween></Container> });
  return (
    <Frame brand="Stratus Databases" page={page}>
      <Wizard activeStepIndex={s._step} onNavigate={({ detail }) => set("_step", detail.requestedStepIndex)} submitButtonText="Create database"
        onSubmit={() => act("create")} onCancel={() => act("cancel")} steps={[
          step("Engine and size", <>
            <FormField label="Engine" stretch><Tiles columns={3} items={options("PostgreSQL", "MySQL", "MariaDB")} {...value("engine")} /></FormField>
            <ColumnLayout columns={2}>
              <FormField label="Database name" constraintText="Lower-case letters, digits and hyphens."><Input {...value("name")} /></FormField>
              <FormField label="Admin user name"><Input {...value("admin")} /></FormField>
              <FormField label="Region"><Select filteringType="auto" {...one("region", "Dublin", "Frankfurt", "Ohio", "Oregon", "Singapore", "Stockholm", "Sydney")} /></FormField>
              <FormField label="Instance size"><Select {...one("size", "Micro", "Small", "Medium", "Large", "Extra large")} /></FormField>
            </ColumnLayout>
            <FormField label="Storage (GiB)"><Slider min={50} max={500} step={50} {...value("storage")} /></FormField>
            <Checkbox {...checked("autoscale")}>Enable storage autoscaling</Checkbox>
          </>),
          step("Connectivity", <>
            <FormField label="Network"><Autosuggest placeholder="Find a network" options={["net-prod-east", "net-prod-west", "net-staging", "net-sandbox"].map((v) => ({ value: v }))} {...value("network")} /></FormField>
            <FormField label="Security groups"><Multiselect placeholder="Choose groups" {...many("groups", "analytics", "bastion", "default", "web-servers")} /></FormField>
            <FormField label="Access"><RadioGroup items={options("Private", "Office addresses only", "Public")} {...value("access")} /></FormField>
            <ExpandableSection headerText="Backup and maintenance">
              <ColumnLayout columns={2}>
                <FormField label="Backup retention (days)"><Input type="number" {...value("retention")} /></FormField>
                <FormField label="Backup start time" constraintText="24-hour format, UTC."><TimeInput format="hh:mm" placeholder="hh:mm" {...value("window")} /></FormField>
                <Toggle {...checked("protect")}>Deletion protection</Toggle>
                <Toggle {...checked("upgrades")}>Automatic minor upgrades</Toggle>
              </ColumnLayout>
            </ExpandableSection>
          </>),
          step("Tags and review", <>
            <KeyValuePairs columns={3} items={[{ label: "Engine", value: s.engine }, { label: "Name", value: s.name || "Generated" }, { label: "Region", value: s.region }]} />
            <AttributeEditor items={s.tags} addButtonText="Add new tag" removeButtonText="Remove" empty="No tags yet." definition={[tagField("Key", 0), tagField("Value", 1)]}
              onAddButtonClick={() => set("tags", [...s.tags, ["", ""]])} onRemoveButtonClick={({ detail }) => set("tags", s.tags.toSpliced(detail.itemIndex, 1))} />
            <FormField label="Description"><Textarea rows={2} {...value("description")} /></FormField>
          </>),
        ]} />
    </Frame>
  );
});
