import * as A from "@ariakit/react";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { Choice, Item, Nav, Section, Suggest, usePage } from "./_parts.jsx";

function Drop({ label, nested, children, ...store }) {
  return (
    <A.MenuProvider {...store}>
      <A.MenuButton render={<Item />}>{label}{nested && <A.MenuButtonArrow />}</A.MenuButton>
      <A.Menu portal gutter={2} className="popup">{children}</A.Menu>
    </A.MenuProvider>
  );
}

function Editor() {
  const { s, set, act, text } = usePage({
    title: "Spring newsletter", body: "Our garden opens on the first of May.", bold: false, italic: true, underline: false,
    align: "left", font: "Georgia", panels: ["Ruler"], zoom: "100%", topics: ["Events"], reviewer: "", slug: "spring-news",
    comments: true, hidden: false, invited: "",
  });
  const [sharing, setSharing] = useState(false);
  const [email, setEmail] = useState("");
  const commands = (names, prefix = "") => names.map((n) => <Item key={n} onClick={() => act(prefix + n)}>{n}</Item>);
  return (
    <>
      <Nav brand="Inkwell" links={["Drafts", "Published", "Templates"]} act={act} />
      <main>
        <h1>Edit article</h1>
        <A.Menubar className="row" aria-label="Document">
          <Drop label="File">
            {commands(["New draft", "Make a copy"])}
            <Drop nested label="Export as">{commands(["PDF", "Markdown", "Plain text"], "export ")}</Drop>
            <Item disabled>Restore version</Item>
            {commands(["Print"])}
          </Drop>
          <Drop label="Insert">{commands(["Image", "Table", "Footnote", "Page break"], "insert ")}</Drop>
          <Drop label="View" defaultValues={{ panels: s.panels }} setValues={(v) => set("panels")(v.panels)}>
            {["Ruler", "Outline", "Word count"].map((p) => (
              <A.MenuItemCheckbox key={p} name="panels" value={p} className="item"><A.MenuItemCheck />{p}</A.MenuItemCheckbox>
            ))}
            <A.MenuSeparator />
            <Drop nested label="Zoom" defaultValues={{ zoom: s.zoom }} setValues={(v) => set("zoom")(v.zoom)}>
              {["75%", "100%", "150%"].map((z) => (
                <A.MenuItemRadio key={z} name="zoom" value={z} hideOnClick className="item"><A.MenuItemCheck />{z}</A.MenuItemRadio>
              ))}
            </Drop>
          </Drop>
        </A.Menubar>
        <div className="columns">
          <div>
            <A.Toolbar className="row" aria-label="Formatting">
              {["Bold", "Italic", "Underline"].map((name) => {
                const key = name.toLowerCase();
                return <A.ToolbarItem key={key} aria-label={name} aria-pressed={s[key]} onClick={() => set(key)(!s[key])}>{name[0]}</A.ToolbarItem>;
              })}
              {["left", "center", "right"].map((side) => (
                <A.ToolbarItem key={side} aria-pressed={s.align === side} onClick={() => set("align")(side)}>Align {side}</A.ToolbarItem>
              ))}
            </A.Toolbar>
            <label className="row">Title <input {...text("title")} /></label>
            <textarea aria-label="Body" rows={6} {...text("body")} />
            <p>Readers see your changes only after you publish.</p>
            <div className="row">
              <A.Button onClick={() => act("save")}>Save draft</A.Button>
              <A.Button onClick={() => act("publish")}>Publish</A.Button>
              <A.Button onClick={() => setSharing(true)}>Share</A.Button>
            </div>
          </div>
          <aside>
            <Choice label="Font" options={["Arial", "Courier", "Georgia", "Verdana"]} value={s.font} setValue={set("font")} />
            <Choice label="Topics" options={["Events", "Gardening", "Recipes", "Volunteers"]} value={s.topics} setValue={set("topics")} />
            <Suggest label="Reviewer" options={["Amara Osei", "Marta Lind", "Martin Roy", "Yuki Mori"]} value={s.reviewer} setValue={set("reviewer")} />
            <label className="row"><A.Checkbox checked={s.comments} onChange={(e) => set("comments")(e.target.checked)} />Allow comments</label>
            <Section title="Search engines">
              <label className="row">URL slug <input {...text("slug")} /></label>
              <label className="row"><A.Checkbox checked={s.hidden} onChange={(e) => set("hidden")(e.target.checked)} />Hide from search results</label>
            </Section>
          </aside>
        </div>
        <A.Dialog open={sharing} onClose={() => setSharing(false)} className="dialog">
          <A.DialogHeading>Share this draft</A.DialogHeading>
          <label className="row">Email address <input value={email} onChange={(e) => setEmail(e.target.value)} /></label>
          <div className="row">
            <A.DialogDismiss onClick={() => set("invited")(email)}>Send invite</A.DialogDismiss>
            <A.DialogDismiss>Cancel</A.DialogDismiss>
          </div>
        </A.Dialog>
      </main>
    </>
  );
}

createRoot(document.getElementById("app")).render(<Editor />);
