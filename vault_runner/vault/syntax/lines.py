"""Line diffs, and converting between plain text (LF, no BOM) and a file's own line ends."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

BOM = "\ufeff"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_MAX_PAIRS = 40_000
_MAX_DEPTH = 4
_STRIDE = 65_536


class Hunk(NamedTuple):
    """Lines `start` up to `end` of the old text give way to `lines`."""

    start: int
    end: int
    lines: tuple[str, ...]


class Splice(NamedTuple):
    """At the offset `start`, the whole lines `old` give way to `new`."""

    start: int
    old: str
    new: str

    def apply(self, text: str) -> str:
        return text[: self.start] + self.new + text[self.start + len(self.old) :]


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike in `str.splitlines`, only LF ends a line."""
    return _LINE.findall(text)


def plain(text: str) -> str:
    text = text.removeprefix(BOM)
    return text.replace("\r\n", "\n") if "\r" in text else text  # one character is found faster


def restyle(original: str, edited: str) -> str:
    """Plain `edited`, with the BOM of `original`. Each line that stayed keeps its own end."""
    bom = BOM if original.startswith(BOM) else ""
    if "\r" not in original:
        return bom + edited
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


def difference(old: str, new: str) -> Splice:
    """The one stretch of lines outside which the texts are equal. It does not split them."""
    most = min(len(old), len(new))
    head = _agreeing(most, lambda a, b: old[a:b] == new[a:b])
    head = old.rfind("\n", 0, head) + 1
    m, n = len(old), len(new)
    tail = _agreeing(most - head, lambda a, b: old[m - b : m - a] == new[n - b : n - a])
    if not all(len(text) - tail == head or text[-tail - 1] == "\n" for text in (old, new)):
        tail = m - (old.find("\n", m - tail) + 1 or m)
    return Splice(head, old[head : m - tail], new[head : n - tail])


def around_difference(old: str, new: str, margin: int) -> tuple[str, str]:
    """Both texts, without the lines that are over `margin` characters from where they differ."""
    start, removed, _ = difference(old, new)
    first = old.rfind("\n", 0, max(start - margin, 0)) + 1
    tail = len(old) - (old.find("\n", start + len(removed) + margin) + 1 or len(old))
    return old[first : len(old) - tail], new[first : len(new) - tail]


def _agreeing(most: int, agree: Callable[[int, int], bool]) -> int:
    """How many of the first `most` places agree, given a test of any range of them."""
    count, stride = 0, _STRIDE
    while stride:
        if count + stride <= most and agree(count, count + stride):
            count += stride
        else:
            stride //= 2
    return count


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """The line replacements that turn `old` into `new`, in order."""
    return list(_hunks(old, new, 0, _MAX_DEPTH))


def _hunks(old: Sequence[str], new: Sequence[str], offset: int, depth: int) -> Iterator[Hunk]:
    # difflib is quadratic, so long texts are first cut at lines that both hold (patience diff).
    # That can make a hunk larger than it need be, but never wrong.
    shortest = min(len(old), len(new))
    head = next((i for i in range(shortest) if old[i] != new[i]), shortest)
    tail = next((i for i in range(shortest - head) if old[-1 - i] != new[-1 - i]), shortest - head)
    old, new, offset = old[head : len(old) - tail], new[head : len(new) - tail], offset + head
    if not old and not new:
        return
    if 1 < len(old) * len(new) <= _MAX_PAIRS:
        for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if tag != "equal":
                yield Hunk(offset + a, offset + b, tuple(new[c:d]))
    elif depth and len(old) * len(new) > 1 and (anchors := _anchors(old, new)):
        a = c = 0
        for b, d in (*anchors, (len(old), len(new))):
            if a < b or c < d:
                yield from _hunks(old[a:b], new[c:d], offset + a, depth - 1)
            a, c = b + 1, d + 1
    else:
        yield Hunk(offset, offset + len(old), tuple(new))


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest run of equal lines in the same order: unique ones, or else repeats by turn."""
    in_old, in_new = Counter(old), Counter(new)
    usable = {line for line, n in in_old.items() if n == 1 == in_new[line]}
    usable = usable or in_old.keys() & in_new.keys()
    places: dict[str, list[int]] = {}
    for at in reversed(range(len(new))):
        if new[at] in usable:
            places.setdefault(new[at], []).append(at)
    pairs = [(at, places[line].pop()) for at, line in enumerate(old) if places.get(line)]
    ends: list[int] = []  # for each length, the lowest place in `new` at which a run ends
    lengths = []
    for _, at in pairs:
        lengths.append(length := bisect_left(ends, at))
        ends[length : length + 1] = [at]
    run: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(run) - 1:
            run.append(pair)
    return run[::-1]
