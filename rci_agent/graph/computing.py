"""Runs a node that is one piece of work: on a tool, an expert or the model."""

import re
from dataclasses import replace
from pathlib import Path

from rci_agent import experts
from rci_agent.agent.conversation import Conversation
from rci_agent.errors import ContextOverflow, Stop
from rci_agent.graph.attempt import Attempt, unhidden
from rci_agent.graph.kit import Kit, length_fault
from rci_agent.graph.outcomes import Outcome
from rci_agent.graph.planner import select
from rci_agent.graph.scope import location_args
from rci_agent.health.assistant import consult
from rci_agent.models.base import Reply, Request
from rci_agent.tools import Tool, ToolError
from rci_agent.writing.compose import compose
from rci_agent.writing.prose import REFUSAL

MOST_TOLD = 400_000  # characters
WORDS_PER_STEP = 100  # by which the budget grows for a long text
LONGEST_REFUSAL = 500

_CANNOT = re.compile(r"\A\W*CANNOT\W*:[\s*]*")


class _Dictation(Conversation):
    """A conversation strips its replies, but a tab at the edge of a table is an empty cell."""

    _written = ""

    def _complete(self, request: Request) -> tuple[Reply, dict[str, int]]:
        reply, usage = super()._complete(request)
        self._written = reply.text
        return reply, usage

    def with_edges(self, reply: str) -> str:
        before, _, after = self._written.partition(self._written.strip())
        return (
            "\t" * before.rpartition("\n")[2].count("\t")
            + reply
            + "\t" * after.partition("\n")[0].count("\t")
        )


def compute(attempt: Attempt, kit: Kit) -> Outcome:
    run, task = attempt.run, attempt.inputs.node.task
    run.require_step()  # the work is one step of the shared budget
    run.budget.add(steps=1)
    if tool := kit.tools.get(task):
        outcome = _use_tool(attempt, tool)
    elif task == "text-generation":
        outcome = _generate(attempt)
    elif task == "read-file":
        data = re.sub(r"\r?\n\Z", "", text := attempt.inputs.text())
        outcome = Outcome("claimed", data=data, line_end=text[len(data) :], ran_on=task)
    elif task == "write":
        outcome = _write(attempt, kit)
    elif task == "health":
        outcome = _read_health(attempt)
    else:
        outcome = _consult_expert(attempt, kit)
    attempt.heed_opened_files()
    if outcome.solved:
        attempt.rests_on([kit.documents] if kit.documents and task in ("search", "write") else [])
        if outcome.data.endswith("\n") and task != "read-file":
            outcome = replace(outcome, line_end="")
        attempt.note("finished", outcome)
    return outcome


def _use_tool(attempt: Attempt, tool: Tool) -> Outcome:
    # -3 squared is 9, but -3^2 is not.
    text = attempt.inputs.text("({})" if tool.name == "calculator" else "{}")
    try:
        return Outcome("claimed", data=tool.run(text), ran_on=tool.name)
    except ToolError as error:
        # The reason may quote a part of a secret, which is then too short to be recognised.
        holds_secret = attempt.run.secrets.redact(text) != text
        why = "it refused its input, which holds a secret" if holds_secret else str(error)
        return Outcome("failed", reason=why, ran_on=tool.name)


def _generate(attempt: Attempt) -> Outcome:
    text = attempt.inputs.text("\n<data>\n{}\n</data>\n")
    attempt.heed_opened_files()
    run = attempt.run
    chat = _Dictation(run.mind.required_model(), run.render("graph_generate"), run)
    if len(text) > MOST_TOLD:
        raise Stop(
            "failed", f"the text has {len(text):,} characters, and the model is given {MOST_TOLD:,} at most"
        )
    try:
        reply = chat.ask("graph_generate", text)
    except ContextOverflow as error:
        raise Stop("failed", f"the text is too long for the model: {error}") from error
    if _CANNOT.match(reply) or (len(reply) < LONGEST_REFUSAL and REFUSAL.match(reply)):
        return Outcome("failed", reason=_CANNOT.sub("", reply)[:500], ran_on="the model")
    reply = chat.with_edges(reply)
    return Outcome("claimed", data=unhidden(reply, text, run.secrets), ran_on="the model", is_composed=True)


def _write(attempt: Attempt, kit: Kit) -> Outcome:
    premise, words = attempt.inputs.text(), attempt.inputs.value("words")
    attempt.heed_opened_files()
    run = attempt.run
    if fault := length_fault(words):
        raise Stop("failed", fault)
    run.allow_more(steps=int(words) // WORDS_PER_STEP)
    written = compose(premise, int(words), run=run, model=run.mind.required_model(), documents=kit.documents)
    if written.shortfall:
        return Outcome("failed", reason=written.shortfall, ran_on="the model")
    return Outcome(
        "claimed", data=unhidden(written.text, premise, run.secrets), ran_on="the model", is_composed=True
    )


def _read_health(attempt: Attempt) -> Outcome:
    inputs = attempt.inputs
    export = inputs.folder("file") if location_args(inputs.node)["file"] == "folder" else inputs.file("file")
    inputs.opened.append(export)
    attempt.is_private = True  # so is the reason, if it fails
    answer = consult(export, inputs.value("question"), run=inputs.run, model=inputs.run.mind.model)
    return Outcome("claimed", data=answer, ran_on=str(export))


def _consult_expert(attempt: Attempt, kit: Kit) -> Outcome:
    inputs, node, secrets = attempt.inputs, attempt.inputs.node, attempt.run.secrets
    args: dict[str, str | Path] = {
        key: inputs.file(key) if key in ("image", "audio") else inputs.value(key)
        for key, value in node.args.items()
        if key not in ("text", "file") and value.strip()
    }
    text = inputs.text() if "text" in experts.TASKS[node.task].needs else None
    if text is not None:  # a model rewords its input, and a reworded password could no longer be hidden
        args["text"] = secrets.restore(secrets.redact(text), ordinary_only=True)
    files = [str(attempt.home / "speech.wav")] if node.task == "text-to-speech" else []
    if files:
        args["into"] = Path(files[0])
    candidates = kit.catalogue.candidates(node.task, str(args.get("to", "")))
    if kit.chosen.get(node.id) not in candidates:  # once for all the lines of an `each`
        kit.chosen[node.id] = select(attempt.run, node, candidates, attempt.progress.goal)
    expert = kit.chosen[node.id]
    try:
        output = expert.run(args)
    except experts.ExpertError as error:
        return Outcome("failed", reason=str(error), ran_on=expert.name)
    data, warning = unhidden(output, text or "", secrets), experts.doubt_about(expert, args, output)
    return Outcome("claimed", data=data, files=files, ran_on=expert.name, warning=warning)
