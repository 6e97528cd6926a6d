"""What one run may be shown, and what it has been shown."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass, field
from functools import cache
from typing import Self

from vault_runner.errors import Refused
from vault_runner.vault.privacy.naming import NamedFiles
from vault_runner.vault.privacy.rule import EXCLUDED, NONE, PRIVATE, RESULTS, Labels, Privacy


class Withheld(Refused):
    """A file may not be shown to this reader."""


@dataclass
class LabelledFiles:
    """The labelled files that one tool call came upon."""

    shown: dict[str, Labels] = field(default_factory=dict)
    has_withheld: bool = False


class Visibility:
    """Methods may block, and are thread-safe.

    With no model, a run sees everything. A model sees an excluded file only if `names` has it or
    an excluded folder above it, and a private one only if it is local.
    """

    def __init__(
        self,
        privacy: Privacy,
        names: Callable[[], NamedFiles] | None = None,
        *,
        has_model: bool = True,
        is_local: bool = False,
    ) -> None:
        self.privacy, self._has_model, self._is_local = privacy, has_model, is_local
        self._names = cache(names or (lambda: NamedFiles(privacy.vault)))
        self._allows = cache(self._may_have)
        self._named = cache(self._outermost_named)
        self._listing = ContextVar[LabelledFiles | None]("listing", default=None)
        self._own = NONE
        self._above: Visibility | None = None
        self.quoted: set[str] = set()
        """The labels of all that the run has read, in any of its branches."""
        self.listed: dict[str, Labels] = {}
        """The labelled files that the index has handed to the run, read or not."""
        self.withheld: set[str] = set()
        """The paths that the run came upon, and was not shown."""

    def allows(self, labels: Iterable[str]) -> bool:
        return not self._has_model or self._allows(frozenset(labels), self._is_local)

    def may_send(self, labels: Iterable[str], is_local: bool = False) -> bool:
        """Whether such text may go to another model, or anywhere else off this machine."""
        return self._allows(frozenset(labels), is_local)

    def may_see(self, path: str, text: str | None = None) -> bool:
        """Whether the run may be told of a file. It does not count as read."""
        return self.lists(path, self.privacy.labels(path, text))

    def lists(self, path: str, labels: Labels) -> bool:
        """As `may_see`, where the labels are known."""
        if not labels:
            return True
        listing = self._listing.get() or LabelledFiles()
        if is_shown := self.allows(labels):
            self.listed[path] = listing.shown[path] = labels
        else:
            self.withheld.add(path)
            listing.has_withheld = True
        return is_shown

    def read(self, path: str, text: str | None = None, called: str = "") -> None:
        """Record that the run reads a file, or raise Withheld. `called` is how it asked for it."""
        labels = self.privacy.labels(path, text)
        if not self.lists(path, labels):
            raise Withheld(f'"{called or path}" {self.why_not(labels)}')
        self.take(labels)

    def why_not(self, labels: Labels, is_local: bool | None = None) -> str:
        """Completes a sentence that begins with the thing that is withheld."""
        if RESULTS in labels:
            return "shows every job's results, and so may quote private or excluded notes."
        if PRIVATE in labels and not (self._is_local if is_local is None else is_local):
            return "is private, so only the embedded model or a local provider may be given it."
        return (
            "is excluded in Obsidian, or quotes what is. A model is given it only if the job "
            "itself names the excluded note or folder."
        )

    def take(self, labels: Iterable[str]) -> None:
        """Record that the run holds text with these labels."""
        if short := self.shortened(labels):
            self._own |= short
            self.quoted |= short

    def shortened(self, labels: Iterable[str]) -> Labels:
        """One label for a whole excluded folder, where that is what the run was let in by."""
        return frozenset(map(self._shortened, labels))

    @property
    def holds(self) -> Labels:
        """The labels of what this branch of the run has read, which its writes may quote."""
        return self._own | (self._above.holds if self._above else NONE)

    @property
    def may_hold(self) -> Labels:
        """The labels of all that the run has read or been handed."""
        return frozenset(self.quoted.copy()).union(*self.listed.copy().values())

    @contextmanager
    def listing(self) -> Iterator[LabelledFiles]:
        """Collect the labelled files that the index hands out inside, in this task or thread."""
        token = self._listing.set(found := LabelledFiles())
        try:
            yield found
        finally:
            self._listing.reset(token)

    def take_mentioned(self, text: str, among: Mapping[str, Labels]) -> None:
        for path, labels in dict(among).items():
            if path.removesuffix(".md") in text:
                self.take(labels)

    def branch(self) -> Self:
        """For the work on one item. What it reads does not count for the other items."""
        branch = copy(self)
        branch._own, branch._above = NONE, self
        return branch

    def _may_have(self, labels: Labels, is_local: bool) -> bool:
        return all(
            self._named(label) if label.startswith(EXCLUDED) else is_local and label == PRIVATE
            for label in self.privacy.in_force(labels)
        )

    def _outermost_named(self, label: str) -> str:
        covering = self.privacy.excluded.covering(label.removeprefix(EXCLUDED))
        return next((each for each in covering if each in self._names()), "")

    def _shortened(self, label: str) -> str:
        if not label.startswith(EXCLUDED):
            return label
        path = label.removeprefix(EXCLUDED)
        return EXCLUDED + (self._named(label) or [*self.privacy.excluded.covering(path), path][0])
