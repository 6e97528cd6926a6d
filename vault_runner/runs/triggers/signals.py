"""Signals and finished runs, delivered to the jobs that listen for them."""

import json
from typing import Any

from vault_runner.errors import Invalid, Refused
from vault_runner.runs.request import Outcome, RunRequest
from vault_runner.runs.services import Services
from vault_runner.settings.jobs import Job

MAX_DEPTH = 5
MAX_WAITING = 100
MAX_PAYLOAD_CHARS = 64_000


def send_signal(services: Services, name: str, payload: Any, depth: int = 0) -> list[str]:
    """Returns the ids of the jobs that will run for it."""
    text = json.dumps(payload, ensure_ascii=False).encode(errors="replace").decode()
    if len(text) > MAX_PAYLOAD_CHARS:
        raise Invalid(f"A signal's payload may be {MAX_PAYLOAD_CHARS:,} characters at most.")
    listeners = _listeners(services, "signal", {name.strip().casefold()})
    with services.ledger.transaction(durable=True):
        waiting = services.ledger.inbox.counts()
        for job in listeners:
            if waiting.get(job.id, 0) >= MAX_WAITING:
                raise Refused(
                    f'Job "{job.name}" has {MAX_WAITING} signals waiting. Send more once it has '
                    "caught up."
                )
        event = {"signal": name, "payload": json.loads(text)}
        return [job.id for job in listeners if _deliver(services, job, event, depth)]


def pass_on_outcome(services: Services, request: RunRequest, job: Job, outcome: Outcome) -> None:
    event = {
        "finished_job": job.name,
        "run_id": request.id,
        "status": outcome.status,
        "answer" if outcome.status == "ok" else "error": outcome.error or outcome.answer[:20_000],
    }
    for listener in _listeners(services, "run_finished", {job.id.casefold(), job.name.casefold()}):
        _deliver(services, listener, event, request.depth + 1)


def _listeners(services: Services, on: str, names: set[str]) -> list[Job]:
    return [
        job
        for job, event in services.settings.event_jobs
        if event.on == on and str(event.name if on == "signal" else event.job).casefold() in names
    ]


def _deliver(services: Services, job: Job, event: dict[str, Any], depth: int) -> bool:
    ledger = services.ledger
    if depth >= MAX_DEPTH:
        why = f"a chain of jobs is at most {MAX_DEPTH} runs long"
    elif ledger.inbox.counts().get(job.id, 0) >= MAX_WAITING:
        why = f"{MAX_WAITING} others are waiting"
    else:
        ledger.inbox.add(job.id, event, depth)
        return True
    ledger.events.decided(job.id, "skipped", f"Skipped an event: {why}.")
    return False
