"""How many of a note's linked notes `related_notes` finds in its first ten, against plain TF-IDF.

`python -m tests.benchmarks.related VAULT` takes any vault, and leaves it as it is. The default is
the sample vault. The notes are copied with every link cut out, its text too, so that
neither side can see the answer. A link in either direction counts. The figure is the share that
is found, averaged over the notes that have links. TF-IDF is the cosine of word counts times
smoothed IDF; it is tried with raw and with logarithmic counts, and the better result stands.
"""

import math
import re
import statistics
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.benchmarks.search import Row
from tests.vault.sample_files import vault_with
from vault_runner.vault.index import Index
from vault_runner.vault.paths import is_note
from vault_runner.vault.syntax.links import LinkResolver, find_links
from vault_runner.vault.vault import Vault

FIRST = 10
MOST_ASKED = 500
LINK = re.compile(r"!?\[\[[^\n]*?\]\]|!?\[[^\[\]\n]*\]\([^)\n]*\)")


def measure(folder=Path(__file__).parents[2] / "sample_vault"):
    texts, linked = read(Vault(folder))
    if not linked:
        raise SystemExit(f"No note in {folder} links to another.")
    asked = sorted(linked)[:: math.ceil(len(linked) / MOST_ASKED)]

    def share_found(rank):
        return statistics.mean(len(linked[p] & {*rank(p)}) / len(linked[p]) for p in asked)

    with tempfile.TemporaryDirectory() as scratch:
        index = Index(vault_with(Path(scratch), texts), Path(scratch, "index.sqlite"))
        index.keep_current()
        ours = share_found(lambda p: [note.path for note in index.related(p, texts[p], FIRST)])
    theirs = max(share_found(tf_idf(texts, scale)) for scale in (float, lambda n: 1 + math.log(n)))
    detail = f"{ours:.1%} against {theirs:.1%}; {len(asked):,} of {len(texts):,} notes"
    name = f"Linked notes among the first {FIRST} related ones, against TF-IDF"
    return [Row(name, ours / (theirs or math.nan), "at least 1", ours >= theirs, detail)]


def read(vault):
    """Each note's text without its links, and the notes that it is linked with."""
    paths = sorted(entry.path for entry in vault.walk() if is_note(entry.path))
    resolver, texts, linked = LinkResolver(paths), {}, defaultdict(set)
    for path in paths:
        text = (vault.root / path).read_text(encoding="utf-8-sig", errors="replace")
        texts[path] = LINK.sub(" ", text)
        for link in find_links(text):
            if (other := resolver.resolve(link.target, path)) not in (None, path):
                linked[path].add(other)
                linked[other].add(path)
    return texts, dict(linked)


def tf_idf(texts, scale):
    counts = {
        path: Counter(re.findall(r"\w\w+", f"{Path(path).stem} {text}".lower()))
        for path, text in texts.items()
    }
    notes_with = Counter(word for words in counts.values() for word in words)
    rarity = {word: 1 + math.log((1 + len(texts)) / (1 + n)) for word, n in notes_with.items()}
    vectors, having = {}, defaultdict(list)
    for path, words in counts.items():
        weights = {word: scale(count) * rarity[word] for word, count in words.items()}
        length = math.hypot(*weights.values())
        vectors[path] = {word: weight / length for word, weight in weights.items()}
        for word, weight in vectors[path].items():
            having[word].append((path, weight))

    def rank(path):
        scores = Counter()
        for word, weight in vectors[path].items():
            for other, theirs in having[word]:
                scores[other] += weight * theirs
        del scores[path]
        return [other for other, _ in scores.most_common(FIRST)]

    return rank


if __name__ == "__main__":
    [row] = measure(*map(Path, sys.argv[1:2]))
    print(f"{row.measure}: {row.detail} ({row.target}: {'met' if row.met else 'MISSED'}).")
    sys.exit(not row.met)
