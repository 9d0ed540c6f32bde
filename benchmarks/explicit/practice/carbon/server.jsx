import * as C from "@carbon/react";
import { createRoot } from "react-dom/client";
import { binders, Shell } from "./_shell.jsx";
import { usePage } from "./_state.js";

const BILLING = ["Hourly", "Monthly", "Reserved"];

function Server() {
  const [s, set, act] = usePage({
    host: "", region: "Dallas", image: "", groups: [], billing: "Hourly", count: 1, disk: 100, profile: "Balanced", backups: false,
    monitoring: true, publicIp: true, ipv6: false, script: "", terms: false,
  });
  const { text, number, check, toggle, one, many, radio } = binders(s, set);
  return (
    <Shell product="Cloud" links={["Catalog", "Docs", "Support"]} title="Create a virtual server" s={s} act={act}>
      <C.Breadcrumb>{["Infrastructure", "Compute"].map((name) => <C.BreadcrumbItem key={name} href="#" onClick={() => act(`go ${name}`)}>{name}</C.BreadcrumbItem>)}</C.Breadcrumb>
      <div className="columns">
        <div>
          <C.TextInput labelText="Hostname" helperText="Lower-case letters, digits and hyphens" {...text("host")} />
          <C.Dropdown titleText="Region" label="Choose a region" items={["Dallas", "Frankfurt", "London", "Osaka", "Sydney", "Toronto"]} {...one("region")} />
          <C.ComboBox titleText="Operating system" placeholder="Search images" items={["Debian 11", "Debian 12", "Rocky Linux 9", "Ubuntu 22.04", "Ubuntu 24.04", "Windows Server 2022"]}
            shouldFilterItem={({ item, inputValue }) => item.toLowerCase().includes((inputValue ?? "").toLowerCase())} {...one("image")} />
          <C.MultiSelect titleText="Security groups" label="Choose groups" items={["allow-http", "allow-https", "allow-ssh", "internal-only"]} {...many("groups")} />
          <C.NumberInput label="Instances" min={1} max={20} {...number("count")} />
        </div>
        <div>
          <C.ContentSwitcher selectedIndex={BILLING.indexOf(s.billing)} onChange={({ name }) => set("billing")(name)}>{BILLING.map((name) => <C.Switch key={name} name={name} text={name} />)}</C.ContentSwitcher>
          <C.TileGroup legend="Profile" {...radio("profile")}>{["Balanced", "Compute optimized", "Memory optimized"].map((name, i) => <C.RadioTile key={name} id={`profile${i}`} value={name}>{name}</C.RadioTile>)}</C.TileGroup>
          <C.Slider labelText="Boot volume (GB)" min={50} max={500} step={10} value={s.disk} onChange={({ value }) => set("disk")(Number(value))} />
          <C.Toggle labelText="Daily backups" {...toggle("backups")} />
          <C.Toggle labelText="Monitoring" {...toggle("monitoring")} />
        </div>
        <div>
          <C.Accordion>
            <C.AccordionItem title="Networking"><C.Checkbox labelText="Public IP address" {...check("publicIp")} /><C.Checkbox labelText="Enable IPv6" {...check("ipv6")} /></C.AccordionItem>
            <C.AccordionItem title="Advanced options"><C.TextArea labelText="Startup script" {...text("script")} /></C.AccordionItem>
          </C.Accordion>
          <C.Checkbox labelText="I accept the service terms" {...check("terms")} />
          <C.Button disabled={!s.terms} onClick={() => act("create")}>Create server</C.Button>
          <C.Button kind="tertiary" onClick={() => act("estimate")}>Add to estimate</C.Button>
        </div>
      </div>
    </Shell>
  );
}
createRoot(document.getElementById("app")).render(<Server />);
