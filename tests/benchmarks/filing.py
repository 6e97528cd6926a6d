"""`python -m tests.benchmarks.filing VAULT...`: how well notes are filed and tagged, in any vault.

It works on a copy. In each round, a fifth of the ordinary notes are moved to Inbox, and for tagging
lose their tags. The learner and the baseline then learn from the same notes. It ends with the round
in which every note, or 200, have been tried.
The baseline is scikit-learn's ridge regression on TF-IDF of title and text. Its sure share is the
most that any bar on its lead over the second best gives at the learner's precision, with hindsight.
"""

import math
import random
import re
import shutil
import statistics
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import click

from tests.benchmarks.filing_with_model import report_on_model
from vault_runner.learning.examples import special_kind
from vault_runner.learning.learner import LEAST_CHANCE, Learner
from vault_runner.learning.training_set import FEW_EXAMPLES, TrainingNotes
from vault_runner.vault.index import Index
from vault_runner.vault.index.query import fold
from vault_runner.vault.paths import is_note, note_title
from vault_runner.vault.vault import Vault

ROUNDS = 5
ENOUGH = 200
TAGS = re.compile(r"^tags?:.*\n(?:[ \t]*- .*\n)*|(?<!\S)#[^\s#]+", re.M | re.I)


class Result(NamedTuple):
    """For one note. Each list says of each choice, the best first, whether it is the owner's."""

    ours: list[bool]
    sure: list[bool]
    baseline: list[bool]
    lead: float
    forecast: tuple[int, int, int]


@contextmanager
def copy_of(root):
    """Attachments are copied as empty files."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "vault")
        shutil.copytree(
            root,
            copy,
            ignore=shutil.ignore_patterns(".git", ".trash", "node_modules"),
            copy_function=lambda source, target: (
                shutil.copy2(source, target)
                if source.lower().endswith((".md", ".json"))
                else Path(target).touch()
            ),
        )
        (copy / ".obsidian").mkdir(exist_ok=True)
        vault = Vault(copy)
        with closing(Index(vault, Path(scratch, "index.sqlite"))) as index:
            yield vault, index


def training_set_of(vault, files, name):
    training_notes = TrainingNotes(vault, files)
    return training_notes.for_property(name) if name else training_notes.for_folders()


def ordinary_examples(vault, index, name):
    """In a fixed, shuffled order."""
    training = training_set_of(vault, index.files(), name)
    found = [
        each
        for each in training.examples
        if not special_kind(each.note, vault.read_text(each.note.path), training.period_formats)
    ]
    random.Random(1).shuffle(found)
    return found


@contextmanager
def in_inbox(vault, examples, name):
    """Gives the new paths. Each has a folder of its own, since two notes may share a name."""
    kept = {note.path: vault.read_bytes(note.path) for note, _ in examples}
    paths = [f"Inbox/held-{at}/{Path(path).name}" for at, path in enumerate(kept)]
    for old, new in zip(kept, paths, strict=True):
        text = vault.read_text(old)
        vault.create(new, (TAGS.sub("", text) if name else text).encode())
        (vault.root / old).unlink()
    yield paths
    for (old, data), new in zip(kept.items(), paths, strict=True):
        (vault.root / new).unlink()
        vault.create(old, data)


def baseline(vault, examples, paths, name):
    """For each path, the three best values, and the best one's lead."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.preprocessing import MultiLabelBinarizer

    def text(path):
        whole = vault.read_text(path)
        return f"{note_title(path)}\n{TAGS.sub('', whole) if name else whole}"

    # As in search, each Chinese or Japanese character is a word, or it would have none.
    words = TfidfVectorizer(
        sublinear_tf=True, preprocessor=fold, token_pattern=r"\w\w+|[^\W\0-\u2fff]"
    )
    labels = MultiLabelBinarizer()
    held = labels.fit_transform([each.values for each in examples])
    known = words.fit_transform([text(each.note.path) for each in examples])
    # The kernel x·y + 1 is ridge regression with an intercept, solved exactly.
    ridge = KernelRidge(alpha=1, kernel="poly", degree=1, gamma=1, coef0=1).fit(known, held)
    for scores in ridge.predict(words.transform(map(text, paths))).reshape(len(paths), -1):
        best = (-scores).argsort()[:3]
        second = scores[best[1]] if len(best) > 1 and not name else 0
        yield list(labels.classes_[best]), scores[best[0]] - second


def results_in(root, name):
    """`name` is `tags`, or "" for folders. There are none if the vault has too little to test."""
    with copy_of(root) as (vault, index), Learner(vault, vault.root.parent / "learnt") as learner:
        every = ordinary_examples(vault, index, name)
        values = [value for each in every for value in each.values]
        if len(every) < FEW_EXAMPLES or max(map(values.count, set(values))) > 0.95 * len(every):
            return
        for round in range(min(ROUNDS, math.ceil(ROUNDS * ENOUGH / len(every)))):
            held = every[round::ROUNDS][: 2 * ENOUGH]
            with in_inbox(vault, held, name) as paths:
                files = {file.path: file for file in index.files() if is_note(file.path)}
                training = training_set_of(vault, list(files.values()), name)
                learnt = learner.learn(training)
                theirs = baseline(vault, training.examples, paths, name)
                for (_, own), path, (ranked, lead) in zip(held, paths, theirs, strict=True):
                    guesses = learner.guesses(learnt, files[path], vault.read_text(path))[:3]
                    guesses = guesses if guesses and guesses[0].chance >= LEAST_CHANCE else []
                    own = {value.casefold() for value in own}
                    yield Result(
                        [guess.value.casefold() in own for guess in guesses],
                        [guess.value.casefold() in own for guess in guesses if guess.is_sure],
                        [value.casefold() in own for value in ranked],
                        lead,
                        learnt.rating,
                    )


class Figures(NamedTuple):
    first: float
    baseline_first: float
    in_three: float
    baseline_in_three: float
    sure: float
    baseline_sure: float
    right: float
    forecast_sure: float
    forecast_right: float


def share(flags):
    flags = list(flags)
    return sum(flags) / len(flags) if flags else float("nan")


def figures_of(results):
    right = share(flag for each in results for flag in each.sure)
    by_lead = [each.baseline[0] for each in sorted(results, key=lambda each: -each.lead)]
    reached = [n for n in range(1, len(results) + 1) if sum(by_lead[:n]) >= right * n]
    tested, sure, sure_right = map(sum, zip(*(each.forecast for each in results), strict=True))
    return Figures(
        share(any(each.ours[:1]) for each in results),
        share(each.baseline[0] for each in results),
        share(any(each.ours) for each in results),
        share(any(each.baseline) for each in results),
        share(bool(each.sure) for each in results),
        max(reached, default=0) / len(results),
        right,
        sure / tested,
        sure_right / sure if sure else float("nan"),
    )


def line(name, notes, figures):
    cells = "{} ({}) | {} ({}) | {} ({}) | {} | {}, {}".format(
        *(f"{100 * each:.0f}".replace("nan", "–") for each in figures)
    )
    return f"| {name} | {notes} | {cells} |"


def report(vaults, name):
    """Prints a table, and returns whether each target is met."""
    click.echo(
        f"\n| {'Tags' if name else 'Folders'}, % (baseline) | Notes | First | In three | Sure "
        f"| Sure and right | Forecast: sure, right |\n{'|---' * 7}|"
    )
    rows, pooled = [], []
    for root in vaults:
        if results := list(results_in(root, name)):
            rows.append(figures_of(results))
            pooled += [flag for each in results for flag in each.sure]
            click.echo(line(root.resolve().name, len(results), rows[-1]))
    if not rows:
        return {}
    mean = Figures(*map(statistics.fmean, zip(*rows, strict=True)))._replace(right=share(pooled))
    click.echo(line("Mean (sure and right: pooled)", "", mean))
    what = "tags" if name else "folders"
    met = {
        f"Sure {what}: 90% right over all": mean.right >= 0.9,
        f"Sure {what}: no vault under 80%": not any(row.right < 0.8 for row in rows),
        f"Sure {what}: at least the baseline's share": mean.sure >= mean.baseline_sure,
    }
    if name:
        return met | {"First tag: 10 points better": mean.first >= mean.baseline_first + 0.1}
    return met | {
        "First folder: no vault worse": all(row.first >= row.baseline_first for row in rows),
        "First folder: 5 points better": mean.first >= mean.baseline_first + 0.05,
        "In three: no vault worse": all(row.in_three >= row.baseline_in_three for row in rows),
        "In three: 5 points better": mean.in_three >= mean.baseline_in_three + 0.05,
    }


@click.command()
@click.argument("vaults", nargs=-1, required=True, type=click.Path(True, False, path_type=Path))
@click.option(
    "--model-of",
    type=click.Path(True, False, path_type=Path),
    help="Measure the cases in which a model is asked, on the model that this vault is set to.",
)
@click.option("--notes", default=3, show_default=True, help="With --model-of: notes in each case.")
def main(vaults, model_of, notes):
    """Exits with 1 if a target is missed."""
    if model_of:
        for root in vaults:
            with copy_of(root) as (vault, index):
                report_on_model(vault, ordinary_examples(vault, index, ""), model_of, notes)
        return
    met = report(vaults, "") | report(vaults, "tags")
    click.echo("".join(f"\n{'met   ' if is_met else 'MISSED'} {t}" for t, is_met in met.items()))
    raise SystemExit(not all(met.values()))


if __name__ == "__main__":
    main()
