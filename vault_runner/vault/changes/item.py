"""One item of a change set, as it is stored and shown."""

from collections.abc import Sequence
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from vault_runner.vault.changes.suggestions import ShownCandidate

ItemState = Literal["waiting", "approved", "denied", "withdrawn", "landed", "undone"]
Selection = Sequence[int | str]
"""Items, each by its number, or by a note or folder that it changes."""
_Plain = str | bool | int | float


class ItemChoice(TypedDict):
    """A folder or a property's value in an item, which the user may change."""

    note: str
    property: str
    """Its name, or "" for the note's folder."""
    values: list[str]
    is_list: bool
    adds: bool
    """Whether the values join those that the list has."""
    candidates: list[ShownCandidate]
    """The best first, if the job ranked any."""
    reason: str


class Correction(TypedDict):
    """Another `folder`, or another `value` for a `property`. An empty one leaves that undone."""

    item: int | str
    """Its number, or its note."""
    note: NotRequired[str]
    """Which note is meant, in an item that has several."""
    folder: NotRequired[str | None]
    property: NotRequired[str]
    value: NotRequired[_Plain | list[_Plain] | None]


class Item(TypedDict):
    number: int
    """It is the same wherever the run shows this item."""
    words: str
    paths: list[str]
    """The notes that it changes, both ends of a move included."""
    repaired: list[str]
    """Other notes, in which it only repairs links."""
    notes: list[tuple[str, str]]
    """For each note: created, edited, moved or deleted, and where it then is (or was)."""
    about: list[str]
    """The notes that the run was working on."""
    is_sure: bool
    """One that is not is applied only if the user picks it."""
    choices: list[ItemChoice]
    besides: str
    """In words, what it does that its choices do not say."""
    corrected_from: str
    """The words of what was proposed, if the user has corrected it."""
    diff: str
    state: ItemState
    clash: str
    """The lines that were in the way at the last try to approve or undo it."""
