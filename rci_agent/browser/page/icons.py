"""What the names of an icon's styles say about it. Most say nothing, and a junk name is worse than none."""

import re
from collections.abc import Sequence

LONGEST = 60

# The icon sets name the picture after their own prefix.
_OF_A_SET = re.compile(r"(?:fa|bi|mdi|icon|glyphicon|lucide|codicon|octicon|pi|ti|ri|anticon)-([a-z][a-z-]*)")
_SET_OPTION = re.compile(r"solid|regular|light|brands|fw|lg|sm|xs|spin|only|wrapper|left|right|button|\dx")
_UNTELLING = re.compile(
    r"ui|fa[srb]?|bi|ql|icons?|btn|state|default|corner|all|widget|hover|focus|active|button|hide|."
)
# Made by a tool: a hash, a component library's parts, or the utilities of a CSS framework.
_GENERATED = re.compile(
    r".*[_-](?=[a-z]*\d[a-z\d]*[a-z])[a-z\d]{5,}\b.*|.*(__|--|:|\[|[A-Z]).*|(css|sc|svelte|st|q|v|jp|lm|ag|ant|el|m)[-_].*"
    r"|([pm][trblxy]?|[wh]|gap)-\d.*|(d-)?(inline-)?flex|(items|justify|text|bg|rounded|cursor)-.*|absolute|relative"
)
# All that is taken from such names.
_TELLING = re.compile(
    "add|attach|back|bold|calendar|cancel|clear|close|collapse|copy|cut|decrement|delete|dismiss|down|"
    "download|drag|edit|expand|favorite|filter|forward|fullscreen|handle|help|increment|italic|like|lock|"
    "menu|minus|more|next|paste|pause|play|plus|prev|previous|print|redo|refresh|remove|resizer?|save|"
    "search|send|settings|share|sort|star|stop|toggle|trash|underline|undo|up|upload|zoom"
)


def words_of_classes(attributes: Sequence[str], *, of_a_button: bool = False) -> str:
    """`attributes` are the `class` attributes of a control and of its parts."""
    classes = [name for attribute in attributes for name in attribute.split()]
    pictures = [found[1] for name in classes if (found := _OF_A_SET.fullmatch(name))]
    if picture := next((each for each in pictures if not _SET_OPTION.fullmatch(each)), ""):
        return picture.replace("-", " ")
    words = list(dict.fromkeys(word for attribute in attributes for word in _words(attribute)[:4]))
    # A few plain words were chosen to say what it is. Many, or several on a button, say whose it is.
    if len(words) > (1 if of_a_button else 2) and not any(map(_TELLING.fullmatch, words)):
        return ""
    return " ".join(words)[:LONGEST]


def _words(attribute: str) -> list[str]:
    if any(map(_GENERATED.fullmatch, attribute.split())):
        parts = filter(str.isalpha, re.split(r"[\s_-]+", attribute))
        words = [word.lower() for part in parts for word in re.findall("[A-Z]?[a-z]+", part)]
        return list(filter(_TELLING.fullmatch, words))
    words = re.split(r"[\s_-]+", attribute)
    return [word for word in words if word.isalpha() and word.islower() and not _UNTELLING.fullmatch(word)]
