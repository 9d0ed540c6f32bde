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
from rci_agent.agent.own_method import MethodCode, check_method, load_method, name_of, run_own
from rci_agent.errors import SetupError
from rci_agent.models.base import Model
from rci_agent.models.connect import connect
from rci_agent.models.decoding import Decoding
from rci_agent.models.templates import Templates, templates_of
from rci_agent.models.too_small import SHIPPED_NAME, is_embedded, is_shipped, too_small_to
from rci_agent.models.user_prompts import PromptedModel, PromptSource, check_prompts, read_prompts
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
        adapter: For "embedded": a folder from `rci tune`, "shipped" for the shipped reasoner without the
            reader and the picker, or "none" for the untuned model.
        method: "rci", "paper", "direct", "translate" or "untranslated". It may also be your own function of
            a `Pursuit`, or "FILE.py:FUNCTION" (docs/research.md).
        switches: The stages that the method "paper" leaves out.
        max_steps: The steps that one goal may take. By default it is 40, or a benchmark task's own budget.
        max_calls: Its model calls. By default they are five for each step, and ten more.
        max_seconds: Its time, without the waits for a person or a rate limit.
        documents: A folder of text documents for the search tool.
        tools: Your own tools, as typed functions or Python files of them.
        temperature: From 0 to 2. By default the endpoint decides, and the embedded model is greedy.
        reasoning_effort: How long a thinking model may think, such as "none", "low" or "high".
        extra_body: More fields for every request, such as `{"top_p": 0.9}`.
        prompts: A folder of templates that replace ours of the same name, or their texts by file name.
    """

    model: str | Model | None = None
    base_url: str | None = None
    model_timeout: float = 120
    adapter: str | Path | None = None
    method: str | Method = "rci"
    switches: Switches = field(default_factory=Switches)
    max_steps: int | None = None
    max_calls: int | None = None
    max_seconds: float = 1800
    documents: Path | None = None
    tools: tuple[ToolSource, ...] = ()
    temperature: float | None = None
    reasoning_effort: str | None = None
    extra_body: Mapping[str, Any] | None = field(default=None, repr=False, hash=False)  # it may hold a key
    prompts: PromptSource | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        if isinstance(self.method, str) and ".py:" in self.method:
            object.__setattr__(self, "method", load_method(self.method))
        if callable(self.method):
            check_method(self.method)
        self.work()
        self.prompt_texts()
        self.decoding()
        if self.method != "paper" and self.switches != Switches():
            raise SetupError("the ablation switches belong to --method paper")

    def decoding(self) -> Decoding:
        return Decoding(self.temperature, self.reasoning_effort, self.extra_body)

    def work(self) -> Method:
        if callable(self.method):
            return partial(run_own, self.method)
        if self.method not in (methods := self._our_methods()):
            choices = f"{', '.join(methods)} or FILE.py:FUNCTION"
            raise SetupError(f"there is no method {self.method!r}: choose from {choices}")
        return methods[self.method]

    @property
    def method_name(self) -> str:
        """A function of the user's never passes for one of our methods."""
        if isinstance(self.method, str):
            return self.method
        name = name_of(self.method)
        return f"own {name}" if name in self._our_methods() else name

    def _our_methods(self) -> dict[str, Method]:
        return {
            "rci": rci,
            "paper": partial(paper, switches=self.switches),
            "direct": direct,
            "translate": translate,
            "untranslated": untranslated,
        }

    def prompt_texts(self) -> dict[str, str]:
        """The user's templates as they are now."""
        if self.prompts is None:
            return {}
        texts = read_prompts(self.prompts)
        check_prompts(texts, MethodCode(self.method).text if callable(self.method) else None)
        return texts

    def prompted(self, model: Model) -> Model:
        """The model, to be spoken to in the user's templates if there are any."""
        texts = self.prompt_texts()
        return PromptedModel(model, Templates(templates_of(model).own, texts)) if texts else model

    def budget(self, default_steps: int = DEFAULT_STEPS) -> Budget:
        steps = self.max_steps or default_steps
        return Budget(steps, self.max_calls or 5 * steps + 10, self.max_seconds)

    def toolbox(self, *, with_experts: bool) -> dict[str, Tool]:
        return toolbox(self.documents, self.tools, with_experts=with_experts)

    @property
    def is_shipped(self) -> bool:
        return is_shipped(self.model, self.adapter)

    def refuse_terminal_goal(self, goal: str) -> None:
        if goal.strip() and self.is_shipped:
            raise too_small_to("work on a goal in a terminal")

    def load_ahead(self, model: Model | None) -> None:
        """Loads the reader and the picker, if they play, so that no episode is timed on their download."""
        if self.method == "rci" and (models := getattr(model, "stepwise", None)):
            from rci_agent.models.embedded import load_stepwise

            load_stepwise(models)

    @contextmanager
    def ready(self) -> Iterator[Mind]:
        # The embedded model has not learnt to call the tools that run on expert models.
        tools = self.toolbox(with_experts=not is_embedded(self.model))
        with self.connected() as model:
            self.load_ahead(model)
            yield Mind(self.work(), model, tools)

    @contextmanager
    def connected(self) -> Iterator[Model | None]:
        """The model, ready for calls. One that the caller made is left open."""
        if isinstance(self.model, str):
            # The reader and the picker serve one method, and take no templates.
            only_converses = self.is_shipped and (self.method != "rci" or self.prompt_texts())
            adapter = SHIPPED_NAME if only_converses else self.adapter
            model = connect(self.model, self.base_url, self.model_timeout, adapter, self.decoding())
            with closing(model):
                yield self.prompted(model)
        elif self.model and (options := self.decoding().options):
            raise SetupError(f"{options[0]} cannot reach a model object: give the model by its name")
        else:
            yield self.model and self.prompted(self.model)
