import { Accordion, AccordionDetails, AccordionSummary, Autocomplete, Button, Checkbox, FormControl, FormControlLabel,
  FormLabel, InputLabel, MenuItem, NativeSelect, Radio, RadioGroup, Select, Slider, Stack, Switch, Tab, Tabs, TextField,
  ToggleButton, ToggleButtonGroup, Typography } from "@mui/material";
import { Shell, draw, useForm } from "./_form.jsx";

const items = (names) => names.map((n) => <MenuItem key={n} value={n}>{n}</MenuItem>);
const Row = ({ children }) => <Stack direction="row" spacing={2} sx={{ "& > *": { flex: 1 } }}>{children}</Stack>;

function Clinic() {
  const { s, set, act, text, pick, flag } = useForm({
    _tab: "Patient", first: "", last: "", preferred: "", born: "", phone: "", language: "English", contact: "Email",
    kinName: "", kinPhone: "", department: "", doctor: null, visit: "In person", pain: 0, allergies: ["Latex"], reason: "",
    interpreter: false, wheelchair: false, insurer: "Self-pay", policy: "", group: "", sms: true, research: true,
  });
  const toggle = (Control, key, label) => <FormControlLabel control={<Control {...flag(key)} />} label={label} />;
  return <Shell title="Riverside Clinic" links={["Calendar", "Patients", "Messages", "Log out"]} act={act}>
    <Typography variant="h5">New patient intake</Typography>
    <Typography color="text.secondary">Check the date of birth and phone number with the patient before you register.</Typography>
    <Tabs {...pick("_tab")}>{["Patient", "Visit", "Insurance"].map((t) => <Tab key={t} value={t} label={t} />)}</Tabs>
    <Stack spacing={2} sx={{ my: 2 }}>
      {s._tab === "Patient" && <>
        <Row>
          <TextField required label="First name" {...text("first")} />
          <TextField required label="Last name" {...text("last")} />
          <TextField label="Preferred name" helperText="What we call out in the waiting room" {...text("preferred")} />
        </Row>
        <Row>
          <TextField type="date" label="Date of birth" slotProps={{ inputLabel: { shrink: true } }} {...text("born")} />
          <TextField label="Phone" {...text("phone")} />
          <TextField select label="Language" {...text("language")}>{items(["English", "Spanish", "Polish", "Somali"])}</TextField>
        </Row>
        <FormControl><FormLabel id="contact">Preferred contact method</FormLabel>
          <RadioGroup row aria-labelledby="contact" {...text("contact")}>
            {["Email", "Phone call", "Letter"].map((c) => <FormControlLabel key={c} value={c} control={<Radio />} label={c} />)}
          </RadioGroup></FormControl>
        <Accordion><AccordionSummary expandIcon="▾">Emergency contact</AccordionSummary><AccordionDetails><Row>
          <TextField label="Full name" {...text("kinName")} /><TextField label="Phone" {...text("kinPhone")} />
        </Row></AccordionDetails></Accordion>
      </>}
      {s._tab === "Visit" && <>
        <Row>
          <FormControl><InputLabel>Department</InputLabel>
            <Select label="Department" {...text("department")}>{items(["Cardiology", "Dermatology", "Neurology", "Pediatrics"])}</Select>
          </FormControl>
          <Autocomplete options={["Dr. Amara Okoye", "Dr. Ben Lindqvist", "Dr. Chen Wei", "Dr. Dana Wei"]} {...pick("doctor")}
            renderInput={(p) => <TextField {...p} label="Physician" />} />
          <ToggleButtonGroup exclusive aria-label="Visit type" {...pick("visit")}>
            {["In person", "Video", "Home visit"].map((v) => <ToggleButton key={v} value={v}>{v}</ToggleButton>)}
          </ToggleButtonGroup>
        </Row>
        <Autocomplete multiple options={["Aspirin", "Latex", "Peanuts", "Penicillin", "Pollen"]} value={s.allergies}
          onChange={(_, v) => set("allergies", [...v].sort())} renderInput={(p) => <TextField {...p} label="Known allergies" />} />
        <div><Typography id="pain">Pain level</Typography>
          <Slider aria-labelledby="pain" max={10} marks valueLabelDisplay="auto" {...pick("pain")} /></div>
        <TextField multiline rows={2} label="Reason for visit" {...text("reason")} />
        <div>{toggle(Checkbox, "interpreter", "Interpreter needed")}{toggle(Checkbox, "wheelchair", "Wheelchair access")}</div>
      </>}
      {s._tab === "Insurance" && <>
        <Row>
          <FormControl><InputLabel variant="standard" htmlFor="insurer">Insurance provider</InputLabel>
            <NativeSelect inputProps={{ id: "insurer" }} {...text("insurer")}>
              {["Self-pay", "Aetna", "Cigna", "Medicaid", "Medicare"].map((n) => <option key={n}>{n}</option>)}
            </NativeSelect></FormControl>
          <TextField label="Policy number" {...text("policy")} /><TextField label="Group number" {...text("group")} />
        </Row>
        {toggle(Switch, "sms", "Send SMS reminders")}{toggle(Switch, "research", "Share anonymised data for research")}
      </>}
    </Stack>
    <Stack direction="row" spacing={1}>
      <Button onClick={() => act("cancel")}>Cancel</Button>
      <Button variant="outlined" onClick={() => act("draft")}>Save draft</Button>
      <Button variant="contained" onClick={() => act("register")}>Register patient</Button>
    </Stack>
  </Shell>;
}
draw(<Clinic />);
