import { Badge, Button, ButtonGroup, Checkbox, CloseButton, Dialog, Field, HStack, IconButton, Input, Menu, Pagination, Portal, Stack, Table, Textarea } from "@chakra-ui/react";
import { useState } from "react";
import { Shell, controls, mount } from "./_shell.jsx";
import { useStore } from "./_store.jsx";

const LANGUAGES = ["German", "Japanese", "Portuguese", "Swedish"];
const JOBS = [
  "Privacy policy", "Welcome email", "Pricing page", "Release notes", "Safety leaflet", "Returns form", "Cookie banner", "Press kit",
  "Warranty card", "Store listing", "Setup guide", "Job advert", "Gift voucher",
].map((name, i) => ({ name, language: LANGUAGES[i % 4], words: 120 + ((i * 613) % 2400), translator: "", status: i % 3 ? "In review" : "New" }));
const BLANK = { name: "", language: "German", due: "", notes: "", certified: false };

function Translations() {
  const store = useStore({ _selected: [], _search: "", _sort: "", _page: 1 });
  const { values, set, act } = store;
  const [jobs, setJobs] = useState(JOBS);
  const [draft, setDraft] = useState(null);
  const [doomed, setDoomed] = useState(null);
  const { text, native, tick } = controls({ values: draft ?? BLANK, set: (key, value) => setDraft((old) => ({ ...old, [key]: value })) });
  const change = (names, fields) => setJobs((old) => old.map((j) => (names.includes(j.name) ? { ...j, ...fields } : j)));
  const found = jobs.filter((j) => j.name.toLowerCase().includes(values._search.toLowerCase()));
  if (values._sort) found.sort((a, b) => (a[values._sort] > b[values._sort] ? 1 : -1));
  const header = (key, label) => <Table.ColumnHeader><Button variant="ghost" size="xs" onClick={() => set("_sort", key)}>{label}{values._sort === key && " ↑"}</Button></Table.ColumnHeader>;
  const bulk = (verb, status) => {
    change(values._selected, { status });
    act(`${verb} ${[...values._selected].sort().join(", ")}`, `${status}: ${values._selected.length} selected.`);
    set("_selected", []);
  };
  const create = () => {
    setJobs([{ ...draft, words: 0, status: "New" }, ...jobs]);
    act(["create", draft.name, draft.language, draft.due, draft.notes, draft.certified].join("|"), "The job was created.");
    setDraft(null);
  };
  const dialog = (title, close, body, button, role) => (
    <Dialog.Root open role={role} onOpenChange={close}><Portal><Dialog.Backdrop /><Dialog.Positioner><Dialog.Content>
      <Dialog.Header><Dialog.Title>{title}</Dialog.Title></Dialog.Header>
      <Dialog.Body><Stack gap="3">{body}</Stack></Dialog.Body>
      <Dialog.Footer><Dialog.ActionTrigger asChild><Button variant="outline">Cancel</Button></Dialog.ActionTrigger>{button}</Dialog.Footer>
      <Dialog.CloseTrigger asChild><CloseButton size="sm" /></Dialog.CloseTrigger>
    </Dialog.Content></Dialog.Positioner></Portal></Dialog.Root>
  );
  const rowMenu = (job) => (
    <Menu.Root>
      <Menu.Trigger asChild><IconButton variant="ghost" size="xs" aria-label="More actions">⋯</IconButton></Menu.Trigger>
      <Portal><Menu.Positioner><Menu.Content>
        <Menu.Item value="duplicate" onClick={() => act(`duplicate ${job.name}`, `A copy of ${job.name} is in your drafts.`)}>Duplicate</Menu.Item>
        <Menu.Root positioning={{ placement: "right-start", gutter: 2 }}>
          <Menu.TriggerItem>Assign to <span aria-hidden>›</span></Menu.TriggerItem>
          <Portal><Menu.Positioner><Menu.Content>{["Akiko Mori", "Jonas Berg", "Rui Tavares"].map((who) => (
            <Menu.Item key={who} value={who} onClick={() => { change([job.name], { translator: who }); act(`assign ${job.name} to ${who}`, "Assigned."); }}>{who}</Menu.Item>
          ))}</Menu.Content></Menu.Positioner></Portal>
        </Menu.Root>
        <Menu.Item value="delete" color="fg.error" onClick={() => setDoomed(job.name)}>Delete…</Menu.Item>
      </Menu.Content></Menu.Positioner></Portal>
    </Menu.Root>
  );
  return (
    <Shell store={store} brand="Lingo Desk" links={["Glossary", "Translators", "Billing"]} title="Translation jobs" help="Select jobs to approve or archive several at once.">
      <HStack>
        <Input placeholder="Search jobs…" value={values._search} onChange={(e) => { set("_search", e.target.value); set("_page", 1); }} />
        <Button variant="outline" disabled={!values._selected.length} onClick={() => bulk("approve", "Approved")}>Approve</Button>
        <Button variant="outline" disabled={!values._selected.length} onClick={() => bulk("archive", "Archived")}>Archive</Button>
        <Button onClick={() => setDraft(BLANK)}>New job</Button>
      </HStack>
      <Table.Root size="sm">
        <Table.Header><Table.Row>
          <Table.ColumnHeader />{header("name", "Document")}{header("language", "Language")}{header("words", "Words")}
          <Table.ColumnHeader>Translator</Table.ColumnHeader><Table.ColumnHeader>Status</Table.ColumnHeader><Table.ColumnHeader />
        </Table.Row></Table.Header>
        <Table.Body>{found.slice(values._page * 5 - 5, values._page * 5).map((job) => (
          <Table.Row key={job.name}>
            <Table.Cell>
              <Checkbox.Root size="sm" aria-label="Select row" checked={values._selected.includes(job.name)}
                onCheckedChange={(e) => set("_selected", e.checked ? [...values._selected, job.name] : values._selected.filter((n) => n !== job.name))}>
                <Checkbox.HiddenInput /><Checkbox.Control />
              </Checkbox.Root>
            </Table.Cell>
            <Table.Cell>{job.name}</Table.Cell><Table.Cell>{job.language}</Table.Cell><Table.Cell>{job.words}</Table.Cell>
            <Table.Cell>{job.translator || "—"}</Table.Cell><Table.Cell><Badge>{job.status}</Badge></Table.Cell>
            <Table.Cell><Button size="xs" variant="subtle" onClick={() => act(`download ${job.name}`, `${job.name} is downloading.`)}>Download</Button>{rowMenu(job)}</Table.Cell>
          </Table.Row>
        ))}</Table.Body>
      </Table.Root>
      <Pagination.Root count={found.length} pageSize={5} page={values._page} onPageChange={(e) => set("_page", e.page)}>
        <ButtonGroup variant="ghost" size="sm">
          <Pagination.PrevTrigger asChild><IconButton>‹</IconButton></Pagination.PrevTrigger>
          <Pagination.Items render={(page) => <IconButton variant={{ base: "ghost", _selected: "outline" }}>{page.value}</IconButton>} />
          <Pagination.NextTrigger asChild><IconButton>›</IconButton></Pagination.NextTrigger>
        </ButtonGroup>
      </Pagination.Root>
      {draft && dialog("New translation job", () => setDraft(null), <>
        {text("name", "Document name")}{native("language", "Target language", LANGUAGES)}{text("due", "Due date", { type: "date" })}
        <Field.Root><Field.Label>Notes for the translator</Field.Label><Textarea value={draft.notes} onChange={(e) => setDraft({ ...draft, notes: e.target.value })} /></Field.Root>
        {tick("certified", "Certified translation")}
      </>, <Button onClick={create}>Create</Button>)}
      {doomed && dialog("Are you sure?", () => setDoomed(null), `${doomed} and its translation will be removed for good.`,
        <Button colorPalette="red" onClick={() => { setJobs(jobs.filter((j) => j.name !== doomed)); act(`delete ${doomed}`, "The job was deleted."); setDoomed(null); }}>Delete</Button>, "alertdialog")}
    </Shell>
  );
}

mount(<Translations />);
