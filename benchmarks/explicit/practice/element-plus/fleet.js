import { computed } from "vue/dist/vue.esm-bundler.js";
import { draw } from "./_frame.js";

const MODELS = ["Ford Transit", "Renault Master", "Iveco Daily", "Fiat Ducato", "VW Crafter"];
const DEPOTS = ["Leeds", "Bristol", "Glasgow", "Norwich"];
const VANS = `KD-4471 Nadia Farouk,KD-4417 Colm Brady,MP-2093 Wen Zhao,RT-8850 Ellis Moore,BX-1126 Sofia Marin,
LN-7302 Piet Jansen,GH-5568 Amara Obi,ZC-3941 Rhys Bevan,TW-6015 Lena Vogel,FS-9284 Omar Haddad,JY-2770 Isla Kerr,
QA-1839 Marco Bellini,VE-4406 Tess Aldous,HU-7153 Karim Saleh,DO-3628 June Park`.split(",").map((line, n) => ({
  plate: line.trim().slice(0, 7), driver: line.trim().slice(8), model: MODELS[n % 5], depot: DEPOTS[n % 4],
  mileage: 20400 + ((n * 37130) % 90000),
}));
const BLANK = { plate: "", model: "", depot: "", fuel: "Diesel", seats: 3, lift: false };

draw({
  brand: "Haulwise", links: ["Dashboard", "Drivers", "Fuel cards", "Inspections"],
  first: { _search: "", _depot: "", _page: 1, _sort: "", _adding: false, _van: { ...BLANK }, _booking: null,
    _work: [], _garage: "", selected: [], retired: [], untracked: ["MP-2093"] },
  setup(s, act) {
    const rows = computed(() => {
      const [key, way] = s._sort.split(" ");
      return VANS.filter((v) => !s.retired.includes(v.plate) && (!s._depot || v.depot === s._depot))
        .filter((v) => `${v.plate} ${v.driver}`.toLowerCase().includes(s._search.toLowerCase()))
        .sort((a, b) => (key ? (a[key] > b[key] ? 1 : -1) * (way === "ascending" ? 1 : -1) : 0));
    });
    return {
      MODELS, DEPOTS, rows, shown: computed(() => rows.value.slice(s._page * 6 - 6, s._page * 6)),
      track: (plate, on) => (s.untracked = on ? s.untracked.filter((p) => p !== plate) : [...s.untracked, plate]),
      bulk: (command) => act(`${command} ${[...s.selected].sort().join(" ")}`, "Done for the selected vehicles"),
      add() {
        act(`add ${Object.values(s._van).join("|")}`, "Vehicle added");
        Object.assign(s, { _adding: false, _van: { ...BLANK } });
      },
      book() {
        act(`service ${s._booking}|${[...s._work].sort()}|${s._garage}`, "Service booked");
        Object.assign(s, { _booking: null, _work: [], _garage: "" });
      },
    };
  },
  template: `
    <h2>Vehicles</h2>
    <p><el-text type="info">Retired vehicles keep their history but can no longer be put on a route.</el-text></p>
    <el-space>
      <el-input v-model="s._search" placeholder="Plate or driver" clearable @input="s._page = 1" />
      <el-select v-model="s._depot" placeholder="All depots" clearable style="width: 160px" @change="s._page = 1">
        <el-option v-for="x in DEPOTS" :value="x" />
      </el-select>
      <el-dropdown trigger="click" @command="bulk">
        <el-button>Bulk actions</el-button>
        <template #dropdown><el-dropdown-menu>
          <el-dropdown-item v-for="x in ['Request inspection', 'Renew insurance', 'Order fuel card']" :command="x"
            :disabled="!s.selected.length">{{ x }}</el-dropdown-item>
        </el-dropdown-menu></template>
      </el-dropdown>
      <el-button type="primary" @click="s._adding = true">Add vehicle</el-button>
    </el-space>
    <el-table :data="shown" row-key="plate" @selection-change="s.selected = $event.map((v) => v.plate)"
      @sort-change="s._sort = $event.order ? $event.prop + ' ' + $event.order : ''">
      <el-table-column type="selection" reserve-selection />
      <el-table-column prop="plate" label="Plate" sortable="custom" />
      <el-table-column prop="model" label="Model" />
      <el-table-column prop="driver" label="Driver" sortable="custom" />
      <el-table-column prop="depot" label="Depot" />
      <el-table-column prop="mileage" label="Mileage" sortable="custom" />
      <el-table-column label="Tracking" #default="{ row }">
        <el-switch :model-value="!s.untracked.includes(row.plate)" @change="track(row.plate, $event)" />
      </el-table-column>
      <el-table-column label="Operations" width="220" #default="{ row }">
        <el-button size="small" @click="s._booking = row.plate">Book service</el-button>
        <el-popconfirm title="Retire this vehicle?" @confirm="s.retired.push(row.plate)">
          <template #reference><el-button size="small" type="danger">Retire</el-button></template>
        </el-popconfirm>
      </el-table-column>
    </el-table>
    <el-pagination v-model:current-page="s._page" :page-size="6" :total="rows.length" layout="total, prev, pager, next" />
    <el-dialog v-model="s._adding" title="Add vehicle" width="520">
      <el-form label-width="120">
        <el-form-item label="Number plate"><el-input v-model="s._van.plate" /></el-form-item>
        <el-form-item label="Model"><el-select v-model="s._van.model"><el-option v-for="x in MODELS" :value="x" /></el-select></el-form-item>
        <el-form-item label="Home depot"><el-select v-model="s._van.depot"><el-option v-for="x in DEPOTS" :value="x" /></el-select></el-form-item>
        <el-form-item label="Fuel"><el-radio-group v-model="s._van.fuel">
          <el-radio v-for="x in ['Diesel', 'Petrol', 'Electric']" :value="x">{{ x }}</el-radio>
        </el-radio-group></el-form-item>
        <el-form-item label="Seats"><el-input-number v-model="s._van.seats" :min="1" /></el-form-item>
        <el-form-item><el-checkbox v-model="s._van.lift">Has a tail lift</el-checkbox></el-form-item>
      </el-form>
      <template #footer>
        <el-button @click="s._adding = false">Cancel</el-button><el-button type="primary" @click="add">Create</el-button>
      </template>
    </el-dialog>
    <el-dialog :model-value="!!s._booking" :title="'Service for ' + s._booking" width="520" @close="s._booking = null">
      <el-checkbox-group v-model="s._work">
        <el-checkbox v-for="x in ['Oil change', 'Brakes', 'Tyres', 'Air conditioning']" :value="x">{{ x }}</el-checkbox>
      </el-checkbox-group>
      <el-input v-model="s._garage" type="textarea" placeholder="Note for the garage" />
      <template #footer>
        <el-button @click="s._booking = null">Cancel</el-button><el-button type="primary" @click="book">Book</el-button>
      </template>
    </el-dialog>`,
});
