"""Ranking notes by the rare words that they share with one note, from FTS5's own tables."""

import json
import math
import sqlite3
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress

from vault_runner.vault.index.query import fold, words_of
from vault_runner.vault.index.records import Where
from vault_runner.vault.paths import link_name

_READ_CHARACTERS = 50_000
_WORDS_WEIGHED = 600
_WORDS_SEARCHED = 60
_MATCHES_SCORED = 4_000
_COMMON = 100
_DAMPING = 0.65
"""A word that a note has n times weighs n to this power."""
_TITLE_COUNTS = 3
_NAMING_BONUS = 0.15


class _Wording:
    """A note's words, from folded text."""

    def __init__(self, title: str, text: str) -> None:
        self.title = words_of(title)
        self.counts = Counter(words_of(text) + self.title * _TITLE_COUNTS)
        # "Books" is where "Book" belongs. In another language, the second form matches nothing.
        self.counts.update(w[:-1] if w[-1] == "s" else f"{w}s" for w in self.title if len(w) > 3)


def rank_related(
    db: sqlite3.Connection, path: str, text: str, where: Where, count: int
) -> list[str]:
    """The `count` notes most like this one, best first. `where` is a condition on `id`.

    FTS5 finds the candidates. They are ordered by the cosine of their TF-IDF weights and the
    note's, with a bonus where one of the two has the words of the other's title.
    """
    note = _Wording(fold(link_name(path)), fold(text[:_READ_CHARACTERS]))
    [total] = db.execute("SELECT count(*) FROM titles_docsize").fetchone()
    weighed = [word for word, _ in note.counts.most_common(_WORDS_WEIGHED)]
    notes_with = _notes_with(db, weighed, total)
    rarity = {word: 1 + math.log((1 + total) / (1 + n)) for word, n in notes_with.items()}
    weights = {word: note.counts[word] ** _DAMPING * rarity[word] for word in rarity}
    others = _candidates(db, _worth_searching(weights, notes_with), where, count)
    others.pop(path, None)
    # Looking up the rarity of the candidates' other words would take ten times as long.
    usual = 1 + math.log(1 + total) / 2
    alike = {at: _cosine(weights, other, rarity, usual) for at, other in others.items()}
    bonus = _NAMING_BONUS * max(alike.values(), default=0)
    for at, other in others.items():
        alike[at] += bonus * _names(note, other, rarity, usual)
        alike[at] += bonus * _names(other, note, rarity, usual)
    return sorted(alike, key=lambda at: (-alike[at], at))


def _worth_searching(weights: Mapping[str, float], notes_with: dict[str, int]) -> dict[str, float]:
    """The weightiest words. The limit on their matches holds the cost down in a large vault."""
    ranked = sorted(weights, key=lambda word: (-weights[word], word))
    chosen, room = list[str](), _MATCHES_SCORED
    for word in ranked:
        if len(chosen) < _WORDS_SEARCHED and 1 < notes_with[word] <= room:
            chosen.append(word)
            room -= notes_with[word]
    # A word with one match is mostly in this note alone, so it takes no other word's place.
    chosen += [word for word in ranked if notes_with[word] == 1][: _WORDS_SEARCHED // 3]
    return {f'"{word}"': weights[word] for word in chosen}


def _candidates(
    db: sqlite3.Connection, words: dict[str, float], where: Where, count: int
) -> dict[str, _Wording]:
    """By path, the notes that score best by BM25 for the weighted words, in text and title."""
    condition, parameters = where
    rows = db.execute(
        "WITH found (id, score) AS MATERIALIZED ("
        "SELECT words.rowid, -bm25(words) * value FROM json_each(?1) CROSS JOIN words(key) "
        "UNION ALL SELECT titles.rowid, -bm25(titles) * value FROM json_each(?1) "
        "CROSS JOIN titles(key)) "
        f"SELECT path, titles.text, substr(words.text, 1, {_READ_CHARACTERS}) FROM "
        f"(SELECT id FROM found WHERE {condition} GROUP BY id ORDER BY sum(score) DESC, id LIMIT ?)"
        " JOIN files USING (id) JOIN titles ON titles.rowid = id JOIN words ON words.rowid = id",
        (json.dumps(words, ensure_ascii=False), *parameters, count),
    )
    return {
        path: _Wording(titles.partition("\n")[0], text.partition("\n")[2])
        for path, titles, text in rows
    }


def _cosine(
    weights: Mapping[str, float], other: _Wording, rarity: Mapping[str, float], usual: float
) -> float:
    """But for the length of `weights`, which is the same for every `other`."""
    theirs = {word: n**_DAMPING * rarity.get(word, usual) for word, n in other.counts.items()}
    shared = sum(weight * theirs[word] for word, weight in weights.items() if word in theirs)
    return shared / (math.hypot(*theirs.values()) or 1)


def _names(one: _Wording, other: _Wording, rarity: Mapping[str, float], usual: float) -> float:
    """From 0 to 1: how much of the other's title `one` has, how often, and how rare that is."""
    title = [(rarity.get(word, usual), one.counts[word]) for word in other.title]
    return sum((rare - 1) * n / (n + 1) for rare, n in title) / (sum(r for r, _ in title) or 1)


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
