import { Button, Card, CheckboxGroup, Flex, Grid, Heading, IconButton, Link, Popover, RadioGroup, SegmentedControl, Text, TextArea,
  TextField } from "@radix-ui/themes";
import { Choice, Field, Shell, draw, useForm } from "./_form.jsx";

const MEALS = ["Lentil dal", "Chicken katsu", "Mushroom risotto", "Chicken tacos"];

function Mealbox() {
  const { s, set, act, text, pick } = useForm({
    ...Object.fromEntries(MEALS.map((m, i) => [m, i ? 0 : 1])), frequency: "Weekly", avoid: ["Shellfish"], day: "", slot: "Morning", note: "",
    "Delivery street": "", "Delivery city": "", "Delivery postcode": "", "Billing street": "", "Billing city": "", "Billing postcode": "", code: "",
  });
  return <Shell title="Pantry Post" links={["My box", "Recipes", "Past orders", "Account"]} act={act}>
    <Flex justify="between"><Heading>Build your box</Heading><SegmentedControl.Root {...pick("frequency")}>
      {["Weekly", "Fortnightly", "Monthly"].map((f) => <SegmentedControl.Item key={f} value={f}>{f}</SegmentedControl.Item>)}
    </SegmentedControl.Root></Flex>
    <Grid columns="4" gap="3">{MEALS.map((m) => <Card key={m}><Heading as="h3" size="3">{m}</Heading>
      <Flex gap="2" mt="2" align="center">
        <IconButton variant="soft" aria-label="Remove portion" disabled={!s[m]} onClick={() => set(m, s[m] - 1)}>−</IconButton>{s[m]}
        <IconButton variant="soft" aria-label="Add portion" onClick={() => set(m, s[m] + 1)}>+</IconButton>
        <Link ml="auto" href="#" onClick={() => act(`recipe ${m}`)}>See recipe</Link>
      </Flex></Card>)}</Grid>
    <Grid columns="4" gap="4">
      <Field label="Leave out" as="div"><CheckboxGroup.Root {...pick("avoid")}>
        {["Dairy", "Gluten", "Nuts", "Shellfish"].map((a) => <CheckboxGroup.Item key={a} value={a}>{a}</CheckboxGroup.Item>)}</CheckboxGroup.Root></Field>
      <Field label="Delivery day"><Choice placeholder="Pick a day" options={["Monday", "Wednesday", "Friday", "Saturday"]} {...pick("day")} /></Field>
      <Field label="Time slot" as="div"><RadioGroup.Root {...pick("slot")}>{["Morning", "Afternoon", "Evening"].map((t) =>
        <RadioGroup.Item key={t} value={t} disabled={t === "Afternoon"}>{t}</RadioGroup.Item>)}</RadioGroup.Root></Field>
      <TextArea placeholder="Instructions for the courier…" {...text("note")} />
    </Grid>
    <Grid columns="2" gap="3">{["Delivery", "Billing"].map((kind) => <Card key={kind}><Heading as="h2" size="3" mb="2">{kind} address</Heading>
      <Flex gap="2">{["Street", "City", "Postcode"].map((f) => <Field key={f} label={f}><TextField.Root {...text(`${kind} ${f.toLowerCase()}`)} /></Field>)}</Flex>
    </Card>)}</Grid>
    <Text size="1" color="gray">You can change your box until midnight two days before the delivery.</Text>
    <Flex gap="3">
      <Popover.Root><Popover.Trigger><Button variant="soft">Have a promo code?</Button></Popover.Trigger>
        <Popover.Content><Flex gap="2"><TextField.Root placeholder="Code" {...text("code")} />
          <Popover.Close><Button onClick={() => act(`apply ${s.code}`)}>Apply</Button></Popover.Close></Flex></Popover.Content></Popover.Root>
      <Button variant="outline" onClick={() => act("skip")}>Skip this week</Button><Button onClick={() => act("order")}>Place order</Button>
    </Flex>
  </Shell>;
}
draw(<Mealbox />);
