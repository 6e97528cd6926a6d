"""Signals and finished runs, delivered to the jobs that listen for them."""

import json
from typing import Any

from vault_runner.errors import Invalid, Refused
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.request import Outcome, RunRequest
from vault_runner.settings.jobs import Job
from vault_runner.settings.settings import Settings

MAX_DEPTH = 5
MAX_WAITING = 100
MAX_PAYLOAD_CHARS = 64_000


def send_signal(
    ledger: Ledger, settings: Settings, name: str, payload: Any, depth: int = 0
) -> list[str]:
    """Queue a signal for the jobs that listen for it, and return their ids."""
    text = json.dumps(payload, ensure_ascii=False).encode(errors="replace").decode()
    if len(text) > MAX_PAYLOAD_CHARS:
        raise Invalid(f"A signal's payload may be {MAX_PAYLOAD_CHARS:,} characters at most.")
    listeners = _listeners(settings, "signal", {name.strip().casefold()})
    with ledger.transaction(durable=True):
        waiting = ledger.inbox.counts()
        for job in listeners:
            if waiting.get(job.id, 0) >= MAX_WAITING:
                raise Refused(
                    f'Job "{job.name}" has {MAX_WAITING} signals waiting. Send more once it has '
                    "caught up."
                )
        event = {"signal": name, "payload": json.loads(text)}
        return [job.id for job in listeners if _deliver(ledger, job, event, depth)]


def pass_on_outcome(
    ledger: Ledger, settings: Settings, request: RunRequest, job: Job, outcome: Outcome
) -> None:
    event: dict[str, Any] = {
        "finished_job": job.name,
        "run_id": request.id,
        "status": outcome.status,
        "answer" if outcome.status == "ok" else "error": outcome.error or outcome.answer[:20_000],
    }
    event |= {"quotes": list(outcome.quotes)} if outcome.quotes else {}
    for listener in _listeners(settings, "run_finished", {job.id.casefold(), job.name.casefold()}):
        _deliver(ledger, listener, event, request.depth + 1)


def _listeners(settings: Settings, on: str, names: set[str]) -> list[Job]:
    return [
        job
        for job, event in settings.event_jobs
        if event.on == on and event.subject.casefold() in names
    ]


def _deliver(ledger: Ledger, job: Job, event: dict[str, Any], depth: int) -> bool:
    if depth >= MAX_DEPTH:
        why = f"a chain of jobs is at most {MAX_DEPTH} runs long"
    elif ledger.inbox.counts().get(job.id, 0) >= MAX_WAITING:
        why = f"{MAX_WAITING} others are waiting"
    else:
        ledger.inbox.add(job.id, event, depth)
        return True
    ledger.events.decided(job.id, "skipped", f"Skipped an event: {why}.")
    return False
