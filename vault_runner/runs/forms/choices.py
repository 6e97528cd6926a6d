"""The learner as a run uses it: what it learns from, and when a model is asked instead."""

import posixpath
import re
import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from vault_runner.errors import VaultRunnerError
from vault_runner.learning.examples import ROOT
from vault_runner.learning.learner import Learner, Learnt
from vault_runner.learning.material import FEW_EXAMPLES, Sources
from vault_runner.learning.messages import LEAST_CHANCE, Guess, Material
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.verdicts import Verdict, rejected, verdicts
from vault_runner.settings.job_work import Choices
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import OnEvent
from vault_runner.tools.read.shared import examples_view
from vault_runner.vault.changes.actions import Candidate
from vault_runner.vault.changes.staging import Staging
from vault_runner.vault.index.storing import record_of
from vault_runner.vault.paths import is_note, note_title
from vault_runner.vault.query.filters import value_key

CANDIDATES = 3
_BACKS_THE_MODEL = 0.15
_OPENING_CHARS = 100
_BEFORE_WILDCARD = re.compile(r"[^*?\[{]*")


class Ranking(NamedTuple):
    """The values on offer for one note, the likeliest first."""

    guesses: list[Guess]
    is_the_users: bool
    """Whether the job has its own list or rule."""
    has_few_examples: bool

    @property
    def wants_model(self) -> bool:
        is_sure = any(guess.is_sure for guess in self.guesses)
        return self.is_the_users or (self.has_few_examples and not is_sure)

    def by_code(self, most: int) -> "Pick":
        if sure := [guess for guess in self.guesses if guess.is_sure][:most]:
            return self._pick(sure, True, _reason(sure[0]))
        best = [guess for guess in self.guesses[:1] if guess.chance >= LEAST_CHANCE]
        return self._pick(best, False, _reason(best[0]) if best else "")

    def by_model(self, values: Sequence[str]) -> "Pick":
        """Unless the model followed the user's own words, the examples must not be against it."""
        chosen = [next(each for each in self.guesses if each.value == value) for value in values]
        least = min(_BACKS_THE_MODEL, self.guesses[0].chance)
        is_backed = all(each.chance >= least or not each.alike for each in chosen)
        why = "by your list or rule" if self.is_the_users else "as there is little to learn from"
        return self._pick(chosen, self.is_the_users or is_backed, f"the model's choice, {why}")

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
        self._materials: dict[tuple[str, bool], Material] = {}
        self._learnt: dict[tuple[str, bool], Learnt] = {}
        self._learning = threading.RLock()

    @cached_property
    def sources(self) -> Sources:
        context = self._run.context
        files = context.index.files(replace(examples_view(context), staged={}))
        rules = context.staging.rules
        said = [(v["note"], v["property"], v["chosen"], v["rejected"]) for v in self._verdicts]
        closed = [*filter(None, (*rules.steering(), *rules.run_folders))]
        return Sources(context.vault, files, closed, said)

    def material(self, name: str, of_notes: bool = True) -> Material:
        """`name` is a property of the form's, or "" for the folder."""
        with self._learning:
            if (name, of_notes) not in self._materials:
                given = self._given(name)
                self._materials[name, of_notes] = (
                    self.sources.for_property(name, given)
                    if name
                    else self.sources.for_folders(_inboxes(self._job), given, of_notes)
                )
            return self._materials[name, of_notes]

    def learnt(self, name: str, of_notes: bool = True) -> Learnt:
        with self._learning:
            if (name, of_notes) not in self._learnt:
                self._learnt[name, of_notes] = self.learner.learn(self.material(name, of_notes))
            return self._learnt[name, of_notes]

    def rank(
        self, staging: Staging, path: str, name: str, most: int, had: Collection[str] = ()
    ) -> Ranking:
        """Leaves out what the note `had`, and what the user has refused for it."""
        # An attachment goes where others are. If there are none, it goes by its name.
        of_notes = is_note(path) or not self.material(name, False).examples
        material, given, rule = self.material(name, of_notes), self._given(name), self._run.task
        if not (values := material.values()):
            return Ranking([], False, True)
        key = value_key if name else str
        unwanted = {*map(key, had), *map(key, rejected(self._verdicts, path, name))}
        barred = {value for value in values if key(value) in unwanted}
        text = staging.read_text(path) if is_note(path) else ""
        learnt, note = self.learnt(name, of_notes), record_of(path, text)
        guesses = self.learner.guesses(learnt, note, text, given or None, barred)[:most]
        named = given or [value for value in values if _is_named(value, rule)]
        barred |= {guess.value for guess in guesses}
        guesses += [Guess(value) for value in named if value not in barred]
        return Ranking(guesses, bool(given or rule.strip()), len(material.examples) < FEW_EXAMPLES)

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


def _is_named(value: str, rule: str) -> bool:
    name = re.escape(value_key(value).rpartition("/")[2])
    return bool(name and re.search(rf"(?<![a-z\d]){name}(?![a-z\d])", rule.casefold()))


def _reason(guess: Guess) -> str:
    if guess.corrected:
        return f'you chose it for "{note_title(guess.corrected)}", which is like this note'
    titles = [f'"{note_title(path)}"' for path in guess.alike]
    said = [f"like {_series(titles, 'and')}"] if titles else []
    return ", and ".join([*said, *["the note names it"] * guess.is_named])


def _series(items: Sequence[str], word: str) -> str:
    return f" {word} ".join(filter(None, (", ".join(items[:-1]), items[-1])))
