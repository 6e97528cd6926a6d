"""Steps: what a run meant by each edit, kept with what the edit did to the text that it saw."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from vault_runner.vault.changes.suggestions import Grounds
from vault_runner.vault.privacy.rule import QUOTES
from vault_runner.vault.syntax.lines import Splice, difference

CREATE, MOVE, DELETE = "create", "move", "delete"
TEXTS, UNDO = "texts", "undo"
"""Steps that are known only by their texts: a whole set of format 1, and the reverse of a step."""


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
class Step:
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
    """Shared by the steps that were staged together."""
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
        """Whether it marks its note as quoting what is private, because of the step before."""
        return self.kind == "add_to_property" and self.arguments["name"] == QUOTES

    @property
    def own(self) -> tuple[Patch, ...]:
        """Its patches, without link repairs."""
        return self.patches[:1] if self.kind == MOVE else self.patches

    @property
    def paths(self) -> list[str]:
        return [path for patch in self.own for path in dict.fromkeys(patch[:2]) if path]

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Step":
        patches = tuple(
            Patch(a, b, Splice(*lines), *rest) for a, b, lines, *rest in data["patches"]
        )
        return replace(cls(**data), patches=patches, trusted=tuple(data["trusted"]))


def walk(steps: Iterable[Step]) -> Iterator[tuple[Step, list[Change]]]:
    """Each step with its whole texts. Only the latest text of each note is held meanwhile."""
    texts: dict[str | None, str] = {}
    for step in steps:
        changes = []
        for source, target, splice, base, trash in step.patches:
            previous = texts.pop(source, "") if source else ""
            before = previous if base is None else base
            texts[target] = after = splice.apply(before)
            changes.append(Change(source, target, before, after, trash))
        yield step, changes


class Packer:
    """The reverse of `walk`, one step at a time."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.texts: dict[str, str | None] = {}
        """What the steps leave at each path. None where a note has gone from."""

    def add(self, step: Step, changes: Sequence[Change]) -> None:
        patches = []
        for change in changes:
            patches.append(Patch.of(change, self.texts))
            if change.source and change.source != change.target:
                self.texts[change.source] = None
            if change.target:
                self.texts[change.target] = change.after
        self.steps.append(replace(step, patches=tuple(patches)))


def packed(steps: Iterable[tuple[Step, Sequence[Change]]]) -> list[Step]:
    packer = Packer()
    for step, changes in steps:
        packer.add(step, changes)
    return packer.steps


def reversed_steps(steps: Sequence[Step]) -> tuple[Step, ...]:
    """Steps that take `steps` back, the last first."""
    last: dict[str | None, tuple[tuple[int, int], str]] = {}
    bases: dict[tuple[int, int], str] = {}  # each text that no later patch goes on from
    for n, (step, changes) in enumerate(walk(steps)):
        for m, (patch, change) in enumerate(zip(step.patches, changes, strict=True)):
            if (earlier := last.pop(patch.source, None)) and patch.base is not None:
                bases[earlier[0]] = earlier[1]
            if patch.target:
                last[patch.target] = (n, m), change.after
    bases.update(last.values())

    def back(n: int, m: int) -> Patch:
        source, target, (start, old, new), _, trash = steps[n].patches[m]
        return Patch(target, source, Splice(start, new, old), bases.get((n, m)), trash)

    def undoing(n: int, step: Step) -> Step:
        patches = tuple(back(n, m) for m in reversed(range(len(step.patches))))
        return Step(UNDO, step.arguments if step.kind == MOVE else {}, patches, item=step.item)

    return tuple(undoing(n, step) for n, step in reversed(list(enumerate(steps))))
