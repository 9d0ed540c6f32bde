import { createRoot } from "react-dom/client";
import { Heading, Message, Nav, Navbar, Text } from "rsuite";
import "rsuite/dist/rsuite.min.css";

export const options = (...names) => names.map((name) => ({ label: name, value: name }));
export const branch = (name, ...children) => ({ label: name, value: name, children: children.flat() });
export const mount = (Page) => createRoot(document.getElementById("app")).render(<Page />);

export const Line = ({ children }) => <div style={{ display: "flex", gap: 20, margin: "14px 0", alignItems: "end" }}>{children}</div>;

export const Field = ({ id, label, children }) => (
  <div style={{ flex: 1, minWidth: 0 }}>
    <label htmlFor={id} id={id && `${id}-label`} style={{ display: "block", marginBottom: 4 }}>{label}</label>
    {children}
  </div>
);

export function Frame({ brand, links, title, about, page: { s, act }, children }) {
  return (
    <>
      <Navbar>
        <Navbar.Brand as="span">{brand}</Navbar.Brand>
        <Nav onSelect={(key) => key && act(`open ${key}`)}>
          {links.map((link) => <Nav.Item key={link} eventKey={link}>{link}</Nav.Item>)}
          <Nav.Menu title="Help">
            {["User guide", "Release notes", "Contact support"].map((item) => <Nav.Item key={item} eventKey={item}>{item}</Nav.Item>)}
          </Nav.Menu>
        </Nav>
      </Navbar>
      <main style={{ maxWidth: 1000, margin: "16px auto", padding: "0 16px 40px" }}>
        <Heading level={3}>{title}</Heading>
        <Text muted>{about}</Text>
        {children}
        {s._saved && <Message type="success">Done: {s.actions.at(-1)}</Message>}
      </main>
    </>
  );
}
