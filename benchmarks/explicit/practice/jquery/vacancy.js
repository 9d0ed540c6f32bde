import { draw, options, report } from "./_page.js";
import flatpickr from "flatpickr";
import noUiSlider from "nouislider";
import select2 from "select2";
import "flatpickr/dist/flatpickr.css";
import "nouislider/dist/nouislider.css";
import "select2/dist/css/select2.css";

select2(window, $);
draw("HireDesk", ["Vacancies", "Candidates", "Settings"], `
  <h1>Post a vacancy</h1>
  <p>Reference: <span class="editable" id="reference" title="Click to edit">JOB-1042</span></p>
  <div class="columns">
    <div>
      <div class="field"><label for="title">Job title</label><input id="title" size="34"></div>
      <div class="field"><label for="country">Country</label><select id="country"><option></option>${options(["Australia", "Austria", "Canada", "Denmark", "Estonia", "Iceland", "Ireland", "Netherlands", "New Zealand", "Portugal", "Slovakia", "Slovenia"])}</select></div>
      <div class="field"><label for="team">Team</label><select id="team">
        <optgroup label="Engineering">${options(["Platform", "Mobile", "Data"])}</optgroup><optgroup label="Business">${options(["Sales", "Finance", "Legal"])}</optgroup></select></div>
      <div class="field"><label for="skills">Required skills</label><select id="skills" multiple>${options(["Docker", "Excel", "Go", "Java", "JavaScript", "Python", "SQL"])}</select></div>
      <div class="field"><label for="keywords">Keywords</label><select id="keywords" multiple></select><br><small>Type a word and press Enter.</small></div>
    </div>
    <div>
      <div class="field"><label for="closing">Closing date</label><input id="closing"></div>
      <div class="field"><label for="interviews">Interview period</label><input id="interviews" size="26"></div>
      <div class="field"><label for="publish">Publish at</label><input id="publish"></div>
      <label><input type="checkbox" id="visa"> Visa sponsorship</label><br><label><input type="checkbox" id="showPay" checked> Show salary in the advert</label>
    </div>
    <div>
      <div class="field"><span class="caption">Salary (thousands): <span id="salaryShown"></span></span><div id="salary"></div></div>
      <div class="field"><span class="caption">Remote days per week: <span id="remoteShown"></span></span><div id="remote"></div></div>
      <button data-act="publish">Publish</button> <button data-act="draft">Save draft</button> <button data-act="preview">Preview</button>
    </div>
  </div>`);

$("#skills").val(["Excel", "SQL"]).select2({ width: 280 });
$("#country").select2({ width: 280, placeholder: "Select a country", allowClear: true });
$("#team").select2({ width: 280, minimumResultsForSearch: Infinity });
$("#keywords").select2({ width: 280, tags: true });
flatpickr("#closing", { defaultDate: "2031-02-14" });
flatpickr("#interviews", { mode: "range", defaultDate: ["2031-03-03", "2031-03-07"] });
flatpickr("#publish", { enableTime: true, noCalendar: true, time_24hr: true, dateFormat: "H:i", defaultDate: "09:00" });

function slider(id, settings) {
  const made = noUiSlider.create(document.getElementById(id), { ...settings, format: { to: Math.round, from: Number } });
  made.on("update", (values) => $(`#${id}Shown`).text(values.join(" – ")));
  return made;
}
const salary = slider("salary", { start: [40, 80], step: 5, connect: true, range: { min: 20, max: 150 }, handleAttributes: [{ "aria-label": "Lowest salary" }, { "aria-label": "Highest salary" }] });
const remote = slider("remote", { start: 1, step: 1, range: { min: 0, max: 5 } });

$("#reference").on("click", function () {
  const input = $("<input>").val($(this).text()).insertAfter($(this).hide()).trigger("focus").trigger("select");
  input.on("keydown", (event) => { if (event.key === "Enter") input[0].blur(); });
  input.one("blur", () => { $(this).text(input.val() || $(this).text()).show(); input.remove(); });
});

report(() => ({
  ...Object.fromEntries(["title", "country", "team", "skills", "keywords", "closing", "interviews", "publish"].map((id) => [id, $(`#${id}`).val()])),
  reference: $("#reference").text(), salary: salary.get(), remote: remote.get(), visa: $("#visa").prop("checked"), showPay: $("#showPay").prop("checked"),
}));
