"""A stand-in for a model that writes. It answers each of the writer's prompts in form, with made-up words."""

import json
import random
import re
from dataclasses import dataclass, field

from rci_agent.models.base import Reply, Usage

ENDING = "And so it ended."
STAGES = {
    "Plan a text of": "plan",
    "The plan for a text": "critique",
    "Break this one point": "expand",
    "Rate each candidate": "rank",
    "must lose at least": "trim",
    "Check the passage against": "edit",
    "Two stories were written": "judge",
    "between <passage>": "draft",
}


def prose(words, seed, chinese=False):
    rng, parts = random.Random(seed), []
    while words > 0:
        words -= (length := min(rng.randint(4, 12), words))
        if chinese:
            parts.append("".join(chr(rng.randint(0x4E00, 0x6000)) for _ in range(length)) + "。")
        else:
            parts.append(" ".join(f"w{rng.randrange(5000)}x" for _ in range(length)).capitalize() + ". ")
    return "".join(parts).strip()


@dataclass
class Ghostwriter:
    """`length` gives the words that it writes for those asked. `own` has other answers, by stage."""

    length: object = int
    chinese: bool = False
    own: dict = field(default_factory=dict)
    asked: list = field(default_factory=list)

    def complete(self, request):
        reply = self.reply(request.messages[-1]["content"])
        return reply if isinstance(reply, Reply) else Reply(reply, Usage(100, 10))

    def close(self):
        pass

    def reply(self, prompt):
        stage = next(stage for sign, stage in STAGES.items() if sign in prompt)
        self.asked.append((stage, prompt))
        return (stage in self.own and self.own[stage](prompt)) or getattr(self, stage)(prompt)

    def prompts(self, stage):
        return [prompt for name, prompt in self.asked if name == stage]

    def plan(self, prompt):
        count = int(re.search(r"about (\d+) points", prompt)[1])
        points = "\n".join(f"{n}. Point {n}p happens." for n in range(1, count + 1))
        return f"Gladly!\n<plan>\nSetting: A port.\nFacts:\n- Ada has grey eyes.\nOutline:\n{points}\n</plan>"

    def critique(self, prompt):
        return "NO PROBLEMS"

    def expand(self, prompt):
        point, count = re.search(r"down: (.*)\s+Give (\d+)", prompt).groups()
        return (
            "<outline>\n"
            + "".join(f"{n + 1}. Part {n} of {point}\n" for n in range(int(count)))
            + "</outline>"
        )

    def draft(self, prompt):
        ending = f" {ENDING}" * ("It is the last passage" in prompt)
        words = int(self.length(int(re.search(r"in about (\d+) words", prompt)[1]))) - len(ending.split())
        return f"<passage>{prose(words, prompt, self.chinese)}{ending}</passage>"

    def rank(self, prompt):
        rating = {"relevance": 4, "coherence": 4, "only_text": True}
        return json.dumps({"ratings": [rating] * prompt.count("<candidate ")})

    def trim(self, prompt):
        return json.dumps({"remove": list(range(len(re.findall(r"(?m)^\d+\. ", prompt)), 0, -1))})

    def edit(self, prompt, **fields):
        new = [prose(8, f"{n}{prompt}") for n in range(5)]
        return json.dumps({"edits": [], "new": new, "summary": prose(60, prompt)} | fields)

    def judge(self, prompt):
        best = "A" if ENDING in prompt.partition('name="B"')[0] else "B"
        return json.dumps({"why": "It ends.", "coherent": best, "relevant": "tie", "overall": best})
