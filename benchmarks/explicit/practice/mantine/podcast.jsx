import {
  Accordion, Button, Group, MultiSelect, NumberInput, Radio, Rating, SegmentedControl, Select, SimpleGrid,
  Slider, Stack, Switch, Tabs, TagsInput, Text, Textarea, TextInput,
} from "@mantine/core";
import { DateInput } from "@mantine/dates";
import React from "react";
import { draw, Frame, useStore } from "./_frame.jsx";

const SLOTS = { pre: "Pre-roll", mid: "Mid-roll", post: "Post-roll" };

draw(() => {
  const store = useStore({
    _tab: "Details", _open: null, title: "Untitled episode", subtitle: "", season: 2, episode: 11, notes: "",
    categories: ["History"], keywords: ["canals", "victorian"], kind: "Full", explicit: false, music: 40, noise: 20,
    channels: "Stereo", silence: true, quality: 0, release: "2026-09-01", audience: "Everyone", transcript: false,
    comments: true, preOn: true, preSponsor: "", preSeconds: 15, midOn: false, midSponsor: "", midSeconds: 30,
    postOn: true, postSponsor: "", postSeconds: 15,
  });
  const { s, save, value, check } = store;
  return (
    <Frame store={store} brand="Wavelength" links={["Episodes", "Listeners", "Payouts", "Help centre"]}
      title="Edit episode" help="Feed address: feeds.example.org/towpath. Changes reach apps within an hour.">
      <Tabs {...value("_tab")}>
        <Tabs.List mb="sm">
          {["Details", "Audio", "Ads", "Release"].map((x) => <Tabs.Tab key={x} value={x}>{x}</Tabs.Tab>)}
        </Tabs.List>
        <Tabs.Panel value="Details">
          <SimpleGrid cols={2}>
            <TextInput label="Title" {...value("title")} />
            <TextInput label="Subtitle" {...value("subtitle")} />
            <NumberInput label="Season number" {...value("season")} />
            <NumberInput label="Episode number" {...value("episode")} />
            <MultiSelect label="Categories" searchable {...value("categories")}
              data={["Arts", "Business", "Education", "History", "Science", "Society & Culture", "Travel"]} />
            <TagsInput label="Keywords" placeholder="Press Enter to add" {...value("keywords")} />
            <Textarea label="Show notes" {...value("notes")} />
            <Radio.Group label="Episode type" {...value("kind")}>
              <Group mt="xs">{["Full", "Trailer", "Bonus"].map((x) => <Radio key={x} value={x} label={x} />)}</Group>
            </Radio.Group>
            <Switch label="Explicit content" {...check("explicit")} />
          </SimpleGrid>
        </Tabs.Panel>
        <Tabs.Panel value="Audio">
          <Stack maw={480}>
            <div><Text size="sm">Music volume</Text><Slider step={5} thumbLabel="Music volume" {...value("music")} /></div>
            <div><Text size="sm">Noise reduction</Text><Slider step={10} {...value("noise")} /></div>
            <SegmentedControl data={["Mono", "Stereo"]} {...value("channels")} />
            <Switch label="Trim long silences" {...check("silence")} />
            <Group><Text size="sm">Rate the automatic mix</Text><Rating {...value("quality")} /></Group>
          </Stack>
        </Tabs.Panel>
        <Tabs.Panel value="Ads">
          <Accordion {...value("_open")}>
            {Object.entries(SLOTS).map(([slot, name]) => (
              <Accordion.Item key={slot} value={slot}>
                <Accordion.Control>{name}</Accordion.Control>
                <Accordion.Panel>
                  <Group align="end">
                    <Switch label="Enabled" {...check(`${slot}On`)} />
                    <TextInput label="Sponsor" {...value(`${slot}Sponsor`)} />
                    <NumberInput label="Length in seconds" {...value(`${slot}Seconds`)} />
                  </Group>
                </Accordion.Panel>
              </Accordion.Item>
            ))}
          </Accordion>
        </Tabs.Panel>
        <Tabs.Panel value="Release">
          <Stack maw={480}>
            <DateInput label="Release date" {...value("release")} />
            <Select label="Who can listen" data={["Everyone", "Subscribers only", "Only me"]} {...value("audience")} />
            <Switch label="Generate a transcript" {...check("transcript")} />
            <Switch label="Allow comments" {...check("comments")} />
          </Stack>
        </Tabs.Panel>
      </Tabs>
      <Group>
        <Button variant="default" onClick={() => save("draft", "Draft saved.")}>Save draft</Button>
        <Button onClick={() => save("schedule", "Episode scheduled.")}>Schedule</Button>
        <Button color="orange" onClick={() => save("publish", "Episode published.")}>Publish now</Button>
      </Group>
    </Frame>
  );
});
