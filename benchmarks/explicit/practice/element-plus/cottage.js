import { draw } from "./_frame.js";

const REGIONS = { Portugal: ["Algarve", "Azores", "Douro"], Italy: ["Puglia", "Sicily", "Tuscany"], Greece: ["Crete", "Naxos"] };
const AIRPORTS = ["Bari (BRI)", "Faro (FAO)", "Florence (FLR)", "Heraklion (HER)", "Palermo (PMO)", "Pisa (PSA)"];

draw({
  brand: "Hearth & Key", links: ["Calendar", "Bookings", "Inbox", "Earnings", "Host guide"],
  first: { _tab: "Property", name: "Olive Tree House", region: ["Portugal", "Algarve"], airport: "",
    type: "Cottage", bedrooms: 2, bathrooms: 1, stars: 3, amenities: ["Parking", "Wi-Fi"], highlights: ["quiet"],
    nightly: 95, weekend: 120, cleaning: 30, discount: 5, from: "2026-04-01", until: "2026-10-31", currency: "EUR",
    checkIn: "15:00", checkOut: "10:00", pets: false, smoking: false, instant: true, policy: "Moderate", message: "" },
  setup: () => ({
    regions: Object.entries(REGIONS).map(([label, areas]) => ({
      label, value: label, children: areas.map((area) => ({ label: area, value: area })),
    })),
    airports: (text, give) =>
      give(AIRPORTS.filter((a) => a.toLowerCase().includes(text.toLowerCase())).map((value) => ({ value }))),
  }),
  template: `
    <h2>Edit listing</h2>
    <el-form label-width="170" style="max-width: 760px">
      <el-tabs v-model="s._tab">
        <el-tab-pane label="Property" name="Property">
          <el-form-item label="Listing name" required><el-input v-model="s.name" maxlength="50" show-word-limit /></el-form-item>
          <el-form-item label="Region"><el-cascader v-model="s.region" :options="regions" /></el-form-item>
          <el-form-item label="Nearest airport"><el-autocomplete v-model="s.airport" :fetch-suggestions="airports" /></el-form-item>
          <el-form-item label="Property type"><el-radio-group v-model="s.type">
            <el-radio-button v-for="x in ['Apartment', 'Cottage', 'Villa', 'Cabin']" :value="x">{{ x }}</el-radio-button>
          </el-radio-group></el-form-item>
          <el-row>
            <el-form-item label="Bedrooms"><el-input-number v-model="s.bedrooms" :min="0" /></el-form-item>
            <el-form-item label="Bathrooms"><el-input-number v-model="s.bathrooms" :min="0" /></el-form-item>
          </el-row>
          <el-form-item label="Tourist board rating"><el-rate v-model="s.stars" /></el-form-item>
          <el-form-item label="Amenities"><el-select v-model="s.amenities" multiple>
            <el-option v-for="x in ['Barbecue', 'Dishwasher', 'Hot tub', 'Parking', 'Pool', 'Pool table', 'Wi-Fi']" :value="x" />
          </el-select></el-form-item>
          <el-form-item label="Highlights"><el-input-tag v-model="s.highlights" placeholder="Type and press Enter" /></el-form-item>
        </el-tab-pane>
        <el-tab-pane label="Pricing" name="Pricing">
          <p><el-text type="info">Guests see prices with tax. The weekend rate applies on Friday and Saturday nights.</el-text></p>
          <el-form-item label="Currency"><el-select v-model="s.currency"><el-option v-for="x in ['EUR', 'GBP', 'CHF', 'USD']" :value="x" /></el-select></el-form-item>
          <el-form-item label="Nightly rate"><el-input v-model.number="s.nightly" /></el-form-item>
          <el-form-item label="Weekend rate"><el-input v-model.number="s.weekend" /></el-form-item>
          <el-form-item label="Cleaning fee"><el-input v-model.number="s.cleaning" /></el-form-item>
          <el-form-item label="Weekly discount (%)"><el-slider v-model="s.discount" :max="50" :step="5" show-stops /></el-form-item>
          <el-form-item label="Available from"><el-date-picker v-model="s.from" value-format="YYYY-MM-DD" /></el-form-item>
          <el-form-item label="Available until"><el-date-picker v-model="s.until" value-format="YYYY-MM-DD" /></el-form-item>
        </el-tab-pane>
        <el-tab-pane label="House rules" name="House rules">
          <el-form-item label="Check-in time"><el-time-select v-model="s.checkIn" start="12:00" end="20:00" step="01:00" /></el-form-item>
          <el-form-item label="Check-out time"><el-time-select v-model="s.checkOut" start="08:00" end="13:00" step="00:30" /></el-form-item>
          <el-form-item label="Pets allowed"><el-switch v-model="s.pets" /></el-form-item>
          <el-form-item label="Smoking allowed"><el-switch v-model="s.smoking" disabled /></el-form-item>
          <el-form-item label="Instant booking"><el-switch v-model="s.instant" /></el-form-item>
          <el-form-item label="Cancellation"><el-radio-group v-model="s.policy">
            <el-radio v-for="x in ['Flexible', 'Moderate', 'Strict']" :value="x">{{ x }}</el-radio>
          </el-radio-group></el-form-item>
          <el-form-item label="Welcome message"><el-input v-model="s.message" type="textarea" /></el-form-item>
        </el-tab-pane>
      </el-tabs>
      <el-form-item>
        <el-button type="primary" @click="save('update', 'Listing updated')">Update listing</el-button>
        <el-button @click="act('preview', 'Preview link copied')">Preview</el-button>
        <el-button @click="act('unlist', 'Listing hidden')">Unlist</el-button>
      </el-form-item>
    </el-form>`,
});
