"""What passes between the learner and its child process."""

from collections.abc import Sequence
from typing import NamedTuple

from vault_runner.vault.index import Record

LEAST_CHANCE = 0.02
"""If even the likeliest value is less likely than this, none fits."""


class Example(NamedTuple):
    note: Record
    values: list[str]
    """Its folder, or its values of the property."""


class Feedback(NamedTuple):
    """What the user said of a proposal for one note."""

    note: Record
    chosen: list[str]
    rejected: list[str]


class Material(NamedTuple):
    """All that is learnt from, but for the notes' text."""

    property: str
    """Its name, or "" for the folder."""
    is_list: bool
    examples: list[Example]
    unused: list[str]
    """Values that are on offer though no example has them."""
    corrections: list[Feedback]
    """The oldest first."""
    period_formats: list[str]

    def values(self) -> list[str]:
        return sorted({*self.unused, *(value for each in self.examples for value in each.values)})


class Rating(NamedTuple):
    """How the learner did on the vault's own notes, each treated as new."""

    tested: int
    sure: int
    right: int
    """Of those that it was sure of."""


class Guess(NamedTuple):
    value: str
    chance: float = 0
    is_sure: bool = False
    alike: Sequence[str] = ()
    """The paths of the examples with this value that are most like the note."""
    is_named: bool = False
    corrected: str = ""
    """The path of a note like this one, for which the user chose the value, or ""."""
