import { $, actions, check, drawPage, each, field, fieldsOf, list, options } from "./_page.js";

const region = (title, index) => {
  const key = title.toLowerCase();
  return `<div class="accordion-item">
    <h2 class="accordion-header"><button class="accordion-button ${index ? "collapsed" : ""}" data-bs-toggle="collapse"
      data-bs-target="#${key}" aria-expanded="${!index}" aria-controls="${key}">${title}</button></h2>
    <div id="${key}" class="accordion-collapse collapse ${index ? "" : "show"}" data-bs-parent="#regions"><div class="accordion-body">
      <div class="row">${field(`${key}Rate`, "Flat rate", `value="${5 + 4 * index}"`)}${list(`${key}Carrier`, "Carrier", "Post", "Courier", "Freight")}</div>
      ${check(`${key}Signature`, "Require a signature")}
    </div></div></div>`;
};

const TABS = {
  General: `
    <div class="row">${field("name", "Shop name", 'value="Green Corner"')}${field("legalName", "Legal name", 'value="Green Corner Ltd"')}</div>
    <div class="row">${field("contact", "Contact email", 'type="email" value="robin@green.example"')}${field("support", "Support email", 'type="email"')}</div>
    <div class="row">${list("currency", "Currency", "Euro", "Pound sterling", "Swedish krona", "Swiss franc", "US dollar")}${field("zone", "Time zone", 'list="zones"')}</div>
    <datalist id="zones">${options("Europe/Lisbon", "Europe/London", "Europe/Oslo")}</datalist>
    <div class="input-group mb-3"><span class="input-group-text">stall.example/</span><input class="form-control" name="slug" aria-label="Shop address" value="green"></div>
    <div class="form-floating"><textarea class="form-control" id="description" name="description" placeholder="Say what you sell"></textarea><label for="description">Description</label></div>
    <div class="form-text mb-3">Shown on your front page and in search results.</div>
    <div class="mb-3">Weight unit <div class="btn-group" role="group">${each(["Kilograms", "Grams", "Pounds"], (unit, index) => `
      <input type="radio" class="btn-check" name="unit" id="${unit}" value="${unit}" ${index ? "" : "checked"}><label class="btn btn-outline-primary" for="${unit}">${unit}</label>`)}</div></div>
    ${check("holiday", "Holiday mode", 'role="switch"')}${check("reviews", "Show customer reviews", 'role="switch" checked')}`,
  Shipping: `<div class="accordion" id="regions">${each(["Domestic", "Europe", "International"], region)}</div>`,
  Payments: `
    <h2 class="h5">Accepted methods</h2>
    ${check("cards", "Cards", "checked")}${check("transfer", "Bank transfer")}${check("cash", "Cash on delivery", "checked")}
    <h2 class="h5">Payouts</h2>
    ${each(["Daily", "Weekly", "Monthly"], (period) => `<div class="form-check form-check-inline mb-3">
      <input class="form-check-input" type="radio" name="payouts" id="${period}" value="${period}" ${period === "Monthly" ? "checked" : ""}>
      <label class="form-check-label" for="${period}">${period}</label></div>`)}
    <div><label for="deposit" class="form-label">Deposit for pre-orders (%)</label>
      <input type="range" class="form-range" id="deposit" name="deposit" step="10" value="0"></div>`,
};

drawPage(`<h1 class="h3">Shop settings</h1><p class="text-muted">Changes reach your customers as soon as you save them.</p>
<ul class="nav nav-tabs mb-3" role="tablist">${each(Object.keys(TABS), (name, index) => `<li class="nav-item" role="presentation">
  <button class="nav-link ${index ? "" : "active"}" role="tab" data-bs-toggle="tab" data-bs-target="#${name}" aria-selected="${!index}">${name}</button></li>`)}</ul>
<div class="tab-content mb-3">${each(Object.entries(TABS), ([name, body], index) =>
  `<div class="tab-pane fade ${index ? "" : "show active"}" id="${name}" role="tabpanel">${body}</div>`)}</div>
<button class="btn btn-primary" data-does="save">Save settings</button>
<button class="btn btn-outline-secondary" data-does="preview">Preview shop</button>`);

window.state = () => ({ ...fieldsOf($("main")), actions, _tab: $("[role=tab].active").textContent });
