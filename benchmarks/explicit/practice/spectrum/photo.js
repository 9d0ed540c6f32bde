import { $, actions, draw, each, field, items } from "./_parts.js";
import "@spectrum-web-components/accordion/sp-accordion.js";
import "@spectrum-web-components/accordion/sp-accordion-item.js";
import "@spectrum-web-components/combobox/sp-combobox.js";
import "@spectrum-web-components/number-field/sp-number-field.js";
import "@spectrum-web-components/radio/sp-radio.js";
import "@spectrum-web-components/radio/sp-radio-group.js";
import "@spectrum-web-components/slider/sp-slider.js";
import "@spectrum-web-components/swatch/sp-swatch.js";
import "@spectrum-web-components/swatch/sp-swatch-group.js";
import "@spectrum-web-components/tabs/sp-tab.js";
import "@spectrum-web-components/tabs/sp-tab-panel.js";
import "@spectrum-web-components/tabs/sp-tabs.js";
import "@spectrum-web-components/tags/sp-tag.js";
import "@spectrum-web-components/tags/sp-tags.js";

draw("Darkroom", ["Library", "Presets", "Help"], `
  <h1>Export harbour-dawn.raw</h1>
  <p>The original file is never changed.</p>
  <sp-tabs id="tabs" selected="image">
    <sp-tab label="Image" value="image"></sp-tab><sp-tab label="Metadata" value="metadata"></sp-tab>
    <sp-tab-panel value="image"><div>
      <div class="row">
        ${field("name", "File name", "sp-textfield", 'value="harbour-dawn"')}
        ${field("format", "Format", "sp-picker", 'value="JPEG"', items(["JPEG", "PNG", "TIFF", "WebP"]))}
        ${field("width", "Width", "sp-number-field", 'value="800" min="1"')}
        ${field("height", "Height", "sp-number-field", 'value="600" min="1"')}
        <sp-slider id="quality" label="Quality" value="80" min="0" max="100" step="5" style="width: 200px"></sp-slider>
      </div>
      <div class="row">
        ${field("space", "Colour space", "sp-radio-group", 'selected="sRGB" horizontal', each(["sRGB", "Display P3", "ProPhoto"], (v) => `<sp-radio value="${v}">${v}</sp-radio>`))}
        <sp-switch id="sharpen">Sharpen for screen</sp-switch>
        <sp-action-group id="flips" selects="multiple" compact label="Flip">
          <sp-action-button value="horizontal">Flip horizontal</sp-action-button><sp-action-button value="vertical">Flip vertical</sp-action-button>
        </sp-action-group>
      </div>
      <sp-accordion allow-multiple>
        <sp-accordion-item label="Watermark"><div class="row">
          ${field("mark", "Watermark text", "sp-textfield")}
          ${field("corner", "Position", "sp-picker", 'value="Centre"', items(["Top left", "Top right", "Centre", "Bottom left", "Bottom right"]))}
        </div></sp-accordion-item>
        <sp-accordion-item label="Border">
          <sp-swatch-group id="border" selects="single" aria-label="Border colour">
            ${each(["Black", "White", "Navy", "Gold"], (c) => `<sp-swatch color="${c}" value="${c}" label="${c}"></sp-swatch>`)}
          </sp-swatch-group>
        </sp-accordion-item>
      </sp-accordion>
    </div></sp-tab-panel>
    <sp-tab-panel value="metadata"><div>
      <div class="row">
        ${field("caption", "Caption", "sp-textfield", "multiline")}
        ${field("city", "City", "sp-combobox", 'autocomplete="list"', items(["Bergen", "Berlin", "Bern", "Porto", "Portsmouth"]))}
        <sp-checkbox id="gps" checked>Include GPS location</sp-checkbox>
        <sp-checkbox id="camera" checked>Include camera details</sp-checkbox>
      </div>
      <h3>Keywords</h3>
      <sp-tags>${each(["boats", "draft", "sunrise"], (t) => `<sp-tag deletable>${t}</sp-tag>`)}</sp-tags>
    </div></sp-tab-panel>
  </sp-tabs>
  <div class="row">
    <sp-button data-action="export">Export</sp-button>
    <sp-button variant="secondary" data-action="preset">Save as preset</sp-button>
  </div>`);

window.state = () => ({
  ...Object.fromEntries(["name", "format", "width", "height", "quality", "mark", "corner", "caption", "city"].map((id) => [id, $(id).value])),
  ...Object.fromEntries(["sharpen", "gps", "camera"].map((id) => [id, $(id).checked])),
  space: $("space").selected,
  flips: [...$("flips").selected].sort(),
  border: $("border").selected,
  keywords: [...document.querySelectorAll("sp-tag")].map((tag) => tag.textContent),
  actions,
  _tab: $("tabs").selected,
});
