"""Telling which new notes are missing ones under another path."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

_ALIKE = 0.7
_ALIKE_WITH_ONE_NAME = 0.3
_MAX_PAIRS = 100_000


def find_moves(missing: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    """For each new path that is a missing note, the path that it had. Both map paths to texts.

    A note has moved if its text is the same, or most of its lines are. Fewer are enough when it
    keeps its name. An empty note can be told by its name alone.
    """
    moves: dict[str, str] = {}
    left = dict(missing)
    for key in (lambda path, text: (_name(path), text), lambda path, text: text.strip() or path):
        waiting = defaultdict(list)
        for path, text in left.items():
            waiting[key(path, text)].append(path)
        for path, text in new.items():
            if path not in moves and (same := waiting.get(key(path, text))):
                moves[path] = same.pop()
                del left[moves[path]]
    unmatched = [path for path in new if path not in moves]
    named = defaultdict(list)
    for path in left:
        named[_name(path)].append(path)
    try_all = len(unmatched) * len(left) <= _MAX_PAIRS
    lines = cache(lambda text: {line.strip() for line in text.split("\n")})
    pairs = [
        (share, path, old)
        for path in unmatched
        for old in (left if try_all else named[_name(path)][:20])
        if (share := _shared(lines(new[path]), lines(left[old])))
        >= (_ALIKE_WITH_ONE_NAME if _name(path) == _name(old) else _ALIKE)
    ]
    for _, path, old in sorted(pairs, reverse=True):
        if path not in moves and left.pop(old, None) is not None:
            moves[path] = old
    return moves


def _name(path: str) -> str:
    return posixpath.basename(path)


def _shared(one: set[str], other: set[str]) -> float:
    """The share of the two notes' characters that is in lines which both have."""
    return 2 * sum(map(len, one & other)) / (sum(map(len, one)) + sum(map(len, other)) or 1)
