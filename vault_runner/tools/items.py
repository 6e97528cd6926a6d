"""What a job can remember having dealt with, as tools and plugins see it."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol


class SourceItem(NamedTuple):
    """One note, row or feed entry. Its `path` and `key` together tell it from the others."""

    source: str
    """Names its list within the job. Empty if the job goes through that whole list at each run."""
    key: str = ""
    """Empty for an item that is a note."""
    version: str = ""
    """An item whose version differs from the remembered one is new again."""
    label: str = ""
    path: str = ""
    """The note that it is, or is part of. It stays the same item when that is renamed."""
    row: Any = None
    """The caller's own."""

    @property
    def is_note(self) -> bool:
        return bool(self.path) and not self.key

    @property
    def name(self) -> str:
        return self.path if self.is_note else self.label or self.key


class ItemMemory(Protocol):
    """What a run's job has finished with. Its methods block.

    `items` are all that the source holds now: any other counts as having left it.
    """

    def unfinished(self, source: str, items: Sequence[SourceItem]) -> list[SourceItem]:
        """Those that are new, in a new version, left over, or failed with tries left."""

    def hand_on(self, items: Iterable[SourceItem]) -> None:
        """Say that the run has been given these. They are remembered if it succeeds."""

    def keys(self, source: str) -> set[str]:
        """The keys of all that earlier runs have remembered of a source."""
