// Starts an episode of a MiniWoB page as the miniwob package does, and returns the goal as a person reads it.

export async function startEpisode(seed) {
  const soon = () => new Promise((done) => setTimeout(done, 10));
  if (document.readyState !== "complete") await new Promise((done) => addEventListener("load", () => setTimeout(done)));
  core.EPISODE_MAX_TIME = 1e9; // a larger limit overflows the page's timer
  core.cover_div.onclick = null; // a click after the end would start again and erase the reward
  Math.seedrandom(seed);
  core.setDataMode("train");
  core.startEpisodeReal();
  // A picture that has not arrived has no size, and would be missing from the first view.
  while (!WOB_TASK_READY || [...document.images].some((image) => !image.complete && image.loading !== "lazy")) await soon();

  const utterance = core.getUtterance();
  const parts = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("#query *")]);
  const pictured = parts.filter((part) => !part.textContent && part.offsetWidth);
  const colours = pictured.map((part) => getComputedStyle(part).backgroundColor).filter((colour) => colour.startsWith("rgb("));
  const icons = pictured.flatMap((part) => /ui-icon-(\S+)/.exec(part.className)?.[1] ?? []);
  return [utterance.utterance ?? utterance, colours, icons];
}
