"""Recovering each job's last attempt from its run notes, when the ledger does not have it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from vault_runner.errors import VaultRunnerError
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.request import Outcome, RunRequest, new_id
from vault_runner.scheduling.due import ON_TIME, slot_claimed_by_hand
from vault_runner.settings.jobs import Job
from vault_runner.settings.settings import Settings
from vault_runner.vault.paths import is_note
from vault_runner.vault.syntax.properties import body_of, read_properties
from vault_runner.vault.vault import Vault

_HEAD_BYTES = 4096


@dataclass(frozen=True)
class Attempt:
    path: str
    ran_at: datetime
    properties: dict[str, Any]
    body: str


def last_attempts(vault: Vault) -> dict[str, Attempt]:
    """Each job's latest run note. Notes get moved, so it reads the start of every one."""
    latest: dict[str, Attempt] = {}
    for entry in vault.walk():
        with suppress(OSError, VaultRunnerError, KeyError, ValueError):
            if attempt := is_note(entry.path) and _attempt_in(vault, entry.path):
                job_id = str(attempt.properties["job_id"])
                if job_id not in latest or attempt.ran_at > latest[job_id].ran_at:
                    latest[job_id] = attempt
    return latest


def restore(ledger: Ledger, settings: Settings, job: Job, attempt: Attempt) -> datetime:
    """Enter the attempt and its claim in the ledger. Returns the anchor that it left."""
    properties, ran_at = attempt.properties, attempt.ran_at
    slot = None
    with suppress(KeyError, ValueError):
        slot = _instant(properties["slot"])
    trigger = (
        properties.get("trigger")
        if properties.get("trigger") in ("manual", "event")
        else "schedule"
    )
    zone = settings.zone_of(job)
    if claimed := slot_claimed_by_hand(job, zone, ran_at) if trigger == "manual" else slot:
        ledger.jobs.claim(job.id, claimed)
    run_id = str(properties.get("run_id") or new_id())
    if run_id.isalnum() and not ledger.runs.exists(run_id):
        request = RunRequest.of(settings, job, id=run_id, trigger=trigger, slot=slot)
        failed = properties.get("status") == "error"
        outcome = (
            Outcome(status="error", error=f"See {attempt.path}.")
            if failed
            else Outcome(status="ok", answer=attempt.body)
        )
        took = properties.get("duration_ms")
        duration = timedelta(milliseconds=took if type(took) is int and 0 < took < 10**9 else 0)
        ledger.runs.add_past(request, ran_at, ran_at + duration, outcome, attempt.path)
    return slot if slot and ran_at - slot <= ON_TIME else ran_at


def _attempt_in(vault: Vault, path: str) -> Attempt | None:
    with vault.open(path) as file:
        head = file.read(_HEAD_BYTES)
    if b"scheduled-run" not in head:
        return None
    text = head.decode("utf-8-sig", errors="ignore")
    properties = read_properties(text)
    if properties.get("curtis") != "scheduled-run":
        return None
    return Attempt(path, _instant(properties["ran_at"]), properties, body_of(text).strip())


def _instant(value: Any) -> datetime:
    return datetime.fromisoformat(str(value)).astimezone(UTC)
