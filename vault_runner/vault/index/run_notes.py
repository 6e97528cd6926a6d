"""Run notes by their properties, at a cost that does not grow with their number.

Runs that agree on job, status, agent and trigger form a series. A filter picks among the few
series, and each of those is read newest first until the page is full.
"""

import json
import re
import sqlite3
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from vault_runner.vault.paths import path_key

_SERIES = ("job_id", "job", "status", "agent", "trigger")


def names_as_written(properties: Mapping[str, Any], text: str) -> dict[str, str]:
    """The original text of ids and names that YAML reads as numbers, such as `123456e7`."""
    return {
        name: written[1]
        for name in ("run_id", "job_id", "job", "agent")
        if isinstance(properties.get(name), int | float)
        and (written := re.search(rf"^{name}:[ \t]*(\S+)", text, re.M))
    }


def add_run_note(
    db: sqlite3.Connection, id_: int, properties: Mapping[str, Any], mtime_ns: int
) -> None:
    try:
        ran_at = datetime.fromisoformat(str(properties.get("ran_at"))).timestamp()
    except (ValueError, OverflowError, OSError):
        ran_at = mtime_ns / 1e9
    values = [_key(properties.get(name)) for name in _SERIES]
    db.execute("INSERT OR IGNORE INTO series VALUES (NULL, ?, ?, ?, ?, ?)", values)
    db.execute(
        f"INSERT INTO runs SELECT ?, id, ?, ?, ? FROM series WHERE ({', '.join(_SERIES)}) = "
        "(?, ?, ?, ?, ?)",
        (id_, _key(properties.get("run_id")), ran_at, mtime_ns, *values),
    )


def find_run_notes(
    db: sqlite3.Connection,
    where: Mapping[str, str],
    job: tuple[str, ...],
    since: datetime | None,
    limit: int | None,
    offset: int,
) -> list[dict[str, Any]]:
    others = {path_key(name): _key(value) for name, value in where.items()}
    series = [(f"{name} = ?", [others.pop(name)]) for name in _SERIES if name in others]
    if job:
        marks = ", ".join("?" * len(job))
        series.append((f"(job_id IN ({marks}) OR job IN ({marks}))", [*map(_key, job)] * 2))
    by, conditions = "time", ["ran_at >= ?"]
    parameters: list[object] = [since.timestamp() if since else float("-inf")]
    if series:
        by, chosen = "series", " AND ".join(condition for condition, _ in series)
        conditions.append(f"series IN (SELECT id FROM series WHERE {chosen})")
        parameters += [value for _, values in series for value in values]
    if "run_id" in others:
        by = "run_id"
        conditions.append("run_id = ?")
        parameters.append(others.pop("run_id"))
    if others:
        db.create_function("has_all", 1, lambda properties: _has_all(properties, others))
        conditions.append("has_all((SELECT properties FROM facts WHERE facts.id = runs.id))")
    newest = "ORDER BY ran_at DESC, runs.mtime_ns DESC"
    rows = db.execute(
        f"SELECT path, properties FROM (SELECT id, ran_at, mtime_ns FROM runs "
        f"INDEXED BY runs_by_{by} WHERE {' AND '.join(conditions)} {newest} LIMIT ? OFFSET ?) "
        f"AS runs JOIN files USING (id) JOIN facts USING (id) {newest}",
        (*parameters, -1 if limit is None else min(limit, 2**62), min(offset, 2**62)),
    )
    return [{**json.loads(properties or "{}"), "path": path} for path, properties in rows]


def _has_all(properties: str | None, wanted: Mapping[str, str]) -> bool:
    found = {path_key(name): value for name, value in json.loads(properties or "{}").items()}
    for name, key in wanted.items():
        value = found.get(name)
        if key not in map(_key, value if isinstance(value, list) else [value]):
            return False
    return True


def _key(value: object) -> str:
    text = "" if value is None else path_key(str(value))
    return text.encode(errors="replace").decode()  # SQLite refuses lone surrogates
