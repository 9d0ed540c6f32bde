"""The excerpts of the user's documents that go into a prompt."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

from rci_agent.errors import SetupError
from rci_agent.tools.search import SUFFIXES, Library
from rci_agent.tools.tool import ToolError

SHOWN_CHARS = 10_000
HITS = 12
GLIMPSES = 40
GLIMPSE_CHARS = 160


class Sources:
    def __init__(self, folder: Path | None) -> None:
        self._library = Library(folder) if folder else None
        try:
            self.passages = _named(self._library.all_passages()) if self._library else []
        except ToolError as error:
            raise SetupError(str(error)) from error
        if folder and not self.passages:
            raise SetupError(f"{folder} holds no text in a file that ends in {', '.join(SUFFIXES)}")
        self._all_fit = sum(map(len, self.passages)) <= SHOWN_CHARS

    def about(self, *queries: str) -> list[str]:
        """All of the documents if they are short, or else the best hits of each query in turn."""
        if self._all_fit:
            return self.passages
        room, shown = SHOWN_CHARS, []
        for hit in dict.fromkeys(hit for rank in zip_longest(*map(self._hits, queries)) for hit in rank):
            if hit and (room := room - len(hit)) >= 0:
                shown.append(hit)
        return shown or self.overview("")

    def overview(self, premise: str) -> list[str]:
        """For the plan, which must also know what else there is."""
        if self._all_fit:
            return self.passages
        spread = self.passages[:: -(-len(self.passages) // GLIMPSES)]
        glimpses = [text[:GLIMPSE_CHARS] + "…" * (len(text) > GLIMPSE_CHARS) for text in spread]
        return [*self._hits(premise), *glimpses]

    def _hits(self, query: str) -> list[str]:
        with suppress(ToolError):  # nothing matches
            return _named(self._library.passages(query, HITS)) if self._library else []
        return []


def _named(passages: Iterable[tuple[str, str]]) -> list[str]:
    return [f"{name}: {text}" for name, text in passages]
