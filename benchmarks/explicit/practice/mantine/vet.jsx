import {
  Autocomplete, Button, Checkbox, Chip, Group, Input, NativeSelect, NumberInput, Radio, Select, SimpleGrid,
  Stack, Stepper, Switch, Textarea, TextInput,
} from "@mantine/core";
import { DatePickerInput } from "@mantine/dates";
import React from "react";
import { draw, Frame, useStore } from "./_frame.jsx";

const BREEDS = ["Beagle", "Bengal", "Border Collie", "Border Terrier", "Boxer", "Maine Coon", "Mini Lop"];
const VETS = ["No preference", "Dr. Achterberg", "Dr. Mbeki", "Dr. Oyelaran", "Dr. Szabo"];

draw(() => {
  const store = useStore({
    _step: 0, pet: "", species: null, breed: "", weight: 5, chip: "", sex: "Unknown", neutered: false,
    insured: true, reason: null, vet: VETS[0], day: "2026-05-04", time: null, symptoms: "", extras: [],
    owner: "Marit Holm", email: "marit@example.org", mobile: "", landline: "", texts: false, terms: false,
  });
  const { s, set, save, value, check } = store;
  const request = () =>
    s.terms ? save("request", "Your request was sent.") : set({ _notice: "Not sent: accept the policy first." });
  return (
    <Frame store={store} brand="Willowbank Vets" links={["Our team", "Prices", "Emergencies", "My pets"]}
      title="Request an appointment" help="We confirm most requests within two working hours.">
      <Stepper active={s._step} onStepClick={(_step) => set({ _step })}>
        <Stepper.Step label="Your pet" description="Who is coming">
          <SimpleGrid cols={2}>
            <TextInput label="Pet's name" withAsterisk {...value("pet")} />
            <Select label="Species" placeholder="Pick one" data={["Cat", "Dog", "Ferret", "Guinea pig", "Rabbit"]}
              {...value("species")} />
            <Autocomplete label="Breed" placeholder="Start typing" data={BREEDS} {...value("breed")} />
            <NumberInput label="Weight (kg)" min={0} {...value("weight")} />
            <TextInput label="Microchip number" description="On the vaccination card" {...value("chip")} />
            <Radio.Group label="Sex" {...value("sex")}>
              <Group mt="xs">{["Female", "Male", "Unknown"].map((x) => <Radio key={x} value={x} label={x} />)}</Group>
            </Radio.Group>
            <Checkbox label="Neutered or spayed" {...check("neutered")} />
            <Checkbox label="Covered by pet insurance" {...check("insured")} />
          </SimpleGrid>
        </Stepper.Step>
        <Stepper.Step label="Visit" description="Why and when">
          <SimpleGrid cols={2}>
            <Select label="Reason for visit" searchable {...value("reason")}
              data={["Annual check-up", "Dental cleaning", "Limping", "Skin problem", "Vaccination", "Vaccination booster"]} />
            <NativeSelect label="Preferred vet" data={VETS} {...value("vet")} />
            <DatePickerInput label="Preferred date" {...value("day")} />
            <Input.Wrapper label="Time of day">
              <Chip.Group {...value("time")}>
                <Group>{["Morning", "Afternoon", "Evening"].map((x) => <Chip key={x} value={x}>{x}</Chip>)}</Group>
              </Chip.Group>
            </Input.Wrapper>
            <Textarea label="Symptoms" placeholder="What have you noticed?" {...value("symptoms")} />
            <Checkbox.Group label="While you are here" {...value("extras")}>
              <Group mt="xs">
                {["Nail trim", "Flea treatment", "Worming"].map((x) => <Checkbox key={x} value={x} label={x} />)}
              </Group>
            </Checkbox.Group>
          </SimpleGrid>
        </Stepper.Step>
        <Stepper.Step label="Contact" description="How to reach you">
          <Stack>
            <SimpleGrid cols={2}>
              <TextInput label="Your name" {...value("owner")} />
              <TextInput label="Email" {...value("email")} />
              <TextInput label="Mobile phone" {...value("mobile")} />
              <TextInput label="Home phone" {...value("landline")} />
            </SimpleGrid>
            <Switch label="Send me text reminders" {...check("texts")} />
            <Checkbox label="I accept the cancellation policy" {...check("terms")} />
          </Stack>
        </Stepper.Step>
      </Stepper>
      <Group>
        <Button variant="default" disabled={!s._step} onClick={() => set({ _step: s._step - 1 })}>Back</Button>
        {s._step < 2 ? <Button onClick={() => set({ _step: s._step + 1 })}>Next step</Button>
          : <Button onClick={request}>Send request</Button>}
        <Button variant="subtle" onClick={() => save("draft", "Draft kept.")}>Save for later</Button>
      </Group>
    </Frame>
  );
});
