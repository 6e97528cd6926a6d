"""Search on a generated vault of 50,000 notes and 100 MB, against ripgrep on the same files.

Run it with `python -m tests.benchmarks.search`. Every figure is a ratio taken in one run.
"""

import itertools
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vault_runner.vault.index import Index
from vault_runner.vault.vault import Vault

NOTES = 50_000
VOCABULARY = 60_000
REPEATS = 5
# The commonest word, then words down to the rarest, pairs of words, and a phrase.
QUERY_RANKS = (0, 3, 10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000, 59_000)
PAIR_RANKS = ((5, 500), (50, 200), (400, 2_000))
PHRASE_RANKS = (20, 40)
TITLES_FROM_RANK = 100  # a title hit would fill the page before the common words were ranked


class Row(NamedTuple):
    measure: str
    ratio: float
    target: str
    met: bool
    detail: str


def measure(notes=NOTES):
    if not shutil.which("rg"):
        raise SystemExit("This benchmark compares with ripgrep. Install it, so that `rg` runs.")
    with tempfile.TemporaryDirectory() as scratch:
        vault, file = Vault(Path(scratch, "vault")), Path(scratch, "index.sqlite")
        words, size = generate(vault.root, notes)
        build = seconds(Index(vault, file).refresh)
        restart = median_seconds(lambda: Index(vault, file).refresh())
        index = Index(vault, file)
        index.keep_current()
        index.refresh()
        timings = [compare(index, vault, terms) for terms in queries(words)]
        related = statistics.median(time_related(index, vault))
        index_size = file.stat().st_size
    median = sorted(timings, key=lambda pair: pair[1] / pair[0])[len(timings) // 2]
    usual = statistics.median(ours for ours, _ in timings)
    return [
        faster("Search against ripgrep, median query", *median, times=20),
        faster("Search against ripgrep, commonest word", *timings[0], times=4),
        Row(
            "Related notes, against the median search",
            related / usual,
            "at most 5",
            related / usual <= 5,
            f"{related * 1000:.0f} ms against {usual * 1000:.1f} ms",
        ),
        Row(
            "Restart with nothing changed, against the first build",
            restart / build,
            "at most 0.1",
            restart / build <= 0.1,
            f"{restart:.2f} s against {build:.1f} s; {notes:,} notes, {size / 1e6:.0f} MB, "
            f"index {index_size / 1e6:.0f} MB",
        ),
    ]


def faster(name, ours, theirs, times):
    detail = f"{ours * 1000:.1f} ms against {theirs * 1000:.0f} ms"
    return Row(name, theirs / ours, f"at least {times}", theirs / ours >= times, detail)


def queries(words):
    yield from ([words[rank]] for rank in QUERY_RANKS)
    yield from ([words[rank] for rank in pair] for pair in PAIR_RANKS)
    yield [" ".join(words[rank] for rank in PHRASE_RANKS)]


def compare(index, vault, terms):
    """Our ranked page of 20 with excerpts, against the least that ripgrep can do.

    It only names the files with the rarest term, and stops reading each at its first match.
    """
    query = " ".join(f'"{term}"' if " " in term else term for term in terms)
    command = ["rg", "--no-config", "--no-ignore", "-liF", "--", terms[-1], str(vault.root)]

    def ripgrep():
        return subprocess.run(command, capture_output=True, check=True)

    hits = index.search(query)
    theirs = {Path(line) for line in ripgrep().stdout.decode().splitlines()}
    shown = {vault.root / hit.path for hit in hits if terms[-1] in hit.excerpt}
    if not shown or not shown <= theirs:
        raise SystemExit(f"Search and ripgrep disagree on {query}.")
    return median_seconds(lambda: index.search(query)), median_seconds(ripgrep)


def time_related(index, vault):
    """Seconds to find the ten related notes of every 500th note, each asked for once."""
    for path in index.paths()[::500]:
        yield seconds(partial(index.related, path, vault.read_text(path), 10))


def generate(root, notes):
    """Notes with properties, links, tags and tasks, in words that follow Zipf's law."""
    chance = random.Random(1)
    syllables = [a + b for a in "bcdfghjklmnprstvwz" for b in "aeiou"]
    made = (chance.choices(syllables, k=chance.randint(2, 4)) for _ in range(VOCABULARY * 2))
    words = list(dict.fromkeys(map("".join, made)))[:VOCABULARY]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    titles = [f"{' '.join(chance.sample(words[TITLES_FROM_RANK:], 2))} {n}" for n in range(notes)]

    def prose(count):
        return " ".join(chance.choices(words, cum_weights=weights, k=count))

    (root / ".obsidian").mkdir(parents=True)
    size = 0
    for number, title in enumerate(titles):
        paragraphs = [f"{prose(chance.randint(28, 92))}." for _ in range(chance.randint(1, 8))]
        text = (
            f"---\ncreated: 2026-{number % 12 + 1:02}-{number % 28 + 1:02}\n"
            f"tags: [{prose(1)}]\nstatus: {prose(1)}\n---\n## {prose(3)}\n\n"
            + "\n\n".join(paragraphs)
            + f"\n\nSee [[{chance.choice(titles)}]] and [[{chance.choice(titles)}]]. #{prose(1)}\n"
            + (f"\n- [ ] {prose(5)} 📅 2026-11-{number % 28 + 1:02}\n" if number % 5 == 0 else "")
        )
        folder = root / f"Area {number % 20}" / f"Topic {number % 500}"
        folder.mkdir(parents=True, exist_ok=True)
        size += (folder / f"{title}.md").write_bytes(text.encode())
    return words, size


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work):
    return statistics.median(seconds(work) for _ in range(REPEATS))


if __name__ == "__main__":
    rows = measure()
    for row in rows:
        verdict = "met" if row.met else "MISSED"
        print(f"{row.measure}: {row.ratio:.3g} ({row.target}: {verdict}). {row.detail}")
    sys.exit(not all(row.met for row in rows))
