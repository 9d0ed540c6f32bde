import {
  AutoComplete, Button, Carousel, Cascader, Checkbox, CheckboxGroup, DateRangePicker, Input, InputPicker, NumberInput,
  SegmentedControl, SelectPicker, Slider, Tabs, TagInput, TagPicker, Textarea, Toggle,
} from "rsuite";
import { branch, Field, Frame, Line, mount, options } from "./_frame.jsx";
import { usePage } from "./_state.js";

const CATEGORIES = [
  branch("Camping", branch("Tents", options("Backpacking tents", "Family tents")), branch("Sleeping", options("Sleeping bags", "Sleeping mats"))),
  branch("Hiking", branch("Packs", options("Daypacks", "Trekking packs")), branch("Footwear", options("Boots", "Trail shoes"))),
];
const PHOTOS = ["Front", "Side", "Back panel", "On the trail"];

mount(function Product() {
  const page = usePage({
    name: "Ridge 28", sku: "RG-028", brand: "Northfell", category: null, supplier: "", tags: ["outdoor", "summer"], colours: ["Moss"],
    description: "", status: "Draft", price: 79, cost: 41, sale: null, discount: 10, tax: "Standard", track: true, backorders: false,
    channels: ["Web shop"], cover: "Front", _photo: 0, _tab: "Details",
  });
  const { s, set, act, bind } = page;
  const number = (key) => ({ ...bind(key), onChange: (value) => set(key)(value === "" || value === null ? "" : Number(value)) });
  return (
    <Frame brand="Trailhead Admin" links={["Orders", "Catalogue", "Customers"]} title="Edit product" about="Changes reach the shop once you save." page={page}>
      <Tabs activeKey={s._tab} onSelect={set("_tab")}>
        <Tabs.Tab eventKey="Details" title="Details">
          <Line>
            <Field id="name" label="Product name"><Input {...bind("name")} /></Field>
            <Field id="sku" label="SKU"><Input {...bind("sku")} /></Field>
            <Field id="brand" label="Brand"><SelectPicker block data={options("Alpenglow", "Fjordline", "Northfell", "Northwind", "Tarn & Co")} {...bind("brand")} /></Field>
          </Line>
          <Line>
            <Field id="category" label="Category"><Cascader block columnWidth={170} data={CATEGORIES} {...bind("category")} /></Field>
            <Field id="supplier" label="Supplier"><AutoComplete data={["Baltic Textiles", "Baltimore Canvas", "Porto Stitchworks", "Saigon Pack Co"]} {...bind("supplier")} /></Field>
          </Line>
          <Line>
            <Field id="colours" label="Colours"><TagPicker block data={options("Black", "Moss", "Navy", "Rust", "Sand")} {...bind("colours")} /></Field>
            <Field id="tags" label="Tags"><TagInput block {...bind("tags")} /></Field>
          </Line>
          <Field id="description" label="Description"><Textarea rows={2} {...bind("description")} /></Field>
          <Line><Field label="Status"><SegmentedControl data={options("Draft", "Active", "Archived")} {...bind("status")} /></Field></Line>
        </Tabs.Tab>
        <Tabs.Tab eventKey="Pricing" title="Pricing">
          <Line>
            <Field id="price" label="Price"><NumberInput prefix="€" {...number("price")} /></Field>
            <Field id="cost" label="Cost price"><NumberInput prefix="€" {...number("cost")} /></Field>
            <Field id="tax" label="Tax class"><InputPicker block data={options("Standard", "Reduced", "Zero rated")} {...bind("tax")} /></Field>
          </Line>
          <Line>
            <Field id="sale" label="Sale period"><DateRangePicker block format="yyyy-MM-dd" ranges={[]} defaultCalendarValue={[new Date(2027, 6, 1), new Date(2027, 7, 1)]} {...bind("sale")} /></Field>
            <Field label={`Sale discount: ${s.discount}%`}><Slider progress step={5} max={50} aria-label="Sale discount" style={{ margin: 14 }} {...bind("discount")} /></Field>
          </Line>
          <Line>
            <Toggle checked={s.track} onChange={set("track")}>Track stock</Toggle>
            <Toggle checked={s.backorders} onChange={set("backorders")}>Allow backorders</Toggle>
          </Line>
          <Field label="Sales channels">
            <CheckboxGroup inline {...bind("channels")}>{["Web shop", "Marketplace", "Retail stores"].map((c) => <Checkbox key={c} value={c}>{c}</Checkbox>)}</CheckboxGroup>
          </Field>
        </Tabs.Tab>
        <Tabs.Tab eventKey="Photos" title="Photos">
          <Carousel shape="bar" activeIndex={s._photo} onSelect={set("_photo")} style={{ height: 200, width: 500 }}>
            {PHOTOS.map((photo) => <div key={photo} style={{ background: "#476", color: "white", textAlign: "center", paddingTop: 80 }}>{photo}</div>)}
          </Carousel>
          <Line><Button onClick={() => set("cover")(PHOTOS[s._photo])}>Use as cover</Button><span>Cover photo: {s.cover}</span></Line>
        </Tabs.Tab>
      </Tabs>
      <Line>
        <Button appearance="primary" onClick={() => act("save")}>Save</Button>
        <Button onClick={() => act("duplicate")}>Save as copy</Button>
        <Button appearance="subtle" onClick={() => act("preview")}>Preview</Button>
      </Line>
    </Frame>
  );
});
