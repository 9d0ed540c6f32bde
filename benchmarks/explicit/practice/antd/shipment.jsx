import { AutoComplete, Button, Cascader, Checkbox, Col, Collapse, DatePicker, Form, Input, InputNumber, Radio, Row, Segmented,
  Select, Slider, Space, Steps, Switch, Typography } from "antd";
import dayjs from "dayjs";
import { Shell, draw, item, options, useForm } from "./_form.jsx";

const DEPOTS = Object.entries({ Germany: ["Bremen", "Hamburg"], Netherlands: ["Rotterdam", "Venlo"], Poland: ["Gdansk", "Poznan"] })
  .map(([country, towns]) => ({ value: country, label: country, children: options(...towns) }));
const Field = ({ span = 8, ...props }) => <Col span={span}><Form.Item {...props} /></Col>;

function Shipment() {
  const { s, set, act, text, pick, many } = useForm({
    _step: 0, sender: "Nordic Timber AB", recipient: "", email: "", country: null, depot: [], pickup: "", mode: "Road", gate: "",
    driver: "", pallets: 1, weight: 100, goods: "", handling: [], temperature: 15, payer: "Sender", insured: false, extras: ["Tracking"],
  });
  return <Shell title="Cargolane" act={act} menu={[item("Overview"), item("Shipments"), item("Billing", "Invoices", "Credit notes"), item("Help")]}>
    <Typography.Title level={3}>Book a shipment</Typography.Title>
    <Steps current={s._step} items={["Route", "Cargo", "Payment"].map((title) => ({ title }))} />
    <Form layout="vertical" style={{ margin: "16px 0" }}><Row gutter={16}>
      {s._step === 0 && <>
        <Field label="Sender name" htmlFor="sender" required><Input {...text("sender")} /></Field>
        <Field label="Recipient name" htmlFor="recipient" required><Input {...text("recipient")} /></Field>
        <Field label="Recipient e-mail" extra="We send the tracking link here."><Input placeholder="name@company.com" {...text("email")} /></Field>
        <Field label="Destination country" htmlFor="country"><Select showSearch placeholder="Please select" {...pick("country")}
          options={options("Austria", "Belgium", "Croatia", "Denmark", "Estonia", "Finland", "France", "Greece", "Hungary", "Ireland",
            "Italy", "Latvia", "Norway", "Portugal", "Slovakia", "Slovenia", "Spain")} /></Field>
        <Field label="Origin depot" htmlFor="depot"><Cascader placeholder="Please select" options={DEPOTS} {...pick("depot")} /></Field>
        <Field label="Pickup date" htmlFor="pickup"><DatePicker id="pickup" value={s.pickup ? dayjs(s.pickup) : null}
          onChange={(_, day) => set("pickup", day || "")} /></Field>
        <Field label="Transport mode"><Segmented options={["Road", "Rail", "Sea", "Air"]} {...pick("mode")} /></Field>
        <Col span={24}><Collapse items={[{ key: "more", label: "Delivery instructions", children: <Row gutter={16}>
          <Field label="Gate code" htmlFor="gate"><Input {...text("gate")} /></Field>
          <Field span={16} label="Note for the driver" htmlFor="driver"><Input.TextArea {...text("driver")} /></Field></Row> }]} /></Col>
      </>}
      {s._step === 1 && <>
        <Field label="Number of pallets" htmlFor="pallets"><InputNumber min={1} max={33} {...pick("pallets")} /></Field>
        <Field label="Total weight"><InputNumber suffix="kg" {...pick("weight")} /></Field>
        <Field label="Goods" htmlFor="goods"><AutoComplete showSearch={{ filterOption: true }} {...pick("goods")}
          options={options("Furniture", "Frozen fish", "Fresh fruit", "Machine parts")} /></Field>
        <Field span={12} label="Special handling" htmlFor="handling"><Select mode="multiple" {...many("handling")}
          options={options("Fragile", "Hazardous", "Keep dry", "Keep upright")} /></Field>
        <Field span={12} label="Temperature (°C)"><Slider min={0} max={25} {...pick("temperature")} /></Field>
      </>}
      {s._step === 2 && <>
        <Field label="Who pays?"><Radio.Group options={["Sender", "Recipient", "Third party"]} {...text("payer")} /></Field>
        <Field label="Cargo insurance" htmlFor="insured"><Switch {...pick("insured")} /></Field>
        <Field label="Extras"><Checkbox.Group options={["Tracking", "Tail lift", "Signature on delivery"]} {...many("extras")} /></Field>
      </>}
    </Row></Form>
    <Space>
      <Button disabled={!s._step} onClick={() => set("_step", s._step - 1)}>Previous</Button>
      {s._step < 2 ? <Button type="primary" onClick={() => set("_step", s._step + 1)}>Next</Button>
        : <Button type="primary" onClick={() => act("book")}>Book shipment</Button>}
      <Button type="link" onClick={() => act("template")}>Save as template</Button>
    </Space>
  </Shell>;
}
draw(<Shipment />);
