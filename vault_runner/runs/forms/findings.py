"""The field that answers from passages. Code finds each quote, and it is code that cites."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from vault_runner.agent.prompt import tagged
from vault_runner.rows.rows import Row, Rows
from vault_runner.rows.text import for_note
from vault_runner.runs.execute.unsourced import unsourced_figures
from vault_runner.runs.forms.fields import AskAgain, FormField, Subject, object_of
from vault_runner.vault.index.query import UNSPACED, fold

_MOST_FINDINGS = 8
_QUOTED_SHARE = 0.8
_FINDING = object_of({"quote": {"type": "string"}, "says": {"type": "string"}})
_HELPS = (
    'Does this line help to answer the question? Reply with one JSON object: "answer" is "yes" or '
    '"no".'
)
_VERDICT = object_of({"answer": {"type": "string", "enum": ["yes", "no"]}})
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")


def findings_field(
    name: str, ask: str, subject: Subject, remark: Callable[[str], None]
) -> FormField:
    async def confirm(answer: Any, ask_again: AskAgain) -> list[dict[str, str]]:
        """A small model quotes from every passage, but judges a single sentence well."""
        kept = []
        for each in answer or ():
            source = _source_of(each["quote"], subject.passages)
            if not (ask and source) or await _answers(ask, source[1], ask_again):
                kept.append(each)
            else:
                remark(f"Left out of {name}, as the model judged it no answer: “{source[1]}”")
        return kept

    def checked(answer: Any) -> Rows:
        found, dropped = dict[tuple[str, str], Row](), 0
        for each in answer or ():
            if not (source := _source_of(each["quote"], subject.passages)):
                dropped += 1
                continue
            link, quote, passage = source
            says = " ".join(each["says"].split())
            says = "" if "[[" in says or unsourced_figures(says, passage) else says
            found.setdefault((link, quote), {"says": says, "quote": quote, "link": link})
        if dropped:
            remark(f"Dropped from {name}: {dropped} whose quote is in none of the passages.")
        empty = "Nothing that was found answers this."
        return Rows(
            list(found.values()), name, line=_line, fields=["says", "quote", "link"], empty=empty
        )

    question = (
        f"a list of the sentences that answer {f'this: {ask}' if ask else 'the question'}"
        ' (empty if none does). In each, "quote" is the sentence, copied exactly, and "says" is '
        "the answer that it gives, in a few words"
    )
    schema = {"type": ["array", "null"], "items": _FINDING, "maxItems": _MOST_FINDINGS}
    return FormField(name, schema, question, for_note, confirm=confirm, value=checked)


async def _answers(question: str, quote: str, ask: AskAgain) -> bool:
    said = await ask(f"{_HELPS}\n\nQuestion: {question}\n\n{tagged('note', quote)}", _VERDICT)
    return bool(said["answer"] == "yes")


def is_quoted_from(quote: str, text: str) -> bool:
    """Whether `text` has these words in a row, whatever their case and punctuation."""
    words = " ".join(_words(quote))
    edge = "" if UNSPACED.search(words) else " "
    return bool(words) and f"{edge}{words}{edge}" in f" {' '.join(_words(text))} "


def _source_of(quote: str, passages: Sequence[tuple[str, str]]) -> tuple[str, str, str] | None:
    """The link, the passage's own words, and the passage. A model may slip as it copies."""
    if len(words := _words(quote)) < 2:
        return None
    for link, passage in passages:
        if is_quoted_from(quote, passage):
            return link, " ".join(quote.split()), passage
    shares = [
        (sum(word in own for word in words) / len(words), -len(own), link, sentence, passage)
        for link, passage in passages
        for sentence in SENTENCE_END.split(passage)
        if (own := set(_words(sentence)))
    ]
    share, _, link, sentence, passage = max(shares, default=(0, 0, "", "", ""))
    return (link, " ".join(sentence.split()), passage) if share >= _QUOTED_SHARE else None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text))


def _line(row: Row, _: bool) -> str:
    is_retold = row["says"] and _words(row["says"]) != _words(row["quote"])
    before = f"{row['says'].rstrip('.')}: " if is_retold else ""
    return f"- {before}“{row['quote']}” {row['link']}".rstrip()
