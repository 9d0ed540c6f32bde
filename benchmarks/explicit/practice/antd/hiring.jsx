import { useState } from "react";
import { Button, Dropdown, Flex, Form, Input, Modal, Popconfirm, Rate, Select, Space, Table, Tabs, Tag, Tree, Typography } from "antd";
import { Shell, draw, item, options, useForm } from "./_form.jsx";

const PEOPLE = ["Priya Nair|Data Engineer|6", "Tom Becker|Designer|3", "Lucia Ferro|Data Analyst|4", "Tom Baker|Recruiter|9",
  "Yusuf Demir|Backend Engineer|7", "Hana Sato|Designer|2", "Olga Petrova|Account Manager|11", "Kwame Mensah|Data Analyst|5"]
  .map((p) => p.split("|")).map(([name, role, years]) => ({ key: name, name, role, years: +years }));
const TEAMS = Object.entries({ Engineering: ["Platform", "Mobile", "Security"], Commercial: ["Sales", "Marketing"] })
  .map(([key, teams]) => ({ key, title: key, children: teams.map((t) => ({ key: t, title: t })) }));

function Hiring() {
  const { s, set, act, text } = useForm({
    _tab: "Candidates", _search: "", _page: 1, _sort: "", selected: [], rejected: [], teams: [], skills: ["Python", "SQL", "Excel"],
    ...Object.fromEntries(PEOPLE.map((p) => [`score ${p.name}`, 0])),
  });
  const [guest, setGuest] = useState(null), [form] = Form.useForm();
  const columns = [
    { title: "Name", dataIndex: "name", sorter: (a, b) => a.name.localeCompare(b.name) },
    { title: "Applied for", dataIndex: "role" },
    { title: "Experience", dataIndex: "years", sorter: (a, b) => a.years - b.years, render: (y) => `${y} years` },
    { title: "Score", render: (_, { name }) => <Rate value={s[`score ${name}`]} onChange={(v) => set(`score ${name}`, v)} /> },
    { title: "Actions", render: (_, { name }) => <Space>
      <a onClick={() => setGuest(name)}>Schedule</a>
      <Popconfirm title="Reject this candidate?" okText="Yes" cancelText="No" onConfirm={() => set("rejected", [...s.rejected, name])}>
        <Button type="link" danger>Reject</Button></Popconfirm>
      <Dropdown trigger={["click"]} menu={{ onClick: ({ key }) => act(`${key} ${name}`),
        items: [item("Download CV"), item("Move to", "Screening", "Offer", "Talent pool")] }}><Button size="small">More</Button></Dropdown>
    </Space> },
  ];
  const candidates = <>
    <Flex gap={8} style={{ marginBottom: 12 }}>
      <Input.Search placeholder="Search candidates" allowClear style={{ width: 280 }} {...text("_search")} />
      <Button disabled={!s.selected.length} onClick={() => act(`email ${s.selected}`)}>Send email</Button>
      <Button onClick={() => act("export")}>Export CSV</Button>
    </Flex>
    <Table size="small" columns={columns} pagination={{ pageSize: 5 }}
      dataSource={PEOPLE.filter((p) => !s.rejected.includes(p.name) && p.name.toLowerCase().includes(s._search.toLowerCase()))}
      rowSelection={{ selectedRowKeys: s.selected, onChange: (keys) => set("selected", [...keys].sort()) }}
      onChange={(page, _, by) => { set("_page", page.current); set("_sort", by.order ? `${by.field} ${by.order}` : ""); }} />
  </>;
  const alerts = <Flex vertical gap={12} align="start">
    <span>Tell me about applicants to these teams:</span>
    <Tree checkable selectable={false} treeData={TEAMS} onCheck={(keys) => set("teams", [...keys].sort())} />
    <Space>Required skills:{s.skills.map((k) => <Tag key={k} closable onClose={() => set("skills", s.skills.filter((x) => x !== k))}>{k}</Tag>)}</Space>
    <Button type="primary" onClick={() => act("save alerts")}>Save</Button>
  </Flex>;
  return <Shell title="Talentdesk" act={act} menu={[item("Jobs"), item("Calendar"), item("Reports", "Time to hire", "Sources"), item("Admin")]}>
    <Typography.Title level={3}>Spring hiring round</Typography.Title>
    <Tabs onChange={(t) => set("_tab", t)} items={[{ ...item("Candidates"), children: candidates }, { ...item("Alerts"), children: alerts }]} />
    <Modal open={!!guest} title={`Interview with ${guest ?? ""}`} okText="Send invite" onOk={form.submit} onCancel={() => setGuest(null)}>
      <Form form={form} labelCol={{ span: 7 }} initialValues={{ place: "" }}
        onFinish={(v) => { act(`invite ${guest}, ${v.round}, ${v.host}, ${v.place}`); setGuest(null); }}>
        <Form.Item name="round" label="Round" rules={[{ required: true }]}><Select options={options("Phone screen", "Technical", "Final")} /></Form.Item>
        <Form.Item name="host" label="Interviewer" rules={[{ required: true }]}><Input /></Form.Item>
        <Form.Item name="place" label="Location"><Input /></Form.Item>
      </Form>
    </Modal>
  </Shell>;
}
draw(<Hiring />);
