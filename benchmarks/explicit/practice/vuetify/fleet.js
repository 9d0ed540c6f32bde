import { computed, reactive } from "vue/dist/vue.esm-bundler.js";
import { mdiDotsVertical } from "@mdi/js";
import { draw } from "./_form.js";

const VANS = ["Van 1|Ford Transit|Nina Holt|84200", "Van 2|Renault Master|Sam Ortega|120950", "Van 12|Ford Transit|Leo Marsh|15400",
  "Truck 3|Volvo FL|Ada Nwosu|230100", "Truck 4|MAN TGL|Piotr Lis|98000", "Car 7|Skoda Octavia|Mei Tan|45300", "Car 8|Kia Niro|Joe Quinn|8100"]
  .map((v) => v.split("|")).map(([name, model, driver, mileage]) => ({ name, model, driver, mileage: +mileage }));
const DEPOTS = Object.entries({ North: ["Aberdeen", "Newcastle"], South: ["Bristol", "Portsmouth"] })
  .map(([title, towns]) => ({ title, children: towns.map((t) => ({ title: t })) }));

draw("Motorpool", ["Vehicles", "Drivers", "Fuel cards"], {
  _search: "", _page: 1, _sort: "", selected: [], retired: [], depots: [], alerts: ["Service due"],
  ...Object.fromEntries(VANS.map((v) => [`condition ${v.name}`, 3])),
}, `
  <v-row><v-col cols="3">
    <h3>Weekly report</h3><v-treeview v-model:selected="s.depots" :items="DEPOTS" item-value="title" selectable select-strategy="classic" density="compact" />
    <h4>Alert me about</h4><v-chip-group v-model="s.alerts" multiple column filter>
      <v-chip v-for="a in ['Service due', 'Speeding', 'Low fuel']" :value="a" :text="a" /></v-chip-group>
    <v-btn @click="act('report')">Send report</v-btn>
  </v-col><v-col>
    <div class="d-flex ga-4"><v-text-field v-model="s._search" label="Search" density="compact" single-line />
      <v-btn :disabled="!s.selected.length" @click="act('wash')">Order wash</v-btn></div>
    <v-data-table v-model="s.selected" v-model:page="s._page" :headers="headers" :items="rows" item-value="name" show-select :search="s._search"
      :items-per-page="5" @update:sort-by="s._sort = $event.map((x) => x.key + ' ' + x.order).join()">
      <template #item.condition="{ item }"><v-rating v-model="s['condition ' + item.name]" density="compact" size="small" /></template>
      <template #item.tools="{ item }"><v-btn size="small" variant="text" @click="open('service', item)">Service</v-btn>
        <v-menu><template #activator="{ props }"><v-btn v-bind="props" :icon="mdiDotsVertical" size="small" variant="text" aria-label="Actions" /></template>
          <v-list><v-list-item title="Locate" @click="act('locate ' + item.name)" /><v-list-item title="Retire" @click="open('retire', item)" /></v-list>
        </v-menu></template>
    </v-data-table>
  </v-col></v-row>
  <v-dialog v-model="d.service" width="460"><v-card :title="'Book a service for ' + d.name"><v-card-text>
    <v-select v-model="d.job" label="Type of work" :items="['Oil change', 'Brakes', 'Tyres', 'Inspection']" />
    <v-text-field v-model="d.garage" label="Garage" /><v-checkbox v-model="d.loan" label="Courtesy vehicle needed" hide-details /></v-card-text>
    <v-card-actions><v-btn @click="d.service = false">Close</v-btn><v-btn @click="book">Book</v-btn></v-card-actions></v-card></v-dialog>
  <v-dialog v-model="d.retire" width="400"><v-card :title="'Retire ' + d.name + '?'" text="Its fuel card will be cancelled.">
    <v-card-actions><v-btn @click="d.retire = false">Cancel</v-btn><v-btn @click="s.retired.push(d.name); d.retire = false">OK</v-btn></v-card-actions>
  </v-card></v-dialog>`,
(s, act) => {
  const d = reactive({ service: false, retire: false });
  return {
    d, DEPOTS, mdiDotsVertical, rows: computed(() => VANS.filter((v) => !s.retired.includes(v.name))),
    headers: [{ title: "Vehicle", key: "name" }, ...["Model", "Driver", "Mileage"].map((title) => ({ title, key: title.toLowerCase() })),
      { title: "Condition", key: "condition", sortable: false }, { key: "tools", sortable: false, nowrap: true }],
    open: (dialog, { name }) => Object.assign(d, { [dialog]: true, name, job: null, garage: "", loan: false }),
    book: () => { act(`service ${d.name}, ${d.job}, ${d.garage}${d.loan ? ", courtesy" : ""}`); d.service = false; },
  };
});
