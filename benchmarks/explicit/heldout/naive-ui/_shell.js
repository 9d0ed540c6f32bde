import naive from "naive-ui";
import { createApp, reactive, ref } from "vue/dist/vue.esm-bundler.js";

export const options = (...names) => names.map((name) => ({ label: name, value: name, key: name }));

// `commit` is an action that sends the form, so a change after it is a change that was not saved.
export function mount({ brand, links, title, help, first, template, setup = () => ({}) }) {
  const s = reactive({ ...first, actions: [] });
  const notice = ref("");
  let sent = null;
  const form = () => JSON.stringify(Object.entries(s).filter(([key]) => key[0] !== "_" && key !== "actions"));
  const plain = (key, value) => (Array.isArray(value) && key !== "actions" ? [...value].sort() : (value ?? ""));
  window.state = () => ({
    ...Object.fromEntries(Object.entries(s).map(([key, value]) => [key, plain(key, value)])),
    changedAfterSaving: sent !== null && sent !== form(),
  });
  const act = (action, message) => {
    s.actions.push(action);
    notice.value = message;
  };
  const commit = (action, message) => {
    sent = form();
    act(action, message);
  };
  createApp({
    setup: () => ({ s, notice, act, commit, options, links: options(...links), ...setup({ s, act }) }),
    template: `
      <n-config-provider style="max-width: 1050px; margin: auto">
        <n-flex align="center" :wrap="false">
          <b style="white-space: nowrap">${brand}</b>
          <n-menu mode="horizontal" :options="links" @update:value="(name) => act('go ' + name, 'Opening ' + name + '…')" />
        </n-flex>
        <n-h2>${title}</n-h2>
        <n-p depth="3">${help}</n-p>
        <n-alert v-if="notice" type="info" style="margin-bottom: 12px">{{ notice }}</n-alert>
        ${template}
      </n-config-provider>`,
  }).use(naive).mount("#app");
}
