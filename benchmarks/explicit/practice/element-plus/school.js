import { ElMessageBox } from "element-plus";
import { draw } from "./_frame.js";

const YEARS = { "Year 7": ["7A", "7B", "7C"], "Year 8": ["8A", "8B"], "Year 9": ["9A", "9B", "9C"] };
const STAFF = ["Mr Adeyemi", "Ms Brandt", "Mrs Castillo", "Mr Doyle", "Ms Eriksen"];

draw({
  brand: "Larchfield School", links: ["Timetable", "Registers", "Staff room", "Sign out"],
  first: { _view: "Announcements", _open: [], subject: "", body: "", classes: [], channels: ["Parent app"], urgent: false,
    chaperones: ["Mr Doyle"], destination: "", cost: 0, transport: "Coach", late: 10, absence: true, scale: "Letters",
    pass: 50, ranks: true, allergy: false, menu: "Week A", clubs: ["Chess", "Choir", "Drama", "Robotics"] },
  setup: (s, act) => ({
    years: Object.entries(YEARS).map(([label, forms]) => ({ label, children: forms.map((form) => ({ label: form })) })),
    staff: STAFF.map((label) => ({ label, key: label })),
    ticked: (_, { checkedKeys }) => (s.classes = checkedKeys.filter((key) => !(key in YEARS))),
    addClub: () => ElMessageBox.prompt("Name of the club", "New club").then(({ value }) => s.clubs.push(value), () => {}),
    closeClub: (club) =>
      ElMessageBox.confirm(`Members of ${club} will be told. Continue?`, "Close club", { type: "warning" })
        .then(() => (s.clubs = s.clubs.filter((x) => x !== club)), () => {}),
  }),
  template: `
    <el-container>
      <el-aside width="210px"><el-menu :default-active="s._view" @select="s._view = $event">
        <el-menu-item index="Announcements">Announcements</el-menu-item>
        <el-sub-menu index="activities"><template #title>Activities</template>
          <el-menu-item index="Trips">Trips</el-menu-item><el-menu-item index="Clubs">Clubs</el-menu-item>
        </el-sub-menu>
        <el-menu-item index="Policies">Policies</el-menu-item>
      </el-menu></el-aside>
      <el-main><h2 style="margin-top: 0">{{ s._view }}</h2><el-form label-width="170" style="max-width: 820px">
        <div v-show="s._view === 'Announcements'">
          <el-form-item label="Subject"><el-input v-model="s.subject" /></el-form-item>
          <el-form-item label="Message"><el-input v-model="s.body" type="textarea" /></el-form-item>
          <el-form-item label="Recipients"><el-tree :data="years" node-key="label" show-checkbox @check="ticked" /></el-form-item>
          <el-form-item label="Send by"><el-checkbox-group v-model="s.channels">
            <el-checkbox v-for="x in ['Parent app', 'Email', 'SMS', 'Printed letter']" :value="x">{{ x }}</el-checkbox>
          </el-checkbox-group></el-form-item>
          <el-form-item><el-switch v-model="s.urgent" active-text="Mark as urgent" /></el-form-item>
          <el-form-item>
            <el-button type="primary" @click="save('send', 'Announcement sent')">Send</el-button>
            <el-button @click="save('test', 'Test sent to you')">Send test</el-button>
          </el-form-item>
        </div>
        <div v-if="s._view === 'Trips'">
          <el-form-item label="Destination"><el-input v-model="s.destination" /></el-form-item>
          <el-form-item label="Cost per pupil"><el-input-number v-model="s.cost" :min="0" controls-position="right" /></el-form-item>
          <el-form-item label="Transport"><el-segmented v-model="s.transport" :options="['Coach', 'Train', 'On foot']" /></el-form-item>
          <el-transfer v-model="s.chaperones" :data="staff" :titles="['Staff', 'Chaperones']" :button-texts="['Remove', 'Add']" />
          <p><el-button type="primary" @click="save('trip', 'Sent to the head teacher')">Submit for approval</el-button></p>
        </div>
        <el-space v-if="s._view === 'Clubs'" wrap>
          <el-card v-for="club in s.clubs" :key="club" :header="club">
            <el-button @click="act('register ' + club, 'Register printed')">Print register</el-button>
            <el-button type="danger" plain @click="closeClub(club)">Close club</el-button>
          </el-card>
          <el-button type="primary" @click="addClub">New club</el-button>
        </el-space>
        <div v-if="s._view === 'Policies'">
          <el-collapse v-model="s._open">
            <el-collapse-item title="Attendance" name="Attendance">
              <el-form-item label="Late after (minutes)"><el-input-number v-model="s.late" /></el-form-item>
              <el-form-item label="Text parents if absent"><el-switch v-model="s.absence" /></el-form-item>
            </el-collapse-item>
            <el-collapse-item title="Grading" name="Grading">
              <el-form-item label="Grade scale"><el-select v-model="s.scale"><el-option v-for="x in ['Letters', 'Percent', 'Levels 1-9']" :value="x" /></el-select></el-form-item>
              <el-form-item label="Pass mark"><el-input-number v-model="s.pass" /></el-form-item>
              <el-form-item><el-checkbox v-model="s.ranks">Show class rank on reports</el-checkbox></el-form-item>
            </el-collapse-item>
            <el-collapse-item title="Canteen" name="Canteen">
              <el-form-item label="Menu cycle"><el-radio-group v-model="s.menu">
                <el-radio v-for="x in ['Week A', 'Week B']" :value="x">{{ x }}</el-radio>
              </el-radio-group></el-form-item>
              <el-form-item label="Allergy alerts"><el-switch v-model="s.allergy" /></el-form-item>
            </el-collapse-item>
          </el-collapse>
          <p><el-button type="primary" @click="save('policies', 'Policies applied')">Apply</el-button></p>
        </div>
      </el-form></el-main>
    </el-container>`,
});
