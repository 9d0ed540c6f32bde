import {
  Box, Button, ButtonDropdown, CollectionPreferences, FormField, Header, Input, Modal, Pagination, SegmentedControl, SpaceBetween,
  StatusIndicator, Table, TextFilter,
} from "@cloudscape-design/components";
import { commands, Frame, mount, usePage } from "./_frame.jsx";

const queue = (name, state, messages, owner, children) => ({ name, state, messages, owner, children });
const QUEUES = [
  queue("orders", "Running", 214, "Checkout", [queue("orders-retry", "Running", 12, "Checkout"), queue("orders-failed", "Paused", 3871, "Checkout")]),
  queue("invoices", "Running", 58, "Finance", [queue("invoices-failed", "Paused", 9, "Finance")]),
  queue("emails", "Running", 1042, "Growth"), queue("emails-bulk", "Paused", 7730, "Growth"), queue("thumbnails", "Running", 31, "Media"),
  queue("webhooks", "Running", 466, "Platform"), queue("audit-log", "Running", 5, "Security"), queue("legacy-sync", "Paused", 0, "Platform"),
];

mount(function Queues() {
  const every = QUEUES.flatMap((q) => [q, ...(q.children ?? [])]);
  const page = usePage({
    ...Object.fromEntries(every.map((q) => [`owner ${q.name}`, q.owner])), selected: [], pageSize: 5, wrapLines: false,
    _filter: "", _show: "All", _page: 1, _sort: "", _open: [], _deleting: false, _confirm: "", _gone: [],
  });
  const { s, set, act, value } = page;
  const [field, direction] = s._sort.split(" ");
  const left = (queues = []) => queues.filter((q) => !s._gone.includes(q.name));
  const rows = left(QUEUES).filter((q) => q.name.includes(s._filter.toLowerCase()) && ["All", q.state].includes(s._show));
  if (field) rows.sort((a, b) => (a[field] < b[field] ? -1 : 1) * (direction === "ascending" ? 1 : -1));
  const narrow = (key, to) => (set(key, to), set("_page", 1));
  const chosen = s.selected.join(", ");
  return (
    <Frame brand="Stratus Messaging" page={page}>
      <Table trackBy="name" selectionType="multi" wrapLines={s.wrapLines} items={rows.slice((s._page - 1) * s.pageSize, s._page * s.pageSize)} empty="No queues match."
        selectedItems={every.filter((q) => s.selected.includes(q.name))} onSelectionChange={({ detail }) => set("selected", detail.selectedItems.map((q) => q.name).sort())}
        sortingColumn={field ? { sortingField: field } : undefined} sortingDescending={direction === "descending"}
        onSortingChange={({ detail }) => set("_sort", `${detail.sortingColumn.sortingField} ${detail.isDescending ? "descending" : "ascending"}`)}
        expandableRows={{
          getItemChildren: (q) => left(q.children), isItemExpandable: (q) => !!q.children, expandedItems: every.filter((q) => s._open.includes(q.name)),
          onExpandableItemToggle: ({ detail: { item, expanded } }) => set("_open", expanded ? [...s._open, item.name] : s._open.filter((name) => name !== item.name)),
        }}
        ariaLabels={{
          selectionGroupLabel: "Queue selection", allItemsSelectionLabel: () => "Select all", itemSelectionLabel: (_, q) => `Select ${q.name}`,
          expandButtonLabel: () => "Expand", collapseButtonLabel: () => "Collapse", activateEditLabel: (column, q) => `Edit ${q.name} ${column.header}`,
          submitEditLabel: () => "Submit edit", cancelEditLabel: () => "Cancel edit",
        }}
        submitEdit={(q, _, owner) => set(`owner ${q.name}`, owner)}
        columnDefinitions={[
          { id: "name", header: "Name", sortingField: "name", isRowHeader: true, cell: (q) => q.name },
          { id: "state", header: "State", cell: (q) => <StatusIndicator type={q.state === "Running" ? "success" : "stopped"}>{q.state}</StatusIndicator> },
          { id: "messages", header: "Messages", sortingField: "messages", cell: (q) => q.messages },
          { id: "owner", header: "Owner", minWidth: 260, cell: (q) => s[`owner ${q.name}`], editConfig: {
            ariaLabel: "Owner", editIconAriaLabel: "editable",
            editingCell: (q, { currentValue, setValue }) => <Input autoFocus value={currentValue ?? s[`owner ${q.name}`]} onChange={({ detail }) => setValue(detail.value)} />,
          } },
          { id: "more", header: "More", cell: (q) => <ButtonDropdown variant="inline-icon" expandToViewport ariaLabel={`${q.name} options`}
            items={commands("Send test message", "View metrics", "Purge")} onItemClick={({ detail }) => act(`${detail.id}: ${q.name}`)} /> },
        ]}
        header={<Header variant="h1" counter={`(${rows.length})`} description="Retry and failure queues are listed under their source." actions={
          <SpaceBetween direction="horizontal" size="xs">
            <ButtonDropdown expandableGroups disabled={!chosen} onItemClick={({ detail }) => act(`${detail.id}: ${chosen}`)}
              items={[...commands("Pause", "Resume"), { text: "Set priority", items: commands("High", "Normal", "Low") }]}>Actions</ButtonDropdown>
            <Button disabled={!chosen} onClick={() => set("_deleting", true)}>Delete</Button>
            <Button variant="primary" onClick={() => act("create queue")}>Create queue</Button>
          </SpaceBetween>}>Queues</Header>}
        filter={<SpaceBetween direction="horizontal" size="s">
          <TextFilter filteringPlaceholder="Find queues" filteringText={s._filter} onChange={({ detail }) => narrow("_filter", detail.filteringText)} />
          <SegmentedControl label="Show" options={commands("All", "Running", "Paused")} selectedId={s._show} onChange={({ detail }) => narrow("_show", detail.selectedId)} />
        </SpaceBetween>}
        pagination={<Pagination currentPageIndex={s._page} pagesCount={Math.ceil(rows.length / s.pageSize)} onChange={({ detail }) => set("_page", detail.currentPageIndex)} />}
        preferences={<CollectionPreferences preferences={{ pageSize: s.pageSize, wrapLines: s.wrapLines }} wrapLinesPreference={{}}
          pageSizePreference={{ options: [5, 10, 20].map((n) => ({ value: n, label: `${n} queues` })) }}
          onConfirm={({ detail }) => (narrow("pageSize", detail.pageSize), set("wrapLines", detail.wrapLines))} />} />
      <Modal visible={s._deleting} header="Delete queues" onDismiss={() => set("_deleting", false)} footer={
        <Box float="right"><SpaceBetween direction="horizontal" size="xs">
          <Button variant="link" onClick={() => set("_deleting", false)}>Cancel</Button>
          <Button variant="primary" disabled={s._confirm !== "confirm"}
            onClick={() => act(`Delete: ${chosen}`, { _deleting: false, _confirm: "", _gone: [...s._gone, ...s.selected], selected: [] })}>Delete</Button>
        </SpaceBetween></Box>}>
        <p>Permanently delete {chosen}? Waiting messages will be lost.</p>
        <FormField label='To go on, type "confirm".'><Input placeholder="confirm" {...value("_confirm")} /></FormField>
      </Modal>
    </Frame>
  );
});
