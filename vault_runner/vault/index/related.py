"""Ranking notes by the rare words that they share with one note, from FTS5's own tables."""

import json
import math
import re
import sqlite3
from collections import Counter
from collections.abc import Collection
from contextlib import suppress

from vault_runner.vault.index.query import fold
from vault_runner.vault.index.records import Where

_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0dff](?<![\u0964\u0965]))+")  # with Indic vowel signs
_READ_CHARACTERS = 100_000
_WORDS_WEIGHED = 600
_WORDS_SEARCHED = 60
_MATCHES_SCORED = 6_000
_COMMON = 100
_TITLE_WEIGHT = 1.0
_OWN_TITLE_COUNTS = 3


def rank_related(
    db: sqlite3.Connection, title: str, text: str, where: Where, count: int
) -> list[str]:
    """The `count` notes most like this one, best first. `where` is a condition on `id`.

    The note's words are weighed by TF-IDF. Another note scores by BM25 for each of the weightiest
    that it has, and once more if the word is in its title.
    """
    counts = Counter(_WORD.findall(fold(text[:_READ_CHARACTERS])))
    counts.update(_WORD.findall(fold(title)) * _OWN_TITLE_COUNTS)
    [total] = db.execute("SELECT count(*) FROM titles_docsize").fetchone()
    notes_with = _notes_with(db, [word for word, _ in counts.most_common(_WORDS_WEIGHED)], total)
    rarity = {word: math.log(1 + total / notes) for word, notes in notes_with.items()}
    weights = {word: (1 + math.log(counts[word])) * rarity[word] for word in rarity}
    chosen, room = dict[str, float](), _MATCHES_SCORED
    for word in sorted(weights, key=lambda word: (-weights[word], word)):
        # The limit on matches holds the cost down however large the vault is.
        if len(chosen) < _WORDS_SEARCHED and 1 < notes_with[word] <= room:
            chosen[f'"{word}"'] = weights[word]
            room -= notes_with[word]
    condition, parameters = where
    rows = db.execute(
        "WITH found (id, score) AS MATERIALIZED ("
        "SELECT words.rowid, -bm25(words) * value FROM json_each(?1) CROSS JOIN words(key) "
        "UNION ALL SELECT titles.rowid, -bm25(titles) * value * ?2 FROM json_each(?1) "
        "CROSS JOIN titles(key)) "
        f"SELECT path FROM (SELECT id, sum(score) AS score FROM found WHERE {condition} "
        "GROUP BY id ORDER BY 2 DESC, id LIMIT ?) JOIN files USING (id) ORDER BY score DESC, id",
        (json.dumps(chosen, ensure_ascii=False), _TITLE_WEIGHT, *parameters, count),
    )
    return [path for [path] in rows]


def _notes_with(db: sqlite3.Connection, words: Collection[str], total: int) -> dict[str, int]:
    """How many notes have each word.

    FTS5 counts by reading a word's every place, so the counts of common words are kept until the
    vault has grown or shrunk by a tenth.
    """
    wanted = "IN (SELECT value FROM json_each(?))"
    kept = dict(
        db.execute(
            f"SELECT word, notes FROM common_words WHERE word {wanted} AND abs(total - ?) <= ?",
            (json.dumps(list(words), ensure_ascii=False), total, total // 10),
        )
    )
    others = json.dumps([word for word in words if word not in kept], ensure_ascii=False)
    counted = dict(db.execute(f"SELECT term, doc FROM vocabulary WHERE term {wanted}", (others,)))
    if common := [(word, notes, total) for word, notes in counted.items() if notes >= _COMMON]:
        with suppress(sqlite3.OperationalError), db:  # another process is writing: count next time
            db.executemany("REPLACE INTO common_words VALUES (?, ?, ?)", common)
    return kept | counted
