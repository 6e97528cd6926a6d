"""Line diffs, and converting between plain text (LF, no BOM) and a file's own line ends."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

BOM = "\ufeff"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_MAX_PAIRS = 50_000


class Hunk(NamedTuple):
    """Lines `start` up to `end` of the old text give way to `lines`."""

    start: int
    end: int
    lines: tuple[str, ...]


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike in `str.splitlines`, only LF ends a line."""
    return _LINE.findall(text)


def plain(text: str) -> str:
    return text.removeprefix(BOM).replace("\r\n", "\n")


def restyle(original: str, edited: str) -> str:
    """Plain `edited`, with the BOM of `original`. Each line that stayed keeps its own end."""
    bom = BOM if original.startswith(BOM) else ""
    crlf, total = original.count("\r\n"), original.count("\n")
    end = "\r\n" if crlf * 2 > total else "\n"
    if crlf in (0, total):
        return bom + edited.replace("\n", end)
    lines = split_lines(original.removeprefix(BOM))
    for hunk in reversed(hunks(split_lines(plain(original)), split_lines(edited))):
        lines[hunk.start : hunk.end] = [line.replace("\n", end) for line in hunk.lines]
    return bom + "".join(lines)


def splice(text: str, edits: Sequence[tuple[int, int, str]]) -> str:
    """`text` with each (start, end, replacement) made. The spans must not overlap."""
    parts, done = [], 0
    for start, end, replacement in sorted(edits):
        parts += [text[done:start], replacement]
        done = end
    return "".join(parts) + text[done:]


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """The line replacements that turn `old` into `new`, in order."""
    shortest = min(len(old), len(new))
    head = next((i for i in range(shortest) if old[i] != new[i]), shortest)
    tail = next((i for i in range(shortest - head) if old[-1 - i] != new[-1 - i]), shortest - head)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    return [
        Hunk(head + start, head + end, tuple(new[new_start:new_end]))
        for start, end, new_start, new_end in _differences(old, new)
    ]


def _differences(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    # difflib is quadratic in repeated lines. Past a budget, only rare lines anchor the match,
    # which can make a hunk larger than it need be, but never wrong.
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    places: dict[str, list[int]] = matcher.b2j  # type: ignore[attr-defined]
    if sum(len(places.get(line, ())) for line in old) > _MAX_PAIRS:
        for line in [line for line, found in places.items() if len(found) > 1]:
            del places[line]
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            yield start, end, new_start, new_end
