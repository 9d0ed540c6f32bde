import ElementPlus, { ElMessage } from "element-plus";
import "element-plus/dist/index.css";
import { createApp, reactive } from "vue/dist/vue.esm-bundler.js";

// Lists are reported sorted, so the order of picking does not count.
export function draw({ brand, links, first, template, setup = () => ({}) }) {
  const s = reactive({ _link: "", ...first });
  const actions = [];
  let saved = null;
  const now = () => Object.entries(s).map(([key, v]) => [key, Array.isArray(v) ? [...v].sort() : (v ?? null)]);
  const data = () => JSON.stringify(now().filter(([key]) => !key.startsWith("_")));
  const act = (action, notice) => (actions.push(action), ElMessage.success(notice));
  const save = (action, notice) => ((saved = data()), act(action, notice));
  window.state = () => ({
    ...Object.fromEntries(now()), actions: [...actions], changedAfterSave: saved !== null && saved !== data(),
  });
  document.body.style.cssText = "margin: 0; font-family: sans-serif";
  createApp({
    setup: () => ({ s, act, save, brand, links, ...setup(s, act) }),
    template: `
      <el-header style="display: flex; gap: 24px; align-items: center; background: #f2f6fc" height="48px">
        <b>{{ brand }}</b>
        <el-link v-for="name in links" :type="s._link === name ? 'primary' : 'default'" href="#"
          @click.prevent="s._link = name">{{ name }}</el-link>
      </el-header>
      <el-main style="padding-top: 0">${template}</el-main>`,
  }).use(ElementPlus).mount("#app");
}
