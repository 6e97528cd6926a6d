"""Editing a long note through a short one that reads the same where it matters.

Reading a note's Markdown takes time in step with its length. Most of a long log is lines that
open, close and name nothing, and an edit that only adds lines has no need to read them.
"""

import re
from collections.abc import Callable, Iterator

from vault_runner.vault.syntax.lines import difference
from vault_runner.vault.syntax.markdown import body_start

_LONG = 400
_MARKS = ("```", "~~~", "%%", "$$", "<", "-->")
"""What can open or close something that reaches over later lines."""
_HEADING_MARKS = ("# ", "#\t", "#\n", "--", "=")
# After a list item or a new paragraph at the margin, nothing of the lines above is still open.
_FRESH_START = re.compile(r"\n(?=[-*+] [^\W_]|[-*+] \[|\n[^\W\d_])")
_BLANK = re.compile(r"\n[ \t>]*\n")
_TAILS = (100, 1_000, 20_000)
"""How far above a mark a fresh start is looked for."""


def added_in_short(text: str, edit: Callable[[str], str], with_headings: bool) -> str:
    """`edit(text)`, for an edit that adds lines at the end of the note or of a section."""
    gaps = list(_plain_stretches(text, with_headings))
    starts = [0, *(end for _, end in gaps)]
    ends = [*(start for start, _ in gaps), len(text)]
    short = "".join(text[start:end] for start, end in zip(starts, ends, strict=True))
    change = difference(short, edit(short))
    at = change.start
    for start, end in gaps:
        at += end - start if start < at else 0
    return change._replace(start=at).apply(text)


def _plain_stretches(text: str, with_headings: bool) -> Iterator[tuple[int, int]]:
    """Stretches of whole lines that can be left out, in order."""
    marks = (*_MARKS, *(_HEADING_MARKS if with_headings else ()))
    ahead = {mark: -1 for mark in marks if mark[0] in text}
    position = body_start(text)
    while position + _LONG < len(text):
        for mark, at in ahead.items():
            if at < position:
                ahead[mark] = at if (at := text.find(mark, position)) >= 0 else len(text)
        limit = min(ahead.values(), default=len(text))
        if limit - position > _LONG and (stretch := _inside(text, position, limit)):
            yield stretch
        position = limit + 1


def _inside(text: str, start: int, limit: int) -> tuple[int, int] | None:
    """From below one fresh start up to another, between two marks."""
    # The mark's line and the one above may be a heading, and the block before that has to stay.
    for _ in range(2):
        limit = max(start, text.rfind("\n", start, limit))
    ends = (_FRESH_START.search(text, max(start, limit - tail), limit) for tail in _TAILS)
    last = next(filter(None, ends), None)
    # A blank line ends an HTML block and parts two marks, so below a mark the first one stays.
    blank = last and start > body_start(text) and _BLANK.search(text, start, last.end())
    first = _FRESH_START.search(text, blank.start() if blank else start, limit)
    if not (first and last):
        return None
    begin = text.find("\n", first.end() + 1) + 1
    return (begin, last.end()) if 0 < begin < last.end() else None
