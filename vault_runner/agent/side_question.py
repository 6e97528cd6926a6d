"""A question about one short text, taught by examples, in a conversation of its own."""

import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

from vault_runner.agent.chooser import ModelChooser
from vault_runner.agent.conversation import Conversation, ModelReply


class SideQuestion(NamedTuple):
    role: str
    examples: Sequence[tuple[str, str]]
    """Texts, each with its right answer. A small model follows these where it ignores rules."""
    choices: Sequence[str] = ()
    """With none, the answer is any text."""


AskAside = Callable[[SideQuestion, str], Awaitable[str]]


async def ask_aside(model: ModelChooser, label: str, question: SideQuestion, text: str) -> str:
    """`label` names the text in the run's log."""
    (role, examples, choices), schema = question, None
    if choices:
        listed = json.dumps(choices, ensure_ascii=False)[1:-1]
        role += f' Reply with one JSON object, whose "answer" is one of {listed}.'
        examples = [(a, json.dumps({"answer": b}, ensure_ascii=False)) for a, b in examples]
        schema = {
            "type": "object",
            "properties": {"answer": {"type": "string", "enum": list(choices)}},
            "required": ["answer"],
            "additionalProperties": False,
        }
    reply = await ask_further(model, label, Conversation(role, text, examples=examples), schema)
    return str(reply.answer["answer"]) if choices else reply.text


async def ask_further(
    model: ModelChooser, label: str, conversation: Conversation, schema: dict[str, Any] | None
) -> ModelReply:
    """The conversation itself must say what shape the reply has."""
    reply = await model.ask(conversation, schema=schema, label=label, is_explained=True)
    model.call_log.log("model", f"{label}: answered a further question", reply.text)
    return reply
