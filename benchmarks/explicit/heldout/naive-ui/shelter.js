import { NButton, NDropdown, NFlex, NPopconfirm } from "naive-ui";
import { computed, h, ref } from "vue";
import { mount, options } from "./_shell.js";

const SPECIES = ["Dog", "Cat", "Rabbit"];
const ANIMALS = ["Biscuit", "Clover", "Dexter", "Fig", "Hazel", "Juno", "Marlow", "Nutmeg", "Otis", "Pepper", "Rufus", "Sable", "Tansy", "Willow"]
  .map((name, i) => ({ name, species: SPECIES[i % 3], age: 1 + ((i * 5) % 11), block: i % 2 ? "North block" : "South block" }));
const MORE = [
  ...options("Print kennel card", "Mark as adopted"),
  { label: "Move to", key: "move", children: options("Foster home", "Isolation", "North block", "South block") },
];

mount({
  brand: "Paws Haven",
  links: ["Adopters", "Volunteers", "Donations", "Rota"],
  title: "Animals in our care",
  help: "Tick animals to book them in for the vet's next visit.",
  first: { _selected: [], _search: "", _sort: "", _page: 1 },
  setup({ s, act }) {
    const animals = ref(ANIMALS);
    const draft = ref(null);
    const button = (label, onClick) => h(NButton, { size: "small", onClick }, () => label);
    const remove = (row) => {
      animals.value = animals.value.filter((a) => a.name !== row.name);
      act(`remove ${row.name}`, `${row.name} was removed.`);
    };
    const choose = (row, key) => {
      if (MORE[2].children.some((place) => place.key === key)) row.block = key;
      act(`${row.name}: ${key}`, `${row.name}: ${key}. Done.`);
    };
    const columns = [
      { type: "selection" },
      { title: "Name", key: "name", sorter: "default" },
      { title: "Species", key: "species" },
      { title: "Age", key: "age", sorter: (a, b) => a.age - b.age },
      { title: "Housing", key: "block" },
      { title: "Actions", key: "actions", width: 260, render: (row) => h(NFlex, () => [
        button("Edit", () => (draft.value = { vaccinated: false, ...row, was: row.name })),
        h(NPopconfirm, { onPositiveClick: () => remove(row) }, { trigger: () => button("Remove"), default: () => `Remove ${row.name} from the register?` }),
        h(NDropdown, { trigger: "click", options: MORE, onSelect: (key) => choose(row, key) }, () => button("More")),
      ]) },
    ];
    const save = () => {
      const { was, ...animal } = draft.value;
      animals.value = was ? animals.value.map((a) => (a.name === was ? animal : a)) : [animal, ...animals.value];
      act(`${was ?? "new"}: ${animal.name}, ${animal.species}, ${animal.age}, ${animal.vaccinated ? "vaccinated" : "not vaccinated"}`, "The record was saved.");
      draft.value = null;
    };
    const book = () => {
      act(`vet ${[...s._selected].sort().join(", ")}`, "Booked for the vet.");
      s._selected = [];
    };
    const shown = computed(() => animals.value.filter((a) => a.name.toLowerCase().includes(s._search.toLowerCase())));
    return { columns, shown, draft, save, book, species: options(...SPECIES) };
  },
  template: `
    <n-flex style="margin-bottom: 12px">
      <n-input v-model:value="s._search" placeholder="Search by name" clearable style="width: 260px" @update:value="s._page = 1" />
      <n-button :disabled="!s._selected.length" @click="book">Book vet check</n-button>
      <n-button @click="act('export', 'The register is downloading.')">Export register</n-button>
      <n-button type="primary" @click="draft = { name: '', species: null, age: null, vaccinated: false, block: 'Isolation' }">Admit animal</n-button>
    </n-flex>
    <n-data-table size="small" :columns="columns" :data="shown" :row-key="(row) => row.name" v-model:checked-row-keys="s._selected"
      :pagination="{ page: s._page, pageSize: 6 }" @update:page="s._page = $event" @update:sorter="s._sort = $event.order ? $event.columnKey : ''" />
    <n-modal v-if="draft" show preset="card" :title="draft.was ? 'Edit ' + draft.was : 'Admit an animal'" style="width: 440px" @update:show="draft = null">
      <n-form>
        <n-form-item label="Name"><n-input v-model:value="draft.name" /></n-form-item>
        <n-form-item label="Species"><n-select v-model:value="draft.species" :options="species" /></n-form-item>
        <n-form-item label="Age in years"><n-input-number v-model:value="draft.age" :min="0" /></n-form-item>
        <n-checkbox v-model:checked="draft.vaccinated">Vaccinated</n-checkbox>
      </n-form>
      <template #footer><n-flex justify="end"><n-button @click="draft = null">Cancel</n-button><n-button type="primary" @click="save">Save</n-button></n-flex></template>
    </n-modal>`,
});
