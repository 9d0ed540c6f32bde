import { area, calendar, check, day, draw, dropdown, each, radios, row, select, slider, text } from "./_page.js";

const TABS = ["Overview", "Enrolment", "Appearance"];
const COVERS = ["Potter's wheel", "Glazed bowls", "Kiln at night", "Clay hands"];
const fold = (title, body) => `<div class="title"><i class="dropdown icon"></i>${title}</div><div class="content">${body}</div>`;
let shown = 0, cover = COVERS[0];

draw("Evening School", ["Courses", "Tutors", "Rooms"], `
  <div class="ui breadcrumb"><a class="section" href="#" data-act="open Crafts">Crafts</a><span class="divider">/</span><div class="active section">Pottery</div></div>
  <h1 class="ui header">Edit course<div class="sub header">Students see changes as soon as you publish.</div></h1>
  <div class="ui top attached tabular menu">${each(TABS, (tab, i) => `<a class="${i ? "" : "active"} item" data-tab="${tab}">${tab}</a>`)}</div>
  <div class="ui bottom attached active tab segment form" data-tab="Overview">
    ${row(text("title", "Course title", "Pottery for beginners"), text("short", "Short title", "Pottery 1"))}
    ${row(dropdown("tutor", "Tutor", ["Amira Haddad", "Anders Holm", "Bea Lindqvist", "Colm Reilly", "Dina Petrova"], "Colm Reilly", "search"),
      dropdown("keywords", "Keywords", ["clay", "craft", "evening", "wheel"], "clay,craft", "additions multiple search"))}
    ${area("summary", "Summary", "Ten weeks at the wheel.")}
    <div class="field"><label>Level</label><div class="ui buttons" id="level">${each(["Beginner", "Intermediate", "Advanced"], (level, i) =>
      `<button class="ui ${i ? "" : "active"} button">${level}</button>`)}</div></div>
  </div>
  <div class="ui bottom attached tab segment form" data-tab="Enrolment">
    ${row(text("fee", "Fee", "180"), text("concession", "Concession fee", "120"), calendar("closes", "Enrolment closes", "Date"))}
    ${slider("places", "Places")}
    <div class="ui styled fluid accordion">
      ${fold("Waiting list", check("waitlist", "Keep a waiting list", false, "toggle") + check("offer", "Offer free places automatically", false, "toggle"))}
      ${fold("Refunds", radios("refund", "Refund policy", ["Full refund", "Credit only", "No refund"]))}
      ${fold("Reminders", check("mail", "Email reminder", true) + check("sms", "Text reminder"))}
    </div>
  </div>
  <div class="ui bottom attached tab segment form" data-tab="Appearance">
    <h4 class="ui header">Cover picture</h4>
    <div class="ui shape"><div class="sides">${each(COVERS, (name, i) => `<div class="${i ? "" : "active"} side">
      <div class="ui card"><div class="content"><div class="header">${name}</div><div class="meta">Picture ${i + 1} of 4</div></div></div></div>`)}</div></div>
    <p><button class="ui icon button" id="earlier" aria-label="Previous picture"><i class="left arrow icon"></i></button>
      <button class="ui icon button" id="later" aria-label="Next picture"><i class="right arrow icon"></i></button>
      <button class="ui button" id="use">Use this picture</button> Current cover: <b id="cover">${cover}</b></p>
    ${select("colour", "Accent colour", ["Terracotta", "Slate", "Olive", "Teal"])}${check("featured", "Feature on the home page", false, "slider")}
  </div>
  <button class="ui primary button" data-act="publish">Publish</button><button class="ui button" data-act="save draft">Save draft</button>`,
  () => ({
    level: $("#level .active").text(), places: $("#places").slider("get value"), closes: day("#closes"), cover,
    _tab: $(".tabular .active").text(),
  }));

function turn(by) {
  shown = (shown + by + COVERS.length) % COVERS.length;
  $(".shape").shape("set next side", `.side:nth-child(${shown + 1})`).shape(by > 0 ? "flip right" : "flip left");
}

$(".tabular .item").tab({ onVisible: () => $("#places").slider("resync") });
$(".accordion").accordion();
$(".shape").shape({ duration: 150 });
$("#places").slider({ min: 6, max: 20, step: 2, start: 10 });
$("#closes").calendar({ type: "date", initialDate: new Date(2027, 8, 1) });
$("#level .button").on("click", (event) => $(event.target).addClass("active").siblings().removeClass("active"));
$("#earlier").on("click", () => turn(-1));
$("#later").on("click", () => turn(1));
$("#use").on("click", () => $("#cover").text((cover = COVERS[shown])));
