"""The field that answers from passages. Code finds each quote, and it is code that cites."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from vault_runner.agent.side_question import AskAside, SideQuestion
from vault_runner.rows.rows import Row, Rows
from vault_runner.rows.text import for_note
from vault_runner.runs.execute.unsourced import unsourced_figures
from vault_runner.runs.forms.fields import FormField, Subject, object_of
from vault_runner.vault.index.query import UNSPACED, fold

_MOST_FINDINGS = 8
QUOTED_SHARE = 0.8
_RETOLD_SHARE = 0.5
"""A small model may retell where it should quote. The sentence that it means is then judged."""
_FINDING = object_of({"quote": {"type": "string"}, "says": {"type": "string"}})
_LINK_TARGET = re.compile(r"(?<=\])\([^\s()]*(?:\([^\s()]*\)[^\s()]*)?\)|(?<=\[\[)[^\[\]|]*\|")
_ASKED = "Question: {}\nLine: {}"
_HELPS = SideQuestion(
    "Judge whether a line from someone's notes is relevant to their question.",
    [
        (_ASKED.format(question, line), "relevant" if helps else "off topic")
        for question, line, helps in (
            ("What broke?", "The glaze cracked as it cooled.", True),
            ("What costs extra?", "You can export a page from the menu.", False),
            ("How do I sleep better?", "Dims the screen and mutes alerts after ten.", True),
            ("What delayed us?", "The van has room for six boxes.", False),
            ("Which imports failed?", "ledger.csv: unexpected end of file", True),
            ("What gave me trouble?", "Run make to build the site.", False),
            ("How can I save money?", "Trains are half the price if booked a month ahead.", True),
        )
    ],
    ("relevant", "off topic"),
)
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")


def findings_field(
    name: str, ask: str, subject: Subject, remark: Callable[[str], None]
) -> FormField:
    async def confirm(answer: Any, ask_again: AskAside) -> list[Row]:
        """A small model quotes from every passage, but judges a single sentence well."""
        found, dropped = dict[tuple[str, str], Row](), 0
        for each in answer or ():
            exact = _source_of(each["quote"], subject.passages)
            if not (
                source := exact
                or (ask and _nearest(each["quote"], subject.passages, _RETOLD_SHARE))
            ):
                dropped += 1
                continue
            link, quote, passage = source
            if ask and await ask_again(_HELPS, _ASKED.format(ask, quote)) != "relevant":
                remark(f"Left out of {name}, as the model judged it no answer: “{quote}”")
                continue
            says = " ".join(each["says"].split())
            says = says if exact and _is_borne_out(says, passage, ask) else ""
            found.setdefault((link, quote), {"says": says, "quote": quote, "link": link})
        if dropped:
            remark(f"Dropped from {name}: {dropped} whose quote is in none of the passages.")
        return list(found.values())

    def as_rows(found: list[Row]) -> Rows:
        empty = "Nothing that was found answers this."
        return Rows(found, name, line=_line, fields=["says", "quote", "link"], empty=empty)

    question = (
        f"a list of the sentences that answer {f'this: {ask}' if ask else 'the question'}"
        ' (empty if none does). In each, "quote" is the sentence, copied exactly, and "says" is '
        "the answer that it gives, in a few words"
    )
    schema = {"type": "array", "items": _FINDING, "maxItems": _MOST_FINDINGS, "default": []}
    return FormField(name, schema, question, for_note, confirm=confirm, value=as_rows)


def is_quoted_from(quote: str, text: str) -> bool:
    """Whether `text` has these words in a row, whatever their case and punctuation."""
    words = " ".join(_words(quote))
    edge = "" if UNSPACED.search(words) else " "
    return bool(words) and f"{edge}{words}{edge}" in f" {' '.join(_words(text))} "


def _is_borne_out(says: str, passage: str, question: str) -> bool:
    """Where a passage is silent, a small model makes up an answer in the question's words."""
    said, asked, shown = (
        {w[:5] for w in _words(t) if len(w) > 4} for t in (says, question, passage)
    )
    return not ("[[" in says or unsourced_figures(says, passage) or (said & asked) - shown)


def _source_of(quote: str, passages: Sequence[tuple[str, str]]) -> tuple[str, str, str] | None:
    """The link, the passage's own words, and the passage. A model may slip as it copies."""
    if len(_words(quote)) < 2:
        return None
    for link, passage in passages:
        if is_quoted_from(quote, passage):
            return link, " ".join(quote.split()), passage
    return _nearest(quote, passages, QUOTED_SHARE)


def _nearest(
    quote: str, passages: Sequence[tuple[str, str]], least_share: float
) -> tuple[str, str, str] | None:
    words = _words(quote)
    shares = [
        (sum(word in own for word in words) / len(words), -len(own), link, sentence, passage)
        for link, passage in passages
        for sentence in _one_or_two_sentences(passage)
        if len(words) > 1 and (own := set(_words(sentence)))
    ]
    share, _, link, sentence, passage = max(shares, default=(0, 0, "", "", ""))
    return (link, " ".join(sentence.split()), passage) if share >= least_share else None


def _one_or_two_sentences(passage: str) -> list[str]:
    sentences = SENTENCE_END.split(passage)
    return [*sentences, *map(" ".join, pairwise(sentences))]


def _words(text: str) -> list[str]:
    """A model copies a link's text, and leaves its address out."""
    return re.findall(r"[^\W_]+", fold(_LINK_TARGET.sub("", text)))


def _line(row: Row, _: bool) -> str:
    is_retold = row["says"] and _words(row["says"]) != _words(row["quote"])
    before = f"{row['says'].rstrip('.')}: " if is_retold else ""
    return f"- {before}“{row['quote']}” {row['link']}".rstrip()
