"""The conversation: ask the model, run the tools that it calls, and ask again."""

import json
from collections.abc import Callable, Sequence
from typing import Protocol

from vault_runner.agent.chooser import ModelChooser
from vault_runner.agent.conversation import (
    MAX_IMAGES,
    Conversation,
    ModelReply,
    ToolCall,
    ToolResult,
    Turn,
    images_in,
)
from vault_runner.agent.faults import RunFailed
from vault_runner.agent.limits import Cap
from vault_runner.rows.text import MAX_RESULT_CHARS
from vault_runner.tools.toolbox import Toolbox

MAX_TURN_CHARS = 2 * MAX_RESULT_CHARS
"""For all of one turn's results together."""
_SHORT_RESULT_CHARS = 500
_NUDGE = "Your reply was empty. Do the task now, and give your answer as text."
_BAD_ARGUMENTS = (
    "The arguments were cut off or are not a JSON object, so nothing was done. "
    "Call the tool again, with shorter content if it was long."
)
_REPEATED = "You made this same call earlier in this turn. It was run once, and its result stands."
_NO_ROOM = "Not run: this turn's results are full. Ask again if you still need it."
_CUT = "\n[Cut off: this turn's results are full.]"
_TURNS_LEFT = {
    2: "[You have two turns left. Make any last tool calls now, and then answer.]",
    1: "[This is your last turn. Give your answer now, and say what is left undone.]",
}


class ToolEffects(Protocol):
    @property
    def final_answer(self) -> str | None:
        """Set by a tool that ends the run."""

    @property
    def has_acted(self) -> bool:
        """Whether the run has edited, sent or asked for anything."""


async def converse(
    conversation: Conversation,
    model: ModelChooser,
    toolbox: Toolbox,
    effects: ToolEffects,
    turns: Cap | None = None,
    label: str = "",
) -> str:
    """The model's answer. It is empty only if the run has acted instead.

    `turns` replaces the run's turn limit. `label` tells this conversation from others in the log.
    """
    turns, nudged, log = turns or model.meter.caps.turns, False, model.call_log.log
    await toolbox.leave_out_unneeded()
    number, whose = 0, f"{label}, turn" if label else "Turn"
    async with conversation.kept_open:
        while number < int(turns.value):
            name = f"{whose} {number + 1}"
            log("asking", f"{name}: waiting for the model")
            reply = await model.ask(conversation, toolbox.offered, label=name)
            number += not reply.continues_turn
            log("model", f"{whose} {number}: {_headline(reply)}", reply.text)
            if reply.calls:
                results = await _run_calls(reply.calls, toolbox, log)
                notice = _TURNS_LEFT.get(int(turns.value) - number, "")
                conversation.turns.append(Turn(reply, results, notice))
                if effects.final_answer is not None:
                    return effects.final_answer or reply.text
            elif reply.text or effects.has_acted:
                return reply.text
            elif nudged:
                raise RunFailed(
                    "The model gave an empty answer, twice.",
                    "Reword the task, or try another model.",
                )
            else:
                nudged = True
                conversation.turns.append(Turn(ModelReply("…"), notice=_NUDGE))
    raise turns.reached(f"limit of {turns.value:.0f} turns without an answer")


async def _run_calls(
    calls: Sequence[ToolCall], toolbox: Toolbox, log: Callable[[str, str, str], None]
) -> list[ToolResult]:
    """Each call is answered, in order. Once the results are full, reads are put off."""
    results: list[ToolResult] = []
    made, room = set(), MAX_TURN_CHARS
    for call in calls:
        identity = (call.name, json.dumps(call.arguments, sort_keys=True))
        images = sum(len(each.attachments) for each in results)
        if failed := call.arguments is None:
            text = _BAD_ARGUMENTS
        elif identity in made:
            text = _REPEATED
        elif (room < _SHORT_RESULT_CHARS or images >= MAX_IMAGES) and toolbox.only_reads(call.name):
            text = _NO_ROOM
        else:
            made.add(identity)
            text, failed = await toolbox.call(call.name, call.arguments or {})
            if len(text) > (most := max(room, _SHORT_RESULT_CHARS)):
                text = text[:most] + _CUT
        room -= len(text)
        shown = json.dumps(call.arguments, ensure_ascii=False)
        log(
            "tool failed" if failed else "tool",
            f"{call.name} {'(broken arguments)' if shown == 'null' else shown}",
            text,
        )
        text = f"Error: {text}" if failed else text  # the protocols have no other way to say it
        results.append(ToolResult(call, text, images_in([text])))
    return results


def _headline(reply: ModelReply) -> str:
    did = "called " + ", ".join(call.name for call in reply.calls) if reply.calls else "answered"
    tokens = f" ({reply.tokens.input:,} in, {reply.tokens.output:,} out)" if reply.tokens else ""
    return did + tokens
