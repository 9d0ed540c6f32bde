import * as A from "react-aria-components";
import "./_style.css";

export const keysOf = (keys, all) => (keys === "all" ? [...all] : [...keys]).sort();
const items = (names) => names.map((name) => <A.ListBoxItem key={name} id={name}>{name}</A.ListBoxItem>);

export const Shell = ({ brand, links, act, children }) => (
  <A.I18nProvider locale="en-US">
    <nav><b>{brand}</b>{links.map((link) => <A.Link key={link} onPress={() => act(`go ${link}`)}>{link}</A.Link>)}</nav>
    <main>{children}</main>
  </A.I18nProvider>
);
export const Text = ({ label, help, long, ...rest }) => (
  <A.TextField {...rest}>
    <A.Label>{label}</A.Label>{long ? <A.TextArea /> : <A.Input />}{help && <A.Text slot="description">{help}</A.Text>}
  </A.TextField>
);
export const Count = ({ label, ...rest }) => (
  <A.NumberField minValue={0} {...rest}>
    <A.Label>{label}</A.Label>
    <A.Group><A.Button slot="decrement">-</A.Button><A.Input size={6} /><A.Button slot="increment">+</A.Button></A.Group>
  </A.NumberField>
);
export const Pick = ({ label, of, ...rest }) => (
  <A.Select {...rest}>
    <A.Label>{label}</A.Label><A.Button><A.SelectValue /> <span aria-hidden="true">▼</span></A.Button>
    <A.Popover><A.ListBox>{items(of)}</A.ListBox></A.Popover>
  </A.Select>
);
export const Combo = ({ label, of, value, onChange }) => (
  <A.ComboBox selectedKey={value || null} onSelectionChange={(key) => onChange(key ?? "")}>
    <A.Label>{label}</A.Label><div><A.Input /><A.Button>▼</A.Button></div>
    <A.Popover><A.ListBox>{items(of)}</A.ListBox></A.Popover>
  </A.ComboBox>
);
export const Many = ({ label, of, value, onChange }) => (
  <div>
    <h3>{label}</h3>
    <A.ListBox aria-label={label} selectionMode="multiple" escapeKeyBehavior="none" selectedKeys={value} onSelectionChange={(keys) => onChange(keysOf(keys, of))}>{items(of)}</A.ListBox>
  </div>
);
export const Radios = ({ label, of, ...rest }) => (
  <A.RadioGroup {...rest}><A.Label>{label}</A.Label>{of.map((name) => <A.Radio key={name} value={name}>{name}</A.Radio>)}</A.RadioGroup>
);
export const Slide = ({ label, thumbs = [undefined], ...rest }) => (
  <A.Slider {...rest}>
    <A.Label>{label}</A.Label>
    <A.SliderOutput>{({ state }) => state.values.map((_, i) => state.getThumbValueLabel(i)).join(" – ")}</A.SliderOutput>
    <A.SliderTrack>{thumbs.map((name, i) => <A.SliderThumb key={i} index={i} aria-label={name} />)}</A.SliderTrack>
  </A.Slider>
);
export const Segments = (props) => <A.DateInput {...props}>{(segment) => <A.DateSegment segment={segment} />}</A.DateInput>;
export const Month = () => (
  <>
    <header className="row"><A.Button slot="previous">◀</A.Button><A.Heading /><A.Button slot="next">▶</A.Button></header>
    <A.CalendarGrid>{(date) => <A.CalendarCell date={date} />}</A.CalendarGrid>
  </>
);
