"""How many tokens something holds, without the model's tokenizer. It errs on the high side."""

import json
import string
from collections.abc import Sequence

from vault_runner.agent.conversation import Attachment, Conversation, ModelReply, Turn
from vault_runner.agent.tool_definitions import ToolDefinitions
from vault_runner.tools.base import OfferedTool

_PER_MESSAGE = 8
_PER_ATTACHMENT = 1600
_LETTERS = string.ascii_letters.encode()
_DIGITS = string.digits.encode()
_BEYOND_ASCII = bytes(range(128, 256))


def text_tokens(text: str) -> int:
    """Dates, tables and other scripts take far more tokens than English of the same length."""
    rest, tokens = text.encode(errors="replace"), 0.0
    for kind, each in ((_LETTERS, 0.24), (b" ", 0.1), (_DIGITS, 0.9), (_BEYOND_ASCII, 0.35)):
        others = rest.translate(None, kind)
        tokens += (len(rest) - len(others)) * each
        rest = others
    return round(tokens + len(rest) * 0.6)


_TOOL_SIZES = ToolDefinitions(
    lambda tool: text_tokens(json.dumps(tool, ensure_ascii=False, default=dict))
)


def tools_tokens(tools: Sequence[OfferedTool]) -> int:
    return sum(_TOOL_SIZES.of(tools)) + 2 * _PER_MESSAGE * len(tools)


def reply_tokens(reply: ModelReply) -> int:
    calls = json.dumps([(call.name, call.arguments) for call in reply.calls], ensure_ascii=False)
    return text_tokens(reply.reasoning + reply.text + calls) + _PER_MESSAGE * len(reply.calls)


def message_tokens(text: str, attachments: Sequence[Attachment] = ()) -> int:
    return text_tokens(text) + _PER_ATTACHMENT * len(attachments) + _PER_MESSAGE


def turn_tokens(turn: Turn) -> int:
    # Reasoning that comes back encrypted shows only in the provider's count.
    written = max(reply_tokens(turn.reply), turn.reply.tokens.output if turn.reply.tokens else 0)
    results = sum(message_tokens(result.text, result.attachments) for result in turn.results)
    return written + results + message_tokens(turn.notice)


def task_tokens(conversation: Conversation) -> int:
    before = [conversation.system, *(text for each in conversation.examples for text in each)]
    task = message_tokens(conversation.task, conversation.attachments)
    return sum(map(message_tokens, before)) + task


def conversation_tokens(conversation: Conversation) -> int:
    return task_tokens(conversation) + sum(map(turn_tokens, conversation.turns))
