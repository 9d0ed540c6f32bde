"""A whole `write` run: from the premise to the user's file."""

import os
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from rci_agent.agent import Agent
from rci_agent.approval import Approver, Question
from rci_agent.errors import Fault, SetupError, Stop
from rci_agent.runtime.budget import Budget
from rci_agent.runtime.result import Result, save_result
from rci_agent.runtime.run import Run, new_run, private_folder, runs_home
from rci_agent.runtime.trace import Listener
from rci_agent.storage import sole_writer, unused_name, write_whole
from rci_agent.writing.compose import CANDIDATES, Composition, check_request, compose, refuse_small_model
from rci_agent.writing.scribe import digest


def write(
    premise: str,
    *,
    words: int,
    to: Path | str,
    agent: Agent,
    approver: Approver,
    candidates: int = CANDIDATES,
    out: Path | None = None,
    listener: Listener | None = None,
) -> Result:
    """Write a long, consistent text into a file. This is `rci write`. The same call again resumes.

    Args:
        premise: What the text is to be, in words.
        words: Its length. The result is `failed` if the text is not within 10% of it.
        to: The file to write.
        agent: The model, its limits, and the `documents` that a factual text takes its facts from.
        approver: Reviews the plan, and is asked before a file is replaced.
        candidates: How many drafts of each passage are ranked.
        out: The run's folder. By default it is one that is named after this request.
        listener: Is called with each event of the trace.
    """
    started, target = time.monotonic(), Path(os.path.realpath(Path(to).expanduser()))
    refuse_small_model(agent.model)
    check_request(premise, words, candidates)
    _require_writable(target)
    if out is None:
        name = agent.model if isinstance(agent.model, str) else type(agent.model).__name__
        out = private_folder(runs_home() / f"write-{digest(premise.strip(), words, str(target), name)}")
    run = new_run("write", approver, out=out, listener=listener, resumable=True)
    # Several times what a text takes. The usual limit is for a page or a shell, and would end a long text.
    run = replace(run, budget=agent.budget(candidates * (10 + words // 100)))
    with ExitStack() as stack:
        stack.enter_context(sole_writer(run.folder / "lock"))
        model = stack.enter_context(agent.ready()).required_model()
        work = partial(compose, premise, words, model=model, documents=agent.documents, candidates=candidates)
        try:
            result = _deliver(work, target, run)
        except Stop as stop:
            result = Result(stop.status, stop.reason)
        except Fault as fault:
            result = Result("error", str(fault))
        seconds = round(time.monotonic() - started, 3)
        result = replace(result, goal=premise, spent=run.budget.spent, seconds=seconds)
        run.trace.write("end", **result.to_json())
        return save_result(result, run.folder)


def _deliver(work: Callable[..., Composition], target: Path, run: Run) -> Result:
    kept, question = run.folder / "text.md", Question("apply", f"{target} exists. Replace it?")
    composition, before = None, _content(target)
    if before is not None and before == _content(kept):
        # If the kept replies give this very file again, it is finished and there is nothing to ask.
        with suppress(Stop):
            composition = work(run=replace(run, budget=Budget(max_calls=0)))
    if composition is None or composition.text.encode() != before:
        if before is not None and not run.allows(question):
            raise Stop("declined", f"{target} exists: choose another --to, or replace it with --yes")
        composition = work(run=run)
    if _content(kept) not in (None, composition.text.encode()):
        kept.rename(unused_name(kept))
    write_whole(kept, composition.text)
    details = {"words": composition.words, "file": str(kept)}
    try:
        if _content(target) not in (None, before, _content(kept)) and not run.allows(question):
            return Result("declined", f"{target} was left as it is. The text is in {kept}", details=details)
        _put(kept, target)
    except OSError as error:
        reason = f"cannot write {target} ({error.strerror}). The text is in {kept}"
        return Result("error", reason, details=details)
    details["file"] = str(target)
    if composition.shortfall:
        return Result("failed", f"{composition.shortfall}. It is in {target}", details=details)
    return Result("claimed", f"wrote {composition.words:,} words to {target}", details=details)


def _put(kept: Path, target: Path) -> None:
    if not target.exists():
        write_whole(target, kept.read_bytes())
    elif _content(target) != _content(kept):
        old = shutil.copy(target, unused_name(kept.with_name(f"replaced{target.suffix}")))
        write_whole(target, kept.read_bytes())
        shutil.copymode(old, target)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _require_writable(target: Path) -> None:
    if not target.parent.is_dir():
        raise SetupError(f"cannot write {target}: there is no folder {target.parent}")
    if target.exists() and not target.is_file():
        raise SetupError(f"cannot write {target}: it is a folder or a device, and --to must name a file")
    if not os.access(target.parent, os.W_OK) or (
        target.exists() and not os.access(target, os.R_OK | os.W_OK)
    ):
        raise SetupError(f"cannot write {target}: permission denied")
