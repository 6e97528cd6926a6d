"""A change set: what a run does to the vault's notes, as a value that can be stored and shown."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field

from vault_runner.errors import Refused
from vault_runner.vault.changes.actions import (
    TEXTS,
    Action,
    Change,
    Packer,
    packed,
    reversed_actions,
    walk,
)
from vault_runner.vault.changes.diffs import unified
from vault_runner.vault.changes.grouping import numbered

_FORMAT = 2
_NAMED_IN_SUMMARY = 3
_IMPERATIVES = {"created": "create", "edited": "edit", "moved": "move", "deleted": "delete"}


@dataclass(frozen=True)
class ChangeSet:
    changes: tuple[Change, ...] = ()
    """One for each note, in landing order: a path is vacated before another note takes it."""
    actions: tuple[Action, ...] = field(default=(), compare=False)
    """What led to them. Changes given without any get actions that hold only their texts."""

    def __post_init__(self) -> None:
        if self.changes and not self.actions:
            # A move's link repairs cannot be told from other edits, so then nothing is parted.
            has_move = any(change.verb == "moved" for change in self)
            parts = [self.changes] if has_move else [(change,) for change in self]
            actions = numbered(packed((Action(TEXTS), part) for part in parts))
            object.__setattr__(self, "actions", tuple(actions))

    @classmethod
    def of(cls, actions: Iterable[Action]) -> "ChangeSet":
        """The net effect of actions that were made one after another."""
        actions = tuple(actions)
        notes: list[Change] = []
        at: dict[str | None, int] = {}
        for change in (change for _, changes in walk(actions) for change in changes):
            if change.source and change.source in at:
                index = at.pop(change.source)
                notes[index] = notes[index].followed_by(change)
            else:
                index = len(notes)
                notes.append(change)
            at[change.target] = index
        return cls(tuple(_in_landing_order([n for n in notes if not n.does_nothing])), actions)

    @classmethod
    def loads(cls, stored: str) -> "ChangeSet":
        data = json.loads(stored)
        if data["format"] > _FORMAT:
            raise Refused("This change set was stored by a newer Vault Runner. Upgrade to use it.")
        if data["format"] == 1:
            return cls(tuple(Change(**change) for change in data["changes"]))
        return cls.of(map(Action.from_json, data["steps"]))

    def dumps(self) -> str:
        return json.dumps({"format": _FORMAT, "steps": list(map(vars, self.actions))})

    def parted(self, part_of: Callable[[Action], object]) -> tuple["ChangeSet", list["ChangeSet"]]:
        """The actions for which `part_of` is false, and a set for each other value it gives."""
        if not any(map(part_of, self.actions)):
            return self, []
        packers: dict[object, Packer] = {None: Packer()}
        for action, changes in walk(self.actions):
            packers.setdefault(part_of(action) or None, Packer()).add(action, changes)
        rest, *parts = (ChangeSet.of(packer.actions) for packer in packers.values())
        return rest, parts

    def only(self, items: Collection[int]) -> "ChangeSet":
        return self.parted(lambda action: action.item not in items)[0]

    @property
    def items(self) -> list[int]:
        return sorted({action.item for action in self.actions})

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

    def moves(self) -> dict[str, str]:
        """Where each note that moves goes."""
        return {change.paths[0]: change.path for change in self if change.verb == "moved"}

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
        return "".join(map(unified, self))

    def inverse(self) -> "ChangeSet":
        return ChangeSet.of(reversed_actions(self.actions))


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
