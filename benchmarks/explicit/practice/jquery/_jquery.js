import $ from "jquery";

// The classic plug-ins look for a global, so this is imported before them.
window.$ = window.jQuery = $;
