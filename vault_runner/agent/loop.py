"""The conversation: ask the model, run the tools that it calls, and ask again."""

import json
from typing import Protocol

from vault_runner.agent.faults import ContextOverflow, RunFailed
from vault_runner.agent.metered_model import MeteredModel
from vault_runner.agent.models.chat_completions import Message, ModelReply, ToolCall
from vault_runner.tools.toolbox import Toolbox

_NUDGE = "Your reply was empty. Do the task now, and give your answer as text."
_DROPPED = "[This result was dropped to fit the context window. Ask for less of it.]"
_BAD_ARGUMENTS = (
    "Error: the arguments were cut off or are not a JSON object, so nothing was done. "
    "Call the tool again, with shorter content if it was long."
)


class Progress(Protocol):
    @property
    def final_answer(self) -> str | None:
        """Set by a tool that ends the run."""

    @property
    def has_acted(self) -> bool:
        """Whether the run has edited, sent or asked for anything."""


async def converse(
    messages: list[Message], model: MeteredModel, toolbox: Toolbox, progress: Progress
) -> str:
    """The model's answer. It is empty only if the run has acted instead."""
    turns, nudged = model.meter.caps.turns, False
    for turn in range(1, int(turns.value) + 1):
        model.call_log.log("asking", f"Turn {turn}: waiting for the model")
        reply = await _ask_within_context(messages, model, toolbox)
        model.call_log.log("model", _headline(turn, reply), reply.text)
        if reply.calls:
            messages.append(reply.message)
            for call in reply.calls:
                result = await _answer(call, model, toolbox)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
            if progress.final_answer is not None:
                return progress.final_answer or reply.text
            continue
        _refuse_unfinished(reply)
        if reply.text or progress.has_acted:
            return reply.text
        if nudged:
            raise RunFailed(
                "The model gave an empty answer, twice.", "Reword the task, or try another model."
            )
        nudged = True
        messages += [{"role": "assistant", "content": "…"}, {"role": "user", "content": _NUDGE}]
    raise turns.reached(f"limit of {turns.value:.0f} turns without an answer")


async def _ask_within_context(
    messages: list[Message], model: MeteredModel, toolbox: Toolbox
) -> ModelReply:
    while True:
        try:
            return await model.ask(messages, toolbox.offered)
        except ContextOverflow:
            results = [m for m in messages if m["role"] == "tool" and m["content"] != _DROPPED]
            if not results:
                raise
            older = results[: (len(results) + 1) // 2]
            for message in older:
                message["content"] = _DROPPED
            model.call_log.log("context", f"Context full: dropped {len(older)} old tool result(s)")


async def _answer(call: ToolCall, model: MeteredModel, toolbox: Toolbox) -> str:
    if call.arguments is None:
        result, shown = _BAD_ARGUMENTS, "(broken arguments)"
    else:
        result = await toolbox.call(call.name, call.arguments)
        shown = json.dumps(call.arguments, ensure_ascii=False)
    model.call_log.log("tool", f"{call.name} {shown}", result)
    return result


def _refuse_unfinished(reply: ModelReply) -> None:
    if reply.finish_reason == "length":
        raise RunFailed(
            "The answer was cut off at the model's output limit.",
            "Ask for a shorter answer, or choose a model with a larger limit.",
            partial=reply.text,
        )
    if reply.finish_reason in ("content_filter", "error"):
        raise RunFailed(
            f"The provider broke off the answer ({reply.finish_reason}).",
            "Reword the task, or try another model.",
            partial=reply.text,
        )


def _headline(turn: int, reply: ModelReply) -> str:
    did = "called " + ", ".join(call.name for call in reply.calls) if reply.calls else "answered"
    tokens = f" ({reply.tokens.input:,} in, {reply.tokens.output:,} out)" if reply.tokens else ""
    return f"Turn {turn}: {did}{tokens}"
