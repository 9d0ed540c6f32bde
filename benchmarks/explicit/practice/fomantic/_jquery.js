import $ from "jquery";

// The prebuilt dist looks for a global jQuery as it loads.
window.$ = window.jQuery = $;
