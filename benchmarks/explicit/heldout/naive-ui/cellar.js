import { computed } from "vue";
import { mount, options } from "./_shell.js";

const PRODUCERS = ["Bodega Altamira", "Cantina del Lago", "Casa Ferrante", "Domaine Leclerc", "Domaine Vautrin", "Quinta do Vale"];
const country = (name, ...regions) => ({ label: name, value: name, children: options(...regions) });

mount({
  brand: "Cellar Book",
  links: ["My cellar", "Wish list", "Tastings", "Account"],
  title: "Add a wine",
  help: "Record what you bought now, and your tasting notes whenever you open a bottle.",
  first: {
    wine: "", producer: "", region: null, grapes: [], style: "Red", vintage: null, bottles: 1, bought: null, rack: "Rack A",
    score: 0, sweetness: 2, notes: "", again: false, share: false,
  },
  setup: ({ s }) => ({
    producers: computed(() => PRODUCERS.filter((p) => p.toLowerCase().includes((s.producer ?? "").toLowerCase()))),
    regions: [country("France", "Alsace", "Burgundy", "Loire"), country("Italy", "Piedmont", "Sicily", "Tuscany"), country("Spain", "Priorat", "Rioja")],
  }),
  template: `
    <n-form><n-grid :cols="3" :x-gap="16">
      <n-gi :span="2"><n-card title="The bottle" size="small"><n-grid :cols="2" :x-gap="16">
        <n-form-item-gi label="Wine name" :label-props="{ for: 'wine' }"><n-input v-model:value="s.wine" :input-props="{ id: 'wine' }" placeholder="As on the label" /></n-form-item-gi>
        <n-form-item-gi label="Producer"><n-auto-complete v-model:value="s.producer" :options="producers" placeholder="Start typing" /></n-form-item-gi>
        <n-form-item-gi label="Region"><n-cascader v-model:value="s.region" :options="regions" check-strategy="child" /></n-form-item-gi>
        <n-form-item-gi label="Grapes"><n-select multiple filterable v-model:value="s.grapes" :options="options('Chardonnay', 'Grenache', 'Merlot', 'Nebbiolo', 'Pinot Noir', 'Riesling', 'Syrah')" /></n-form-item-gi>
        <n-form-item-gi label="Style" :span="2"><n-radio-group v-model:value="s.style" name="style"><n-radio v-for="v in ['Red', 'White', 'Rosé', 'Sparkling']" :value="v">{{ v }}</n-radio></n-radio-group></n-form-item-gi>
        <n-form-item-gi label="Vintage"><n-input-number v-model:value="s.vintage" :show-button="false" placeholder="Year" /></n-form-item-gi>
        <n-form-item-gi label="Number of bottles"><n-input-number v-model:value="s.bottles" :min="1" /></n-form-item-gi>
        <n-form-item-gi label="Purchase date"><n-date-picker v-model:formatted-value="s.bought" value-format="yyyy-MM-dd" /></n-form-item-gi>
        <n-form-item-gi label="Stored in"><n-select v-model:value="s.rack" :options="options('Rack A', 'Rack B', 'Wine fridge', 'Garage')" /></n-form-item-gi>
      </n-grid></n-card></n-gi>
      <n-gi><n-card title="Tasting" size="small">
        <n-form-item label="My rating"><n-rate v-model:value="s.score" /></n-form-item>
        <n-form-item label="Sweetness"><n-slider v-model:value="s.sweetness" :max="10" /></n-form-item>
        <n-form-item label="Tasting notes"><n-input type="textarea" v-model:value="s.notes" placeholder="Nose, palate, finish" /></n-form-item>
        <n-flex vertical>
          <n-checkbox v-model:checked="s.again">Would buy again</n-checkbox>
          <n-flex><n-switch v-model:value="s.share" /><span>Share with friends</span></n-flex>
        </n-flex>
      </n-card></n-gi>
    </n-grid></n-form>
    <n-flex style="margin-top: 14px">
      <n-button type="primary" @click="commit('cellar', 'Added to your cellar.')">Add to cellar</n-button>
      <n-button @click="commit('wish', 'Added to your wish list.')">Add to wish list</n-button>
    </n-flex>`,
});
