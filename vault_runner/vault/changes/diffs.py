"""Diffs for people to read, with LF line ends whatever the notes have."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from vault_runner.vault.changes.actions import Change
from vault_runner.vault.syntax.lines import Hunk, difference, hunks, plain, split_lines

_CONTEXT = 3
_WORD = re.compile(r"\w+|\s+|.", re.S)
# Characters that would end a line, steer a terminal, reorder the text or not show at all.
_UNSEEN = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
_HEADER = re.compile(r"^--- (?:a/(.*)|/dev/null)\n\+\+\+ (?:b/(.*)|/dev/null)\n", re.M)
_HUNK = re.compile(r"^@@ .*", re.M)
_LONG_CONTEXT = re.compile(r"^( .{40}).{10,}", re.M)
_NO_NEWLINE = "\n\\ No newline at end of file\n"
_MOST_MARKED = 20_000  # characters of one diff; lines past that are shown unmarked

Marked = list[tuple[str, bool]]
"""A line in parts, and for each whether it is a changed word."""


def unified(change: Change) -> str:
    old = f"--- a/{change.source}\n" if change.source else "--- /dev/null\n"
    new = f"+++ b/{change.target}\n" if change.target else "+++ /dev/null\n"
    diff = old + new + changed_lines(change.before, change.after)
    return _UNSEEN.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", diff)


def by_note(diff: str) -> list[tuple[str, str, list[str]]]:
    """Each note's path before and after, blank if it has none, and its lines in short."""
    parts = _HEADER.split(diff.replace(_NO_NEWLINE, "\n"))[1:]
    return [
        (
            source or "",
            target or "",
            _LONG_CONTEXT.sub(r"\1…", _HUNK.sub(" …", body)).splitlines()[1:],
        )
        for source, target, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    ]


def changed_lines(before: str, after: str) -> str:
    """The hunks of a unified diff. Only the stretch that differs is split into lines."""
    before, after = plain(before), plain(after)
    splice = difference(before, after)
    start, end = splice.start, splice.start + len(splice.old)
    for _ in range(_CONTEXT):
        start = before.rfind("\n", 0, max(start - 1, 0)) + 1
        end = before.find("\n", end) + 1 or len(before)
    old = split_lines(before[start:end])
    new = split_lines(after[start : end + len(after) - len(before)])
    lines = _lines(old, hunks(old, new), before.count("\n", 0, start))
    return "".join(line if line.endswith("\n") else line + _NO_NEWLINE for line in lines)


def _lines(old: list[str], edits: list[Hunk], offset: int) -> Iterator[str]:
    groups: list[list[Hunk]] = []
    for hunk in edits:
        if not groups or hunk.start - groups[-1][-1].end > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(hunk)
    shift = 0
    for group in groups:
        at, end = max(group[0].start - _CONTEXT, 0), min(group[-1].end + _CONTEXT, len(old))
        growth = sum(len(hunk.lines) - (hunk.end - hunk.start) for hunk in group)
        first, count = offset + at, end - at
        yield f"@@ -{_range(first, count)} +{_range(first + shift, count + growth)} @@\n"
        shift += growth
        for hunk in group:
            yield from (" " + line for line in old[at : hunk.start])
            yield from ("-" + line for line in old[hunk.start : hunk.end])
            yield from ("+" + line for line in hunk.lines)
            at = hunk.end
        yield from (" " + line for line in old[at:end])


def _range(start: int, count: int) -> str:
    return str(start + 1) if count == 1 else f"{start + bool(count)},{count}"


def marked_words(diff: str) -> list[Marked]:
    """The lines of a diff, with the words marked that differ between a line and its successor."""
    lines = diff.removesuffix("\n").split("\n") if diff else []
    marked: list[Marked] = [[(line, False)] for line in lines]
    signed = [n for n, line in enumerate(lines) if not line.startswith("\\")]
    runs = [(sign, list(run)) for sign, run in groupby(signed, lambda n: _sign(lines[n]))]
    budget = _MOST_MARKED
    for (sign, removed), (next_sign, added) in pairwise(runs):
        for old, new in zip(
            removed, added if (sign, next_sign) == ("-", "+") else (), strict=False
        ):
            if (budget := budget - len(lines[old]) - len(lines[new])) < 0:
                return marked
            marked[old], marked[new] = _marked_pair(lines[old], lines[new])
    return marked


def _sign(line: str) -> str:
    return "" if line.startswith(("--- ", "+++ ")) else line[:1]


def _marked_pair(old: str, new: str) -> tuple[Marked, Marked]:
    words = _WORD.findall(old[1:])
    removed: Marked = [("-", False)]
    added: Marked = [("+", False)]
    at = 0
    for hunk in (*hunks(words, _WORD.findall(new[1:])), Hunk(len(words), len(words), ())):
        same = ("".join(words[at : hunk.start]), False)
        removed += [same, ("".join(words[hunk.start : hunk.end]), True)]
        added += [same, ("".join(hunk.lines), True)]
        at = hunk.end
    if not any(text.strip() for text, is_changed in added[1:] if not is_changed):
        return [(old, False)], [(new, False)]  # the lines have nothing in common
    return [part for part in removed if part[0]], [part for part in added if part[0]]
