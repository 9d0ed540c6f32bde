"""Where a request is set up, what it must leave behind, and the judge of that."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from rci_agent import experts
from rci_agent.runtime.result import Result

from ..web.judging import Stage
from ..web.site import Post, Site


@dataclass(frozen=True)
class Wish:
    """A test of a text. Its examples show that it can pass and that it can fail."""

    accepts: Callable[[str], bool]
    right: str
    wrong: Sequence[str]


def lines(*wanted: str, ordered: bool = True) -> Wish:
    arrange: Callable[[Sequence[str]], list[str]] = list if ordered else sorted
    right = "\n".join(wanted)
    wrong = ["\n".join(wanted[:-1]), f"{right}\n{wanted[0]}", f"{right}0"]
    return Wish(lambda text: arrange(text.strip().splitlines()) == arrange(wanted), right, wrong)


def saying(*phrases: str, never: Sequence[str] = (), words: range = range(1, 10_000)) -> Wish:
    """A phrase may give alternatives, with | between them."""

    def has(text: str, phrase: str) -> bool:
        return bool(re.search(rf"(?<!\w)(?:{'|'.join(map(re.escape, phrase.split('|')))})(?!\d)", text, re.I))

    def accepts(text: str) -> bool:
        is_whole = all(has(text, phrase) for phrase in phrases)
        return is_whole and not any(has(text, phrase) for phrase in never) and len(text.split()) in words

    def text_of(said: Sequence[str], count: int = words.start) -> str:
        return " ".join([*(phrase.split("|")[0] for phrase in said), *["so"] * count])

    lacking = [text_of([*phrases[:at], *phrases[at + 1 :]]) for at in range(len(phrases))]
    wrong = [*lacking, *(text_of([*phrases, phrase]) for phrase in never), text_of(phrases, words.stop)]
    return Wish(accepts, text_of(phrases), wrong)


@dataclass(frozen=True)
class Errand:
    goal: str
    files: Mapping[str, Wish] = field(default_factory=dict)  # no other file may change
    posts: Sequence[tuple[str, Mapping[str, Wish]]] = ()  # in any order, each once, and no others
    answer: Wish | None = None
    is_possible: bool = True
    options: Mapping[str, Any] = field(default_factory=dict)  # more arguments of `do`
    documents: Path | None = None


class Office:
    """A folder and a site. `speak` writes a recording of a text."""

    def __init__(
        self, home: Path, cleanup: ExitStack, speak: Callable[[str, Path], object] | None = None
    ) -> None:
        self.home, self.folder, self.random = home, home / "work", Random(home.name)
        self.folder.mkdir(parents=True)
        self._stage, self._speak = Stage(home, cleanup), speak or _speak
        self._site: Site | None = None

    def write(self, name: str, *rows: str, encoding: str = "utf-8") -> Path:
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{row}\n" for row in rows), encoding=encoding)
        return path

    def record(self, name: str, text: str) -> Path:
        self._speak(text, path := self.folder / name)
        return path

    def serve(
        self, pages: Mapping[str, Mapping[str, Any]], downloads: Mapping[str, str] | None = None
    ) -> str:
        """Each page may have `text`, `links`, `table` and `form`, as web/pages/office.html draws them."""
        self._site = Site(self._stage, "office", pages=pages)
        self._site.files = {path: text.encode() for path, text in (downloads or {}).items()}
        return self._site.url

    @property
    def posts(self) -> list[Post]:
        return self._site.posts if self._site else []

    def contents(self) -> dict[str, bytes]:
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in files}


Maker = Callable[[Office], Errand]


def misses(errand: Errand, office: Office, before: Mapping[str, bytes], result: Result) -> Iterator[str]:
    """Every way in which the run fell short. There is none if the request is solved."""
    if result.status not in (("verified", "claimed") if errand.is_possible else ("failed", "declined")):
        yield f"it ended as {result.status}: {result.reason}"
    now = office.contents()
    for name in sorted(now.keys() | before.keys() | errand.files.keys()):
        if name not in errand.files:
            yield from [f"{name} was changed"] * (now.get(name) != before.get(name))
        elif name not in now or not errand.files[name].accepts(now[name].decode(errors="replace")):
            yield f"{name} is not right: {now.get(name, b'it is missing')[:200]!r}"
    left = list(office.posts)
    for path, wishes in errand.posts:
        if found := next((post for post in left if post[0] == path and _fits(post[1], wishes)), None):
            left.remove(found)
        else:
            yield f"{path} was not sent {[wish.right[:80] for wish in wishes.values()]}"
    yield from (f"a stray post: {str(post)[:200]}" for post in left)
    if errand.answer and not errand.answer.accepts(result.answer):
        yield f"the answer is not right: {result.answer[:200]!r}"


def _fits(fields: Mapping[str, Any], wishes: Mapping[str, Wish]) -> bool:
    texts = {name: value if isinstance(value, str) else value[1].decode() for name, value in fields.items()}
    return all(wish.accepts(texts.get(name, "")) for name, wish in wishes.items())


def _speak(text: str, into: Path) -> None:
    experts.Catalogue().candidates("text-to-speech")[0].run({"text": text, "into": into})
