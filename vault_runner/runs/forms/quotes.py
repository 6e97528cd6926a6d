"""Finding in a text what a model says that it copied from there."""

import re
from itertools import pairwise

from vault_runner.vault.index.query import UNSPACED, fold

QUOTED_SHARE = 0.8
"""With this share of its words right, a quote is a copy with slips. With fewer, it is retold."""
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_LINK_TARGET = re.compile(r"(?<=\])\([^\s()]*(?:\([^\s()]*\)[^\s()]*)?\)|(?<=\[\[)[^\[\]|]*\|")


def words_of(text: str) -> list[str]:
    """A model copies a link's text, and leaves its address out."""
    return re.findall(r"[^\W_]+", fold(_LINK_TARGET.sub("", text)))


def is_quoted_from(quote: str, text: str) -> bool:
    """Whether `text` has these words in a row, whatever their case and punctuation."""
    words = " ".join(words_of(quote))
    edge = "" if UNSPACED.search(words) else " "
    return bool(words) and f"{edge}{words}{edge}" in f" {' '.join(words_of(text))} "


def nearest(quote: str, text: str) -> tuple[float, str]:
    """The share of the quote's words that the best one or two sentences have, and those."""
    if len(words := words_of(quote)) < 2:
        return 0, ""
    if is_quoted_from(quote, text):
        return 1, " ".join(quote.split())
    sentences = SENTENCE_END.split(text)
    shares = [
        (sum(word in own for word in words) / len(words), -len(own), each)
        for each in (*sentences, *map(" ".join, pairwise(sentences)))
        if (own := set(words_of(each)))
    ]
    share, _, found = max(shares, default=(0, 0, ""))
    return share, " ".join(found.split())
