"""Has a child process learn and guess, so that the memory that this takes is given back."""

import hashlib
import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, Self

from vault_runner.errors import StorageFault, VaultRunnerError
from vault_runner.formats.child import Child, ChildFailed
from vault_runner.learning.examples import Example
from vault_runner.learning.training_set import Feedback, TrainingSet
from vault_runner.vault.index import Record
from vault_runner.vault.vault import Vault

VERSION = 2
"""Raise this whenever what is learnt changes, or how it is kept."""
LEAST_CHANCE = 0.02
"""If even the likeliest value is less likely than this, none fits."""
_MOST_KEPT = 8
_SECONDS = 600


class LearningFailed(VaultRunnerError):
    """The child process gave no answer."""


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
    likeness: float = 0
    """To the first of those, from 0 to 1."""
    corrected: str = ""
    """The path of a note like this one, for which the user chose the value, or ""."""
    is_named: bool = False
    """Whether the note has the value's very words. The classifier leaves this to its caller."""


class Learnt(NamedTuple):
    file: Path
    rating: Rating


class Learner:
    """Classifiers are kept in `folder`, and are disposable. Methods block, and are thread-safe."""

    def __init__(self, vault: Vault, folder: Path) -> None:
        self._vault, self._folder = vault, folder
        self._child, self._calling = Child(), threading.Lock()
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """A call in progress fails."""
        self._is_closed = True
        self._child.kill()
        with self._calling, self._child:
            pass

    def learn(self, training: TrainingSet) -> Learnt:
        """It learns anew only if `training` differs from last time, or a note in it has changed."""
        file = self._folder / f"{_digest(training)}.pickle"
        with suppress(LearningFailed, OSError):  # it is not there, or is damaged
            file.stat()
            return Learnt(file, Rating(*self._call("rating", file)))
        try:
            self._make_room()
        except OSError as error:
            raise StorageFault(f"{self._folder} cannot be written: {error.strerror}.") from error
        self._call("learn", file, self._vault.root, training)
        return Learnt(file, Rating(*self._call("rating", file)))

    def guesses(
        self,
        learnt: Learnt,
        note: Record,
        text: str,
        only: Collection[str] | None = None,
        barred: Collection[str] = (),
    ) -> list[Guess]:
        """The likeliest values first: with `only`, among those, and never one that is `barred`."""
        found = self._call("guesses", learnt.file, note, text, only, barred)
        return [Guess(*guess) for guess in found]

    def _call(self, name: str, *arguments: Any) -> Any:
        with self._calling:
            if self._is_closed:
                raise LearningFailed("Learning from the vault was stopped.")
            try:
                function = f"vault_runner.learning.classifier:{name}"
                return self._child.call(function, *arguments, seconds=_SECONDS)
            except ChildFailed as error:
                raise LearningFailed(f"Learning from the vault {error}.") from error

    def _make_room(self) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # another process is making room
            files = sorted(self._folder.glob("*.pickle"), key=lambda file: -file.stat().st_mtime)
            for file in files[_MOST_KEPT - 1 :]:
                file.unlink()


def _digest(training: TrainingSet) -> str:
    digest = hashlib.sha256(ascii((VERSION, version("numpy"), version("scipy"))).encode())
    digest.update(ascii(training._replace(examples=[], corrections=[])).encode())
    told: list[Example | Feedback] = [*training.examples, *training.corrections]
    for each in told:
        digest.update(ascii((each.note.path, each.note.mtime_ns, each[1:])).encode())
    return digest.hexdigest()[:32]
