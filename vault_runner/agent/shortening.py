"""Making a conversation fit a model's context. The task is never touched."""

from vault_runner.agent.conversation import Conversation, ToolResult
from vault_runner.agent.token_estimate import message_tokens, text_tokens, turn_tokens

_DROPPED = "[This result was dropped to fit the context window. Ask for less of it.]"
_CUT = "\n[The rest was cut to fit the context window. Ask for less of it.]"
_WORTH_KEEPING = 40
"""A result of fewer tokens is no longer than the words that would replace it."""


def shorten(conversation: Conversation, tokens: int) -> bool:
    """Take out about `tokens`, the oldest first. False if there was nothing to take out.

    Old results go first, then the end of the newest ones, then whole turns other than the last.
    """
    turns, wanted = conversation.turns, tokens
    for turn in turns[:-1]:
        for result in turn.results:
            if tokens > 0:
                tokens -= _cut(result, 0)
    newest = turns[-1].results if turns else []
    for result in reversed(newest):
        if tokens > 0:
            tokens -= _cut(result, text_tokens(result.text) - tokens - text_tokens(_CUT) - 1)
    while tokens > 0 and len(turns) > 1:
        tokens -= turn_tokens(turns.pop(0))
    conversation.was_shortened |= tokens < wanted
    return tokens < wanted


def _cut(result: ToolResult, keep: int) -> int:
    """Leave at most `keep` tokens of a result, and give the number saved."""
    before = message_tokens(result.text, result.attachments)
    if before <= _WORTH_KEEPING:
        return 0
    text = result.text.removesuffix(_CUT) if keep >= _WORTH_KEEPING else ""
    while text and (size := text_tokens(text)) > keep:
        text = text[: len(text) * keep // size]
    result.text, result.attachments = text + _CUT if text else _DROPPED, ()
    return before - message_tokens(result.text)
