"""An agent's settings: which model, which method, and how much it may spend on one episode."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from rci_agent.agent.job import DEFAULT_STEPS
from rci_agent.agent.methods.direct import direct
from rci_agent.agent.methods.paper import Switches, paper
from rci_agent.agent.methods.rci import rci
from rci_agent.agent.methods.translate import translate, untranslated
from rci_agent.agent.mind import Method, Mind
from rci_agent.errors import SetupError
from rci_agent.models.base import Model
from rci_agent.models.connect import connect
from rci_agent.models.decoding import Decoding
from rci_agent.runtime.budget import Budget
from rci_agent.tools import Tool, toolbox
from rci_agent.tools.registry import ToolSource


@dataclass(frozen=True)
class Agent:
    """Which model thinks, by which method, and how much it may spend on one goal.

    Attributes:
        model: "embedded", a .gguf file, or a model that the endpoint serves. Scripts need none.
        base_url: An OpenAI-compatible endpoint. By default it is OpenAI's, or `OPENAI_BASE_URL`.
        model_timeout: The longest wait for one reply, in seconds.
        adapter: For "embedded": a folder from `rci tune`, or "none" for the untuned model.
        method: "rci", "paper", "direct", "translate" or "untranslated".
        switches: The stages that the method "paper" leaves out.
        max_steps: The steps that one goal may take. By default it is 40, or a benchmark task's own budget.
        max_calls: Its model calls. By default they are five for each step, and ten more.
        max_seconds: Its time, without the waits for a person or a rate limit.
        documents: A folder of text documents for the search tool.
        tools: Your own tools, as typed functions or Python files of them.
        temperature: From 0 to 2. By default the endpoint decides, and the embedded model is greedy.
        reasoning_effort: How long a thinking model may think, such as "none", "low" or "high".
        extra_body: More fields for every request, such as `{"top_p": 0.9}`.
    """

    model: str | Model | None = None
    base_url: str | None = None
    model_timeout: float = 120
    adapter: str | Path | None = None
    method: str = "rci"
    switches: Switches = field(default_factory=Switches)
    max_steps: int | None = None
    max_calls: int | None = None
    max_seconds: float = 1800
    documents: Path | None = None
    tools: tuple[ToolSource, ...] = ()
    temperature: float | None = None
    reasoning_effort: str | None = None
    extra_body: Mapping[str, Any] | None = field(default=None, repr=False, hash=False)  # it may hold a key

    def __post_init__(self) -> None:
        self.work()
        self.decoding()
        if self.method != "paper" and self.switches != Switches():
            raise SetupError("the ablation switches belong to --method paper")

    def decoding(self) -> Decoding:
        return Decoding(self.temperature, self.reasoning_effort, self.extra_body)

    def work(self) -> Method:
        methods: dict[str, Method] = {
            "rci": rci,
            "paper": partial(paper, switches=self.switches),
            "direct": direct,
            "translate": translate,
            "untranslated": untranslated,
        }
        if self.method not in methods:
            raise SetupError(f"there is no method {self.method!r}: choose from {', '.join(methods)}")
        return methods[self.method]

    def budget(self, default_steps: int = DEFAULT_STEPS) -> Budget:
        steps = self.max_steps or default_steps
        return Budget(steps, self.max_calls or 5 * steps + 10, self.max_seconds)

    def toolbox(self, *, with_experts: bool) -> dict[str, Tool]:
        return toolbox(self.documents, self.tools, with_experts=with_experts)

    @contextmanager
    def ready(self) -> Iterator[Mind]:
        # The embedded model has not learnt to call the tools that run on expert models.
        tools = self.toolbox(with_experts=self.model != "embedded")
        with self.connected() as model:
            yield Mind(self.work(), model, tools)

    @contextmanager
    def connected(self) -> Iterator[Model | None]:
        """The model, ready for calls. One that the caller made is left open."""
        if isinstance(self.model, str):
            model = connect(self.model, self.base_url, self.model_timeout, self.adapter, self.decoding())
            with closing(model):
                yield model
        elif self.model and (options := self.decoding().options):
            raise SetupError(f"{options[0]} cannot reach a model object: give the model by its name")
        else:
            yield self.model
