"""Speaks MCP on standard input and output. No other module imports the SDK."""

import asyncio
import base64
import secrets
import time
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from rci_agent.errors import ActionError
from rci_agent.server import manual
from rci_agent.server.calls import Answer, Asked, PageShown, Switchboard, ToolCall, ToolReply

RESUMES_CALLS = (
    "2026-07-28"  # from this version on, a server asks by ending the call, and the client resumes it
)
GRACE_S = 10  # how long an open question holds up a call that was made after it
HEARTBEAT_S = 5
_NO_FIELDS = {"type": "object", "properties": {}}  # the client's own buttons are the answer
_ANSWERS: Mapping[str, Answer] = {"accept": "yes", "decline": "no"}

T = TypeVar("T")
Context = ServerRequestContext[Any]


@dataclass(eq=False)
class _Line:
    """A call that has had no reply yet, with what the main thread has posted for it."""

    call: ToolCall
    events: "asyncio.Queue[Asked | ToolReply]"
    question: Asked | None = None  # while it waits to be resumed


class McpFront:
    def __init__(self, board: Switchboard, tools: Mapping[str, manual.ToolSheet]) -> None:
        self._board, self._tools = board, tools
        self._open: list[_Line] = []
        self._parked: dict[str, _Line] = {}  # by the ticket that resumes it, which works once
        self._seen: PageShown | None = None

    async def run(self) -> None:
        """Until the client closes its pipe."""
        server: Server[Any] = Server(
            "rci",
            version=version("rci-agent"),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_prompts=_list_prompts,
            on_get_prompt=_get_prompt,
        )
        try:
            async with stdio_server() as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())
        except* BrokenPipeError:  # the client was killed
            pass

    async def _list_tools(self, ctx: Context, params: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=name,
                description=tool.description,
                input_schema=tool.schema,
                annotations=types.ToolAnnotations(read_only_hint=True) if tool.only_reads else None,
            )
            for name, tool in self._tools.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def _call_tool(
        self, ctx: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if params.name not in self._tools:
            raise MCPError(
                types.INVALID_PARAMS, f"there is no such tool; use one of {', '.join(self._tools)}"
            )
        try:
            is_resumed = params.request_state is not None or params.input_responses
            line = self._resume(params) if is_resumed else self._begin(ctx, params)
        except ActionError as error:
            return types.CallToolResult(content=[_text(str(error))], is_error=True)
        try:
            while isinstance(event := await _with_heartbeat(ctx, line.events.get()), Asked):
                if line.call.dropped:
                    continue
                if ctx.protocol_version >= RESUMES_CALLS:
                    return self._park(line, event)
                event.answers.put(await _ask_now(ctx, event))
        except BaseException:
            self._board.drop(line.call)
            raise
        return self._deliver(line, event)

    def _begin(self, ctx: Context, params: types.CallToolRequestParams) -> _Line:
        url, instructions = self._tools[params.name].read(params.arguments or {})
        loop, events = asyncio.get_running_loop(), asyncio.Queue[Asked | ToolReply]()

        def post(event: Asked | ToolReply) -> None:
            with suppress(RuntimeError):  # the client has gone, and the loop with it
                loop.call_soon_threadsafe(events.put_nowait, event)

        line = _Line(ToolCall(params.name, url, instructions, _can_ask(ctx), self._seen, post), events)
        # A client does not say when it gives a question up. A new call is the only sign.
        for ticket in self._parked:
            loop.call_later(GRACE_S, partial(self._withdraw, ticket))
        self._open.append(line)
        self._board.submit(line.call)
        return line

    def _park(self, line: _Line, question: Asked) -> types.InputRequiredResult:
        """The step stays where it is, in the middle if need be, so resuming repeats nothing."""
        ticket, line.question = secrets.token_urlsafe(), question
        self._parked[ticket] = line
        form = types.ElicitRequestFormParams(message=_sendable(question.text), requested_schema=_NO_FIELDS)
        return types.InputRequiredResult(
            input_requests={"approval": types.ElicitRequest(params=form)}, request_state=ticket
        )

    def _resume(self, params: types.CallToolRequestParams) -> _Line:
        line, given = self._parked.get(params.request_state or ""), params.arguments or {}
        asked_for = params.name, *self._tools[params.name].read(given)
        if not (line and line.question) or asked_for != (
            line.call.tool,
            line.call.url,
            line.call.instructions,
        ):
            raise ActionError("This answer belongs to no open question, so nothing was done.")
        del self._parked[params.request_state or ""]
        line.question.answers.put(_answer_in((params.input_responses or {}).get("approval")))
        return line

    def _withdraw(self, ticket: str) -> None:
        if line := self._parked.get(ticket):
            self._board.drop(line.call)

    def _deliver(self, line: _Line, reply: ToolReply) -> types.CallToolResult:
        """With word of the calls whose replies never arrived, so that their steps are not given again."""
        missed = [each for each in self._open if each.call.dropped and each.call.reply and each is not line]
        self._open = [each for each in self._open if each is not line and each not in missed]
        for each in (line, *missed):
            each.call.heard_of = True
        news = [
            f"An earlier call of {each.call.tool} was given up. What came of it: {' / '.join(told)}"
            for each in missed
            if each.call.reply and (told := each.call.reply.told)
        ]
        self._seen = reply.page or self._seen
        content: list[types.ContentBlock] = [_text("\n".join([*news, *reply.told, reply.in_view]).strip())]
        if reply.picture:
            content.append(
                types.ImageContent(data=base64.b64encode(reply.picture).decode(), mime_type="image/png")
            )
        return types.CallToolResult(content=content, is_error=not reply.ok)


def _can_ask(ctx: Context) -> bool:
    """A client that names no kind of question takes forms."""
    kinds = (ctx.session.client_capabilities or types.ClientCapabilities()).elicitation
    return kinds is not None and (kinds.form is not None or kinds.url is None)


async def _ask_now(ctx: Context, question: Asked) -> Answer:
    with suppress(MCPError, ValueError):
        asking = ctx.session.elicit_form(_sendable(question.text), _NO_FIELDS, ctx.request_id)
        return _answer_in(await _with_heartbeat(ctx, asking))
    return "unanswered"


def _answer_in(response: object) -> Answer:
    return _ANSWERS.get(response.action if isinstance(response, types.ElicitResult) else "", "unanswered")


async def _with_heartbeat(ctx: Context, awaited: Awaitable[T]) -> T:
    """Many clients give a call more time for as long as it reports progress."""

    async def beat() -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_S)
            await ctx.session.report_progress(round(time.time()))

    beating = asyncio.create_task(beat())
    try:
        return await awaited
    finally:
        beating.cancel()


def _sendable(text: str) -> str:
    """A file's name or a page's text may hold half a surrogate pair, which UTF-8 cannot carry."""
    return text.encode(errors="backslashreplace").decode()


def _text(text: str) -> types.TextContent:
    return types.TextContent(text=_sendable(text))


async def _list_prompts(ctx: Context, params: object) -> types.ListPromptsResult:
    goal = types.PromptArgument(name="goal", description="What to do, in words.", required=True)
    return types.ListPromptsResult(
        prompts=[types.Prompt(name="rci", description=manual.METHOD_IN_BRIEF, arguments=[goal])]
    )


async def _get_prompt(ctx: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    goal = (params.arguments or {}).get("goal", "").strip()
    if params.name != "rci" or not goal:
        raise MCPError(types.INVALID_PARAMS, "the only prompt is `rci`, and it needs a `goal`")
    message = types.PromptMessage(role="user", content=_text(manual.METHOD.format(goal=goal)))
    return types.GetPromptResult(description=manual.METHOD_IN_BRIEF, messages=[message])
