"""A JSON Schema that an answer must fit."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from rci_agent.errors import ActionError, SetupError
from rci_agent.storage import read_text

SchemaSource = Path | str | Mapping[str, Any]
MAX_BYTES = 1_000_000
MISFITS_TOLD = 5
ROUNDING_NOTICED = Decimal("0.001")


class Schema:
    def __init__(self, source: SchemaSource) -> None:
        """From a file, or from the schema itself. Raises `SetupError` if no answer could be judged by it."""
        import jsonschema  # it takes a tenth of a second, and most runs have no schema
        import referencing

        name = "the schema" if isinstance(source, Mapping) else str(source)
        try:
            text = json.dumps(source) if isinstance(source, Mapping) else read_text(Path(source), MAX_BYTES)
            self.rules = _strict_json(text)
            if not isinstance(self.rules, dict):
                raise SetupError(f'{name} is not a JSON Schema, such as {{"type": "object"}}')
            kind = jsonschema.validators.validator_for(self.rules, jsonschema.Draft202012Validator)
            kind.check_schema(self.rules)
        except jsonschema.SchemaError as error:
            raise SetupError(f"{name} is not a JSON Schema: at {error.json_path}, {error.message}") from error
        except (ValueError, TypeError, RecursionError) as error:
            raise SetupError(f"{name} is not valid JSON: {error}") from error
        if self.rules and not self.rules.keys() & kind.VALIDATORS.keys():
            raise SetupError(f"{name} has no `type` or other rule, so any answer would fit it")
        _check_references(self.rules, name)
        # With a registry of its own, the validator fetches nothing from the network.
        self._validator = kind(
            self.rules, registry=referencing.Registry(), format_checker=kind.FORMAT_CHECKER
        )

    def __str__(self) -> str:
        return json.dumps(self.rules, ensure_ascii=False)

    def data_of(self, answer: str) -> Any:
        """The answer as a value. Raises `ActionError` with the reasons if it does not fit."""
        text = re.sub(r"(?s)\A```\w*\n(.*)\n```\Z", r"\1", answer.strip())
        if not text:
            raise ActionError("there is no answer, and the schema asks for one")
        try:
            data = _strict_json(text)
        except (ValueError, RecursionError) as error:
            if text[0] not in "[{" and self._validator.is_valid(text):  # a string needs no quotes
                return text
            raise ActionError(f"the answer is not valid JSON: {error}") from error
        if not (misfits := list(islice(self._validator.iter_errors(data), MISFITS_TOLD))):
            return data
        if isinstance(data, int | float) and self._validator.is_valid(text):
            return text
        reasons = "; ".join(f"at {misfit.json_path}, {_abridged(misfit.message)}" for misfit in misfits)
        raise ActionError(f"the answer does not fit the schema: {reasons}")


def _strict_json(text: str) -> Any:
    """Python's reader also takes numbers that JSON lacks, and drops all but the last of like keys."""

    def finite(number: str) -> float:
        if not math.isfinite(float(number)):
            raise ValueError(f"{number} is not a finite number")
        if abs(Decimal(number) - Decimal(repr(float(number)))) >= ROUNDING_NOTICED:
            raise ValueError(f"{number} has more digits than a number can hold")
        return float(number)

    def distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(members := dict(pairs)) < len(pairs):
            raise ValueError("an object has the same key twice")
        return members

    return json.loads(text, parse_constant=finite, parse_float=finite, object_pairs_hook=distinct)


def _check_references(rules: dict[str, Any], name: str) -> None:
    """The validator would meet a bad one only once the work is done."""
    from referencing import Registry, Resource
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012, specification_with

    def references(resource: Resource[Any], resolver: Any) -> Iterator[tuple[str, Any]]:
        if isinstance(resource.contents, dict) and "$ref" in resource.contents:
            yield resource.contents["$ref"], resolver
        for part in resource.subresources():
            yield from references(part, resolver.in_subresource(part))

    root = specification_with(rules.get("$schema", ""), DRAFT202012).create_resource(rules)
    for reference, resolver in references(root, Registry().resolver_with_root(root)):
        try:
            resolver.lookup(reference)
        except Unresolvable as error:
            raise SetupError(
                f"{name} refers to {reference}, which is not in it: put it under $defs"
            ) from error


def _abridged(message: str) -> str:
    """A message starts with the whole value, and ends with what is wrong with it."""
    return message if len(message) <= 300 else f"{message[:100]} ... {message[-200:]}"
