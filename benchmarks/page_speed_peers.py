"""The other tools' side of `page_speed.py`. It runs in their own Python, and so imports nothing of ours."""

import asyncio
import json
import os
import sys
import time
from statistics import median

BUTTON = "Raise the tally"


def timed(view, step, repeats):
    """Milliseconds for each. `step` returns the view after it."""
    times = {"view": [], "step": []}
    for count in range(1, repeats + 2):
        for name, work in (("view", view), ("step", step)):
            started = time.perf_counter()
            text = work()
            times[name].append(1000 * (time.perf_counter() - started))
        if f"Tally {count}" not in text:
            sys.exit(f"The view does not show the click, so its time means nothing:\n{text[:500]}")
    return {name: median(each[1:]) for name, each in times.items()} | {"characters": len(text)}


def playwright(chrome, url, repeats):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as tool:
        page = tool.chromium.launch(executable_path=chrome).new_page()
        page.set_default_timeout(120_000)
        page.goto(url)

        def view():
            return page.aria_snapshot(mode="ai")

        # By the ref in its last view, as its MCP server does: that is quicker for it than by name.
        ref = view().split(f'"{BUTTON}" [ref=')[1].split("]")[0]

        def step():
            page.locator(f"aria-ref={ref}").click()
            return view()

        return timed(view, step, repeats)


def browser_use(chrome, url, repeats):
    os.environ.update(ANONYMIZED_TELEMETRY="false", BROWSER_USE_VERSION_CHECK="false")
    from browser_use import BrowserSession
    from browser_use.browser.events import ClickElementEvent

    run = asyncio.new_event_loop().run_until_complete
    session = BrowserSession(
        executable_path=chrome, headless=True, enable_default_extensions=False, chromium_sandbox=False
    )
    states = []

    def view():
        states[:] = [run(session.get_browser_state_summary(include_screenshot=False)).dom_state]
        return states[0].llm_representation()

    async def click():
        nodes = states[0].selector_map.values()
        button = next(node for node in nodes if node.get_all_children_text() == BUTTON)
        await session.event_bus.dispatch(ClickElementEvent(node=button))

    def step():
        run(click())
        return view()

    run(session.start())
    try:
        run(session.navigate_to(url))
        return timed(view, step, repeats)
    finally:
        run(session.kill())


if __name__ == "__main__":
    name, chrome, url, repeats = sys.argv[1:]
    print(json.dumps({"playwright": playwright, "browser-use": browser_use}[name](chrome, url, int(repeats))))
