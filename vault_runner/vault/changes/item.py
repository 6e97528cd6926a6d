"""One item of a change set, as it is stored and shown."""

from collections.abc import Sequence
from typing import Literal

from typing_extensions import TypedDict

ItemState = Literal["waiting", "approved", "denied", "withdrawn", "landed", "undone"]
Choice = Sequence[int | str]
"""Items, each by its number, or by a note or folder that it changes."""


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
    diff: str
    state: ItemState
    clash: str
    """The lines that were in the way at the last try to approve or undo it."""
