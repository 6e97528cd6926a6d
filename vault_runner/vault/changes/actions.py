"""Actions: what a run meant by each edit, kept with what the edit did to the text that it saw."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from typing_extensions import TypedDict

from vault_runner.vault.privacy import QUOTES
from vault_runner.vault.syntax.lines import Splice, difference

CREATE, MOVE, DELETE = "create", "move", "delete"
TEXTS, UNDO = "texts", "undo"
"""Actions known only by their texts: a whole set of format 1, and the reverse of an action."""


class Candidate(NamedTuple):
    value: str
    reason: str = ""


class ShownCandidate(TypedDict):
    value: str
    reason: str


class Grounds(TypedDict):
    """What an action keeps of the suggestion that it carries out."""

    candidates: list[ShownCandidate]
    reason: str
    is_sure: bool


class Suggestion(NamedTuple):
    property: str
    """Its name, or "" for the note's folder."""
    values: tuple[str, ...]
    """One folder, one value, or the values to add to a list."""
    candidates: tuple[Candidate, ...] = ()
    """The best first."""
    reason: str = ""
    is_sure: bool = True
    """One that is not is made only if the user picks it."""
    is_list: bool = False
    example: Any = None
    """A value that some note has, which shows the property's type."""

    def grounds(self) -> Grounds:
        reasons = dict(self.candidates)
        values = [*(value for value in self.values if value not in reasons), *reasons]
        shown = [ShownCandidate(value=value, reason=reasons.get(value, "")) for value in values]
        return Grounds(candidates=shown, reason=self.reason, is_sure=self.is_sure)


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

    def followed_by(self, later: "Change") -> "Change":
        trash = later.trash or self.trash
        return replace(self, target=later.target, after=later.after, trash=trash)


class Patch(NamedTuple):
    """A change that holds only the lines that differ, so that many edits share one text."""

    source: str | None
    target: str | None
    splice: Splice
    base: str | None = None
    """The note's text before. None if it is what the previous patch of that note left."""
    trash: str | None = None

    @classmethod
    def of(cls, change: Change, previous: Mapping[str, str | None]) -> "Patch":
        is_known = not change.source or previous.get(change.source) == change.before
        splice = difference(change.before, change.after)
        base = None if is_known else change.before
        return cls(change.source, change.target, splice, base, change.trash)


@dataclass(frozen=True)
class Action:
    kind: str
    """CREATE, MOVE, DELETE, TEXTS, UNDO, or a name in EDIT_KINDS."""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    patches: tuple[Patch, ...] = ()
    """Its own note first. A move's link repairs follow."""
    if_missing: str | None = None
    """The text that an edit started from, when there was no such note."""
    trusted: tuple[str, ...] = ()
    """The active content that it copies from the user's own template."""
    group: str = ""
    """Shared by the actions that were staged together."""
    words: str = ""
    """What that group does."""
    is_proposal: bool = False
    """Whether it can wait while the rest lands, as a deletion, a memory or a skill can."""
    hold: str = ""
    """Why it needs approval, such as `deletes "a.md"`."""
    about: str = ""
    """The note that the run was working on."""
    item: int = 1
    grounds: Grounds | None = None
    """For a suggested folder or value: why, and what else it could be."""

    @property
    def is_unsure(self) -> bool:
        return bool(self.grounds and not self.grounds["is_sure"]) and not self.is_label

    @property
    def is_label(self) -> bool:
        """Whether it marks its note as quoting what is private, because of the action before."""
        return self.kind == "add_to_property" and self.arguments["name"] == QUOTES

    @property
    def own(self) -> tuple[Patch, ...]:
        """Its patches, without link repairs."""
        return self.patches[:1] if self.kind == MOVE else self.patches

    @property
    def paths(self) -> list[str]:
        return [path for patch in self.own for path in dict.fromkeys(patch[:2]) if path]

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Action":
        patches = tuple(
            Patch(a, b, Splice(*lines), *rest) for a, b, lines, *rest in data["patches"]
        )
        return replace(cls(**data), patches=patches, trusted=tuple(data["trusted"]))


def walk(actions: Iterable[Action]) -> Iterator[tuple[Action, list[Change]]]:
    """Each action with its whole texts. Only the latest text of each note is held meanwhile."""
    texts: dict[str | None, str] = {}
    for action in actions:
        changes = []
        for source, target, splice, base, trash in action.patches:
            previous = texts.pop(source, "") if source else ""
            before = previous if base is None else base
            texts[target] = after = splice.apply(before)
            changes.append(Change(source, target, before, after, trash))
        yield action, changes


class Packer:
    """The reverse of `walk`, one action at a time."""

    def __init__(self) -> None:
        self.actions: list[Action] = []
        self.texts: dict[str, str | None] = {}
        """What the actions leave at each path. None where a note has gone from."""

    def add(self, action: Action, changes: Sequence[Change]) -> None:
        patches = []
        for change in changes:
            patches.append(Patch.of(change, self.texts))
            if change.source and change.source != change.target:
                self.texts[change.source] = None
            if change.target:
                self.texts[change.target] = change.after
        self.actions.append(replace(action, patches=tuple(patches)))


def packed(actions: Iterable[tuple[Action, Sequence[Change]]]) -> list[Action]:
    packer = Packer()
    for action, changes in actions:
        packer.add(action, changes)
    return packer.actions


def reversed_actions(actions: Sequence[Action]) -> tuple[Action, ...]:
    """Actions that take `actions` back, the last first."""
    last: dict[str | None, tuple[tuple[int, int], str]] = {}
    bases: dict[tuple[int, int], str] = {}  # each text that no later patch goes on from
    for n, (action, changes) in enumerate(walk(actions)):
        for m, (patch, change) in enumerate(zip(action.patches, changes, strict=True)):
            if (earlier := last.pop(patch.source, None)) and patch.base is not None:
                bases[earlier[0]] = earlier[1]
            if patch.target:
                last[patch.target] = (n, m), change.after
    bases.update(last.values())

    def back(n: int, m: int) -> Patch:
        source, target, (start, old, new), _, trash = actions[n].patches[m]
        return Patch(target, source, Splice(start, new, old), bases.get((n, m)), trash)

    def undoing(n: int, action: Action) -> Action:
        patches = tuple(back(n, m) for m in reversed(range(len(action.patches))))
        return Action(
            UNDO, action.arguments if action.kind == MOVE else {}, patches, item=action.item
        )

    return tuple(undoing(n, action) for n, action in reversed(list(enumerate(actions))))


class Message(NamedTuple):
    text: str
    channels: tuple[str, ...]
    link: str = ""
