// Widgets made by hand, some with full ARIA and some with none.
import { $, actions, all, did, drawPage, each, fieldsOf } from "./_page.js";

const GUESTS = ["Alma Ferrer", "Alan Ferris", "Bea Lindgren", "Carlos Mena", "Carla Menzel", "Dmitri Orlov", "Yuki Sato"];
const FOLDERS = { "Season 1": { Pilots: null, Interviews: null }, "Season 2": { Field: { Coast: null, Forest: null }, Live: null }, Unsorted: null };
const values = { category: "Science", language: "English", guest: "", tags: ["nature", "draft"], folder: "Unsorted", rating: 0, volume: 50, breaks: 1 };

const items = (...names) => each(names, (name) => `<li role="menuitem" tabindex="-1">${name}</li>`);
const branches = (folders) => each(Object.entries(folders), ([name, inner]) => inner
  ? `<li role="treeitem" aria-expanded="false"><span>${name}</span><ul role="group" hidden>${branches(inner)}</ul></li>`
  : `<li role="treeitem" aria-selected="${name === values.folder}"><span>${name}</span></li>`);
const toggle = (key, label, on) =>
  `<div class="row"><button role="switch" data-key="${key}" aria-checked="${on}" aria-labelledby="${key}"></button><span id="${key}">${label}</span></div>`;
const box = (key, label, on) => `<div class="box" role="checkbox" tabindex="0" data-key="${key}" aria-checked="${on}">${label}</div>`;
const section = (title, body) => `<h3><button class="fold" aria-expanded="false">${title}</button></h3><div hidden>${body}</div>`;

drawPage("Wavelet", ["Episodes", "Audience", "Help"], `
<h1>Episode 42</h1>
<div class="row">
  <div class="anchor"><button id="more" aria-haspopup="menu" aria-expanded="false">More actions</button>
    <ul class="popup" role="menu" hidden>${items("Duplicate", "Archive")}
      <li role="menuitem" aria-haspopup="menu" aria-expanded="false">Download as<ul class="popup" role="menu" hidden>${items("MP3", "WAV", "Transcript")}</ul></li>
    </ul></div>
  <button data-does="preview">Preview</button><button data-does="save">Save changes</button>
</div>
<div role="tablist">${each(["Details", "Sound", "Publishing"], (name, index) => `<button role="tab" aria-selected="${!index}">${name}</button>`)}</div>
<div role="tabpanel">
  <div class="row"><label>Episode title <input name="title" size="40" value="Listening to lichens"></label></div>
  <div class="row">
    <span id="category-label">Category</span>
    <div class="anchor"><div id="category" class="picker" role="combobox" tabindex="0" aria-labelledby="category-label" aria-controls="categories" aria-expanded="false">Science</div>
      <ul id="categories" class="popup" role="listbox" hidden>${each(["Arts", "Comedy", "History", "Natural history", "Science"], (name) => `<li role="option">${name}</li>`)}</ul></div>
    <span>Language</span>
    <div class="anchor"><div id="language" class="picker">English</div>
      <ul class="popup" hidden>${each(["English", "Finnish", "German", "Portuguese"], (name) => `<li>${name}</li>`)}</ul></div>
  </div>
  <div class="row"><label for="guest">Guest</label>
    <div class="anchor"><input id="guest" role="combobox" aria-autocomplete="list" aria-controls="guests" aria-expanded="false" autocomplete="off">
      <ul id="guests" class="popup" role="listbox" hidden></ul></div><small>Start typing, then pick a contact.</small></div>
  <div class="row">Tags <span id="tags"></span><input id="tag" placeholder="Add a tag"><small>Press Enter after each.</small></div>
  <h3 id="folder-label">Folder</h3><ul role="tree" aria-labelledby="folder-label">${branches(FOLDERS)}</ul>
</div>
<div role="tabpanel" hidden>
  <div class="row"><span id="volume-label">Music volume</span>
    <div class="track"><div role="slider" tabindex="0" aria-labelledby="volume-label" aria-valuemin="0" aria-valuemax="100"></div></div><span id="volume"></span></div>
  <div class="row" role="group" aria-label="Effects">Effects
    ${each(["Fade in", "Fade out", "Echo"], (name) => `<button aria-pressed="${name === "Echo"}">${name}</button>`)}</div>
  ${toggle("denoise", "Reduce background noise", false)}${toggle("trim", "Trim silences", true)}
  <div class="row" role="radiogroup" aria-label="Recording quality">Recording quality
    ${each([1, 2, 3, 4, 5], (stars) => `<span role="radio" tabindex="0" aria-checked="false" aria-label="${stars} star${stars > 1 ? "s" : ""}">☆</span>`)}</div>
</div>
<div role="tabpanel" hidden>
  ${section("Audience", box("explicit", "Contains strong language", false) + box("comments", "Allow comments", true))}
  ${section("Advertising", `<div class="row"><label>Sponsor <input name="sponsor"></label></div>
    <div class="row">Ad breaks <button id="fewer" aria-label="Fewer ad breaks">−</button><output id="breaks">1</output><button id="further" aria-label="More ad breaks">+</button></div>`)}
</div>`);

const flip = (element, attribute) => (element[attribute] = element[attribute] !== "true");
function show(opener, part, isOpen = part.hidden) {
  part.hidden = !isOpen;
  if (opener.ariaExpanded) opener.ariaExpanded = isOpen;
}
function closePopups(spared) {
  for (const popup of all(".popup")) {
    const anchor = popup.closest(".anchor");
    if (anchor !== spared) show(popup.previousElementSibling ?? popup.parentElement, popup, false);
  }
}
document.addEventListener("mousedown", (event) => closePopups(event.target.closest(".anchor")));
document.addEventListener("keydown", (event) => event.key === "Escape" && closePopups());

all("[role=tab]").forEach((tab, chosen, tabs) => {
  tab.onclick = () => all("[role=tabpanel]").forEach((panel, index) => {
    panel.hidden = index !== chosen;
    tabs[index].ariaSelected = index === chosen;
  });
});
for (const fold of all(".fold")) fold.onclick = () => show(fold, fold.parentElement.nextElementSibling);
for (const opener of all("#more, .picker")) opener.onclick = () => show(opener, opener.nextElementSibling);
for (const control of all("[data-key]")) control.onclick = () => flip(control, "ariaChecked");
for (const button of all("[aria-pressed]")) button.onclick = () => flip(button, "ariaPressed");

$("[role=menu]").onclick = ({ target }) => {
  if (target.ariaHasPopup) return show(target, target.lastElementChild, true);
  did(target.textContent.toLowerCase());
  closePopups();
};
for (const picker of all(".picker")) {
  picker.nextElementSibling.onclick = ({ target }) => {
    if (!target.matches("li")) return;
    values[picker.id] = picker.textContent = target.textContent;
    closePopups();
  };
}

$("#guest").oninput = ({ target }) => {
  const words = target.value.toLowerCase();
  const found = words ? GUESTS.filter((name) => name.toLowerCase().includes(words)) : [];
  values.guest = "";
  $("#guests").innerHTML = each(found, (name) => `<li role="option">${name}</li>`);
  show(target, $("#guests"), found.length > 0);
};
$("#guests").onclick = ({ target }) => {
  values.guest = $("#guest").value = target.textContent;
  closePopups();
};

function drawTags(tags) {
  values.tags = tags;
  $("#tags").replaceChildren(...tags.map((tag) => {
    const remove = Object.assign(document.createElement("button"), { textContent: "×", ariaLabel: `Remove ${tag}` });
    remove.onclick = () => drawTags(tags.filter((other) => other !== tag));
    const chip = Object.assign(document.createElement("span"), { className: "chip" });
    chip.append(tag, remove);
    return chip;
  }));
}
$("#tag").onkeydown = ({ key, target }) => {
  if (key !== "Enter" || !target.value.trim()) return;
  drawTags([...values.tags, target.value.trim()]);
  target.value = "";
};
drawTags(values.tags);

$("[role=tree]").onclick = ({ target }) => {
  const item = target.closest("[role=treeitem]");
  if (!item) return;
  if (item.ariaExpanded) return show(item, item.lastElementChild);
  for (const leaf of all("[role=treeitem][aria-selected]")) leaf.ariaSelected = leaf === item;
  values.folder = item.textContent;
};

const thumb = $("[role=slider]");
function setVolume(volume) {
  values.volume = Math.min(100, Math.max(0, Math.round(volume / 5) * 5));
  thumb.ariaValueNow = values.volume;
  thumb.style.left = $("#volume").textContent = `${values.volume}%`;
}
thumb.onkeydown = (event) => {
  const change = { ArrowRight: 5, ArrowUp: 5, ArrowLeft: -5, ArrowDown: -5, Home: -100, End: 100 }[event.key];
  if (!change) return;
  event.preventDefault();
  setVolume(values.volume + change);
};
$(".track").onpointerdown = $(".track").onpointermove = ({ buttons, clientX }) => {
  const { left, width } = $(".track").getBoundingClientRect();
  if (buttons) setVolume(((clientX - left) / width) * 100);
};
setVolume(values.volume);

all("span[role=radio]").forEach((star, chosen, stars) => {
  star.onclick = () => {
    values.rating = chosen + 1;
    stars.forEach((other, index) => Object.assign(other, { textContent: index <= chosen ? "★" : "☆", ariaChecked: index === chosen }));
  };
});
$("#fewer").onclick = () => ($("#breaks").value = values.breaks = Math.max(0, values.breaks - 1));
$("#further").onclick = () => ($("#breaks").value = values.breaks += 1);

window.state = () => ({
  ...values, ...fieldsOf($("main")), actions,
  ...Object.fromEntries(all("[data-key]").map((control) => [control.dataset.key, control.ariaChecked === "true"])),
  effects: all("[aria-pressed=true]").map((button) => button.textContent),
  _tab: $("[role=tab][aria-selected=true]").textContent,
});
