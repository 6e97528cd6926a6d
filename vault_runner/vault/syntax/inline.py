"""What is not Markdown inside a paragraph: code, comments, math and HTML tags."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from vault_runner.vault.syntax.blocks import HTML_TAG

Span = tuple[int, int, bool]
"""A start, an end, and whether it is Markdown that is only hidden, as a comment is."""

# Escapes, wikilinks and addresses are matched only to pass over them: a `$` there is no math.
_TOKEN = re.compile(
    rf"""\\. | \[\[[^\[\]\n`]*+\]\] | \]\((?:<[^<>\n`]*+>|[^\s()`]*+) | ://[^\s<>`\])]*+
      | `+(?P<ticks>) | %%(?P<percent>) | <!--(?P<arrow>) | \$\$(?P<dollars>)
      | \$(?!\s)(?:[^$\\\n`]|\\.)++(?<!\s)\$(?!\d)(?P<whole>) | {HTML_TAG}(?P<tag>)""",
    re.X,
)
_CODE_TOKEN = re.compile(r"\\.|`+(?P<ticks>)")
_TICKS = re.compile(r"`+")
_CLOSERS = {"percent": "%%", "arrow": "-->", "dollars": "$$"}


def inline_spans(text: str, start: int, end: int, only_code: bool = False) -> Iterator[Span]:
    """The spans of `text[start:end]`, in order. Whichever opens first holds the others."""
    search = (_CODE_TOKEN if only_code else _TOKEN).search
    runs: dict[int, list[int]] = {}
    never_closed = set()
    position = start
    while token := search(text, position, end):
        name, position = token.lastgroup, token.end()
        if name == "ticks":
            runs = runs or _tick_runs(text, start, end)
            ends = runs.get(len(token[0]), [])
            place = bisect_left(ends, position + 1)
            if place < len(ends):
                position = ends[place]
                yield token.start(), position, False
        elif name in _CLOSERS:
            closing = -1 if name in never_closed else text.find(_CLOSERS[name], position, end)
            if closing < 0:
                never_closed.add(name)
            else:
                position = closing + len(_CLOSERS[name])
                yield token.start(), position, name != "dollars"
        elif name:
            yield token.start(), position, False


def _tick_runs(text: str, start: int, end: int) -> dict[int, list[int]]:
    """Where the runs of backticks end, by their length."""
    runs: dict[int, list[int]] = {}
    for run in _TICKS.finditer(text, start, end):
        runs.setdefault(len(run[0]), []).append(run.end())
    return runs
