"""What has been learnt of one property, or of the folders. Only the child process imports this."""

import pickle
import random
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from vault_runner.errors import VaultRunnerError
from vault_runner.files import replace_file
from vault_runner.learning.calibration import Calibration, Trial, candidates
from vault_runner.learning.evidence import Evidence, ExampleVectors, likeness_to
from vault_runner.learning.examples import special_kind
from vault_runner.learning.features import Features, features_of, is_bare, without_properties
from vault_runner.learning.learner import Guess, Rating
from vault_runner.learning.tfidf import Numbers
from vault_runner.learning.training_set import TrainingSet
from vault_runner.vault.index import Record
from vault_runner.vault.paths import is_note, name_key
from vault_runner.vault.vault import Vault

_MOST_TRIALS = 600
_MANY_EXAMPLES = 5_000
"""Among more, a trial is slow, and half as many are made."""
_RARE = 0.1
_GUESSES = 20
_ALIKE_SHOWN = 3
_CLEARLY_ALIKE = 0.25
_MOST_SWAY = 0.97
_SWAY_THAT_IS_SURE = 0.9


class Classifier:
    def __init__(self, vault: Vault, training: TrainingSet) -> None:
        examples = training.examples
        self._hidden, self._is_list = name_key(training.property), training.is_list
        self._period_formats = training.period_formats
        self._paths = [example.note.path for example in examples]
        held = [example.values for example in examples]
        self._values = training.values()
        kinds: list[str] = []

        def read_all() -> Iterator[Features]:
            for note, _ in examples:
                text = _text(vault, note)
                kinds.append(special_kind(note, text, self._period_formats))
                yield features_of(note, text, self._hidden)

        def read(note: Record) -> Features:
            return features_of(note, _text(vault, note), self._hidden)

        def read_bare(note: Record) -> Features:
            return features_of(without_properties(note), _text(vault, note), self._hidden)

        self._examples = ExampleVectors(read_all(), held, self._values)
        self._kept_for = self._kinds_of_values(held, kinds)
        self._corrections = [(c.note.path, c.chosen, c.rejected) for c in training.corrections]
        self._corrected = self._examples.vectors([read(c.note) for c in training.corrections])
        tried = [at for at, kind in enumerate(kinds) if not kind] or list(range(len(kinds)))
        most = _MOST_TRIALS // 2 if len(examples) > _MANY_EXAMPLES else _MOST_TRIALS
        tried = random.Random(0).sample(tried, min(len(tried), most))

        def tested(some: list[int], features: Callable[[Record], Features]) -> Calibration:
            trials = [self._trial(at, features(examples[at].note), kinds[at]) for at in some]
            return Calibration(trials, training.is_list)

        with self._examples.many_trials():
            self._calibration = self._if_bare = tested(tried, read)
            # Where filed notes all have properties, tests on them say nothing of a quick jotting.
            if sum(is_bare(examples[at].note, self._hidden) for at in tried) < _RARE * len(tried):
                self._if_bare = tested(tried[: most // 2], read_bare)

    @property
    def rating(self) -> Rating:
        return Rating(self._calibration.tested, self._calibration.sure, self._calibration.right)

    def guesses(
        self, note: Record, text: str, only: Collection[str] | None, barred: Collection[str]
    ) -> list[Guess]:
        """The likeliest values first. A note that is an example is judged without itself."""
        features = features_of(note, text, self._hidden)
        own = self._paths.index(note.path) if note.path in self._paths else None
        evidence = self._examples.weigh(features, own)
        if only is None:
            is_open = self._open_to(special_kind(note, text, self._period_formats))
        else:
            is_open = np.isin(self._values, list(only))
        calibration = self._if_bare if is_bare(note, self._hidden) else self._calibration
        rows = candidates(evidence.signals, is_open, self._is_list)
        chances = np.zeros(len(self._values))
        chances[rows] = calibration.chances(evidence.signals[rows])
        followed = self._follow_corrections(chances, features, evidence)
        # Only now, so that the second best is no surer for the best having been refused.
        chances[np.isin(self._values, list(barred))] = 0
        if only is not None:
            chances[~is_open] = 0
        best = np.argsort(-chances, kind="stable")[:_GUESSES]
        return [
            Guess(
                self._values[at],
                float(chances[at]),
                bool(chances[at] >= (_SWAY_THAT_IS_SURE if at in followed else calibration.bar)),
                *self._alike(at, evidence),
                followed.get(at, ""),
            )
            for at in best
            if chances[at] > 0
        ]

    def _trial(self, at: int, features: Features, kind: str) -> Trial:
        evidence = self._examples.weigh(features, at)
        rows = candidates(evidence.signals, self._open_to(kind) & evidence.is_known, self._is_list)
        return Trial(evidence.signals[rows], self._examples.holds[[at]].toarray()[0, rows])

    def _kinds_of_values(self, held: list[list[str]], kinds: list[str]) -> Numbers:
        """For each value, the special kind that most of its notes are of, or ""."""
        if self._hidden not in ("", "tags"):
            return np.array([""] * len(self._values))
        counts = {value: Counter[str]() for value in self._values}
        for values, kind in zip(held, kinds, strict=True):
            for value in values:
                counts[value][kind] += 1
        return np.array([max(["", *each], key=each.__getitem__) for each in counts.values()])

    def _open_to(self, kind: str) -> Numbers:
        return np.isin(self._kept_for, ["", kind])

    def _follow_corrections(
        self, chances: Numbers, features: Features, evidence: Evidence
    ) -> dict[int, str]:
        """Shift `chances` to what the user said of notes that are as like this one as any is.

        Returns the corrected note that speaks for each value that gained much.
        """
        followed: dict[int, str] = {}
        if not self._corrections:
            return followed
        alike = likeness_to(self._corrected, self._examples.vectors([features]))
        nearest = max(alike.max(), evidence.likeness.max(initial=0), _CLEARLY_ALIKE)
        sways = _MOST_SWAY * np.minimum(1, alike / (0.9 * nearest)) ** 8
        for (path, chosen, rejected), sway in zip(self._corrections, sways, strict=True):
            is_chosen = np.isin(self._values, chosen)
            gives_way = np.isin(self._values, rejected) | (is_chosen.any() and not self._is_list)
            chances[gives_way | is_chosen] *= 1 - sway
            chances[is_chosen] += sway
            if sway > 0.5:
                followed |= dict.fromkeys(np.flatnonzero(is_chosen).tolist(), path)
        return followed

    def _alike(self, value: int, evidence: Evidence) -> tuple[list[str], float]:
        likeness = self._examples.holds[:, [value]].toarray()[:, 0] * evidence.likeness
        best = np.argsort(-likeness, kind="stable")[:_ALIKE_SHOWN]
        return [self._paths[at] for at in best if likeness[at] > 0], float(likeness.max(initial=0))


def learn(file: Path, root: Path, training: TrainingSet) -> None:
    replace_file(file, pickle.dumps(Classifier(Vault(root), training)), 0o600)


def rating(file: Path) -> Rating:
    return _kept(file).rating


def guesses(
    file: Path, note: Record, text: str, only: Collection[str] | None, barred: Collection[str]
) -> list[Guess]:
    return _kept(file).guesses(note, text, only, barred)


@lru_cache(8)
def _kept(file: Path) -> Classifier:
    with file.open("rb") as stream:
        classifier: Classifier = pickle.load(stream)
    return classifier


def _text(vault: Vault, note: Record) -> str:
    """A note that has gone since it was listed still has its name, properties and links."""
    with suppress(VaultRunnerError):
        return vault.read_text(note.path) if is_note(note.path) else ""
    return ""
