"""What speaks for each folder or value, for one note.

The chief evidence is ridge regression, fitted anew on the examples that are most like the note. So
nothing is trained for each value, and any example can be left out in order to test on it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from vault_runner.learning.features import Features, terms
from vault_runner.learning.tfidf import Numbers, TermCounts, TfIdf

SIGNALS = {
    "regression on everything": (6.9, 6.5),
    "regression on words": (-0.7, 0.0),
    "regression on kind": (0.4, 2.0),
    "votes of the most alike examples": (1.1, 2.2),
    "having a near copy of the note": (-5.6, 0.0),
    "likeness of words, on average": (3.1, 0.0),
    "likeness of kind, on average": (3.4, 0.0),
    "linked notes": (0.8, 0.2),
    "its name in the title": (1.4, 0.5),
    "its name in the text": (1.9, 3.0),
    "its parents' names in the text": (1.2, 0.0),
    "regression for its siblings": (1.0, 0.0),
    "regression for its parent": (0.6, 0.0),
    "regression for its children": (1.2, 0.0),
    "how common it is": (-1.2, -1.9),
    "having one example or none": (0.1, -1.2),
    "being a candidate at all": (-3.8, -5.2),
}
"""Each signal's usual weight where one value is chosen, and where any number are.

They are rounded from a fit to the tuning vaults of docs/filing.md. Each vault adjusts them.
"""
_PARTS = np.array([1.0, 0.2, 0.3, 0.2], np.float32) / 1.7
"""The say that words, title, kind and links have in the likeness of two notes."""
_PADDING = (0, 0, 3, 0)
_NEIGHBOURS = 150
_RIDGE = 0.2

Vectors = list[sparse.csr_array]
"""For each part of the features, a row for each note."""


class Evidence(NamedTuple):
    signals: Numbers
    """A row for each value, and a column for each of SIGNALS."""
    likeness: Numbers
    """To each example, from 0 to 1."""
    is_known: Numbers
    """Whether each value would be on offer if the note itself were not in the vault."""


class ExampleVectors:
    """The examples, as vectors, and the values that each one has."""

    def __init__(
        self, features: Iterable[Features], held: Sequence[Sequence[str]], values: Sequence[str]
    ) -> None:
        """`held` has the values of each example, all of which are among `values`."""
        self._parts = [TfIdf(*each) for each in zip(_counted(features), _PADDING, strict=True)]
        self.holds = _table(held, values)
        self._counts = self.holds.sum(axis=0)
        parents, _, names = zip(*(v.strip("[]").rpartition("/") for v in values), strict=True)
        self._names = TfIdf(TermCounts(Counter(terms(name) or [name]) for name in names))
        self._parent_names = TfIdf(TermCounts(Counter(terms(each) or [""]) for each in parents))
        families = [[parent or name] for parent, name in zip(parents, names, strict=True)]
        self._families = _table(families, sorted({family for [family] in families}))
        known = set(values)
        self._parents = _table([[each] * (each in known) for each in parents], values)

    def vectors(self, notes: Sequence[Features]) -> Vectors:
        parts = zip(self._parts, _counted(notes), strict=True)
        return [tfidf.vectors(counted) for tfidf, counted in parts]

    @contextmanager
    def many_trials(self) -> Iterator[None]:
        """Spend memory on making `weigh` quicker."""
        for tfidf in self._parts:
            tfidf.keep_pairs(True)
        yield
        for tfidf in self._parts:
            tfidf.keep_pairs(False)

    def weigh(self, note: Features, without: int | None) -> Evidence:
        """`without` is the note's own place among the examples, if it has one."""
        vectors = self.vectors([note])
        parts = np.array([s.likeness(row) for s, row in zip(self._parts, vectors, strict=True)])
        counts = self._counts
        if without is not None:
            parts[:, without] = 0
            counts = counts - self.holds[[without]].toarray()[0]
        likeness = _PARTS @ parts
        near = np.argsort(-likeness, kind="stable")[:_NEIGHBOURS]
        near = near[likeness[near] > 0]
        holds = self.holds[near].toarray()
        among = np.array([tfidf.among(near) for tfidf in self._parts])
        overall = _regression(np.tensordot(_PARTS, among, 1), likeness[near], holds)
        votes = likeness[near] ** 3
        signals = (
            np.sqrt(overall.clip(0)),
            _regression(among[0], parts[0, near], holds),
            _regression(among[2], parts[2, near], holds),
            np.sqrt(votes @ holds / (votes.sum() + 1e-4)),
            (holds * likeness[near, None]).max(axis=0, initial=0) ** 2,
            np.sqrt(self.holds.T @ parts[0] / (counts + 1)),
            np.sqrt(self.holds.T @ parts[2] / (counts + 1)),
            self.holds.T @ parts[3] / (parts[3].sum() + 0.2),
            self._names.named_in(note.title),
            self._names.named_in(note.words, half_at=3),
            self._parent_names.named_in(note.words, half_at=3),
            self._families @ (self._families.T @ overall),
            np.sqrt(self._parents @ overall.clip(0)),
            np.sqrt(self._parents.T @ overall.clip(0)),
            np.log1p(counts) / 4,
            counts < 2,
            np.ones(len(counts)),
        )
        is_known = (counts > 0) | (self._counts == 0)
        return Evidence(np.column_stack(signals), likeness, is_known)


def likeness_to(many: Vectors, one: Vectors) -> Numbers:
    return np.asarray(_PARTS @ [a @ b.toarray()[0] for a, b in zip(many, one, strict=True)])


def _counted(notes: Iterable[Features]) -> list[TermCounts]:
    parts = [TermCounts() for _ in Features._fields]
    for note in notes:
        for part, bag in zip(parts, note, strict=True):
            part.add(bag)
    return parts


def _regression(among: Numbers, likeness: Numbers, holds: Numbers) -> Numbers:
    if not len(likeness):
        return np.zeros(holds.shape[1])
    ridged = among + _RIDGE * np.eye(len(among), dtype=among.dtype)
    return np.asarray(linalg.cho_solve(linalg.cho_factor(ridged), likeness) @ holds)


def _table(held: Sequence[Sequence[str]], values: Sequence[str]) -> sparse.csr_array:
    """A row for each list in `held`, with a 1 in the column of each value that it has."""
    column = {value: at for at, value in enumerate(values)}
    columns = [column[value] for each in held for value in each]
    ends = np.cumsum([0, *map(len, held)])
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, ends), shape=(len(held), len(values)))
