"""The learner as a run uses it: what it learns from, and when a model is asked instead."""

import posixpath
import re
import threading
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from vault_runner.errors import VaultRunnerError
from vault_runner.learning.examples import ROOT
from vault_runner.learning.features import READ_CHARACTERS
from vault_runner.learning.learner import LEAST_CHANCE, Guess, Learner, Learnt
from vault_runner.learning.training_set import FEW_EXAMPLES, TrainingNotes, TrainingSet
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.verdicts import Verdict, rejected, verdicts
from vault_runner.settings.job_work import Choices
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import OnEvent
from vault_runner.tools.read.shared import examples_view
from vault_runner.vault.changes.actions import Candidate
from vault_runner.vault.changes.staging import Staging
from vault_runner.vault.index.records import value_key
from vault_runner.vault.index.storing import record_of
from vault_runner.vault.paths import is_note, note_title

CANDIDATES = 3
_AGREES, _AGREES_IF_FEW = 0.5, 0.15
"""The learner's chance for a model's choice, from which that choice is sure."""
_FEW_OF_ONE = 3
_WORTH_ADDING = 0.3
_SOME_LIKENESS = 0.07
_OPENING_CHARS = 100
_NUMBERING = re.compile(r"^\d+[-_. ]+(?=[^\W\d])")
_BEFORE_WILDCARD = re.compile(r"[^*?\[{]*")


class Ranking(NamedTuple):
    """The values on offer for one note, the likeliest first."""

    guesses: list[Guess]
    examples_of: Mapping[str, int]
    """How many notes have each value."""
    has_few_examples: bool
    is_listed: bool = False
    """Whether the job lists the values."""
    rule: str = ""
    """The job's prompt."""
    is_settled: bool = False
    """Whether the note has one of the values in its list already."""

    @property
    def wants_model(self) -> bool:
        """For a rule, a listed value with few examples, or doubt over a list or in a new vault."""
        if not self.guesses or self.rule:
            return bool(self.guesses)
        if self.is_listed and any(self.examples_of[g.value] < _FEW_OF_ONE for g in self.guesses):
            return True
        is_sure = any(guess.is_sure for guess in self.guesses)
        return (self.is_listed or self.has_few_examples) and not is_sure

    def by_code(self, most: int) -> "Pick":
        if sure := [guess for guess in self.guesses if guess.is_sure][:most]:
            return self._pick(sure, True, _reason(sure[0]))
        if self.has_few_examples and not self.is_settled:
            return self._by_plain_likeness()
        least = _WORTH_ADDING if self.is_settled else LEAST_CHANCE
        best = [guess for guess in self.guesses[:1] if guess.chance >= least]
        return self._pick(best, False, _reason(best[0]) if best else "")

    def by_model(self, values: Sequence[str]) -> "Pick":
        """It is sure if the examples agree, if they can have no say, or if the rule names it."""
        chosen = [next(each for each in self.guesses if each.value == value) for value in values]
        least = min(_AGREES_IF_FEW, self.guesses[0].chance) if self.has_few_examples else _AGREES
        is_sure = all(
            each.chance >= least
            or self.examples_of[each.value] < (_FEW_OF_ONE if self.is_listed else 1)
            or _is_named(each.value, self.rule)
            for each in chosen
        )
        why = "from your list" if self.is_listed else "as there is little to learn from"
        said = [f"the model's choice, {'by your rule' if self.rule else why}"]
        said += filter(None, map(_reason, chosen[:1]))
        return self._pick(chosen, is_sure, "; ".join(said))

    def examples(self, staging: Staging) -> str:
        """For the model: notes that have each value, and how the most alike of them starts."""
        lines = []
        for guess in self.guesses:
            titles = [note_title(path) for path in guess.alike]
            with suppress(VaultRunnerError, IndexError):
                words = staging.read_text(guess.alike[0])[:1000].replace("---", "").split()
                titles[0] += f" ({' '.join(words)[:_OPENING_CHARS]})" if words else ""
            lines += [f"{guess.value}: {'; '.join(titles)}"] if titles else []
        return "\n".join(lines)

    def _by_plain_likeness(self) -> "Pick":
        """Among a few examples, one is the nearest even if it has nothing to do with the note."""
        fair = [g if g.likeness >= _SOME_LIKENESS else g._replace(alike=()) for g in self.guesses]
        ranked = sorted(fair, key=lambda guess: not _reason(guess))
        best = list(filter(_reason, ranked[:1]))
        return self._replace(guesses=ranked)._pick(best, False, _reason(best[0]) if best else "")

    def _pick(self, chosen: Sequence[Guess], is_sure: bool, reason: str) -> "Pick":
        shown = [*chosen, *(each for each in self.guesses if each not in chosen)][:CANDIDATES]
        candidates = tuple(Candidate(each.value, _reason(each)) for each in shown)
        return Pick(tuple(each.value for each in chosen), candidates, reason, is_sure)


class Pick(NamedTuple):
    values: tuple[str, ...]
    """Empty if none fits."""
    candidates: tuple[Candidate, ...]
    reason: str
    is_sure: bool

    def doubt(self) -> str:
        return _series([each.value for each in self.candidates], "or")


class VaultChoices:
    """It learns each thing when that is first needed, once in a run. Methods block."""

    def __init__(self, run: ActiveRun, job: Job) -> None:
        self._run, self._job = run, job
        self.learner = Learner(run.services.vault, run.services.index_file.with_name("learnt"))
        self._training_sets: dict[tuple[str, bool], TrainingSet] = {}
        self._learnt: dict[tuple[str, bool], Learnt] = {}
        self._learning = threading.RLock()

    @cached_property
    def training_notes(self) -> TrainingNotes:
        context = self._run.context
        files = context.index.files(replace(examples_view(context), staged={}))
        rules = context.staging.rules
        said = [(v["note"], v["property"], v["chosen"], v["rejected"]) for v in self._verdicts]
        closed = [*filter(None, (*rules.steering(), *rules.run_folders))]
        return TrainingNotes(context.vault, files, closed, said)

    def training_set(self, name: str, of_notes: bool = True) -> TrainingSet:
        """`name` is a property of the form's, or "" for the folder."""
        with self._learning:
            if (name, of_notes) not in self._training_sets:
                given = self._given(name)
                self._training_sets[name, of_notes] = (
                    self.training_notes.for_property(name, given)
                    if name
                    else self.training_notes.for_folders(_inboxes(self._job), given, of_notes)
                )
            return self._training_sets[name, of_notes]

    def learnt(self, name: str, of_notes: bool = True) -> Learnt:
        with self._learning:
            if (name, of_notes) not in self._learnt:
                self._learnt[name, of_notes] = self.learner.learn(self.training_set(name, of_notes))
            return self._learnt[name, of_notes]

    def rank(
        self, staging: Staging, path: str, name: str, most: int, had: Collection[str] = ()
    ) -> Ranking:
        """Leaves out what the note `had`, and what the user has refused for it."""
        # An attachment goes where others are. If there are none, it goes by its name.
        of_notes = is_note(path) or not self.training_set(name, False).examples
        training, given, rule = self.training_set(name, of_notes), self._given(name), self._run.task
        if not (values := training.values()):
            return Ranking([], {}, True)
        key = value_key if name else str
        unwanted = {*map(key, had), *map(key, rejected(self._verdicts, path, name))}
        barred = {value for value in values if key(value) in unwanted}
        text = staging.read_text(path) if is_note(path) else ""
        learnt, note = self.learnt(name, of_notes), record_of(path, text)
        guesses = self.learner.guesses(learnt, note, text, given or None, barred)[:most]
        whole = f"{note_title(path)}\n{text[:READ_CHARACTERS]}"
        guesses = [each._replace(is_named=_is_named(each.value, whole)) for each in guesses]
        named = given or [value for value in values if _is_named(value, rule)]
        barred |= {guess.value for guess in guesses}
        guesses += [Guess(value) for value in named if value not in barred]
        counts = Counter(value for each in training.examples for value in each.values)
        is_settled = not {*map(key, had)}.isdisjoint(map(key, values))
        is_few = len(training.examples) < FEW_EXAMPLES
        return Ranking(guesses, counts, is_few, bool(given), rule.strip(), is_settled)

    @cached_property
    def _verdicts(self) -> list[Verdict]:
        return verdicts(self._run.services.ledger)

    def _given(self, name: str) -> list[str]:
        form = self._job.form
        given: Choices | None = (form.properties[name] if name else form.folder) if form else None
        if given is True or not given:
            return []
        return list(given) if name else [self._run.staging.locate(each) or ROOT for each in given]


def _inboxes(job: Job) -> list[str]:
    """The folders that the job takes its notes from."""
    globs = [glob for glob in job.watch if "://" not in glob]
    if isinstance(job.schedule, OnEvent) and job.schedule.path:
        globs.append(job.schedule.path)
    starts = [(_BEFORE_WILDCARD.findall(glob)[0], glob) for glob in globs]
    folders = [start if start == glob else posixpath.dirname(start) for start, glob in starts]
    if isinstance(job.for_each, dict) and job.for_each.get("folder"):
        folders.append(str(job.for_each["folder"]))
    return [folder.strip("/") for folder in folders]


def _is_named(value: str, text: str) -> bool:
    """Whether `text` has the last part of the value, with or without its number and plural."""
    name = _NUMBERING.sub("", value_key(value).rpartition("/")[2]).removesuffix("s")
    words = r"[-_ ]".join(map(re.escape, re.split(r"[-_ ]+", name)))
    return bool(name and re.search(rf"(?<![a-z\d]){words}s?(?![a-z\d])", text.casefold()))


def _reason(guess: Guess) -> str:
    if guess.corrected:
        return f'you chose it for "{note_title(guess.corrected)}", which is like this note'
    titles = [f'"{note_title(path)}"' for path in guess.alike]
    said = [f"like {_series(titles, 'and')}"] if titles else []
    return ", and ".join([*said, *["the note names it"] * guess.is_named])


def _series(items: Sequence[str], word: str) -> str:
    return f" {word} ".join(filter(None, (", ".join(items[:-1]), items[-1])))
