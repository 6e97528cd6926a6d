"""Ranking the notes that match a query, and choosing an excerpt from each."""

import re
import sqlite3
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from vault_runner.vault.file_kinds import is_pdf_path
from vault_runner.vault.index.query import Term, fold
from vault_runner.vault.index.records import Where
from vault_runner.vault.syntax.markdown import body_start

_EXCERPT_LENGTH = 200
_LEAD = 60


class Hit(NamedTuple):
    path: str
    line: int
    """In a PDF, the page."""
    excerpt: str

    @property
    def page(self) -> int | None:
        return self.line if is_pdf_path(self.path) else None


def rank(db: sqlite3.Connection, terms: list[Term], where: Where, count: int) -> dict[str, int]:
    """The best `count` paths in order, each with its tier. Within a tier, BM25 decides."""
    condition, parameters = where
    found: dict[str, int] = {}
    for tier, (table, match) in enumerate(_tiers(terms)):
        conditions, values = [condition], [*parameters]
        if match:
            conditions.append(f"{table} MATCH ?")
            values.append(match)
        for term in terms:
            if term.literal:
                conditions.append("instr(text, ?)")
                values.append(term.text)
        # Each tier holds notes of those before it, but `count` of it still fills the page.
        score = f"bm25({table})" if match else "rowid"
        rows = db.execute(
            f"SELECT path FROM (SELECT rowid AS id, {score} AS score FROM {table} "
            f"WHERE {' AND '.join(conditions)} ORDER BY score, id LIMIT ?) "
            "JOIN files USING (id) ORDER BY score, id",
            (*values, min(count, 2**62)),
        )
        for [path] in rows:
            if len(found) < count:
                found.setdefault(path, tier)
        if len(found) == count:
            break
    return found


def _tiers(terms: list[Term]) -> Iterator[tuple[str, str]]:
    """The (table, FTS5 query) pairs to search, best first.

    Titles come before text, and in each, whole words before prefixes.
    """
    words = [term for term in terms if term.has_words]
    matches = dict.fromkeys(" ".join(t.phrase(prefix) for t in words) for prefix in (False, True))
    return product(("titles", "words"), matches)


def hit(path: str, text: str, terms: list[Term]) -> Hit:
    """Build a note's search result, with an excerpt of the first line that has the most terms.

    If only the title matched, the excerpt is the first line of the body.
    """
    folded = fold(text)
    best: dict[int, dict[Term, tuple[bool, int]]] = {}
    for term in terms:
        line, counted = 0, 0
        for match in _pattern(term).finditer(folded):
            start = match.start()
            if not term.literal and folded[start - 1 : start].isalnum():
                continue
            line += folded.count("\n", counted, start)
            counted = start
            whole = not folded[match.end() : match.end() + 1].isalnum()
            best.setdefault(line, {}).setdefault(term, (whole, start))
            if whole and (len(terms) == 1 or len(best) > 1000):
                break
    lines = text.split("\n")
    if not best:
        first = text.count("\n", 0, body_start(text))
        # A note that is all properties shows the first of them.
        worded = (
            at for at in (*range(first, len(lines)), *range(first)) if lines[at].strip("- \t")
        )
        line = next(worded, 0)
        return Hit(path, line + 1, _excerpt(lines[line], 0))
    line = min(best, key=lambda at: (-sum(2 + whole for whole, _ in best[at].values()), at))
    start = min(start for _, start in best[line].values())
    return Hit(path, line + 1, _excerpt(lines[line], start - folded.rfind("\n", 0, start) - 1))


def _pattern(term: Term) -> re.Pattern[str]:
    parts = [term.text] if term.literal else re.findall(r"[^\W_]+", term.text) or [term.text]
    return re.compile(r"[\W_]{1,20}+".join(map(re.escape, parts)))


def _excerpt(line: str, folded_column: int) -> str:
    if len(line) <= _EXCERPT_LENGTH:
        return line.strip()
    column, step = 0, len(line)
    while step := step // 2:  # folding changes lengths, so close in on the same place
        if (length := len(fold(line[column : column + step]))) <= folded_column:
            column, folded_column = column + step, folded_column - length
    start = max(0, min(column - _LEAD, len(line) - _EXCERPT_LENGTH))
    end = start + _EXCERPT_LENGTH
    return "…" * (start > 0) + line[start:end].strip() + "…" * (end < len(line))
