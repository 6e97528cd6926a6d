"""From evidence to the chance of being right, by tests on the vault's own notes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # its parts load on first use, and a guess needs no optimizer

from vault_runner.learning.evidence import SIGNALS
from vault_runner.learning.tfidf import Numbers

_CANDIDATES = 20
_PULL_TO_USUAL = 2.0
_FOLDS = 4
_BARS = np.arange(70, 100) / 100
_AIMS = {0.7: 0.93, 0.92: 0.88}
"""By bar, the share of sure choices that must be right in the tests. A low bar needs more proof."""
_DOUBT = 5
"""A bar is judged as if this many more notes had been tested, each only just reaching it."""


class Trial(NamedTuple):
    """One example, treated as a new note: the signals of its candidates, and which are its own."""

    signals: Numbers
    is_right: Numbers


class Calibration:
    """Logistic regression on the signals. Where one value is chosen, "none" competes with them."""

    def __init__(self, trials: Sequence[Trial], is_list: bool) -> None:
        self._is_list = is_list
        self._weights = self._usual = _usual(is_list)
        self.bar = max(_AIMS)
        """The chance from which a choice is sure."""
        self.tested = self.sure = self.right = 0
        if trials:
            self._fit(trials)

    def chances(self, signals: Numbers) -> Numbers:
        return self._chances(signals @ self._weights)[0]

    def _fit(self, trials: Sequence[Trial]) -> None:
        """Set the weights and the bar. No trial is scored with weights that it helped to set."""
        signals = np.zeros((len(trials), _CANDIDATES, len(SIGNALS)))
        is_right, absent = np.zeros(signals.shape[:2]), np.full(signals.shape[:2], -1e3)
        for at, trial in enumerate(trials):
            count = len(trial.signals)
            signals[at, :count], is_right[at, :count], absent[at, :count] = *trial, 0
        chances = np.zeros_like(is_right)
        for fold in range(_FOLDS):
            held = np.arange(len(trials)) % _FOLDS == fold
            weights = self._fitted(signals[~held], is_right[~held], absent[~held])
            chances[held] = self._chances(signals[held] @ weights + absent[held])[0]
        self._weights = self._fitted(signals, is_right, absent)
        self.bar = next((bar for bar in _BARS if _is_met(bar, chances, is_right)), 1.01)
        is_sure = chances.max(axis=1) >= self.bar
        # A note counts as right only if every value that was sure is its own.
        is_wrong = ((chances >= self.bar) & (is_right == 0)).any(axis=1)
        self.tested, self.sure = len(trials), int(is_sure.sum())
        self.right = int((is_sure & ~is_wrong).sum())

    def _chances(self, scores: Numbers) -> tuple[Numbers, float]:
        """Also the term that the loss has whatever is right."""
        if self._is_list:
            return scipy.special.expit(scores), np.logaddexp(0, scores).sum()
        total = np.logaddexp.reduce(scores, axis=-1, keepdims=True, initial=0)
        return np.exp(scores - total), total.sum()

    def _fitted(self, signals: Numbers, is_right: Numbers, absent: Numbers) -> Numbers:
        def loss(weights: Numbers) -> tuple[float, Numbers]:
            scores, drift = signals @ weights + absent, weights - self._usual
            chances, total = self._chances(scores)
            size = total - (scores * is_right).sum() + _PULL_TO_USUAL / 2 * drift @ drift
            return size, np.tensordot(chances - is_right, signals, 2) + _PULL_TO_USUAL * drift

        best = scipy.optimize.minimize(loss, self._usual, jac=True, method="L-BFGS-B")
        return np.asarray(best.x)


def candidates(signals: Numbers, is_open: Numbers, is_list: bool) -> Numbers:
    """The rows of `signals` that are worth a closer look."""
    order = np.argsort(-(signals @ _usual(is_list)), kind="stable")
    return np.asarray(order[is_open[order]][:_CANDIDATES])


def _usual(is_list: bool) -> Numbers:
    return np.array([weights[is_list] for weights in SIGNALS.values()])


def _is_met(bar: float, chances: Numbers, is_right: Numbers) -> bool:
    sure = is_right[chances >= bar]
    aim = np.interp(bar, list(_AIMS), list(_AIMS.values()))
    return bool(sure.sum() + _DOUBT * bar >= aim * (len(sure) + _DOUBT))
