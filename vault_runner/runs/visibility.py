"""What a run may be shown: by its model, and by what the user's own words name."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from typing import Any

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import agent_setup, has_model
from vault_runner.agent.instructions import task_of
from vault_runner.errors import VaultRunnerError
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.request import LEFT_OUT, RunRequest
from vault_runner.runs.services import Services
from vault_runner.settings.jobs import Job
from vault_runner.vault.periodic.notes import PeriodicNotes
from vault_runner.vault.periodic.periods import Period
from vault_runner.vault.privacy.naming import NamedFiles
from vault_runner.vault.privacy.rule import Privacy
from vault_runner.vault.privacy.visibility import Visibility
from vault_runner.vault.vault import Vault

_WITH_PATHS = {"steps", "then", "for_each", "schedule", "watch", "projects", "prompt_file"}
_PATH_KEYS = {"path", "folder", "template", "calendar", "watch", "projects", "promptFile"}
_PERIODS: dict[str, Period] = {"daily_note": "day", "weekly_note": "week"}
_DATED = re.compile(r"\{\{\s*(daily_note|weekly_note|date)\s*\}\}")


def privacy_of(services: Services) -> Privacy:
    return Privacy(services.vault, services.settings.options.private)


def visibility_of(services: Services, request: RunRequest) -> Visibility:
    """It is the run's first model that counts. `ModelChooser` holds the fallbacks to the rule."""
    job, is_local = request.own_job, False
    may_ask = has_model(services.settings, job) if job else request.purpose != "write"
    # A draft is carried from run to run by its user's page, where no label could follow it.
    if (
        services.settings.options.private
        and not request.asked_by_model
        and request.purpose != "draft"
    ):
        with suppress(RunFailed):  # the run reports it
            is_local = agent_setup(services.settings, request.agent_name).models[0].is_local

    def names() -> NamedFiles:
        is_the_users = not (request.asked_by_model or request.caller_id)
        words = request.task or "" if is_the_users and request.purpose != "draft" else ""
        day = (request.slot or services.clock()).astimezone(request.zone).date()
        return names_in(services.vault, request.job, day, words)

    return Visibility(
        privacy_of(services), names, has_model=request.asked_by_model or may_ask, is_local=is_local
    )


def visible_to(services: Services, job: Job, paths: Iterable[str]) -> list[str]:
    """Those that a run of the job may be shown. All of them if the rule cannot be read, so that
    a run starts and says so. Blocks."""
    if not (paths := list(paths)):
        return []
    try:
        visibility = visibility_of(services, RunRequest.of(services.settings, job))
        return list(filter(visibility.may_see, paths))
    except VaultRunnerError:
        return paths


def names_in(vault: Vault, job: Job | None, day: date, words: str = "") -> NamedFiles:
    """Only dates are filled in. A value from a row or from a model names nothing."""

    def dated(text: str) -> str:
        return _DATED.sub(lambda found: value_of(found[1]), text)

    def value_of(name: str) -> str:
        with suppress(VaultRunnerError):
            return PeriodicNotes(vault, _PERIODS[name]).path(day) if name in _PERIODS else str(day)
        return ""

    if job is None:
        return NamedFiles(vault, prose=words)
    task = job.prompt
    with suppress(VaultRunnerError):
        task = task_of(vault, job)
    paths = _paths_in(job.model_dump(mode="json", include=_WITH_PATHS, by_alias=True))
    return NamedFiles(vault, map(dated, paths), dated(f"{task}\n\n{words}"))


def said_by(ledger: Ledger, visibility: Visibility, run_id: str | None, text: str) -> str:
    """`text`, which came from that run, if the reader may have it. Blocks."""
    if run_id is None:
        return text
    if not ledger.runs.exists(run_id):  # what it had read is no longer known
        return LEFT_OUT if visibility.privacy.is_in_use else text
    if not visibility.allows(
        labels := visibility.privacy.in_force(ledger.runs.get(run_id).outcome.quotes)
    ):
        return LEFT_OUT
    visibility.take(labels)
    return text


def names_more(services: Services, before: Job, after: Job) -> bool:
    """Whether the job `after` would show its model an excluded file that `before` would not."""
    old, new = (
        visibility_of(services, RunRequest.of(services.settings, j)) for j in (before, after)
    )
    for entry in services.vault.walk() if old.privacy.excluded.filters else ():
        labels = old.privacy.labels_from(entry.path)
        if new.may_send(labels, is_local=True) and not old.may_send(labels, is_local=True):
            return True
    return False


def _paths_in(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _paths_in(each, name)
    elif isinstance(value, list):
        for each in value:
            yield from _paths_in(each, key)
    elif isinstance(value, str) and key in _PATH_KEYS:
        yield value
