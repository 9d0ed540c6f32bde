import { mount, options } from "./_shell.js";

const folder = (name, ...children) => ({ key: name, label: name, children: options(...children) });

mount({
  brand: "Strongroom",
  links: ["Dashboard", "Restore", "Devices", "Logs"],
  title: "Backup plan",
  help: "Changes take effect from the next run.",
  first: {
    name: "Office laptop", destination: "Local disk", notes: "", folders: ["Contracts"], skip: ["*.tmp"], frequency: "Daily", days: [], start: null,
    versions: 10, keepDays: 30, battery: false, encrypt: true, verify: false, cpu: 50, onFailure: true, onSuccess: false, email: "", _tab: "General",
  },
  setup: () => ({ tree: [folder("Documents", "Contracts", "Receipts", "Letters"), folder("Media", "Photos", "Music", "Videos")] }),
  template: `
    <n-form label-placement="left" label-width="190">
      <n-tabs type="line" v-model:value="s._tab">
        <n-tab-pane name="General">
          <n-form-item label="Plan name"><n-input v-model:value="s.name" /></n-form-item>
          <n-form-item label="Destination"><n-select v-model:value="s.destination" :options="options('Local disk', 'Network share', 'Cloud (Europe)', 'Cloud (US)')" /></n-form-item>
          <n-form-item label="Notes"><n-input type="textarea" v-model:value="s.notes" placeholder="Only admins see this" /></n-form-item>
          <n-form-item label="Encrypt backups"><n-switch v-model:value="s.encrypt" /></n-form-item>
          <n-form-item label="Run on battery"><n-switch v-model:value="s.battery" /></n-form-item>
          <n-collapse>
            <n-collapse-item title="Performance" name="performance">
              <n-form-item label="CPU limit (%)"><n-slider v-model:value="s.cpu" :step="10" /></n-form-item>
              <n-checkbox v-model:checked="s.verify">Verify files after copying</n-checkbox>
            </n-collapse-item>
            <n-collapse-item title="Alerts" name="alerts">
              <n-form-item label="Send alerts to"><n-input v-model:value="s.email" placeholder="name@example.com" /></n-form-item>
              <n-checkbox v-model:checked="s.onFailure">When a backup fails</n-checkbox>
              <n-checkbox v-model:checked="s.onSuccess">When a backup succeeds</n-checkbox>
            </n-collapse-item>
          </n-collapse>
        </n-tab-pane>
        <n-tab-pane name="Sources">
          <n-form-item label="Folders"><n-tree block-line checkable cascade check-strategy="child" :selectable="false" :data="tree" :default-expanded-keys="['Documents']" v-model:checked-keys="s.folders" /></n-form-item>
          <n-form-item label="Skip patterns"><n-dynamic-tags v-model:value="s.skip" /></n-form-item>
        </n-tab-pane>
        <n-tab-pane name="Schedule">
          <n-form-item label="Frequency"><n-radio-group v-model:value="s.frequency"><n-radio-button v-for="f in ['Hourly', 'Daily', 'Weekly']" :value="f" :label="f" /></n-radio-group></n-form-item>
          <n-form-item label="Days"><n-checkbox-group v-model:value="s.days"><n-checkbox v-for="d in ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun']" :value="d" :label="d" /></n-checkbox-group></n-form-item>
          <n-form-item label="First run"><n-date-picker v-model:formatted-value="s.start" value-format="yyyy-MM-dd" /></n-form-item>
          <n-form-item label="Versions to keep"><n-input-number v-model:value="s.versions" :min="1" /></n-form-item>
          <n-form-item label="Days to keep deleted files"><n-input-number v-model:value="s.keepDays" :min="0" /></n-form-item>
        </n-tab-pane>
      </n-tabs>
    </n-form>
    <n-flex style="margin-top: 20px">
      <n-button type="primary" @click="commit('apply', 'The plan was updated.')">Apply</n-button>
      <n-button @click="act('run', 'The backup has started.')">Back up now</n-button>
      <n-button @click="act('test', 'The destination can be reached.')">Test connection</n-button>
    </n-flex>`,
});
