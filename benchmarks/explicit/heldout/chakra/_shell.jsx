import {
  Alert, Box, ChakraProvider, Checkbox, Field, HStack, Heading, Input, Link, NativeSelect, NumberInput, Portal, Select,
  Stack, Switch, Text, createListCollection, defaultSystem,
} from "@chakra-ui/react";
import { useMemo } from "react";
import { createRoot } from "react-dom/client";

export const mount = (page) =>
  createRoot(document.getElementById("app")).render(<ChakraProvider value={defaultSystem}>{page}</ChakraProvider>);

export const Shell = ({ brand, links, title, help, store, children }) => (
  <Box maxW="5xl" mx="auto" p="4">
    <HStack as="nav" gap="6" pb="3" borderBottomWidth="1px">
      <Text fontWeight="bold">{brand}</Text>
      {links.map((name) => (
        <Link key={name} href="#" onClick={(e) => { e.preventDefault(); store.act(`go ${name}`, `Opening ${name}…`); }}>{name}</Link>
      ))}
    </HStack>
    <Stack gap="4" mt="4">
      <Heading>{title}</Heading>
      <Text color="fg.muted">{help}</Text>
      {store.notice && <Alert.Root><Alert.Indicator /><Alert.Title>{store.notice}</Alert.Title></Alert.Root>}
      {children}
    </Stack>
  </Box>
);

export function Picker({ label, options, value, onChange, multiple }) {
  const collection = useMemo(() => createListCollection({ items: options }), []);
  return (
    <Select.Root collection={collection} multiple={multiple} value={multiple ? value : [value].filter(Boolean)} onValueChange={(e) => onChange(multiple ? e.value : e.value[0])}>
      <Select.HiddenSelect />
      <Select.Label>{label}</Select.Label>
      <Select.Control>
        <Select.Trigger><Select.ValueText placeholder="Select…" /></Select.Trigger>
        <Select.IndicatorGroup><Select.Indicator /></Select.IndicatorGroup>
      </Select.Control>
      <Portal><Select.Positioner><Select.Content>
        {options.map((item) => <Select.Item item={item} key={item}><Select.ItemText>{item}</Select.ItemText><Select.ItemIndicator /></Select.Item>)}
      </Select.Content></Select.Positioner></Portal>
    </Select.Root>
  );
}

export const controls = ({ values, set }) => ({
  text: (key, label, more) => (
    <Field.Root><Field.Label>{label}</Field.Label><Input value={values[key]} onChange={(e) => set(key, e.target.value)} {...more} /></Field.Root>
  ),
  number: (key, label) => (
    <Field.Root><Field.Label>{label}</Field.Label>
      <NumberInput.Root min={0} value={values[key]} onValueChange={(e) => set(key, e.value)}><NumberInput.Control /><NumberInput.Input /></NumberInput.Root>
    </Field.Root>
  ),
  native: (key, label, options) => (
    <Field.Root><Field.Label>{label}</Field.Label>
      <NativeSelect.Root>
        <NativeSelect.Field value={values[key]} onChange={(e) => set(key, e.target.value)}>{options.map((o) => <option key={o}>{o}</option>)}</NativeSelect.Field>
        <NativeSelect.Indicator />
      </NativeSelect.Root>
    </Field.Root>
  ),
  picker: (key, label, options, multiple) => <Picker {...{ label, options, multiple }} value={values[key]} onChange={(v) => set(key, v)} />,
  toggle: (key, label, more) => (
    <Switch.Root checked={values[key]} onCheckedChange={(e) => set(key, e.checked)} {...more}><Switch.HiddenInput /><Switch.Control /><Switch.Label>{label}</Switch.Label></Switch.Root>
  ),
  tick: (key, label) => (
    <Checkbox.Root checked={values[key]} onCheckedChange={(e) => set(key, !!e.checked)}><Checkbox.HiddenInput /><Checkbox.Control /><Checkbox.Label>{label}</Checkbox.Label></Checkbox.Root>
  ),
});
