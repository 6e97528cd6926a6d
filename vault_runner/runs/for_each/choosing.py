"""Which items a `forEach` run is for. Blocking."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from vault_runner.agent.faults import RunFailed
from vault_runner.errors import Invalid, NotFound, Refused
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.variables import filled_arguments, names_of
from vault_runner.runs.finish.land_changes import finish_interrupted
from vault_runner.runs.ledger.items import RETRIES
from vault_runner.runs.memory.news import news_in
from vault_runner.runs.memory.sources import EVENT, ROUND, WATCH
from vault_runner.runs.value_keys import CUT_SHORT
from vault_runner.settings.jobs import Job
from vault_runner.tools.base import parse_arguments
from vault_runner.tools.items import SourceItem
from vault_runner.tools.read.lists import ListArguments, select_notes
from vault_runner.tools.read.note_rows import path_of


def waiting_items(run: ActiveRun, job: Job) -> frozenset[tuple[str, str]]:
    """The places of those that wait for approval. An approval that is under way lands first."""
    with run.services.landing_lock:
        finish_interrupted(run.services)
        rows = run.services.ledger.items.all_but_plain(job.id, ROUND)
    return frozenset(row.place for row in rows if row.state == "waiting")


def notes_to_do(run: ActiveRun, job: Job) -> list[SourceItem]:
    """The notes for `forEach: true`, or for a filter."""
    if not run.allows("vault"):
        raise RunFailed(
            "The job has `forEach`, but its agent may not read the vault.",
            "Switch the agent's vault tools on, or choose another agent.",
        )
    in_scope, given = run.staging.rules.in_scope, job.for_each
    started = {item.path: item for item in (*news_in(run, EVENT), *news_in(run, WATCH))}
    if not isinstance(given, dict):
        return [item for path, item in started.items() if in_scope(path)]
    paths = _matching(run, given)
    if given.get("changed_since"):  # each run is for other notes, so the unfinished are added
        rows = run.services.ledger.items.of_source(job.id, ROUND)
        if started or any(row.is_owed for row in rows):
            every = _as_items(run, _matching(run, given | {"changed_since": ""}))
            look = run.memory.look(ROUND, every)
            owed = [
                item.path
                for item in every
                if item.path in started or ((row := look.row_of(item)) and row.is_owed)
            ]
            paths = list(dict.fromkeys([*owed, *paths]))
    return [SourceItem("", path=path) for path in paths if in_scope(path)]


def still_to_do(run: ActiveRun, items: Sequence[SourceItem]) -> list[SourceItem]:
    """Hand on the items, and return them. Of a list that is taken whole, some are left out."""
    if not items or items[0].source:
        run.memory.hand_on(items)
        return list(items)
    notes = iter(_as_items(run, [item.path for item in items if item.is_note]))
    look = run.memory.look(
        ROUND,
        [
            item._replace(
                source=ROUND, version=next(notes).version if item.is_note else item.version
            )
            for item in items
        ],
    )
    waiting, decided, given_up, every, rest = 0, 0, 0, [], []
    for item in look.items:
        row = look.row_of(item)
        same = row if row and row.version == item.version else None
        if same and same.state == "waiting":
            waiting += 1
        elif (item.path, item.key) in run.waited and not (row and row.state == "waiting"):
            decided += 1  # it may have been chosen for what it was before
        elif same and same.is_given_up:
            given_up += 1
        else:
            every.append(item)
            rest += [] if same and not same.is_owed else [item]
    if waiting:
        run.remark(f"Left out: {waiting} whose changes already wait for approval.")
    if decided:
        run.remark(f"Left out: {decided} whose changes were decided on as this run began.")
    if given_up:
        run.remark(f"Left out: {given_up} that failed {RETRIES + 1} times. See the job's memory.")
    chosen = rest if rest and run.recall(CUT_SHORT) else every
    run.memory.hand_on(chosen)
    return chosen


def _as_items(run: ActiveRun, paths: Sequence[str]) -> list[SourceItem]:
    files = ((path, run.services.scanner.file(path)) for path in paths)
    return [
        SourceItem(ROUND, version=file.digest if file else "", path=path) for path, file in files
    ]


def _matching(run: ActiveRun, given: dict[str, Any]) -> list[str]:
    try:
        found = select_notes(
            parse_arguments(ListArguments, filled_arguments(names_of(run), given)),
            replace(run.context, is_step=True),
        )
    except (Invalid, NotFound, Refused) as error:
        raise RunFailed(
            f"The notes for `forEach` were not found: {error}", "Correct it."
        ) from error
    for remark in found.remarks:
        run.warn(remark)
    return list(map(path_of, found))
