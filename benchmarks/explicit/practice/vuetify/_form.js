import { createApp, reactive } from "vue/dist/vue.esm-bundler.js";
import "vuetify/styles";

// A dependency of Vuetify reads process.env as it loads, so that must exist first.
globalThis.process = { env: {} };
const [{ createVuetify }, components, directives, { aliases, mdi }] = await Promise.all([
  import("vuetify"), import("vuetify/components"), import("vuetify/directives"), import("vuetify/iconsets/mdi-svg"),
]);

// Draws the template under an app bar. It sees the state as `s`, `act`, and whatever `more` returns.
export function draw(title, links, first, template, more = () => ({})) {
  const s = reactive({ ...first, actions: [] }), act = (what) => s.actions.push(what);
  const plain = (key, value) => (Array.isArray(value) && key !== "actions" ? [...value].sort() : value);
  window.state = () => JSON.parse(JSON.stringify(s, plain));
  createApp({
    setup: () => ({ s, act, links, ...more(s, act) }),
    template: `<v-app><v-app-bar title="${title}" density="compact" color="primary">
      <v-btn v-for="l in links" :text="l" @click="act('go ' + l)" /></v-app-bar><v-main><v-container>${template}</v-container></v-main></v-app>`,
  }).use(createVuetify({ components, directives, icons: { defaultSet: "mdi", aliases, sets: { mdi } } })).mount("#app");
}
