"""A change set: what a run does to the vault's notes, as a value that can be stored and shown."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from difflib import unified_diff

from vault_runner.errors import Refused
from vault_runner.vault.syntax.lines import plain, split_lines

_FORMAT = 1
_NAMED_IN_SUMMARY = 3
_IMPERATIVES = {"created": "create", "edited": "edit", "moved": "move", "deleted": "delete"}


@dataclass(frozen=True)
class Change:
    """One note, from `source` holding `before` to `target` holding `after`.

    A creation has no source and a deletion no target. Texts keep their BOM and line ends.
    """

    source: str | None
    target: str | None
    before: str = ""
    after: str = ""
    trash: str | None = None
    """Where a deletion put the note, and so where its undo finds it."""

    @property
    def path(self) -> str:
        return self.target or self.source or ""

    @property
    def paths(self) -> list[str]:
        return [path for path in dict.fromkeys((self.source, self.target)) if path]

    @property
    def verb(self) -> str:
        if not self.source:
            return "created"
        if not self.target:
            return "deleted"
        return "edited" if self.source == self.target else "moved"

    @property
    def does_nothing(self) -> bool:
        return self.source == self.target and self.before == self.after


@dataclass(frozen=True)
class ChangeSet:
    changes: tuple[Change, ...] = ()
    """One for each note, in landing order: a path is vacated before another note takes it."""

    @classmethod
    def combining(cls, steps: Iterable[Change]) -> "ChangeSet":
        """The net effect of changes that were made one after another."""
        notes: list[Change] = []
        at: dict[str | None, int] = {}
        for step in steps:
            if step.source and step.source in at:
                index = at.pop(step.source)
                notes[index] = replace(notes[index], target=step.target, after=step.after)
            else:
                index = len(notes)
                notes.append(step)
            at[step.target] = index
        return cls(tuple(_in_landing_order([note for note in notes if not note.does_nothing])))

    @classmethod
    def loads(cls, stored: str) -> "ChangeSet":
        data = json.loads(stored)
        if data["format"] > _FORMAT:
            raise Refused("This change set was stored by a newer Vault Runner. Upgrade to use it.")
        return cls(tuple(Change(**change) for change in data["changes"]))

    def dumps(self) -> str:
        return json.dumps({"format": _FORMAT, "changes": [asdict(change) for change in self]})

    def __iter__(self) -> Iterator[Change]:
        return iter(self.changes)

    def __len__(self) -> int:
        return len(self.changes)

    def __bool__(self) -> bool:
        return bool(self.changes)

    @property
    def paths(self) -> list[str]:
        """Every path touched, both ends of a move included."""
        return list(dict.fromkeys(path for change in self for path in change.paths))

    def describe(self) -> list[tuple[str, str]]:
        """For each note, what happens to it and where it then is (or was, if deleted)."""
        return [(change.verb, change.path) for change in self]

    def summary(self) -> str:
        if len(self) > _NAMED_IN_SUMMARY:
            verbs = Counter(change.verb for change in self)
            return f"{len(self)} notes: " + ", ".join(f"{n} {verb}" for verb, n in verbs.items())
        named = (f"{change.verb} {' to '.join(change.paths)}" for change in self)
        return " ".join(", ".join(named).splitlines()) or "no changes"

    def proposal(self) -> str:
        """A summary in the imperative ("Create a.md"), for changes that await approval."""
        named = (f"{_IMPERATIVES[change.verb]} {' to '.join(change.paths)}" for change in self)
        if len(self) > _NAMED_IN_SUMMARY:
            verbs = Counter(_IMPERATIVES[change.verb] for change in self)
            named = (f"{verb} {n} note{'s' * (n > 1)}" for verb, n in verbs.items())
        text = " ".join(", ".join(named).splitlines())
        return text[:1].upper() + text[1:]

    def diff(self) -> str:
        """A unified diff for reading, with LF line ends whatever the notes have."""
        return "".join(line for change in self for line in _diff(change))

    def digests(self) -> dict[str, tuple[str | None, str | None]]:
        """For each path, the SHA-256 of its bytes before and after. None is no file."""
        before = {change.source: _digest(change.before) for change in self}
        after = {change.target: _digest(change.after) for change in self}
        return {path: (before.get(path), after.get(path)) for path in self.paths}

    def inverse(self) -> "ChangeSet":
        return ChangeSet(
            tuple(
                Change(change.target, change.source, change.after, change.before, change.trash)
                for change in reversed(self.changes)
            )
        )


def _in_landing_order(notes: list[Change]) -> Iterator[Change]:
    waiting = dict(enumerate(notes))
    leaving = {note.source: index for index, note in waiting.items() if note.source}
    for first in range(len(notes)):
        chain: list[Change] = []
        index = first
        while index in waiting:
            chain.append(waiting.pop(index))
            index = leaving.get(chain[-1].target or "", -1)
        if len(chain) > 1 and index == first:
            names = " and ".join(f'"{note.path}"' for note in chain)
            raise Refused(f"{names} cannot swap places in one run. Choose another name.")
        yield from reversed(chain)


def _diff(change: Change) -> Iterator[str]:
    yield f"--- a/{change.source}\n" if change.source else "--- /dev/null\n"
    yield f"+++ b/{change.target}\n" if change.target else "+++ /dev/null\n"
    lines = unified_diff(split_lines(plain(change.before)), split_lines(plain(change.after)))
    for line in list(lines)[2:]:
        yield line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
