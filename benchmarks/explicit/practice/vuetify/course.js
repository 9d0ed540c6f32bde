import { draw } from "./_form.js";

draw("Brightpath", ["Courses", "Students", "Gradebook"], {
  _tab: "Details", title: "", short: "", subject: null, teacher: null, tags: ["online"], level: "Beginner", summary: "", starts: "",
  days: [], seats: 20, format: "Live", pass: 50, retakes: false, certificate: true, forum: true,
}, `
  <h2>Create a course</h2><p>Students see nothing until you publish.</p>
  <v-tabs v-model="s._tab"><v-tab v-for="t in ['Details', 'Schedule', 'Assessment']" :value="t" :text="t" /></v-tabs>
  <v-tabs-window v-model="s._tab" class="py-4">
    <v-tabs-window-item value="Details">
      <v-row><v-col><v-text-field v-model="s.title" label="Course title" clearable /></v-col>
        <v-col><v-text-field v-model="s.short" label="Short title" hint="Shown in the timetable" /></v-col></v-row>
      <v-row><v-col><v-select v-model="s.subject" label="Subject" :items="['Art', 'Biology', 'Chemistry', 'History', 'Mathematics']" /></v-col>
        <v-col><v-autocomplete v-model="s.teacher" label="Instructor" :items="['Aisha Rahman', 'Carlos Mena', 'Carla Menotti', 'Jun Park']" /></v-col>
        <v-col><v-combobox v-model="s.tags" label="Tags" multiple chips closable-chips :items="['online', 'evening', 'exam prep']" /></v-col></v-row>
      <v-radio-group v-model="s.level" label="Level" inline><v-radio v-for="l in ['Beginner', 'Intermediate', 'Advanced']" :label="l" :value="l" /></v-radio-group>
      <v-textarea v-model="s.summary" label="Description" rows="2" />
    </v-tabs-window-item>
    <v-tabs-window-item value="Schedule">
      <v-row><v-col><v-text-field v-model="s.starts" type="date" label="Start date" /></v-col>
        <v-col><v-select v-model="s.days" label="Class days" multiple :items="['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday']" /></v-col>
        <v-col><v-number-input v-model="s.seats" label="Seats" :min="1" /></v-col></v-row>
      <v-btn-toggle v-model="s.format" mandatory border><v-btn v-for="f in ['Live', 'Recorded', 'Blended']" :value="f" :text="f" /></v-btn-toggle>
    </v-tabs-window-item>
    <v-tabs-window-item value="Assessment">
      <v-slider v-model="s.pass" label="Pass mark" :step="5" thumb-label class="ma-6" /><v-checkbox v-model="s.retakes" label="Allow retakes" />
      <v-expansion-panels><v-expansion-panel title="Advanced options"><v-expansion-panel-text>
        <v-switch v-model="s.certificate" label="Issue a certificate" color="primary" hide-details />
        <v-switch v-model="s.forum" label="Discussion forum" color="primary" hide-details />
      </v-expansion-panel-text></v-expansion-panel></v-expansion-panels>
    </v-tabs-window-item>
  </v-tabs-window>
  <v-btn variant="text" @click="act('preview')">Preview</v-btn><v-btn class="mx-2" @click="act('draft')">Save draft</v-btn>
  <v-btn color="primary" :disabled="!s.title" @click="act('publish')">Publish</v-btn>`);
