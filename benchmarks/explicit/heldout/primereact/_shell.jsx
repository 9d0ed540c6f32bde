import "primereact/resources/themes/lara-light-blue/theme.css";
import "primeicons/primeicons.css";
import { PrimeReactProvider } from "primereact/api";
import { Menubar } from "primereact/menubar";
import { Message } from "primereact/message";
import { createRoot } from "react-dom/client";

export const mount = (page) =>
  createRoot(document.getElementById("app")).render(<PrimeReactProvider>{page}</PrimeReactProvider>);

export const Shell = ({ brand, menu, title, help, notice, children }) => (
  <div style={{ fontFamily: "var(--font-family)", maxWidth: 1100, margin: "auto" }}>
    <Menubar model={menu} start={<b style={{ marginRight: 24 }}>{brand}</b>} />
    <h2>{title}</h2>
    <p>{help}</p>
    {notice && <Message text={notice} />}
    {children}
  </div>
);

export const Row = ({ children }) => (
  <div style={{ display: "flex", flexWrap: "wrap", gap: 16, alignItems: "end", margin: "14px 0" }}>{children}</div>
);

export const Field = ({ id, label, children }) => (
  <div style={{ display: "flex", flexDirection: "column", gap: 6, minWidth: 210 }}>
    <label htmlFor={id}>{label}</label>
    {children}
  </div>
);

export const Beside = ({ id, label, children }) => (
  <div style={{ display: "flex", gap: 8, alignItems: "center" }}>
    {children}
    <label htmlFor={id}>{label}</label>
  </div>
);
