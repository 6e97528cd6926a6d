"""A three-way merge by lines, between a run's edit and what the user saved meanwhile."""

from vault_runner.vault.lines import Hunk, hunks, plain, restyle, split_lines
from vault_runner.vault.properties import has_broken_properties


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
    # Edits to different lines can still clash, as when both sides add the same property.
    if has_broken_properties(merged) and not any(map(has_broken_properties, (ours, theirs))):
        return None
    return restyle(theirs, merged)


def _apply(old: list[str], edits: list[Hunk]) -> str | None:
    merged: list[str] = []
    done = 0
    for hunk in sorted(dict.fromkeys(edits), key=lambda hunk: (hunk.start, hunk.end)):
        if hunk.start < done:
            return None
        merged += [*old[done : hunk.start], *hunk.lines]
        done = hunk.end
    return "".join(merged + old[done:])
