import { useState } from "react";
import { AlertDialog, Badge, Button, Card, Checkbox, Dialog, DropdownMenu, Flex, Heading, IconButton, RadioCards, Slider, Switch,
  Table, Tabs, Text, TextField } from "@radix-ui/themes";
import { Choice, Field, Shell, draw, useForm } from "./_form.jsx";

const SWITCHES = [["auto", "Automatic deploys", "Build every push to the production branch."],
  ["previews", "Preview deploys", "Give each pull request its own address."], ["maintenance", "Maintenance mode", "Show a holding page to visitors."]];

function Deploy() {
  const { s, set, act, text, pick, flag } = useForm({
    _tab: "General", name: "storefront", build: "npm run build", install: "npm ci", region: "Virginia", size: "Starter", replicas: 2,
    auto: true, previews: false, maintenance: false, variables: ["API_URL=/api", "API_URL_V2=/v2", "LOG_LEVEL=info", "SENTRY_ENV=live"],
  });
  const [draft, setDraft] = useState({});
  const edit = (key) => ({ onChange: (e) => setDraft({ ...draft, [key]: e.target.value }) });
  return <Shell title="Skyhook" links={["Project", "Usage", "Team", "Docs"]} act={act}>
    <Heading>Project settings</Heading>
    <Tabs.Root {...pick("_tab")}>
      <Tabs.List mb="4">{["General", "Variables", "Deployments"].map((t) => <Tabs.Trigger key={t} value={t}>{t}</Tabs.Trigger>)}</Tabs.List>
      <Tabs.Content value="General"><Flex direction="column" gap="3">
        <Flex gap="3">
          <Field label="Project name"><TextField.Root {...text("name")} /></Field>
          <Field label="Build command"><TextField.Root {...text("build")} /></Field>
          <Field label="Install command"><TextField.Root {...text("install")} /></Field>
          <Field label="Region" as="div"><Choice options={["Virginia", "Oregon", "Frankfurt", "Singapore", "São Paulo"]} {...pick("region")} /></Field>
        </Flex>
        <RadioCards.Root columns="3" aria-label="Instance size" {...pick("size")}>
          {[["Starter", 1], ["Standard", 4], ["Performance", 16]].map(([n, gb]) => <RadioCards.Item key={n} value={n}>
            <Flex direction="column"><Text weight="bold">{n}</Text><Text>{gb} GB RAM</Text></Flex></RadioCards.Item>)}
        </RadioCards.Root>
        <Field label={`Replicas: ${s.replicas}`} as="div"><Slider min={1} max={10} value={[s.replicas]} onValueChange={([n]) => set("replicas", n)} /></Field>
        {SWITCHES.map(([key, title, help]) => <Card key={key}><Flex justify="between" align="center">
          <div><Text as="div" weight="bold" size="2">{title}</Text><Text size="1" color="gray">{help}</Text></div><Switch {...flag(key)} />
        </Flex></Card>)}
        <Flex gap="2"><Button onClick={() => act("save")}>Save changes</Button><Button disabled>Transfer project</Button></Flex>
      </Flex></Tabs.Content>
      <Tabs.Content value="Variables">
        <Dialog.Root onOpenChange={() => setDraft({})}><Dialog.Trigger><Button>Add variable</Button></Dialog.Trigger>
          <Dialog.Content maxWidth="420px"><Dialog.Title>New variable</Dialog.Title>
            <Dialog.Description mb="3">It takes effect with the next deploy.</Dialog.Description>
            <Flex direction="column" gap="3">
              <Field label="Key"><TextField.Root {...edit("key")} /></Field><Field label="Value"><TextField.Root {...edit("value")} /></Field>
              <Text as="label"><Checkbox onCheckedChange={(secret) => setDraft({ ...draft, secret })} /> Encrypt at rest</Text>
              <Flex gap="2" justify="end"><Dialog.Close><Button variant="soft">Cancel</Button></Dialog.Close><Dialog.Close>
                <Button onClick={() => set("variables", [...s.variables, `${draft.key}=${draft.value}${draft.secret ? " (encrypted)" : ""}`])}>Add</Button>
              </Dialog.Close></Flex>
            </Flex></Dialog.Content></Dialog.Root>
        <Table.Root><Table.Body>{s.variables.map((v) => <Table.Row key={v}>
          {v.split("=").map((part, i) => <Table.Cell key={i}>{part}</Table.Cell>)}
          <Table.Cell><AlertDialog.Root><AlertDialog.Trigger><Button color="red" variant="ghost">Remove</Button></AlertDialog.Trigger>
            <AlertDialog.Content><AlertDialog.Title>Remove variable</AlertDialog.Title>
              <AlertDialog.Description>Are you sure? Builds that read it may fail.</AlertDialog.Description>
              <Flex gap="2" mt="3" justify="end"><AlertDialog.Cancel><Button variant="soft">Keep it</Button></AlertDialog.Cancel>
                <AlertDialog.Action><Button color="red" onClick={() => set("variables", s.variables.filter((x) => x !== v))}>Remove</Button></AlertDialog.Action>
              </Flex></AlertDialog.Content></AlertDialog.Root></Table.Cell>
        </Table.Row>)}</Table.Body></Table.Root>
      </Tabs.Content>
      <Tabs.Content value="Deployments">{["Fix cart total", "Add gift cards", "Update footer"].map((d, i) => <Card key={d} mb="2">
        <Flex gap="3" align="center"><Text weight="bold">{d}</Text><Badge>{i ? "Ready" : "Live"}</Badge>
          <Button ml="auto" variant="soft" onClick={() => act(`logs ${d}`)}>View logs</Button>
          <DropdownMenu.Root><DropdownMenu.Trigger><IconButton variant="soft" aria-label="Options"><DropdownMenu.TriggerIcon /></IconButton></DropdownMenu.Trigger>
            <DropdownMenu.Content><DropdownMenu.Item shortcut="⌘ R" onSelect={() => act(`redeploy ${d}`)}>Redeploy</DropdownMenu.Item>
              <DropdownMenu.Sub><DropdownMenu.SubTrigger>Promote to</DropdownMenu.SubTrigger><DropdownMenu.SubContent>
                {["Staging", "Production"].map((to) => <DropdownMenu.Item key={to} onSelect={() => act(`promote ${d} to ${to}`)}>{to}</DropdownMenu.Item>)}
              </DropdownMenu.SubContent></DropdownMenu.Sub></DropdownMenu.Content></DropdownMenu.Root>
        </Flex></Card>)}</Tabs.Content>
    </Tabs.Root>
  </Shell>;
}
draw(<Deploy />);
