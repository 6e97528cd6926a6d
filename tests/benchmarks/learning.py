"""Learning where notes are filed, from 2,000 and from 20,000 notes in 300 folders.

A generated note has 400 words from a vocabulary of 50,000, properties, a heading and links.
The time runs from listing the notes, in an index that is up to date, to the end of the self-test.
"""

import itertools
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from string import ascii_lowercase

import psutil

from tests.benchmarks.common import at_most, require
from vault_runner.learning.learner import Learner
from vault_runner.learning.training_set import TrainingNotes
from vault_runner.vault.index import Index
from vault_runner.vault.index.storing import record_of
from vault_runner.vault.vault import Vault

FOLDERS = 300
NEW_NOTES = 30


def measure():
    small, _, _, _ = learn_from(2_000)
    seconds, again, each, memory = learn_from(20_000)
    require(not psutil.Process().children(), "the learner's process is still there")
    return [
        at_most(1, "Learning from 20,000 notes, against 30 s", seconds, 30, "s"),
        at_most(10, "The same, against 2,000 notes", seconds, small, "s"),
        at_most(None, "The same when nothing has changed, against learning", again, seconds, "s"),
        at_most(1, "Its process at its largest, against 500 MB", memory, 500e6, "MB"),
        at_most(1, "A folder for one note, against 0.1 s", each, 0.1),
    ]


def notes(count):
    """Each with its folder. A tenth of a note's words are its folder's own."""
    chance = random.Random(1)
    words = [
        "".join(chance.choices(ascii_lowercase, k=chance.randint(3, 9))) for _ in range(50_000)
    ]
    often = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for n in range(count):
        folder = n % FOLDERS
        own = chance.choices(words[1000 + 100 * folder :][:100], k=40)
        body = " ".join(own + chance.choices(words, cum_weights=often, k=360))
        links = " ".join(f"[[Note {chance.randrange(count)}]]" for _ in range(3))
        text = (
            f"---\ntype: {words[folder % 7]}\ntags: [{own[0]}]\n---\n## {own[1]}\n{body}\n{links}\n"
        )
        yield f"Area {folder % 20}/Topic {folder}", f"Note {n}.md", text


def learn_from(count):
    with tempfile.TemporaryDirectory() as scratch:
        vault = Vault(Path(scratch, "vault"))
        (vault.root / ".obsidian").mkdir(parents=True)
        every = notes(count + NEW_NOTES)
        for folder, name, text in itertools.islice(every, count):
            (vault.root / folder).mkdir(parents=True, exist_ok=True)
            (vault.root / folder / name).write_text(text, encoding="utf-8")
        with closing(Index(vault, Path(scratch, "index.sqlite"))) as index:
            index.refresh()

            def learn(learner):
                start = time.perf_counter()
                learnt = learner.learn(TrainingNotes(vault, index.files()).for_folders())
                return learnt, time.perf_counter() - start

            with Learner(vault, Path(scratch, "learnt")) as learner, ThreadPoolExecutor() as pool:
                learning, memory = pool.submit(learn, learner), 0
                while not learning.done():
                    with suppress(psutil.Error):
                        sizes = [each.memory_info().rss for each in psutil.Process().children()]
                        memory = max([memory, *sizes])
                    time.sleep(0.02)
            with Learner(vault, Path(scratch, "learnt")) as learner:
                learnt, again = learn(learner)
                times, right = [], 0
                for folder, name, text in every:
                    start = time.perf_counter()
                    guesses = learner.guesses(learnt, record_of(f"Inbox/{name}", text), text)
                    times.append(time.perf_counter() - start)
                    right += guesses[0].value == folder
    require(right > 0.8 * NEW_NOTES, "the notes were not filed where they belong")
    return learning.result()[1], again, statistics.median(times), memory
