"""The field that answers from passages. Code finds each quote, and it is code that cites.

Shown many passages at once, a small model quotes from all or from none. Shown one, it tells well
whether that answers the question. So each is read by itself, and only then quoted from.
"""

import re
from collections.abc import Callable, Sequence
from math import ceil
from typing import Any

from vault_runner.agent.prompt import tagged
from vault_runner.rows.rows import Row, Rows
from vault_runner.rows.text import for_note
from vault_runner.runs.execute.unsourced import unsourced_figures
from vault_runner.runs.forms.fields import (
    FormField,
    FurtherQuestions,
    Passage,
    Subject,
    listed,
    object_of,
)
from vault_runner.runs.forms.quotes import QUOTED_SHARE, nearest, words_of

_MOST_READINGS = 10
"""More passages than this are read several at a time."""
_QUOTES_FROM_A_PASSAGE = 3
_MOST_QUOTES = 8
_RETOLD_SHARE = 0.5
"""A small model may retell where it should quote. The sentence that it means is then given."""
_WANTS_YES_OR_NO = re.compile(
    r"(?:am|is|are|was|were|do|does|did|has|have|had|can|could|will|would|should|must)\b", re.I
)
_ANSWER = (
    "Reply with one JSON object:\n"
    '- "answer": the answer that the note gives, in one short sentence.\n'
    '- "quotes": the sentences of the note that give it, copied exactly.'
)


def findings_field(
    name: str, ask: str, subject: Subject, remark: Callable[[str], None]
) -> FormField:
    """With no `ask`, the job's prompt is the question."""

    async def read(passages: Sequence[Passage], further: FurtherQuestions) -> list[Row]:
        shown = [tagged("note", each.text, title=each.link.strip("[]")) for each in passages]
        if not await _is_answered(shown, ask, further):
            return []
        most = min(_QUOTES_FROM_A_PASSAGE * len(passages), _MOST_QUOTES)
        quotes = {"type": "array", "items": {"type": "string"}, "maxItems": most}
        schema = object_of({"answer": {"type": "string"}, "quotes": quotes})
        given = await further.about(shown, _asking(ask, _ANSWER), schema)
        found, says = list[Row](), " ".join(given["answer"].split())
        for quote in given["quotes"]:
            matches = ((nearest(quote, each.text), each) for each in passages)
            (share, own_words), passage = max(matches, key=lambda match: match[0][0])
            if share < _RETOLD_SHARE:
                remark(f"Dropped from {name}, as no passage has it: “{quote}”")
                continue
            is_said = not found and share >= QUOTED_SHARE and _is_borne_out(says, passage.text, ask)
            found.append({"says": says * is_said, "quote": own_words, "link": passage.link})
        return found

    async def read_all(_: Any, further: FurtherQuestions) -> list[Row]:
        passages, found = subject.passages, dict[tuple[str, ...], Row]()
        at_once = ceil(len(passages) / _MOST_READINGS) or 1
        for start in range(0, len(passages), at_once):
            for row in await read(passages[start : start + at_once], further):
                found.setdefault((row["link"], *words_of(row["quote"])), row)
        return list(found.values())

    def as_rows(found: list[Row]) -> Rows:
        empty = "Nothing that was found answers this."
        return Rows(found, name, line=_line, fields=["says", "quote", "link"], empty=empty)

    return FormField(name, {}, "", for_note, confirm=read_all, is_asked=False, value=as_rows)


async def _is_answered(shown: list[str], ask: str, further: FurtherQuestions) -> bool:
    """If a note's answer is no, a small model says that it has none. So that is asked directly."""
    if _WANTS_YES_OR_NO.match(ask):
        key, choices, silent = "answer", ["not stated", "yes", "no"], "not stated"
        asked, among = "Go by the note alone.", f"one of {listed(choices)}"
    else:
        key, choices, silent = "note_answers_it", ["yes", "no"], "no"
        asked, among = "Does the note answer this question?", '"yes" or "no"'
    asked += f' Reply with one JSON object, whose "{key}" is {among}.'
    schema = object_of({key: {"type": "string", "enum": choices}})
    return bool((await further.about(shown, _asking(ask, asked), schema))[key] != silent)


def _asking(ask: str, how: str) -> str:
    return f"Question: {ask}\n\n{how}" if ask else how


def _is_borne_out(says: str, passage: str, question: str) -> bool:
    """Where a passage is silent, a small model makes up an answer in the question's words."""
    said, asked, shown = (
        {w[:5] for w in words_of(t) if len(w) > 4} for t in (says, question, passage)
    )
    return not ("[[" in says or unsourced_figures(says, passage) or (said & asked) - shown)


def _line(row: Row, _: bool) -> str:
    is_retold = row["says"] and words_of(row["says"]) != words_of(row["quote"])
    before = f"{row['says'].rstrip('.')}: " if is_retold else ""
    return f"- {before}“{row['quote']}” {row['link']}".rstrip()
