"""Comparing text as it looks: a model types plain characters where a note has typographic ones."""

import re
import unicodedata
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from vault_runner.vault.syntax.lines import hunks, splice

_PLAIN = {
    "'": "‘’‚‛′ʼ",
    '"': "“”„‟″«»",
    "-": "‐‑‒–—―−",
    " ": "\xa0\u2002\u2003\u2007\u2009\u200a\u202f\u3000",
    "...": "…",
    "": "\xad\u200b\u200e\u200f\u2060\ufe0e\ufe0f\ufeff",
}
_TABLE = str.maketrans({char: plain for plain, chars in _PLAIN.items() for char in chars})
_PIECE = re.compile(r"\w+|\.\.\.|.", re.S)


def simplified(text: str) -> str:
    """`text` with plain quotes, dashes and spaces, no invisible marks, and accents decomposed."""
    return unicodedata.normalize("NFD", text.translate(_TABLE))


class LookAlikes:
    """The passages of `text` that read as `quoted` does, and edits to them."""

    def __init__(self, text: str, quoted: str) -> None:
        self._text, self._quoted = text, quoted
        self._offsets = _offsets(text)

    def places(self) -> Iterator[int]:
        text, wanted = simplified(self._text), simplified(self._quoted)
        place = text.find(wanted) if wanted else -1
        while place >= 0:
            ends = (place, place + len(wanted))
            if all(self._offsets[self._in_text(end)] == end for end in ends):  # whole characters
                yield place
            place = text.find(wanted, place + 1)

    def replace(self, place: int, new: str) -> str:
        """Make only the changes that turn `quoted` into `new`, so the rest keeps its spelling."""
        pieces = _PIECE.findall(self._quoted)
        starts = accumulate((len(simplified(piece)) for piece in pieces), initial=place)
        at = [self._in_text(start) for start in starts]
        changes = hunks(pieces, _PIECE.findall(new))
        return splice(self._text, [(at[c.start], at[c.end], "".join(c.lines)) for c in changes])

    def _in_text(self, simplified_offset: int) -> int:
        return bisect_right(self._offsets, simplified_offset) - 1


def _offsets(text: str) -> "array[int]":
    """Where each character of `text` starts in its simplified form."""
    widths = {char: len(simplified(char)) for char in set(text)}
    return array("l", accumulate(map(widths.__getitem__, text), initial=0))
