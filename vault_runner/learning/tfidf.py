"""Notes as TF-IDF vectors, in which the likeness of two notes is a dot product."""

from array import array
from collections import Counter
from collections.abc import Iterable
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Numbers = NDArray[Any]
_MOST_TERMS = 400
_ALL_PAIRS_UP_TO = 2_000


class TermCounts:
    """One part of the features of many notes. Terms are kept as hashes, which take less room."""

    def __init__(self, bags: Iterable[Counter[str]] = ()) -> None:
        self.hashes, self.counts, self.ends = array("I"), array("f"), array("i", [0])
        for bag in bags:
            self.add(bag)

    def add(self, bag: Counter[str]) -> None:
        kept = bag if len(bag) <= _MOST_TERMS else dict(bag.most_common(_MOST_TERMS))
        self.hashes.extend(map(crc32, (term.encode(errors="replace") for term in kept)))
        self.counts.extend(kept.values())
        self.ends.append(len(self.hashes))


class TfIdf:
    def __init__(self, counted: TermCounts, padding: float = 0) -> None:
        """Each row is scaled as if it had `padding` more rare terms, so a few say little."""
        self._padding = padding
        # The 0 is there so that there is a column even if no example has any term.
        self._terms, notes_with = np.unique(counted.hashes + array("I", [0]), return_counts=True)
        total = len(counted.ends) - 1
        self._rarity = np.log((2 + total) / (0.5 + notes_with)).astype(np.float32)
        self._unseen = np.float32(np.log((2 + total) / 1.5))
        self.rows = self.vectors(counted)
        self._columns = self.rows.T.tocsr()
        self._pairs: Numbers | None = None

    def vectors(self, counted: TermCounts) -> sparse.csr_array:
        """Rows of length 1, less the share of the terms that no example has."""
        hashes, ends = np.asarray(counted.hashes), np.asarray(counted.ends)
        at = np.searchsorted(self._terms, hashes).clip(max=len(self._terms) - 1).astype(np.int32)
        known = self._terms[at] == hashes
        weights = (1 + np.log(counted.counts)) * np.where(known, self._rarity[at], self._unseen)
        rows = sparse.csr_array((weights, at, ends), shape=(len(ends) - 1, len(self._terms)))
        squares = sparse.csr_array((weights**2, at, ends), shape=rows.shape)
        lengths = np.sqrt(squares.sum(axis=1) + self._padding * self._unseen**2)
        rows.data *= known / np.repeat(lengths, np.diff(ends))
        return rows

    def likeness(self, row: sparse.csr_array) -> Numbers:
        """Of one note to each example."""
        return np.asarray(row.data @ self._columns[row.indices])

    def named_in(self, bag: Counter[str], half_at: float = 0) -> Numbers:
        """From 0 to 1: how much of each row `bag` has. A term counts half at `half_at` uses."""
        counted = TermCounts([bag])
        _, at, used = np.intersect1d(self._terms, counted.hashes, return_indices=True)
        uses, present = np.asarray(counted.counts)[used], np.zeros(len(self._terms))
        present[at] = uses / (uses + half_at)
        return np.asarray(self.rows.power(2) @ present)

    def among(self, chosen: Numbers) -> Numbers:
        """The likeness of each of these examples to each other one."""
        if self._pairs is not None:
            return np.asarray(self._pairs[np.ix_(chosen, chosen)])
        if not len(chosen):
            return np.zeros((0, 0), np.float32)
        rows = self.rows[chosen]
        _, columns = np.unique(rows.indices, return_inverse=True)
        rows = sparse.csr_array((rows.data, columns, rows.indptr))
        return np.asarray((rows @ rows.T).toarray())

    def keep_pairs(self, keep: bool) -> None:
        """Speed up many calls of `among`, if the examples are few enough."""
        is_worth_it = keep and self.rows.shape[0] <= _ALL_PAIRS_UP_TO
        self._pairs = (self.rows @ self._columns).toarray() if is_worth_it else None
