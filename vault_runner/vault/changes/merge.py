"""A three-way merge by lines, between a run's edit and what the user saved meanwhile."""

from bisect import bisect_right
from collections.abc import Sequence

from vault_runner.vault.syntax.lines import Hunk, difference, hunks, plain, restyle, split_lines
from vault_runner.vault.syntax.markdown import Reading, body_start, properties_block
from vault_runner.vault.syntax.properties import BrokenProperties, read_properties

_NO_PROPERTIES = "---\n---\n"


def merge(base: str, ours: str, theirs: str) -> str | None:
    """Both edits of `base`, with the BOM and line ends of `theirs`. None if they overlap.

    Lines that both sides add at one place are all kept, theirs first. It is also None if a line
    that either side added would come under another heading than it was written under.
    """
    if theirs in (base, ours):
        return ours
    merged = _merged(base, ours, theirs)
    blocks = [properties_block(text) for text in (base, ours, theirs)]
    if merged is None and blocks[2] and not all(blocks):
        # The lines `---` belong to no one property, so neither side has changed them.
        texts = zip((base, ours, theirs), blocks, strict=True)
        return _merged(*(text if has else _NO_PROPERTIES + plain(text) for text, has in texts))
    return merged


def _merged(base: str, ours: str, theirs: str) -> str | None:
    old, our_lines, their_lines = (split_lines(plain(text)) for text in (base, ours, theirs))
    # Whoever last touched the end of the note decides whether it ends in a newline.
    last_line = "".join((our_lines if their_lines[-1:] == old[-1:] else their_lines)[-1:])
    for lines in (old, our_lines, their_lines):
        _end(lines)
    their_edits, our_edits = hunks(old, their_lines), hunks(old, our_lines)
    for edits in ([*their_edits, *our_edits], [*our_edits, *their_edits]):
        if (applied := _apply(old, edits)) is None:
            return None
        merged, places = applied
        sides = (our_lines, our_edits, their_edits), (their_lines, their_edits, our_edits)
        outline = _Outline(merged)
        if all(_keeps_headings(old, *side, outline, places) for side in sides):
            break
    else:
        return None
    text = "".join(merged)
    if not last_line.endswith("\n") and last_line:
        text = text.removesuffix("\n")
    return restyle(theirs, text) if _keeps_properties(base, ours, theirs, text) else None


def merge_moved(base: str, ours: str, theirs: str) -> str | None:
    """Our one replacement of lines, made where they now stand, if both texts hold them once."""
    _, old, new = difference(plain(base), plain(ours))
    texts = ["\n" + plain(text) for text in (base, theirs)]
    if not old.strip() or any(text.count("\n" + old) != 1 for text in texts):
        return None
    if not old.endswith("\n") or _Outline(split_lines(old + new)).titles:
        return None
    merged = texts[1].replace("\n" + old, "\n" + new)[1:]
    return restyle(theirs, merged) if _keeps_properties(base, ours, theirs, merged) else None


def added_since(base: str, theirs: str) -> str | None:
    """Only the lines that `theirs` adds to `base`. None if it also rewrites some."""
    old, new = _end(split_lines(plain(base))), _end(split_lines(plain(theirs)))
    edits = hunks(old, new)
    if any(hunk.lines and "".join(old[hunk.start : hunk.end]).strip() for hunk in edits):
        return None
    outline, text = _Outline(new), "".join(new)
    body = text.count("\n", 0, body_start(text))
    added = {start + n for hunk, start in _placed(edits) for n in range(len(hunk.lines))}
    properties = [new[n] for n in sorted(added) if 0 < n < body - 1]
    kept = sorted(n for n in added if n >= body)
    # Below a heading of theirs, a line needs the heading that it was typed under.
    first = next((n for n in kept if n in outline.starts), len(new))
    headings = {outline.start_above(n) for n in kept if n > first and new[n].strip()}
    rest = "".join(new[n] for n in sorted({*kept, *headings})).lstrip("\n")
    return restyle(theirs, "".join(["---\n", *properties, "---\n"] if properties else []) + rest)


class _Outline:
    def __init__(self, lines: Sequence[str]) -> None:
        headings = Reading("".join(lines)).headings
        self.starts = [heading.line - 1 for heading in headings]
        self.titles = [heading.title for heading in headings]

    def title_above(self, line: int) -> str | None:
        count = bisect_right(self.starts, line)
        return self.titles[count - 1] if count else None

    def start_above(self, line: int) -> int:
        return self.starts[bisect_right(self.starts, line) - 1]


def _keeps_headings(
    old: list[str],
    side: list[str],
    edits: list[Hunk],
    others: list[Hunk],
    merged: _Outline,
    places: dict[Hunk, int],
) -> bool:
    """Whether each line that one side inserted is under its heading, or that heading renamed."""
    written = _Outline(side)
    gone, fresh = set(written.titles) - set(merged.titles), set(merged.titles) - set(written.titles)
    renames = {
        (old[hunk.start + n].strip("# \n"), line.strip("# \n"))
        for hunk in others
        for n, line in enumerate(hunk.lines[: hunk.end - hunk.start])
    }
    for hunk, start in _placed(edits):
        first = next((n for n, line in enumerate(hunk.lines) if line.strip()), None)
        if first is None or len(hunk.lines) <= hunk.end - hunk.start:  # it goes with its old lines
            continue
        meant, found = written.title_above(start + first), merged.title_above(places[hunk] + first)
        is_renamed = meant in gone and found in fresh and (meant, found) in renames
        if meant not in (None, found) and not is_renamed:
            return False
    return True


def _placed(edits: list[Hunk]) -> list[tuple[Hunk, int]]:
    """Each hunk, with where its lines start in the new text."""
    placed, shift = [], 0
    for hunk in edits:
        placed.append((hunk, hunk.start + shift))
        shift += len(hunk.lines) - (hunk.end - hunk.start)
    return placed


def _end(lines: list[str]) -> list[str]:
    if lines and not lines[-1].endswith("\n"):
        lines[-1] += "\n"
    return lines


def _keeps_properties(base: str, ours: str, theirs: str, merged: str) -> bool:
    """Whether `merged` has valid properties, with the values that each side set.

    Edits to different lines can still clash: both add one name, or both add a block.
    """
    try:
        old, our, their = map(read_properties, (base, ours, theirs))
    except BrokenProperties:
        return True
    try:
        new = read_properties(merged)
    except BrokenProperties:
        return False
    if any(our[name] != their[name] for name in our.keys() & their.keys() - old.keys()):
        return False
    return all(
        new.get(name) == one.get(name)
        for one, other in ((our, their), (their, our))
        for name in one
        if other.get(name) == old.get(name)
    )


def _apply(old: list[str], edits: list[Hunk]) -> tuple[list[str], dict[Hunk, int]] | None:
    """The merged lines, and where each hunk's start in them."""
    merged: list[str] = []
    places = {}
    done = 0
    for hunk in sorted(dict.fromkeys(edits), key=lambda hunk: (hunk.start, hunk.end)):
        if hunk.start < done:
            return None
        merged += old[done : hunk.start]
        places[hunk] = len(merged)
        merged += hunk.lines
        done = hunk.end
    return merged + old[done:], places
