"""An inbox and a feed of posts: find one row by its author, and act on it."""

import re

from teachers.lesson import Lesson, Move, Part, quoted, read, teaches
from teachers.page import Element, Page, first
from teachers.parts import click, clicking, fill, read_out, selecting, until

_DELETING = r"(?i)delete|remove|rid of|trash|throw|recycling|don't want|out of my"
_SENDER = r"(?:from|by) {0}\b|\b{0}(?:'?s\b| (?:sent|wrote|email|wants his|to forward))"


def inbox_rows(page: Page) -> list[Element]:
    return [each for each in page.all("div") if "scroll" not in each] if "Primary</h2>" in page.text else []


def _emails(page: Page) -> dict[str, Element]:
    """The inbox's rows, by sender."""
    return {page.words(row.line + 1): row for row in reversed(inbox_rows(page))}


def _senders(page: Page, last: Element) -> str:
    return read_out(inbox_rows(page), last, lambda row: f"{row.ref} {page.words(row.line + 1)}")


def _icons(page: Page, last: Element) -> str:
    beside = [each for each in page.controls if each.line == last.line]
    return read_out(beside, last, lambda each: f"{each.ref} {each.name}")


def _people(goal: str, page: Page) -> tuple[str, str]:
    """Who wrote the email, and who is to get it, if anyone."""
    if found := re.fullmatch(r"Find the email by (.+) and forward that email to (.+)\.", goal):
        return found[1], found[2]
    words = re.sub(r'".*"', "", goal)
    places = {name: re.search(rf"{re.escape(name)}s?\b", words) for name in _emails(page)}
    names = [name for _, name in sorted((found.start(), name) for name, found in places.items() if found)]
    sender = first([*(name for name in names if re.search(_SENDER.format(re.escape(name)), words)), *names])
    return sender, first([*(name for name in names if name != sender), ""])


def _back(page: Page, here: str) -> Move:
    arrow = first(each for each in page.controls if each["name"].startswith("left-arrow"))
    return Move(f"{here}; back is ref {arrow.ref}", f"click {arrow.ref}")


def _opened(page: Page) -> str:
    """Whose email is open, or was open last."""
    for seen in reversed(page.so_far):
        if "to me" in seen.lines:
            return seen.words(seen.lines.index("to me") - 1)
    return ""


@teaches("email-inbox", "email-inbox-delete", "email-inbox-important", "email-inbox-noscroll")
@teaches("email-inbox-reply", "email-inbox-star-reply", "email-inbox-nl-turk")
@teaches("email-inbox-forward", "email-inbox-forward-nl", "email-inbox-forward-nl-turk")
def email(goal: str, page: Page) -> Lesson:
    sender, receiver = _people(goal, page)
    if '"' in goal:
        message = goal[goal.index('"') : goal.rindex('"')].strip('" ')
        return _write(sender, "Reply", fill(message, "the text"))
    if receiver or "forward" in goal.lower():
        return _write(sender, "Forward", fill(receiver or sender, "to"))
    icon = "delete" if re.search(_DELETING, goal) else "star"

    def move(page: Page) -> Move:
        if not (row := _emails(page).get(sender)):
            return _back(page, "this is not the inbox")
        button = first(each for each in page.named(icon) if each.line > row.line)
        return Move(f"{_senders(page, row)}: {_icons(page, button)}", f"click {button.ref}")

    return [Part(f"Click {icon} on the email from {sender}", move)]


def _write(sender: str, action: str, filling: Part) -> Lesson:
    def form(page: Page) -> str:
        return "" if not page.named("send") else "Forward" if page.all("input") else "Reply"

    def open_email(page: Page) -> Move | None:
        if row := _emails(page).get(sender):
            return Move(_senders(page, row), f"click {row.ref}")
        if _opened(page) == sender and (form(page) or page.named(action)):
            return None
        return _back(page, f"this is not the email from {sender}")

    def open_form(page: Page) -> Move:
        return _back(page, f"this is a {form(page)}") if form(page) else clicking(page, page.one(action))

    return [
        Part(f"Open the email from {sender}", open_email),
        until(lambda page: form(page) == action, Part(f"Click {action}", open_form)),
        filling,
        click("send"),
    ]


def _posts(page: Page) -> dict[Element, str]:
    """Each post's first icon, and its author."""
    authors = {at: re.search(r" (@\S+)", line) for at, line in enumerate(page.lines) if "<" not in line}
    return {
        first(each for each in page.named("reply") if each.line > at): found[1]
        for at, found in authors.items()
        if found
    }


def _buttons(page: Page, user: str, name: str) -> list[Element]:
    """This button on each of the user's posts."""
    lines = [icon.line for icon, author in _posts(page).items() if author == user]
    return [first(each for each in page.named(name) if each.line >= line) for line in lines]


def _feed(page: Page, after: int, last: Element | None) -> str:
    posts = _posts(page)
    rest = [icon for icon in posts if after < int(icon.ref) and (not last or icon.line <= last.line)]
    authors = read_out(rest, None, lambda icon: f"{posts[icon]} {icon.ref}")
    return f"{authors}: {_icons(page, last)}" if last else authors


@teaches("social-media")
def act_on_post(goal: str, page: Page) -> Lesson:
    (user,), action = read(r"(@[^\s,]+)", goal), quoted(goal)[0]

    def icon(name: str) -> Part:
        def move(page: Page) -> Move:
            button = first(_buttons(page, user, name), user)
            return Move(_feed(page, 0, button), f"click {button.ref}")

        return Part(f"Click {name} on the post by {user}", move)

    if page.named(action.lower()):
        return [icon(action.lower())]

    def choose(page: Page) -> Move:
        return clicking(page, first(each for each in page.controls if each.text.startswith(action)))

    return [until(lambda page: page.named(f"Block {user}"), icon("more")), Part(f"Click {action}", choose)]


@teaches("social-media-all", "social-media-some")
def act_on_posts(goal: str, page: Page) -> Lesson:
    action, count, user = read(r'"(\w+)" button on (\w+) posts? by (@\S+)', goal)
    name = action.lower()
    return selecting(
        f"Select {name} on {count} of the posts by {user}",
        lambda page: _buttons(page, user, name),
        _feed,
        None if count == "all" else int(count),
    )
