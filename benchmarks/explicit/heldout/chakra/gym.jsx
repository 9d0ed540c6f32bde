import { Accordion, Button, HStack, RadioGroup, SegmentGroup, Slider, Span, Stack, Tabs, Text } from "@chakra-ui/react";
import { Shell, controls, mount } from "./_shell.jsx";
import { useStore } from "./_store.jsx";

function Gym() {
  const store = useStore({
    first: "Noor", last: "Haddad", email: "noor@example.com", mobile: "", emergencyName: "", emergencyPhone: "", club: "Riverside", language: "English",
    level: "Beginner", units: "Metric", sessions: 3, weight: "70", classes: ["Pilates"],
    emailReminders: true, emailOffers: true, smsReminders: false, smsOffers: false, leaderboard: true, trainer: false, sauna: false, _tab: "Profile",
  });
  const { values, set, act, commit } = store;
  const { text, number, native, picker, toggle, tick } = controls(store);
  const section = (title, body) => (
    <Accordion.Item value={title}>
      <Accordion.ItemTrigger><Span flex="1">{title}</Span><Accordion.ItemIndicator /></Accordion.ItemTrigger>
      <Accordion.ItemContent><Accordion.ItemBody><Stack>{body}</Stack></Accordion.ItemBody></Accordion.ItemContent>
    </Accordion.Item>
  );
  return (
    <Shell store={store} brand="Forge Fitness" links={["Timetable", "Bookings", "Payments", "Log out"]} title="My membership" help="You are on the Standard plan, which renews every month.">
      <Tabs.Root value={values._tab} onValueChange={(e) => set("_tab", e.value)}>
        <Tabs.List>{["Profile", "Training", "Notifications", "Extras"].map((t) => <Tabs.Trigger key={t} value={t}>{t}</Tabs.Trigger>)}</Tabs.List>
        <Tabs.Content value="Profile"><Stack gap="4">
          <HStack>{text("first", "First name")}{text("last", "Last name")}</HStack>
          <HStack>{text("email", "Email")}{text("mobile", "Mobile")}</HStack>
          <HStack>{text("emergencyName", "Emergency contact name")}{text("emergencyPhone", "Emergency contact phone")}</HStack>
          <HStack>{picker("club", "Home club", ["Canal Street", "Northgate", "Riverside", "Riverside East", "University"])}{native("language", "Language", ["English", "French", "Polish", "Welsh"])}</HStack>
        </Stack></Tabs.Content>
        <Tabs.Content value="Training"><Stack gap="5" align="start">
          <RadioGroup.Root value={values.level} onValueChange={(e) => set("level", e.value)}>
            <RadioGroup.Label>Experience</RadioGroup.Label>
            <HStack gap="6">{["Beginner", "Intermediate", "Advanced"].map((v) => (
              <RadioGroup.Item key={v} value={v}><RadioGroup.ItemHiddenInput /><RadioGroup.ItemIndicator /><RadioGroup.ItemText>{v}</RadioGroup.ItemText></RadioGroup.Item>
            ))}</HStack>
          </RadioGroup.Root>
          <HStack><Text>Units</Text>
            <SegmentGroup.Root value={values.units} onValueChange={(e) => set("units", e.value)}><SegmentGroup.Indicator /><SegmentGroup.Items items={["Metric", "Imperial"]} /></SegmentGroup.Root>
          </HStack>
          <Slider.Root width="320px" min={1} max={7} value={[values.sessions]} onValueChange={(e) => set("sessions", e.value[0])}>
            <HStack justify="space-between"><Slider.Label>Sessions per week</Slider.Label><Slider.ValueText /></HStack>
            <Slider.Control><Slider.Track><Slider.Range /></Slider.Track><Slider.Thumbs /></Slider.Control>
          </Slider.Root>
          <HStack width="full">{number("weight", "Target weight")}{picker("classes", "Favourite classes", ["Boxing", "Circuits", "Pilates", "Spin", "Yoga"], true)}</HStack>
        </Stack></Tabs.Content>
        <Tabs.Content value="Notifications"><Stack gap="3">
          <Heading3>By email</Heading3>{toggle("emailReminders", "Class reminders")}{toggle("emailOffers", "Offers and news")}
          <Heading3>By text message</Heading3>{toggle("smsReminders", "Class reminders")}{toggle("smsOffers", "Offers and news")}
        </Stack></Tabs.Content>
        <Tabs.Content value="Extras">
          <Accordion.Root collapsible multiple>
            {section("Privacy", <>{tick("leaderboard", "Show me on the leaderboard")}{tick("trainer", "Share my workouts with my trainer")}</>)}
            {section("Spa", <>{toggle("sauna", "Sauna access", { disabled: true })}<Text color="fg.muted">Only on the Premium plan.</Text></>)}
            {section("Membership card", <Button alignSelf="start" variant="outline" onClick={() => act("replace card", "A new card is on its way.")}>Order a replacement</Button>)}
          </Accordion.Root>
        </Tabs.Content>
      </Tabs.Root>
      <HStack><Button onClick={() => commit("save", "Your changes were saved.")}>Save changes</Button></HStack>
    </Shell>
  );
}

const Heading3 = ({ children }) => <Text as="h3" fontWeight="semibold">{children}</Text>;

mount(<Gym />);
