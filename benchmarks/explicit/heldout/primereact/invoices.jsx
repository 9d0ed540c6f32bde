import { Button } from "primereact/button";
import { Column } from "primereact/column";
import { ConfirmDialog, confirmDialog } from "primereact/confirmdialog";
import { DataTable } from "primereact/datatable";
import { Dialog } from "primereact/dialog";
import { Dropdown } from "primereact/dropdown";
import { InputNumber } from "primereact/inputnumber";
import { InputText } from "primereact/inputtext";
import { Tag } from "primereact/tag";
import { useState } from "react";
import { Field, Row, Shell, mount } from "./_shell.jsx";
import { useStore } from "./_store.jsx";

const CLIENTS = [
  "Alder Joinery", "Brightwell Dental", "Corvid Press", "Dunmore Farms", "Eastgate Cycles", "Foxglove Florists",
  "Garnet Legal", "Halyard Marine", "Inkwell Studio", "Juniper Cafe", "Kestrel Surveys", "Larkspur Yoga",
  "Millrace Brewing", "Nettle & Co",
];
const STATUSES = ["Draft", "Sent", "Overdue", "Paid"];
const INVOICES = CLIENTS.map((client, i) => ({
  id: `INV-${2041 + i}`, client, amount: 180 + ((i * 437) % 1900), status: STATUSES[(i * 3 + 1) % 4], terms: "Net 30",
}));

function Invoices() {
  const { values, set, act, notice } = useStore({ _selected: [], _search: "", _status: "", _sort: "", _page: 1, _section: "Invoices" });
  const [rows, setRows] = useState(INVOICES);
  const [draft, setDraft] = useState(null);
  const [sort, setSort] = useState({});
  const go = (label) => ({ label, command: () => set("_section", label) });
  const run = (label, action) => ({ label, command: () => act(action, `${label}: your file is being prepared.`) });
  const menu = [
    go("Invoices"), go("Quotes"), go("Clients"),
    { label: "Reports", items: [
      run("Aged debtors", "report aged debtors"), run("Sales by client", "report sales"),
      { label: "Tax", items: [run("VAT return", "report vat"), run("Annual summary", "report annual")] },
    ] },
    { label: "Export", items: [run("As CSV", "export csv"), run("As PDF", "export pdf")] },
  ];
  const remove = (row) => confirmDialog({
    header: "Delete invoice", message: `Delete ${row.id} for ${row.client}? This cannot be undone.`,
    accept: () => { setRows((old) => old.filter((r) => r.id !== row.id)); act(`delete ${row.id}`, `${row.id} was deleted.`); },
  });
  const markPaid = () => {
    setRows(rows.map((r) => (values._selected.includes(r.id) ? { ...r, status: "Paid" } : r)));
    act(`paid ${[...values._selected].sort().join(" ")}`, "Marked as paid.");
    set("_selected", []);
  };
  const save = () => {
    setRows(draft.id ? rows.map((r) => (r.id === draft.id ? draft : r)) : [{ ...draft, id: `INV-${2100 + values.actions.length}` }, ...rows]);
    act(`${draft.id ?? "new"}: ${draft.client}, ${draft.amount}, ${draft.terms}`, "Invoice saved.");
    setDraft(null);
  };
  const shown = rows.filter((r) => (!values._status || r.status === values._status) && `${r.id} ${r.client}`.toLowerCase().includes(values._search.toLowerCase()));
  return (
    <Shell brand="Tallybook" menu={menu} title={values._section} help="Amounts are in pounds and include VAT." notice={notice}>
      <ConfirmDialog />
      {values._section !== "Invoices" ? <p>Nothing here yet.</p> : <>
        <Row>
          <InputText placeholder="Search invoices" value={values._search} onChange={(e) => { set("_search", e.target.value); set("_page", 1); }} />
          <Dropdown placeholder="Filter by status" showClear options={STATUSES} value={values._status || null} onChange={(e) => { set("_status", e.value); set("_page", 1); }} />
          <Button label="Mark as paid" outlined disabled={!values._selected.length} onClick={markPaid} />
          <Button label="New invoice" icon="pi pi-plus" onClick={() => setDraft({ client: "", amount: null, terms: "Net 30", status: "Draft" })} />
        </Row>
        <DataTable value={shown} dataKey="id" size="small" paginator rows={6} first={(values._page - 1) * 6} onPage={(e) => set("_page", e.page + 1)}
          {...sort} onSort={(e) => { setSort({ sortField: e.sortField, sortOrder: e.sortOrder }); set("_sort", e.sortField); set("_page", 1); }}
          selectionMode="checkbox" selection={rows.filter((r) => values._selected.includes(r.id))} onSelectionChange={(e) => set("_selected", e.value.map((r) => r.id))}>
          <Column selectionMode="multiple" />
          <Column field="id" header="Number" sortable />
          <Column field="client" header="Client" sortable />
          <Column field="amount" header="Amount" sortable />
          <Column field="status" header="Status" body={(r) => <Tag value={r.status} />} />
          <Column body={(r) => <>
            <Button label="Remind" text size="small" disabled={r.status === "Paid"} onClick={() => act(`remind ${r.id}`, `A reminder went to ${r.client}.`)} />
            <Button icon="pi pi-pencil" text rounded aria-label="Edit" onClick={() => setDraft(r)} />
            <Button icon="pi pi-trash" text rounded severity="danger" aria-label="Delete" onClick={() => remove(r)} />
          </>} />
        </DataTable>
      </>}
      {draft && (
        <Dialog visible header={draft.id ? `Edit ${draft.id}` : "New invoice"} onHide={() => setDraft(null)} style={{ width: 420 }}
          footer={<><Button label="Cancel" text onClick={() => setDraft(null)} /><Button label="Save" onClick={save} /></>}>
          <Field id="client" label="Client"><InputText id="client" value={draft.client} onChange={(e) => setDraft({ ...draft, client: e.target.value })} /></Field>
          <Field id="amount" label="Amount"><InputNumber inputId="amount" useGrouping={false} value={draft.amount} onValueChange={(e) => setDraft((d) => d && { ...d, amount: e.value })} /></Field>
          <Field id="terms" label="Payment terms"><Dropdown inputId="terms" options={["On receipt", "Net 14", "Net 30", "Net 60"]} value={draft.terms} onChange={(e) => setDraft({ ...draft, terms: e.value })} /></Field>
        </Dialog>
      )}
    </Shell>
  );
}

mount(<Invoices />);
