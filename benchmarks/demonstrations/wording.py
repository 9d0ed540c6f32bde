"""Other words for a goal's verbs and frame. Its values, and all that is in quotes, stay as they are."""

import re
from random import Random

_CLICK = "click|press|hit|tap|click on"
SWAPS = {
    r"(?:click on|click|press)(?= the| button| Submit| Tab| submit| login| a | \0)": _CLICK,
    r"select": "choose|pick|select",
    r"(?:enter|type)(?= \0| the| an? | \d)": "type|enter|put|write|key in|input",
    r"find(?= the| and)": "locate|look for|find|look up",
    r"expand": "open|unfold|open up",
    r"focus into": "put the cursor in|focus|click into|move the focus to",
    r"switch between": "go through|look through|move between",
    r"navigate through": "go through|explore|browse",
    r"solve(?! for)": "work out|solve|figure out",
    r"search for": "look for|look up|run a search for",
    r"how many": "count how many|say how many",
    r"text ?(?:field|box)": "field|box|input|text box|input field",
    r"into(?= the)": "in|into",
    r"when done": "at the end|afterwards|once you are finished|to finish",
    r"below": "shown|here|on the page",
}
JOINS = [" and ", ", then ", " and then ", ". Then ", ", and after that ", "; next, ", ". Finally, "]
FRAMES = [
    "Please {}.",
    "Can you {}?",
    "Could you {}, please?",
    "I need you to {}.",
    "I'd like you to {}.",
    "Your job is to {}.",
    "On this page, {}.",
    "Go ahead and {}.",
    "Task: {}",
    "{}",
]
# "Find and click" is one action.
_JOIN = re.compile(
    rf"(?<!find)(?<!locate)(?<!look for)(?<!look up),? (?:and then|and|then) (?=(?:{_CLICK}) )", re.I
)
_SWAP = re.compile("|".join(rf"\b({pattern})\b" for pattern in SWAPS), re.IGNORECASE)


def reworded(goal: str, random: Random) -> str:
    text, bracket, note = goal.partition(" (The ")
    kept = iter(re.findall(r'"[^"]*"', text))
    text = re.sub(r'"[^"]*"', "\0", text)

    def swap(found: re.Match[str]) -> str:
        # Further on, a word with a capital may be a value, and so may any word of a list.
        starts = found.start() == 0 or text[: found.start()].endswith(". ")
        if not starts and (found[0][0].isupper() or text[found.end() :].startswith((",", " and click"))):
            return found[0]
        word = random.choice(list(SWAPS.values())[(found.lastindex or 1) - 1].split("|"))
        return word.capitalize() if starts else word

    text = _SWAP.sub(swap, text)
    text = re.sub(_JOIN, lambda _: random.choice(JOINS), text)
    return re.sub("\0", lambda _: next(kept), framed(text, random)) + bracket + note


def framed(order: str, random: Random) -> str:
    if random.random() < 0.4 or order.startswith(("For ", "Playing ")) or order.endswith("?"):
        return order
    return random.choice(FRAMES).format(order[0].lower() + order[1:].removesuffix("."))
