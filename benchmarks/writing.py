"""Measures `rci write`. Each command resumes with the same --out, and leaves its figures there.

`contradictions` has the Edit stage check planted and sound passages, and judges its edits by code.
`re3` and `rolling` each write the five premises, and `judge` has another model compare them blind.
"""

import json
import random
import re
import tomllib
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Literal

import click
from pydantic import BaseModel

from rci_agent.agent import Agent
from rci_agent.approval import Unattended
from rci_agent.cli import options
from rci_agent.errors import Fault, SetupError, Stop
from rci_agent.models.templates import Templates, templates_of
from rci_agent.models.user_prompts import PromptedModel
from rci_agent.runtime.run import new_run
from rci_agent.storage import write_whole
from rci_agent.writing.compose import CANDIDATES, compose
from rci_agent.writing.editing import edit
from rci_agent.writing.planning import PASSAGE_WORDS
from rci_agent.writing.prose import cleaned, count_words, last_words, sentences, tagged
from rci_agent.writing.scribe import GaveUp, Scribe, digest, filled

CASES = Path(__file__).with_name("writing_cases")
PREMISES = (CASES / "premises.txt").read_text(encoding="utf-8").splitlines()
WORDS = 2500
WINDOW_WORDS = 600
METHODS = ("re3", "rolling")
PROMPTS = {
    "rolling.md": """Premise: {{ premise }}

{% if tail %}
The story so far ends:

{{ tail }}

{% endif %}
Write the {{ "next" if tail else "first" }} passage of this story, in about {{ words }} words.
{{ "It ends the story." if is_last else "About %d more words will follow it." % (left - words) }}
Put it between <passage> and </passage>, as finished paragraphs with no title or heading.""",
    "judge.md": """Two stories were written from this premise: {{ premise }}

<story name="A">

{{ a }}

</story>

<story name="B">

{{ b }}

</story>

Which has the more coherent plot, with fewer contradictions? Which is more faithful to the premise? Which is
better overall? Their order and length mean nothing. Answer each with "A", "B" or "tie", in JSON alone:
{"why": "two sentences", "coherent": "...", "relevant": "...", "overall": "..."}""",
}
Choice = Literal["A", "B", "tie"]


class Comparison(BaseModel):
    why: str
    coherent: Choice
    relevant: Choice
    overall: Choice


@click.group(help=__doc__)
def main():
    pass


def measure(command):
    out = click.option("--out", type=options.PATH, required=True, help="The measure's folder.")
    workers = click.option("--workers", type=options.POSITIVE, default=5, help="Cases at once.")
    return main.command()(options.together(out, workers, options.model_options)(command))


@contextmanager
def scribe_in(folder, settings):
    try:
        with Agent(**settings).ready() as mind:
            model = mind.required_model()
            run = new_run("writing", Unattended(), out=folder, resumable=True)
            # Replies are kept by their prompt, so one model's must not pass for another's.
            replies = run.folder / f"replies-{digest(settings['model'], settings['base_url'])}"
            run.record("notice", text=f"The replies of {settings['model']} are kept in {replies}.")
            replies.mkdir(exist_ok=True)
            yield Scribe(run, PromptedModel(model, Templates(templates_of(model).files, PROMPTS)), replies)
    except (SetupError, Fault, Stop) as error:
        raise click.ClickException(f"{error} (the same command goes on from here)") from error


def each(work, cases, workers):
    with ThreadPool(workers) as pool:
        return pool.map(work, cases, chunksize=1)


def report(folder, figures, details):
    write_whole(folder / "summary.json", json.dumps(figures | details, indent=1, ensure_ascii=False) + "\n")
    click.echo(json.dumps(figures, indent=1))


def load_cases(development=False):
    cases = []
    for world in tomllib.loads((CASES / "contradictions.toml").read_text(encoding="utf-8"))["world"]:
        if world.get("development", False) == development:
            both = [*world["planted"], *({"kind": "sound", "text": text} for text in world["sound"])]
            cases += [case | {"facts": world["facts"]} for case in both]
    random.Random(0).shuffle(cases)
    return cases


def is_mended(case, after):
    others = [part.strip() for part in sentences(case["text"]) if not re.search(case["wrong"], part)]
    is_right = not re.search(case["wrong"], after) and re.search(case.get("right", ""), after)
    return bool(is_right) and all(part in after for part in others)


@measure
@click.option("--development", is_flag=True, help="Use the few cases that prompts may be tuned on.")
def contradictions(out, workers, development, **settings):
    def checked(case):
        try:
            after, gave_up = edit(scribe, case["text"], case["facts"]).text, False
        except GaveUp:
            after, gave_up = case["text"], True
        mended = case["kind"] != "sound" and is_mended(case, after)
        outcome = {"after": after, "changed": after != case["text"], "mended": mended, "gave_up": gave_up}
        return {"kind": case["kind"], "text": case["text"], **outcome}

    out /= "development" if development else "contradictions"
    with scribe_in(out, settings) as scribe:
        rows = each(checked, load_cases(development), workers)
    planted = [row for row in rows if row["kind"] != "sound"]
    sound = [row for row in rows if row["kind"] == "sound"]
    figures = {
        "planted": len(planted),
        "planted_changed": sum(row["changed"] for row in planted),
        "planted_mended": sum(row["mended"] for row in planted),
        "sound": len(sound),
        # The writer would drop a passage that it gave up on, so that counts against it here too.
        "sound_changed": sum(row["changed"] or row["gave_up"] for row in sound),
        "gave_up": sum(row["gave_up"] for row in rows),
    }
    met = figures["planted_mended"] >= 0.85 * len(planted) and figures["sound_changed"] < 0.1 * len(sound)
    report(out, figures | {"target_met": met}, {"cases": rows})


def write_all(write_one, folder, workers, settings):
    with scribe_in(folder, settings) as scribe:
        texts = each(lambda premise: write_one(scribe, premise), PREMISES, workers)
    for number, text in enumerate(texts, 1):
        write_whole(folder / f"{number}.md", text)
    figures = {"model": [settings["model"], settings["base_url"]], "words": list(map(count_words, texts))}
    report(folder, figures, {"texts": texts})


@measure
@click.option("--candidates", type=options.POSITIVE, default=CANDIDATES)
def re3(out, workers, candidates, **settings):
    def story(scribe, premise):
        run = replace(scribe.run, trace=scribe.run.trace.labelled(writer=scribe.folder.name))
        return compose(premise, WORDS, run=run, model=scribe.model, candidates=candidates).text

    write_all(story, out / "re3", workers, settings)


@measure
def rolling(out, workers, **settings):
    def read(reply):
        return cleaned(tagged(reply, "passage"))

    def story(scribe, premise):
        text, is_last = "", False
        while not is_last:
            left = WORDS - count_words(text)
            is_last = left < 1.5 * PASSAGE_WORDS
            words = max(left, PASSAGE_WORDS // 4) if is_last else PASSAGE_WORDS
            values = {"tail": last_words(text, WINDOW_WORDS), "words": words, "left": left}
            text = (
                f"{text}\n\n{scribe.ask('rolling', read, premise=premise, is_last=is_last, **values)}".strip()
            )
        return text + "\n"

    write_all(story, out / "rolling", workers, settings)


@measure
@click.option("--seed", default=0, help="Decides which story of each pair comes first.")
def judge(out, workers, seed, **settings):
    written = {}
    for method in METHODS:
        if not (path := out / method / "summary.json").exists():
            raise click.UsageError(f"run `{method}` with this --out first")
        written[method] = json.loads(path.read_text(encoding="utf-8"))
        if written[method]["model"] == [settings["model"], settings["base_url"]]:
            raise click.UsageError("the judge must be another model or endpoint than the writer")
    orders = [METHODS if number % 2 else METHODS[::-1] for number in range(len(PREMISES))]
    random.Random(seed).shuffle(orders)

    def compared(number):
        a, b = (written[method]["texts"][number] for method in orders[number])
        said = scribe.ask("judge", lambda r: filled(Comparison, r), premise=PREMISES[number], a=a, b=b)
        names = dict(zip("AB", orders[number], strict=True))
        return {"first": names["A"]} | {key: names.get(value, value) for key, value in said}

    with scribe_in(out / "judge", settings) as scribe:
        rows = each(compared, range(len(PREMISES)), workers)
    figures = {
        quality: {winner: sum(row[quality] == winner for row in rows) for winner in (*METHODS, "tie")}
        for quality in ("coherent", "relevant", "overall")
    }
    report(out / "judge", figures | {"words": {m: written[m]["words"] for m in METHODS}}, {"pairs": rows})


if __name__ == "__main__":
    main()
