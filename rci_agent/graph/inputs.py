"""Puts other nodes' outputs into a node's arguments. An output is exact data wherever it lands."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from urllib.parse import quote as percent_encode

from rci_agent.errors import Stop
from rci_agent.graph.graph_run import GraphRun
from rci_agent.graph.long_values import by_reference
from rci_agent.graph.nodes import ITEM, RESOURCE, Node
from rci_agent.graph.outcomes import Outcome
from rci_agent.graph.saved_script import columns_among, file_placeholder, marked, outputs_in, placeholder
from rci_agent.graph.scope import Location, LocationKind, Scope, exists, location_args
from rci_agent.health.export import is_export
from rci_agent.instructions.arguments import quote
from rci_agent.instructions.placeholders import PLACEHOLDER, Values, braced, fill_text, names_in
from rci_agent.instructions.scripts import ParsedScript, ScriptLine
from rci_agent.sheets import as_text
from rci_agent.storage import read_text

MAX_TEXT_BYTES = 5_000_000
MAX_ITEMS = 10_000
QUOTED_IN_GOAL = 200
TOLD_TO_AGENT = 8_000

_PASSED = re.compile(f"{RESOURCE.pattern}|{ITEM.pattern}")


@dataclass(frozen=True)
class Inputs:
    node: Node
    given: Mapping[int, Outcome]  # the outcomes of the nodes that it depends on
    scope: Scope
    run: GraphRun
    item: str = ""  # the line that it is run for, if it has `each`
    spill: Path | None = None  # a folder for outputs that are wanted as files
    opened: list[Path] = field(default_factory=list)  # every file that was handed to the node

    def data(self, number: int) -> str:
        if why := self.given[number].unusable:
            raise Stop("failed", f"the output of node {number} cannot be passed on, since {why}")
        return self.given[number].data

    def value(self, key: str, write: Callable[[int], str] | None = None, wrap: str = "{}") -> str:
        """The argument with outputs and the item in it. Each is put into `wrap`, unless it stands alone."""
        template = self.node.args.get(key, "")
        wrap = "{}" if _PASSED.fullmatch(template.strip()) else wrap

        def passed(found: re.Match[str]) -> str:
            if found[1]:
                return wrap.format((write or self.data)(int(found[1])))
            return found[0] if self.node.each is None else wrap.format(self._column(int(found[2] or 0)))

        return _PASSED.sub(passed, template)

    def text(self, wrap: str = "{}") -> str:
        """For a tool or a model, to which a file means the text in it."""
        template = self.node.args.get("text", "")
        if template in self.scope.named("file"):
            return self._read(template)
        if not self.node.args.get("file", "").strip():
            return self.value("text", self._text_of, wrap)
        if not template.strip():
            return self._read(self.file("file"))
        return f"{self.value('text', self._text_of, wrap)}\n\n{wrap.format(self._read(self.file('file')))}"

    def items(self) -> list[str]:
        """The lines of the list. One text file stands for its lines, unless the node wants files."""
        assert self.node.each is not None
        source, text = self.given[self.node.each], self.data(self.node.each)
        wants_files = any(ITEM.fullmatch(self.node.args[key].strip()) for key in location_args(self.node))
        if source.is_files and len(source.files) == 1 and not wants_files:
            path, text = Path(text), self._read(text)
            if path.name == "rows.csv" and path.is_relative_to(self.run.folder):  # what `collect` wrote
                text = "\n".join(_rows_in(text))
        items = [line.removesuffix("\r") for line in text.split("\n") if line.strip()]
        if len(items) > MAX_ITEMS:
            raise Stop("failed", f"the list has {len(items):,} lines, and `each` takes {MAX_ITEMS:,} at most")
        return items

    def file(self, key: str) -> Path:
        return self._file(self.value(key, self._path))

    def folder(self, key: str = "dir") -> Path:
        return Path(self._allowed("folder", self.value(key)))

    def url(self) -> str:
        template = self.marked("url")
        return self._allowed("site", _address(template, self.values(names_in(template))))

    def files(self) -> list[Path]:
        """Those that the nodes before it made."""
        return [Path(file) for each in self.given.values() for file in each.files if _is_still_there(file)]

    def marked(self, key: str) -> str:
        return marked(self.node.args.get(key, "").strip(), self.node.each is not None)

    def values(self, names: set[str]) -> dict[str, str]:
        """For these placeholders, except for secrets."""
        names = names - self.run.secrets.values.keys()
        values = {key: self.value(key) for key in self.node.args if key in names}
        values |= {placeholder(n): self.data(n) for n in self.given if placeholder(n) in names}
        values |= {file_placeholder(n): self._as_file(n) for n in self.given if file_placeholder(n) in names}
        values |= {"text": self.value("text", self._text_of)} if self.node.saves and "text" in names else {}
        columns = {} if self.node.each is None else columns_among(names)
        return values | {name: self._column(number) for name, number in columns.items()}

    def wording(self) -> tuple[str, dict[str, str]]:
        """An agent's goal and its variables. A short value is quoted in place, and a long one follows."""
        if not (goal := self.marked("goal")):
            return "", {}
        variables = self.values(names_in(goal))
        phrases = {name: f'"{braced(name)}"' for name in variables}
        for number, outcome in self._shown.items():
            if outcome.unusable or (self._is_short(number) and not outcome.is_files):
                continue
            phrases[placeholder(number)] = f"output {number}"
            if outcome.is_files or self.node.task == "terminal":
                variables.pop(placeholder(number), None)
                if len(outcome.files) == 1 or not outcome.is_files:
                    variables[name := file_placeholder(number)] = self._as_file(number)
                    phrases[placeholder(number)] += f" (the file {braced(name)})"
        return fill_text(re.sub(rf"""(["'])({PLACEHOLDER.pattern})\1""", r"\2", goal), phrases), variables

    def told(self) -> list[tuple[int, str, bool, list[str]]]:
        """For an agent: each output, whether it is cut short, and its files."""
        return [
            (
                n,
                quote(each.output[:TOLD_TO_AGENT]),
                len(each.output) > TOLD_TO_AGENT,
                [*map(quote, each.files[:20])],
            )
            for n, each in self._shown.items()
        ]

    def lines(self, script: ParsedScript, values: Values) -> list[ScriptLine]:
        """A script's own sites and files are the user's choice, but one that is filled in is not."""
        lines = []
        for written, line in zip(script.lines, script.filled(values, self.run.secrets.values), strict=True):
            step, template = line.instruction, written.instruction.text or ""
            if names_in(template) & values.keys():
                if self.spill and (short := by_reference(written.instruction, values, self.spill)):
                    step = short
                elif step.verb == "goto":
                    step = replace(step, text=self._destination(_address(template, values)))
                elif step.verb == "upload":
                    paths = {placeholder(n): self._path(n) for n in self.given if placeholder(n) in template}
                    step = replace(step, text=str(self._file(fill_text(template, {**values, **paths}))))
                elif step.verb == "type" and self.node.task == "terminal":
                    _refuse_keys(line, [values[name] for name in names_in(template) & values.keys()])
            lines.append(replace(line, instruction=step))
        return lines

    @property
    def _shown(self) -> dict[int, Outcome]:
        """An agent that is given one line needs no list."""
        named = outputs_in(self.node.args.get("goal", ""))
        return {n: each for n, each in self.given.items() if n != self.node.each or n in named}

    def _column(self, number: int) -> str:
        if number >= len(cells := [self.item, *self.item.split("\t")]):
            raise Stop("failed", f"the line has no column {number}: columns have tabs between them")
        return cells[number]

    def _is_short(self, number: int) -> bool:
        return len(data := self.given[number].data) <= QUOTED_IN_GOAL and "\n" not in data

    def _text_of(self, number: int) -> str:
        outcome = self.given[number]
        return "\n".join(map(self._read, outcome.files)) if outcome.is_files else self.data(number)

    def _as_file(self, number: int) -> str:
        if self.given[number].is_files or self.spill is None:
            return self._path(number)
        self.spill.mkdir(exist_ok=True)
        path, data = self.spill / f"output-{number}.txt", self.data(number)
        ending = self.given[number].line_end if data else ""
        path.write_bytes((data + ending).encode(errors="surrogateescape"))
        return str(path)

    def _destination(self, address: str) -> str:
        # The browser takes a script's whole addresses as allowed, and guards any other itself.
        return self._allowed("site", address) if "://" in address else address

    def _path(self, number: int) -> str:
        outcome = self.given[number]
        named = [file for file in outcome.files if Path(file).name in outcome.data]
        if len(files := named or outcome.files) > 1:
            names = ", ".join(Path(file).name for file in files[:10])
            raise Stop("failed", f"node {number} made {len(files)} files, and one is needed: {names}")
        return files[0] if files else self.data(number)

    def _file(self, name: str) -> Path:
        made = any(name in outcome.files for outcome in self.given.values()) and _is_still_there(name)
        is_spilt = Path(name).parent == self.spill and _is_still_there(name)
        self.opened.append(Path(name if made or is_spilt else self._allowed("file", self._beside_list(name))))
        return self.opened[-1]

    def _beside_list(self, name: str) -> str:
        """A terminal lists files as they are seen from its own folder."""
        places = (Location("folder", each.ran_on) for each in self.given.values())
        folders = [Path(place.name) for place in places if self.scope.allows(place)]
        there = (str(folder / name) for folder in folders if "\0" not in name)
        return next((path for path in there if exists(Location.of("file", path))), name)

    def _allowed(self, kind: LocationKind, name: str) -> str:
        if "\0" in name or not name.strip():
            raise Stop("failed", f"{quote(name[:200])} does not name a {kind}")
        location = Location.of(kind, name)
        if kind != "site" and not exists(location):
            raise Stop("failed", f"there is no {kind} at {name[:200]}")
        self.scope.require(location, self.node, self.run)
        return location.name

    def _read(self, name: str | Path) -> str:
        if is_export(path := self._file(str(name))):
            raise Stop("failed", f"{path} holds health records, which only the task `health` reads")
        return read_text(path, MAX_TEXT_BYTES)


def _rows_in(table: str) -> Iterator[str]:
    """Without the header, and without the apostrophes that keep a spreadsheet from running a cell."""
    for row in islice(csv.reader(io.StringIO(table)), 1, None):
        cells = (cell[1:] if cell and as_text(cell[1:]) == cell else cell for cell in row)
        yield " ".join("\t".join(cells).splitlines())


def _is_still_there(file: str) -> bool:
    """A link that a node has put in a file's place could lead anywhere."""
    return Location.of("file", file).name == file and Path(file).is_file()


def _address(template: str, values: Values) -> str:
    """A value that opens the address is its site. Any other is one piece of a path or query."""

    def write(found: re.Match[str]) -> str:
        if found[1] not in values:
            return found[0]
        return percent_encode(values[found[1]], safe="") if found.start() else values[found[1]].strip()

    return PLACEHOLDER.sub(write, template)


def _refuse_keys(line: ScriptLine, values: list[str]) -> None:
    if any(re.search(r"[\x00-\x1f\x7f]", value) for value in values):
        raise Stop("failed", f"line {line.number}: `type` would press the line breaks in a value; use `run`")
