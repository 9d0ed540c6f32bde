"""`select` on lists that are web components, and beside neighbours that change as the focus moves."""

import pytest

pytest_plugins = ["live_steps"]

COMPONENT = """<x-list id=host {}><x-item role=option>Small</x-item> <x-item role=option>Large</x-item></x-list>
<script>
const root = host.attachShadow({{mode: "open"}}), several = host.hasAttribute("multiple");
root.innerHTML = `<label for=field style="display: block; margin-bottom: 30px">Size</label>
  <div id=face style="position: relative; height: 24px; background: #eee"><span id=tags></span>
  <input id=field role=combobox readonly aria-controls=pop aria-expanded=false
    style="${{several ? "position: absolute; inset: 0; z-index: -1; opacity: 0" : ""}}"></div>
  <div id=pop role=listbox hidden style="position: absolute"><slot></slot></div>`;
const [face, tags, field, pop] = ["face", "tags", "field", "pop"].map((id) => root.getElementById(id));
const show = (open) => (field.ariaExpanded = open, pop.hidden = !open);
face.onclick = () => show(true);
for (const item of host.children) item.onclick = () => {{
  several ? tags.append(Object.assign(document.createElement("b"), {{textContent: item.textContent}}))
    : field.value = item.textContent;
  show(false);
  fetch("/got", {{method: "POST", body: item.textContent}});
}}
</script>"""
AUTOCOMPLETE = """<form><div><b>red</b> <input aria-label=Tags onblur="this.parentNode.className = 'left'"></div>
<div><label>Who <input id=who oninput="menu.hidden = false"></label></div></form>
<ul id=menu hidden style="position: absolute" onclick="{}"><li>Ann Lee<li>Ann Leeds</ul>"""


@pytest.mark.parametrize("kind", ["", "multiple"])
def test_a_list_in_a_shadow_root_gets_its_options_through_a_slot(steps_on, site, kind):
    page = steps_on(COMPONENT.format(kind))
    page.do('select "Size" "Large"', 'select "Size" "Small"')
    assert [hit.body for hit in site.hits if hit.method == "POST"] == [b"Large", b"Small"]


def test_a_neighbour_that_loses_the_focus_is_no_open_list(steps_on):
    page = steps_on(AUTOCOMPLETE.format("who.value = event.target.innerText; this.hidden = true"))
    assert page.do('click "Tags"', 'select "Who" "Ann Lee"') == ""
    page = steps_on(AUTOCOMPLETE.format(""))
    assert "did not keep" in page.refused('select "Who" "Ann Lee"')
