"""Each file's privacy labels in the index, and holding a query to what its reader may see."""

import json
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

from vault_runner.vault.index.records import View, Where
from vault_runner.vault.privacy import QUOTES
from vault_runner.vault.privacy.rule import Labels, Privacy
from vault_runner.vault.syntax.properties import JOBS_MARKER

R = TypeVar("R", bound=Sequence[object])
_TELLING = (QUOTES, f'"curtis":"{JOBS_MARKER}"', '"tag":')
_NEEDS_TEXT = " OR ".join(["broken", *(f"instr(lower(properties), '{t}')" for t in _TELLING)])
"""Whether a note's place and indexed tags may not tell all of its labels."""


def label_files(db: sqlite3.Connection, privacy: Privacy, staged: Mapping[str, str | None]) -> None:
    """Bring `files.labels` up to date, for new files and after a change of settings."""

    def labels(path: str, tags: str | None, needs_text: bool) -> str:
        found = privacy.labels_from(path, json.loads(tags or "[]"))
        found |= privacy.labels(path, staged.get(path)) if needs_text else found
        return json.dumps(sorted(found)) if found else ""

    [is_stale] = db.execute("SELECT privacy != ? FROM exclusions", (privacy.identity,)).fetchone()
    if is_stale or db.execute("SELECT 1 FROM files WHERE labels IS NULL").fetchone():
        db.create_function("labels", 3, labels)
        with db:
            db.execute("BEGIN IMMEDIATE")
            db.execute(
                f"UPDATE files SET labels = ifnull((SELECT labels(files.path, tags, {_NEEDS_TEXT}) "
                "FROM facts WHERE facts.id = files.id), labels(path, NULL, 0))"
                + ("" if is_stale else " WHERE labels IS NULL")
            )
            db.execute("UPDATE exclusions SET privacy = ?", (privacy.identity,))


def only_visible(
    db: sqlite3.Connection,
    view: View,
    where: Callable[[str], Where],
    id_column: str,
    run_query: Callable[[sqlite3.Connection, Where], list[R]],
) -> list[R]:
    """Run a query, whose rows start with a path, on the files that the view's reader may see."""
    condition, keys = where(id_column)
    if not (visibility := view.visibility) or not visibility.privacy.is_in_use:
        return run_query(db, (condition, keys))
    in_view, its_keys = where("id")
    # A file with no labels yet was just added by another process, and is left out.
    rows = db.execute(
        f"SELECT id, path, labels FROM files WHERE (labels > '' OR labels IS NULL) AND {in_view}",
        its_keys,
    )
    allowed, withheld = dict[str, Labels](), []
    for id_, path, stored in rows:
        if stored and visibility.allows(labels := _parsed(stored)):
            allowed[path] = labels
        else:
            withheld.append(id_)
            visibility.lists(path, _parsed(stored or "[]"))
    condition += f" AND +{id_column} NOT IN (SELECT value FROM json_each(?))"
    found = run_query(db, (condition, [*keys, json.dumps(withheld)]))
    for path in allowed.keys() & {row[0] for row in found}:
        visibility.lists(path, allowed[path])
    return found


@lru_cache(256)
def _parsed(stored: str) -> Labels:
    return frozenset(json.loads(stored))
