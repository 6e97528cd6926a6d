"""A job's block in a note: telling its lines from everyone else's, and replacing only those.

The note holds no marker. The ledger keeps what the job wrote, and a line is the job's only while
it still reads exactly so.
"""

import hashlib
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from typing_extensions import TypedDict

from vault_runner.vault.changes.placing import fragment, place
from vault_runner.vault.changes.text_edits import fitted, section_for
from vault_runner.vault.syntax.lines import hunks, split_lines
from vault_runner.vault.syntax.markdown import Reading
from vault_runner.vault.syntax.sections import Section, find_heading, section_under, whole_body


class OwnLines(TypedDict):
    """What one landing left of a job's in a section. Lines are digests, and none is blank."""

    lines: list[str]
    shared: dict[str, int]
    """Those of them that the user had in the section too, and how often."""


class Written(NamedTuple):
    text: str
    lines: list[str]
    """The digests of the lines that are the job's from now on."""


def write_block(
    text: str,
    heading: str | None,
    answer: str,
    earlier: Sequence[OwnLines] = (),
    others: Sequence[str] = (),
    goes_last: bool = False,
) -> Written:
    """`answer` in place of the job's lines in a section, or beside what is there.

    `earlier` is what the job wrote there, the latest first, and `others` are other jobs' lines.
    An empty answer only takes the job's lines out. With `goes_last`, a new block is always added,
    at the section's end.
    """
    if not answer.strip() and _section(Reading(text), heading) is None:
        return Written(text, [])
    note, section = section_for(Reading(text), heading)
    present = _lines_of(note, section)
    own = _own(note, present, earlier, others)
    mine = set(own)
    rest = "".join(line for at, line in enumerate(note.lines) if at not in mine)
    answer = fitted(answer, section, rest).strip("\n")
    new = digests(answer)
    if own and [present[at] for at in own] == new:
        return Written(text, new)
    if own:
        return _replaced(note, own, answer, section)
    if not new or (not (earlier or goes_last) and _stands_in(new, present, others)):
        return Written(text, [])  # who wrote those lines is not known, so they stay the user's
    at = section.end if goes_last else _free_place(note, section, present, others)
    # Without a blank line, the block would read as more of the paragraph or list above it.
    return _placed(note, at, at, "\n" + answer if at > section.start else answer)


def put_block(text: str, owner: object, **block: Any) -> str:
    """`write_block` as an edit. `owner` is for the ledger."""
    return write_block(text, **block).text


def own_lines(text: str, heading: str | None, lines: list[str], others: Sequence[str]) -> OwnLines:
    """The record of `lines`, which a job has just left in `text`."""
    users = Counter(lines_under(text, heading)) - Counter(lines) - Counter(others)
    return {"lines": lines, "shared": {line: users[line] for line in lines if line in users}}


def lines_under(text: str, heading: str | None) -> list[str]:
    """The digests of a section's content, without what only trails it."""
    section = _section(note := Reading(text), heading)
    return digests("".join(note.lines[section.start : section.end])) if section else []


def digests(text: str) -> list[str]:
    return [_digest(line) for line in split_lines(text) if line.strip()]


def _digest(line: str) -> str:
    # Editors and linters trim the ends of lines, which is no change of the user's.
    return hashlib.blake2s(line.rstrip().encode(errors="replace"), digest_size=8).hexdigest()


def _section(note: Reading, heading: str | None) -> Section | None:
    if not (heading and heading.strip("# ")):
        return whole_body(note)
    found = find_heading(note, " ".join(heading.split()))
    return section_under(note, found) if found else None


def _lines_of(note: Reading, section: Section) -> dict[int, str]:
    end = section.trailing[-1].end if section.trailing else section.end
    lines = enumerate(note.lines[section.start : end], section.start)
    return {at: _digest(line) for at, line in lines if line.strip()}


def _own(
    note: Reading, present: dict[int, str], earlier: Sequence[OwnLines], others: Sequence[str]
) -> list[int]:
    """The places of the job's lines.

    An older block, as sync may bring back, counts only whole, and where the latest is not whole.
    """
    if not earlier:
        return []
    latest = earlier[0]["lines"]
    own = _matching(present, earlier[0], others)
    if not latest or len(own) < len(latest):
        for older in earlier[1:]:
            # One line alone may as well have been typed since the block was emptied.
            is_telling = len(older["lines"]) > (len(own) if latest else 1)
            found = _matching(present, older, others) if is_telling else []
            if found and len(found) == len(older["lines"]):
                own = found
    return _without_torn_blocks(note, own)


def _matching(present: dict[int, str], wrote: OwnLines, others: Sequence[str]) -> list[int]:
    places, lines, old = list(present), list(present.values()), wrote["lines"]
    if (start := _last_run(old, lines)) is not None:
        found = list(range(start, start + len(old)))
    else:
        found = [at for _, at in _pairs(old, lines)]
        # A line that the user has only moved, as by sorting, is still the job's.
        left, taken = Counter(old) - Counter(lines[at] for at in found), set(found)
        counts = Counter(lines)
        found += [
            at
            for at, line in enumerate(lines)
            if at not in taken and left[line] == 1 == counts[line]
        ]
    spare = Counter(lines) - Counter(wrote["shared"]) - Counter(others)
    own = []
    for at in sorted(found, reverse=True):
        if spare[lines[at]] > 0:
            spare[lines[at]] -= 1
            own.append(places[at])
    return own[::-1]


def _last_run(wanted: list[str], lines: list[str]) -> int | None:
    """Where `wanted` last stands unbroken in `lines`."""
    whole = " ".join(lines)
    at = whole.rfind(" ".join(wanted)) if wanted else -1
    return None if at < 0 else whole.count(" ", 0, at)


def _pairs(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The places, in both, of the lines that stay."""
    done = shift = 0
    for start, end, lines in (*hunks(old, new), (len(old), len(old), ())):
        yield from ((at, at + shift) for at in range(done, start))
        done, shift = end, shift + len(lines) - (end - start)


def _without_torn_blocks(note: Reading, own: list[int]) -> list[int]:
    """Code or a comment that the user has typed in is theirs: half of one would not read as one."""
    mine = set(own)
    for block in note.blocks:
        if block.kind in ("code", "math", "comment", "html"):
            lines = {at for at in range(block.start, block.end) if note.lines[at].strip()}
            mine -= lines if lines - mine else set()
    return sorted(mine)


def _stands_in(new: list[str], present: dict[int, str], others: Sequence[str]) -> bool:
    is_there = _last_run(new, list(present.values())) is not None
    return is_there and Counter(new) + (Counter(others) & Counter(new)) <= Counter(present.values())


def _free_place(
    note: Reading, section: Section, present: dict[int, str], others: Sequence[str]
) -> int:
    """Above the user's first subsection, of which a block at the end would seem a part."""
    end, theirs = section.start, set(others)
    for block in section.content:
        if section.heading and block.kind == "heading" and present[block.start] not in theirs:
            break
        end = block.end
    return end


def _replaced(note: Reading, own: list[int], answer: str, section: Section) -> Written:
    """Each unbroken stretch of the job's lines gets its part of `answer`.

    So what the user has typed between them stays beside the lines that it was typed beside.
    """
    starts = [
        n for n, at in enumerate(own) if not n or "".join(note.lines[own[n - 1] + 1 : at]).strip()
    ]
    new = split_lines(answer)
    cuts = [0, *_cuts([_digest(note.lines[at]) for at in own], starts[1:], answer), len(new)]
    wrote: list[str] = []
    for n in reversed(range(len(starts))):
        last = own[starts[n + 1] - 1] if starts[n + 1 :] else own[-1]
        part = "".join(new[cuts[n] : cuts[n + 1]]).strip("\n")
        start, end = own[starts[n]], last + 1
        if not part.strip():
            start, end = _with_its_gap(note, start, end, section)
        text, lines = _placed(note, start, end, part)
        note, wrote = Reading(text), lines + wrote
    return Written(note.text, wrote)


def _cuts(old: list[str], starts: list[int], answer: str) -> Iterator[int]:
    """For each of `starts` in the old lines, the line of `answer` at which its part begins."""
    lines = split_lines(answer)
    places = [at for at, line in enumerate(lines) if line.strip()]
    pairs = list(_pairs(old, digests(answer)))
    allowed = [  # the fragment has one line more, at its top
        at - 1
        for block in fragment(answer).blocks
        for at in range(block.start, block.end if block.kind == "list" else block.start + 1)
        if at == block.start or lines[at - 1][0] in "-*+0123456789"
    ]
    for start in starts:
        above = bisect_left(pairs, (start, 0))
        was, now = pairs[above - 1] if above else (-1, -1)
        limit = pairs[above][1] if pairs[above:] else len(places)
        line = [*places, len(lines)][min(now + start - was, limit)]
        yield [*allowed, len(lines)][bisect_right(allowed, line - 1)]


def _with_its_gap(note: Reading, start: int, end: int, section: Section) -> tuple[int, int]:
    """The lines to take out, with the blank line that would be left over."""
    ends_in_gap = not "".join(note.lines[end : end + 1]).strip()
    if ends_in_gap and start > section.start and not note.lines[start - 1].strip():
        return start - 1, end
    return start, end


def _placed(note: Reading, start: int, end: int, content: str) -> Written:
    text = place(note, start, end, content)
    above, below = len("".join(note.lines[:start])), len("".join(note.lines[end:]))
    return Written(text, digests(text[above : len(text) - below]))
