import * as A from "@ariakit/react";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { Choice, Item, Nav, Section, Suggest, usePage } from "./_parts.jsx";

const BOOKINGS = [["Nora Quinn", "Cargo bike"], ["Omar Haddad", "Tandem"], ["Petra Novak", "E-bike"], ["Peter Nowak", "City bike"]];

function Rentals() {
  const { s, set, act, text } = usePage({
    customer: "", bike: "City bike", station: "", date: "", time: "09:00", riders: "1", extras: ["Lock"], payment: "Card",
    reminders: false, waitlist: true, deposit: "50", lateFee: "5", _tab: "new",
  });
  const [cancelling, setCancelling] = useState("");
  const toggle = (key, label) => (
    <div className="row">
      <A.Checkbox id={key} render={<button />} role="switch" checked={s[key]} onChange={() => set(key)(!s[key])}>{s[key] ? "On" : "Off"}</A.Checkbox>
      <label htmlFor={key}>{label}</label>
    </div>
  );
  return (
    <>
      <Nav brand="Spoke Rentals" links={["Fleet", "Repairs", "Reports"]} act={act} />
      <main>
        <h1>Front desk</h1>
        <A.TabProvider selectedId={s._tab} setSelectedId={set("_tab")}>
          <A.TabList className="row" aria-label="Front desk">
            <A.Tab id="new">New booking</A.Tab><A.Tab id="today">Today</A.Tab><A.Tab id="rules">Shop rules</A.Tab>
          </A.TabList>
          <A.TabPanel tabId="new">
            <div className="columns">
              <div>
                <label className="row">Customer name <input {...text("customer")} /></label>
                <Choice label="Bike type" options={["City bike", "Cargo bike", "E-bike", "Tandem"]} value={s.bike} setValue={set("bike")} />
                <Suggest label="Pickup station" options={["Harbour East", "Harbour West", "Old Town", "University"]} value={s.station} setValue={set("station")} />
                <label className="row">Pickup date <input type="date" {...text("date")} /></label>
                <label className="row">Pickup time <input type="time" {...text("time")} /></label>
                <label className="row">Riders <input type="number" min={1} max={8} {...text("riders")} /></label>
              </div>
              <div>
                <A.CheckboxProvider value={s.extras} setValue={set("extras")}>
                  <A.Group>
                    <A.GroupLabel>Extras</A.GroupLabel>
                    {["Helmet", "Lock", "Child seat", "Child helmet"].map((x) => <label key={x} className="row"><A.Checkbox value={x} />{x}</label>)}
                  </A.Group>
                </A.CheckboxProvider>
                <h4>Payment</h4>
                <A.RadioProvider value={s.payment} setValue={set("payment")}>
                  <A.RadioGroup>{["Card", "Cash", "Voucher"].map((x) => <label key={x} className="row"><A.Radio value={x} />{x}</label>)}</A.RadioGroup>
                </A.RadioProvider>
              </div>
            </div>
            <p>We hold a bike for half an hour after the pickup time.</p>
            <A.Button onClick={() => act("book")}>Create booking</A.Button>
          </A.TabPanel>
          <A.TabPanel tabId="today">
            <table>
              <thead><tr><th>Customer</th><th>Bike</th><th /></tr></thead>
              <tbody>
                {BOOKINGS.filter(([who]) => !s.actions.includes(`cancel ${who}`)).map(([who, bike]) => (
                  <tr key={who}>
                    <td>{who}</td><td>{bike}</td>
                    <td>
                      <A.MenuProvider>
                        <A.MenuButton>Actions<A.MenuButtonArrow /></A.MenuButton>
                        <A.Menu portal className="popup">
                          <Item onClick={() => act(`return ${who}`)}>Mark returned</Item>
                          <Item onClick={() => act(`receipt ${who}`)}>Email receipt</Item>
                          <Item onClick={() => setCancelling(who)}>Cancel booking</Item>
                        </A.Menu>
                      </A.MenuProvider>
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </A.TabPanel>
          <A.TabPanel tabId="rules">
            {toggle("reminders", "Text reminders")}
            {toggle("waitlist", "Keep a waiting list")}
            <Section title="Fees">
              <label className="row">Deposit <input type="range" min={0} max={100} step={10} {...text("deposit")} />€{s.deposit}</label>
              <label className="row">Late fee per hour <input type="number" {...text("lateFee")} /></label>
            </Section>
            <A.Button onClick={() => act("save rules")}>Save rules</A.Button>
          </A.TabPanel>
        </A.TabProvider>
        <A.Dialog role="alertdialog" open={!!cancelling} onClose={() => setCancelling("")} className="dialog">
          <A.DialogHeading>Cancel the booking of {cancelling}?</A.DialogHeading>
          <div className="row">
            <A.DialogDismiss>Keep it</A.DialogDismiss>
            <A.DialogDismiss onClick={() => act(`cancel ${cancelling}`)}>Yes, cancel</A.DialogDismiss>
          </div>
        </A.Dialog>
      </main>
    </>
  );
}

createRoot(document.getElementById("app")).render(<Rentals />);
