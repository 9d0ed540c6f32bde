import { act, draw, dropdown, each, row, text } from "./_page.js";

const WINES = [
  ["Barolo Riserva", "Piedmont", 2016, "A3", 4], ["Barbaresco", "Piedmont", 2019, "A7", 3], ["Chablis", "Burgundy", 2022, "B1", 2],
  ["Chablis Premier Cru", "Burgundy", 2020, "B2", 4], ["Rioja Crianza", "Rioja", 2021, "C5", 1], ["Sancerre", "Loire", 2023, "B9", 3],
  ["Tokaji Aszu", "Tokaj", 2013, "D4", 5], ["Vouvray", "Loire", 2018, "B14", 2], ["Pomerol", "Bordeaux", 2015, "E11", 4], ["Fleurie", "Beaujolais", 2022, "E2", 0],
].map(([name, region, vintage, bin, stars]) => ({ name, region, vintage, bin, stars, picked: false, gone: false }));
const COLUMNS = ["Wine", "Region", "Vintage", "Bin"];
let page = 1, sort = "", doomed;

draw("Cellarbook", ["Tastings", "Merchants", "Wish list"], `
  <h1 class="ui header">My cellar<div class="sub header">Rate a wine once you have opened a bottle.</div></h1>
  <div class="ui secondary menu"><div class="item"><div class="ui icon input"><input name="_search" placeholder="Search wines"><i class="search icon"></i></div></div>
    <div class="right item"><div class="ui floating dropdown button commands">Tools <i class="dropdown icon"></i><div class="menu">
      <div class="item" data-value="print labels">Print labels</div><div class="item" data-value="stock take">Start stock take</div>
      <div class="item"><i class="dropdown icon"></i><span class="text">Export</span><div class="menu">
        ${each(["CSV", "Excel", "PDF"], (kind) => `<div class="item" data-value="export ${kind}">${kind}</div>`)}</div></div></div></div>
    <button class="ui button" data-act="reorder">Reorder selected</button><button class="ui primary button" id="add">Add wine</button></div></div>
  <table class="ui sortable celled compact table"><thead><tr><th></th>${each(COLUMNS, (c) => `<th data-column="${c}">${c}</th>`)}<th>Rating</th><th></th></tr></thead><tbody></tbody></table>
  <div class="ui pagination menu"><a class="item">1</a><a class="item">2</a></div>
  <div class="ui small modal" id="new"><div class="header">New wine</div><div class="content"><div class="ui form">
    ${row(text("wine", "Name"), text("vintage", "Vintage"))}
    ${row(dropdown("region", "Region", ["Alsace", "Bordeaux", "Burgundy", "Douro", "Loire", "Mosel", "Piedmont", "Rioja"], "", "search"), text("bottles", "Bottles", "6", 'type="number"'))}
    </div></div><div class="actions"><button class="ui cancel button">Cancel</button><button class="ui primary approve button">Add to cellar</button></div></div>
  <div class="ui mini modal" id="sure"><div class="header">Remove this wine?</div><div class="content"></div>
    <div class="actions"><div class="ui deny button">Keep it</div><div class="ui red approve button">Yes, remove</div></div></div>`,
  () => ({
    ...Object.fromEntries(WINES.map((wine) => [`rating ${wine.name}`, wine.stars])),
    selected: WINES.filter((wine) => wine.picked).map((wine) => wine.name), _sort: sort, _page: page,
  }));

function list() {
  const words = $("[name=_search]").val().toLowerCase();
  const found = WINES.filter((wine) => !wine.gone && `${wine.name} ${wine.region}`.toLowerCase().includes(words));
  const [column, direction] = sort.split(" ");
  const key = column === "Wine" ? "name" : column.toLowerCase();
  if (sort) found.sort((a, b) => `${a[key]}`.localeCompare(`${b[key]}`) * (direction === "ascending" ? 1 : -1));
  $("th[data-column]").each((_, th) => void (th.className = th.dataset.column === column ? `sorted ${direction}` : ""));
  $(".pagination .item").removeClass("active").eq(page - 1).addClass("active");
  $("tbody").empty();
  for (const wine of found.slice(page * 6 - 6, page * 6)) {
    const tr = $(`<tr><td class="collapsing"><div class="ui fitted checkbox"><input type="checkbox" ${wine.picked ? "checked" : ""}><label></label></div></td>
      <td>${wine.name}</td><td>${wine.region}</td><td>${wine.vintage}</td><td>${wine.bin}</td><td><div class="ui yellow rating"></div></td>
      <td class="collapsing"><button class="ui mini button" data-act="drink ${wine.name}">Drink one</button>
      <button class="ui mini icon button" title="Remove"><i class="trash icon"></i></button></td></tr>`).appendTo("tbody");
    tr.find(".checkbox").checkbox({ onChange() { wine.picked = this.checked; } });
    tr.find(".rating").rating({ icon: "star", maxRating: 5, initialRating: wine.stars, onRate: (stars) => (wine.stars = stars) });
    tr.find("[title=Remove]").on("click", () => {
      doomed = wine;
      $("#sure .content").text(`${wine.name} and its tasting notes will be removed.`);
      $("#sure").modal("show");
    });
  }
}

$("#sure").modal({ onApprove() { doomed.gone = true; list(); act(`remove ${doomed.name}`); } });
$("#new").modal({ onApprove: () => act("add wine") });
$("#add").on("click", () => $("#new").modal("show"));
$("[name=_search]").on("input", () => ((page = 1), list()));
$(".pagination .item").on("click", (event) => ((page = +event.target.textContent), list()));
$("th[data-column]").on("click", ({ target: { dataset: { column } } }) => {
  sort = `${column} ${sort === `${column} ascending` ? "descending" : "ascending"}`;
  list();
});
list();
