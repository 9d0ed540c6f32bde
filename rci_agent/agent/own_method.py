"""A method that the user wrote: how it is loaded, what it is called, and what tells it from another."""

import dis
import inspect
import os
import re
import site
import sys
import sysconfig
import traceback
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import partial
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path
from string import Template
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from rci_agent.agent.mind import Method
from rci_agent.agent.pursuit import Pursuit
from rci_agent.errors import SOLVED, SetupError, Stop

_PLAIN = str | bytes | int | float | Path | Enum | None
_OURS = f"{Path(__file__).parents[1]}{os.sep}"
_INSTALLED = (
    _OURS,
    "<frozen",
    sysconfig.get_path("stdlib"),
    *site.getsitepackages(),
    site.getusersitepackages(),
)
_STORES = {"STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR", "STORE_SUBSCR"}
_MUTATORS = {"append", "appendleft", "add", "extend", "insert", "update", "setdefault", "pop", "clear"}


def load_method(reference: str) -> Method:
    """From `FILE.py:FUNCTION`. As for a script, the file can import those that lie beside it."""
    file, _, name = reference.rpartition(":")
    module = ModuleType(f"rci_method_{Path(file).stem}")
    module.__file__ = str(path := Path(file).resolve())
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise SetupError(f"cannot load the method in {file}: {type(error).__name__}: {error}") from error
    if not callable(method := getattr(module, name, None)):
        raise SetupError(f"{file} has no function {name!r}")
    return method  # type: ignore[no-any-return]


def check_method(method: Callable[..., Any]) -> None:
    lazy = (inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction)
    if inspect.isclass(method) or any(is_such(method) for is_such in lazy):
        raise SetupError(f"the method {name_of(method)} must be a plain function: no class, async or yield")
    try:
        inspect.signature(method).bind("pursuit")
    except (TypeError, ValueError) as error:
        raise SetupError(f"the method {name_of(method)} must take one argument, the pursuit") from error


def run_own(method: Method, pursuit: Pursuit) -> None:
    """Only the task's judge may end an episode as solved, or a score would be the method's own word."""
    try:
        method(pursuit)
    except Stop as stop:
        *_, (frame, _) = traceback.walk_tb(stop.__traceback__)
        if stop.status in SOLVED and not frame.f_code.co_filename.startswith(_OURS):
            raise SetupError('a method cannot declare success: it must call pursuit.act("done")') from stop
        raise


def name_of(method: Callable[..., Any]) -> str:
    if isinstance(method, partial):
        plain = [f"{key}={value!s}" for key, value in method.keywords.items() if isinstance(value, _PLAIN)]
        return name_of(method.func) + (f"({', '.join(plain)})" if plain else "")
    return getattr(method, "__name__", type(method).__name__)


class MethodCode:
    """A method's code, with the user's own functions and values that it reaches.

    It is the same in the next process, and comments, line numbers and the rest of its file do not count.
    Nor does what the method itself changes as it runs, such as a list that it logs to.
    """

    def __init__(self, method: Callable[..., Any]) -> None:
        self.modules: set[str] = set()  # of the user's own, which a Ray node may not have
        self._changing: set[str] = set()
        self._seen: dict[int, object] = {}
        self._method = method
        self._told(method)  # this finds what changes
        self._seen.clear()
        self.text = self._told(method)

    def _told(self, value: Any) -> str:
        if isinstance(value, _PLAIN):
            return repr(value)
        if isinstance(value, re.Pattern):
            return repr((value.pattern, value.flags))
        if isinstance(value, tuple):
            return f"({', '.join(map(self._told, value))})"
        if isinstance(value, set | frozenset):
            return f"{{{', '.join(sorted(map(self._told, value)))}}}"
        if id(value) in self._seen:
            return "..."
        self._seen[id(value)] = value
        if isinstance(value, list):
            return self._told(tuple(value))
        if isinstance(value, Mapping):
            return self._told(tuple(value.items()))
        if isinstance(value, CodeType):
            return self._told((value.co_code, value.co_names, value.co_consts, value.co_exceptiontable))
        if isinstance(value, partial):
            given = inspect.signature(value.func).bind_partial(*value.args, **value.keywords).arguments
            return self._told(value.func) + self._named(given)
        if isinstance(value, MethodType):
            return self._told((value.__func__, value.__self__))
        if isinstance(value, FunctionType) and (
            self._is_users(value.__module__, value.__code__.co_filename) or value is self._method
        ):
            return self._function(value)
        return self._object(value)

    def _function(self, function: FunctionType) -> str:
        codes = list(_with_inner(function.__code__))
        if function.__name__ not in ("__init__", "__post_init__"):
            self._changing.update(name for code in codes for name in _changed_by(code))
        names = {name for code in codes for name in code.co_names}
        values = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # it has no value yet
                values[name] = cell.cell_contents
        values |= {f"import {name}": import_module(name) for code in codes for name in _own_imports(code)}
        for module in list(values.values()):
            if isinstance(module, ModuleType) and self._is_users(module.__name__):
                values |= {f"{module.__name__}.{n}": vars(module)[n] for n in names & vars(module).keys()}
        parameters = inspect.signature(function, follow_wrapped=False).parameters
        values |= {f"={name}": each.default for name, each in parameters.items()}
        return self._told(function.__code__) + self._named(values)

    def _object(self, value: Any) -> str:
        if wrapped := inspect.getattr_static(value, "__wrapped__", None):
            return self._told(wrapped)
        kind = value if inspect.isclass(value) else type(value)
        if value is not kind and hasattr(kind, "tolist"):  # an array or a tensor
            return repr(value.tolist())
        if not (self._is_users(kind.__module__) or value is self._method):
            if is_dataclass(value) and value is not kind:
                return self._named({each.name: getattr(value, each.name) for each in fields(value)})
            if isinstance(value, Namespace | SimpleNamespace | Template):
                return self._named(vars(value))
            return str(getattr(value, "__name__", kind.__name__))
        members = {
            name: member
            for base in reversed(kind.__mro__[:-1])
            for name, member in vars(base).items()
            if not name.startswith("__") or name in ("__init__", "__call__")
        }
        return self._named(members) + ("" if value is kind else self._named(getattr(value, "__dict__", {})))

    def _named(self, values: Mapping[str, Any]) -> str:
        lasting = (n for n in sorted(values) if callable(values[n]) or n.lstrip("=") not in self._changing)
        return "".join(f" {name}={self._told(values[name])}" for name in lasting)

    def _is_users(self, module: str, file: str = "") -> bool:
        file = getattr(sys.modules.get(module), "__file__", None) or file
        is_users = module == "__main__" or bool(file and not file.startswith(_INSTALLED))
        if is_users and module in sys.modules:
            self.modules.add(module)
        return is_users


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _own_imports(code: CodeType) -> Iterator[str]:
    """The user's own modules that are imported inside a function."""
    for step in dis.get_instructions(code):
        spec = step.opname == "IMPORT_NAME" and PathFinder.find_spec(step.argval.partition(".")[0])
        if spec and spec.origin and not spec.origin.startswith(_INSTALLED):
            yield step.argval


def _changed_by(code: CodeType) -> set[str]:
    """Such as `log` in `log.append(x)`: the names that start where an expression that changes them does."""
    steps = [
        ((step.positions.lineno, step.positions.col_offset), step)
        for step in dis.get_instructions(code)
        if step.positions
    ]
    named = [(at, step) for at, step in steps if isinstance(step.argval, str) and step.opname != "LOAD_CONST"]
    changes = {at for at, step in steps if step.opname in _STORES}
    changes |= {at for at, step in named if step.argval in _MUTATORS}
    return {step.argval for at, step in named if at in changes} - set(code.co_cellvars)
