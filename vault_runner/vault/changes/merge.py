"""A three-way merge by lines, between a run's edit and what the user saved meanwhile."""

from vault_runner.vault.syntax.lines import Hunk, hunks, plain, restyle, split_lines
from vault_runner.vault.syntax.properties import BrokenProperties, read_properties


def merge(base: str, ours: str, theirs: str) -> str | None:
    """Both edits of `base`, with the BOM and line ends of `theirs`. None if they overlap.

    Lines that both sides add at one place are all kept, theirs first.
    """
    if theirs in (base, ours):
        return ours
    old, our_lines, their_lines = (split_lines(plain(text)) for text in (base, ours, theirs))
    # Whoever last touched the end of the note decides whether it ends in a newline.
    last_line = "".join((our_lines if their_lines[-1:] == old[-1:] else their_lines)[-1:])
    for lines in (old, our_lines, their_lines):
        if lines and not lines[-1].endswith("\n"):
            lines[-1] += "\n"
    merged = _apply(old, [*hunks(old, their_lines), *hunks(old, our_lines)])
    if merged is None:
        return None
    if not last_line.endswith("\n") and last_line:
        merged = merged.removesuffix("\n")
    return restyle(theirs, merged) if _keeps_properties(base, ours, theirs, merged) else None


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
    return all(
        new.get(name) == one.get(name)
        for one, other in ((our, their), (their, our))
        for name in one
        if other.get(name) == old.get(name)
    )


def _apply(old: list[str], edits: list[Hunk]) -> str | None:
    merged: list[str] = []
    done = 0
    for hunk in sorted(dict.fromkeys(edits), key=lambda hunk: (hunk.start, hunk.end)):
        if hunk.start < done:
            return None
        merged += [*old[done : hunk.start], *hunk.lines]
        done = hunk.end
    return "".join(merged + old[done:])
