"""Which tasks may share a page, and the drawing of one page's tasks."""

from random import Random

# A page has one task of a family at most, since the goals of two would fit each other's controls.
FAMILIES = {
    "button": ["click-button"],
    "numbered buttons": ["click-test-2", "click-button-sequence"],
    "link": ["click-link"],
    "checkboxes": ["click-checkboxes", "click-checkboxes-transfer", "click-checkboxes-soft"],
    "option": ["click-option"],
    "list": ["choose-list", "click-scroll-list"],
    "dialog": ["click-dialog", "click-dialog-2"],
    "text": ["enter-text", "enter-text-dynamic"],
    "focus": ["focus-text", "focus-text-2"],
    "password": ["enter-password"],
    "login": ["login-user", "login-user-popup"],
    "date": ["enter-date", "enter-time"],
    "tabs": ["click-tab", "click-tab-2"],
    "sections": ["click-collapsible", "click-collapsible-2"],
    "widget": ["click-widget"],
    "autocomplete": ["use-autocomplete"],
    "spinner": ["use-spinner"],
    "tree": ["navigate-tree"],
    "menu": ["click-menu"],
    "search": ["search-engine"],
    "posts": ["social-media", "social-media-all", "social-media-some"],
    "films": ["multi-layouts", "multi-orderings"],
}
RARE = ["email-inbox", "simple-algebra"]
RARE_SHARE = 1 / 6
TASKS = [*(task for family in FAMILIES.values() for task in family), *RARE]
SIZES = range(2, 9)

# "The textbox" and "the 2nd input textbox" mean nothing beside another task's text fields.
_WITH_TEXT_FIELDS = {
    *("button", "text", "password", "login", "date", "widget", "autocomplete", "spinner", "search", "films")
}


def draw(random: Random, size: int) -> list[str]:
    """The tasks of one page, in the order in which they are to be done."""
    rare = [random.choice(RARE)] if random.random() < RARE_SHARE else []
    while True:
        families = random.sample(list(FAMILIES), size - len(rare))
        if "focus" not in families or not (_WITH_TEXT_FIELDS.intersection(families) or rare):
            break
    tasks = [*rare, *(random.choice(FAMILIES[family]) for family in families)]
    random.shuffle(tasks)
    return tasks
