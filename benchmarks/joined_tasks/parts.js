// Runs several MiniWoB++ tasks in one document. Each task's own script gets a `document`, `$`, `d3` and
// `core` that reach its part alone, so the tasks keep their ids and their reward code.

const MOST_DRAWS = 500;
const WIDGETS = {
  radio: "[type=radio]", checkbox: "[type=checkbox]", button: "button", textarea: "textarea",
  text: "input:not([type=radio], [type=checkbox])",
};

function scopedGlobals(root, endEpisode) {
  const within = (selector) => root.querySelector(selector);
  const globals = {
    window: {},
    core: { ...core, startEpisode() {}, endEpisode },
    document: {
      createElement: (tag) => document.createElement(tag),
      getElementById: (id) => within(`#${id}`),
      getElementsByClassName: (name) => root.getElementsByClassName(name),
    },
  };
  if (window.d3) {
    globals.d3 = {
      ...d3,
      select: (what) => d3.select(typeof what === "string" ? within(what) : what),
      selectAll: (selector) => d3.select(root).selectAll(selector),
    };
  }
  if (window.jQuery) {
    const isSelector = (what) => typeof what === "string" && !what.trim().startsWith("<");
    const find = (what) => (isSelector(what) ? jQuery(root).find(what) : jQuery(what));
    globals.$ = Object.assign(find, jQuery, { resetUniqueId() {} });
  }
  return globals;
}

// Draws a new problem into `root` and returns its goal.
function drawPart(root, source, endEpisode) {
  window.jQuery?.(root).empty();
  root.innerHTML = `<style>${source.style}</style>${source.markup}`;
  const globals = scopedGlobals(root, endEpisode);
  const appendTo = window.jQuery?.fn.appendTo;
  if (appendTo) {
    // These would otherwise look through the whole document, or add to its end.
    jQuery.fn.appendTo = function (target) { return appendTo.call(this, globals.$(target)); };
    if (jQuery.ui) {
      jQuery.ui.dialog.prototype.options.appendTo = jQuery.ui.autocomplete.prototype.options.appendTo = root;
      jQuery.ui.dialog.prototype.options.position.within = root;
    }
  }
  new Function(...Object.keys(globals), `${source.script}\nwindow.onload(); genProblem();`)(...Object.values(globals));
  if (appendTo) jQuery.fn.appendTo = appendTo;

  for (const style of root.querySelectorAll("style")) style.textContent = `@scope (#${root.id}) {${style.textContent}}`;
  for (const radio of root.querySelectorAll("[type=radio]")) radio.name += root.id;
  // The part's own goal would be a hint. Its room stays, since some tasks place controls by the pixel.
  const query = root.querySelector("#query");
  const room = Object.assign(document.createElement("div"), { style: "height: 50px" });
  query.replaceWith(room);
  return query.textContent.replace(/\s+/g, " ").trim();
}

// Whether a careful person could take another part's control for the one that is meant.
function isUnclear(part, parts) {
  const others = parts.filter((other) => other !== part);
  const elsewhere = (selector) => others.flatMap((other) => [...other.root.querySelectorAll(selector)]);
  const plain = (text) => text.toLowerCase().replace(/[^a-z0-9]/g, "");
  const isCalled = (name) => (element) => plain(element.textContent) === plain(name);
  const quoted = /"([^"]*)"/.exec(part.goal)?.[1];
  if (part.task === "click-widget") return elsewhere(WIDGETS[quoted]).length > 0;
  if (part.goal.includes('the link "')) return elsewhere(".alink").some(isCalled(quoted));
  if (part.task === "click-menu") return elsewhere("option, .file, .folder").some(isCalled(part.goal.replace("Select", "")));
  if (part.task !== "click-button") return false;
  // Its stray text fields with a Submit button would look just like the task of entering text.
  const mimics = part.root.querySelector("input") && [...part.root.querySelectorAll("button")].some(isCalled("submit"));
  if (mimics && others.some((other) => other.task.startsWith("enter-text"))) return true;
  return elsewhere("button, .final, .ui-submit").some(isCalled(quoted));
}

function joinTasks({ sources, places, frame }) {
  window.onload = () => core.startEpisode();
  window.genProblem = () => {
    const parts = sources.map((source, number) => ({
      task: source.task,
      root: Object.assign(document.createElement("div"), { id: `part${places.indexOf(number)}` }),
      ended: false,
      draw() { this.goal = drawPart(this.root, source, (reward) => end(this, reward)); },
    }));
    function end(part, reward) {
      if (part.ended) return; // as on its own page, only a task's first ending counts
      const isNext = part === parts.find((each) => !each.ended);
      part.ended = true;
      if (!isNext) core.endEpisode(-1, false, `${part.task} ended out of turn`);
      else if (!(reward >= 1)) core.endEpisode(-1, false, `${part.task} gave ${reward}`);
      else if (part === parts.at(-1)) core.endEpisode(1);
    }

    document.getElementById("parts").replaceChildren(...places.map((number) => parts[number].root));
    for (const part of parts) part.draw();
    for (let draws = 0, unclear; (unclear = parts.find((part) => isUnclear(part, parts))); draws++) {
      if (draws === MOST_DRAWS) throw new Error(`${unclear.task} stays unclear beside the other tasks`);
      unclear.draw();
    }
    document.getElementById("query").textContent = joinedGoal(frame, parts.map((part) => part.goal));
    window.joinedParts = parts; // for proof.py
  };
}
