import { Modal } from "bootstrap";
import { $, actions, all, check, did, drawPage, each, field, fieldsOf, list } from "./_page.js";

const PAGE_SIZE = 5;
const ORDERS = [
  "Gus Palmer", "Lea Fontaine", "Leo Fontaine", "Mei Tan", "Arvid Ek", "Dina Saleh", "Mei Tan", "Oscar Ruiz",
  "Tess Young", "Ada Okafor", "Ben Okafor", "Ilse Maier", "Raj Menon", "Cleo Marsh",
].map((customer, index) => ({
  number: 5101 + index, customer, status: index % 3 === 1 ? "Unpaid" : "Paid",
  placed: `2031-05-${String(index + 1).padStart(2, "0")}`, total: 18 + ((index * 37) % 90),
}));
const ticked = new Set();
const view = { page: 1, search: "", status: "Any", after: "" };
let refunded = 0;

drawPage(`<h1 class="h3">Orders</h1>
<div class="alert alert-warning alert-dismissible" role="alert">A postal strike may delay parcels this week.
  <button class="btn-close" data-bs-dismiss="alert" aria-label="Close"></button></div>
<div class="d-flex gap-2 mb-3">
  <form class="input-group" id="search"><input class="form-control" type="search" placeholder="Search orders"><button class="btn btn-outline-secondary">Search</button></form>
  <button class="btn btn-outline-secondary" data-bs-toggle="offcanvas" data-bs-target="#filters">Filters</button>
  <div class="dropdown"><button class="btn btn-secondary dropdown-toggle" data-bs-toggle="dropdown" aria-expanded="false">Bulk actions</button>
    <ul class="dropdown-menu" id="bulk">${each(["Mark as paid", "Print labels", "Archive"], (name) => `<li><button class="dropdown-item">${name}</button></li>`)}</ul></div>
  <button class="btn btn-primary" data-does="export">Export</button>
</div>
<table class="table align-middle">
  <thead><tr>${each(["", "Order", "Customer", "Placed", "Total", "Status", ""], (title) => `<th scope="col">${title}</th>`)}</tr></thead><tbody></tbody>
</table>
<nav aria-label="Pages of orders"><ul class="pagination"></ul></nav>
<div class="offcanvas offcanvas-end" tabindex="-1" id="filters" aria-labelledby="filters-title">
  <div class="offcanvas-header"><h5 id="filters-title">Filter orders</h5><button class="btn-close" data-bs-dismiss="offcanvas" aria-label="Close"></button></div>
  <div class="offcanvas-body">${list("state", "Status", "Any", "Paid", "Unpaid", "Shipped")}${field("after", "Placed after", 'type="date"')}
    <button class="btn btn-primary" id="apply" data-bs-dismiss="offcanvas">Apply filters</button></div>
</div>
<div class="modal fade" tabindex="-1" aria-labelledby="refund-title"><div class="modal-dialog"><form class="modal-content">
  <div class="modal-header"><h5 class="modal-title" id="refund-title"></h5><button type="button" class="btn-close" data-bs-dismiss="modal" aria-label="Close"></button></div>
  <div class="modal-body">${field("amount", "Amount", 'type="number" required')}
    ${list("reason", "Reason", "Changed their mind", "Damaged in transit", "Never arrived")}${check("notify", "Notify the customer", "checked")}</div>
  <div class="modal-footer"><button type="button" class="btn btn-secondary" data-bs-dismiss="modal">Cancel</button><button class="btn btn-danger">Issue refund</button></div>
</form></div></div>`);

const row = ({ number, customer, placed, total, status }) => `<tr data-number="${number}">
  <td><input class="form-check-input" type="checkbox" aria-label="Select order ${number}" ${ticked.has(number) ? "checked" : ""}></td>
  <th scope="row">#${number}</th><td>${customer}</td><td>${placed}</td><td>€${total}.00</td><td><span class="badge text-bg-secondary">${status}</span></td>
  <td><button class="btn btn-sm btn-outline-primary ship" ${status === "Shipped" ? "disabled" : ""}>Ship</button>
    <div class="btn-group"><button class="btn btn-sm btn-light dropdown-toggle" data-bs-toggle="dropdown" aria-expanded="false">More</button><ul class="dropdown-menu">
      ${each(["Print invoice", "Resend receipt"], (name) => `<li><a class="dropdown-item" href="#" data-does="${name.toLowerCase()} ${number}">${name}</a></li>`)}
      <li><hr class="dropdown-divider"></li><li><a class="dropdown-item text-danger refund" href="#">Refund…</a></li></ul></div></td></tr>`;

function draw(changes) {
  Object.assign(view, changes);
  const shown = ORDERS.filter(({ number, customer, status, placed }) =>
    `${number} ${customer}`.toLowerCase().includes(view.search.toLowerCase()) && ["Any", status].includes(view.status) && placed > view.after);
  const pages = Array.from({ length: Math.ceil(shown.length / PAGE_SIZE) }, (_, index) => index + 1);
  $("tbody").innerHTML = each(shown.slice((view.page - 1) * PAGE_SIZE, view.page * PAGE_SIZE), row);
  $(".pagination").innerHTML = each(pages, (page) => `<li class="page-item ${page === view.page ? "active" : ""}">
    <a class="page-link" href="#" ${page === view.page ? 'aria-current="page"' : ""}>${page}</a></li>`);
  all(".page-link").forEach((link, index) => (link.onclick = () => draw({ page: index + 1 })));
}

$("tbody").onclick = ({ target }) => {
  const number = Number(target.closest("tr").dataset.number);
  if (target.matches("input")) target.checked ? ticked.add(number) : ticked.delete(number);
  if (target.matches(".ship")) {
    ORDERS.find((order) => order.number === number).status = "Shipped";
    did(`ship ${number}`);
    draw();
  }
  if (target.matches(".refund")) {
    refunded = number;
    $(".modal form").reset();
    $("#refund-title").textContent = `Refund order #${number}`;
    Modal.getOrCreateInstance(".modal").show();
  }
};
$(".modal form").onsubmit = (event) => {
  event.preventDefault();
  did(`refund ${refunded}: ${Object.values(fieldsOf(event.target)).join(", ")}`);
  Modal.getInstance(".modal").hide();
};
$("#search").onsubmit = (event) => {
  event.preventDefault();
  draw({ search: $("#search input").value, page: 1 });
};
$("#apply").onclick = () => draw({ status: $("#state").value, after: $("#after").value, page: 1 });
for (const item of all("#bulk button")) {
  item.onclick = () => {
    did([item.textContent.toLowerCase(), ...[...ticked].sort()].join(" "));
    ticked.clear();
    draw();
  };
}
draw();
window.state = () => ({
  actions, ticked: [...ticked].sort(), status: view.status, after: view.after, warning: !!$(".alert"),
  _page: view.page, _search: view.search,
});
