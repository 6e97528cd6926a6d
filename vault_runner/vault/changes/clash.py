"""The error for a step that has no place in a note as it now is."""

from collections.abc import Iterable, Mapping

from vault_runner.errors import Refused
from vault_runner.vault.changes.diffs import changed_lines

_MOST_LINES = 20
_MOST_CHARS = 300


class Clash(Refused):
    """Notes have changed in ways that a change set cannot be merged with."""

    def __init__(self, found: Mapping[str, str], advice: str = "") -> None:
        """`found` says, for each path, what has happened there."""
        names = ", ".join(f'"{path}"' for path in found)
        advice = advice or "Take back the overlapping edit and try again, or do it by hand."
        self.paths, self.found = list(found), dict(found)
        self.lines = "\n".join(f'"{path}" {what}' for path, what in found.items())
        super().__init__(
            f"The changes clash with what was saved since in {names}. Nothing was changed. "
            f"{advice}\n{self.lines}"
        )

    @classmethod
    def joining(cls, clashes: Iterable["Clash"], advice: str = "") -> "Clash":
        return cls({path: what for each in clashes for path, what in each.found.items()}, advice)

    @classmethod
    def of_texts(cls, path: str, base: str, ours: str, theirs: str) -> "Clash":
        """Shows the saved edits that lie among the lines that were to change."""
        near = {line[1:] for line in changed_lines(base, ours).split("\n") if line[1:].strip()}
        parts = ("\n" + changed_lines(base, theirs)).split("\n@@")[1:]
        hunks = [part.rstrip("\n").split("\n")[1:] for part in parts]
        close = [hunk for hunk in hunks if any(line[1:] in near for line in hunk)] or hunks
        lines = [line[:_MOST_CHARS] for hunk in close for line in hunk if line[:1] in ("-", "+")]
        more = ["…"] if lines[_MOST_LINES:] else []
        return cls({path: "\n".join(["has changed since:", *lines[:_MOST_LINES], *more])})
