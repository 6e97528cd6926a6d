"""A job's card: its state, derived from the settings and the ledger, and never stored."""

from collections import Counter
from contextlib import suppress
from datetime import datetime
from functools import cache, cached_property, partial
from typing import Literal

from typing_extensions import TypedDict

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import DEFAULT_ASSISTANT, pass_gate, persona_of
from vault_runner.runs.execute.budget import models_cooling_down, today
from vault_runner.runs.job_state.health import is_held_up
from vault_runner.runs.json_views import RunView, iso, run_view
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.ledger.schedule import JobState
from vault_runner.runs.memo_keys import PLUGIN_PROBLEMS
from vault_runner.runs.run_folder import folder_problem
from vault_runner.runs.services import Services
from vault_runner.scheduling.describe import describe, moment
from vault_runner.scheduling.due import decide, upcoming
from vault_runner.settings.jobs import Job
from vault_runner.settings.settings import Broken, Settings

State = Literal[
    "waiting",
    "running",
    "retrying",
    "healthy",
    "errors",
    "paused",
    "completed",
    "archived",
    "invalid",
]
_STRIP = 12


class Recent(TypedDict):
    id: str
    status: str


class JobCard(TypedDict):
    id: str
    name: str
    description: str
    enabled: bool
    state: State
    state_label: str
    reason: str | None
    """Why it is paused, completed, archived, invalid or retrying."""
    schedule_text: str
    agent: str
    agent_warning: str | None
    next_run: str | None
    """In the past while a slot is due."""
    last_status: str | None
    last_error: str | None
    last_run: RunView | None
    active_run: RunView | None
    errors: int
    """Runs that have failed since the last success."""
    problems: list[str]
    recent: list[Recent]
    """Newest first."""
    month_cost_usd: float | None
    approvals: int
    unread: bool
    failover: str | None


def gate_warning(settings: Settings, agent_name: str | None) -> str | None:
    try:
        if agent_name:
            pass_gate(settings, agent_name)
    except RunFailed as failure:
        return str(failure)
    return None


class Cards:
    """Makes job cards. What all of them need from the ledger is read once."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._settings = services.settings
        self._now = services.clock()
        self._folder_problem = cache(partial(folder_problem, services.vault))
        self._open: dict[str | None, list[Run]] = {}
        for run in services.ledger.runs.open():
            self._open.setdefault(run.job_id, []).append(run)
        self._costs = services.ledger.spend.by_job(today(services).replace(day=1), today(services))
        self._approvals = Counter(each.job_id for each in services.ledger.approvals.waiting())

    def card(self, entry: Job | Broken) -> JobCard:
        ledger, job = self._services.ledger, entry if isinstance(entry, Job) else None
        zone, state = self._settings.zone_of(job), ledger.jobs.get(entry.id)
        last = ledger.runs.last_ended(entry.id)
        open_runs = self._open.get(entry.id, [])
        active = next((r for r in open_runs if r.rights.moves_job and not r.ended_at), None)
        failed = last is not None and last.status != "ok"
        errors = ledger.runs.streak(entry.id, state.cleared).errors if failed and state else 0
        troubles = [run.trouble for run in open_runs if run.trouble]
        problems = [
            *troubles,
            *(self._services.ledger.memos.get(PLUGIN_PROBLEMS.of(entry.id)) or {}).values(),
        ]
        default = self._settings.options.scheduled_output_folder
        if job and (problem := self._folder_problem(job.output_folder or default)):
            problems.append(problem)
        if job and job.enabled and state and is_held_up(state.check_at, active, self._now):
            problems.append(f"Overdue since {moment(state.check_at or self._now, zone)}.")
        how, label, reason = _state(entry, last, active, errors + len(problems))
        next_run = self._next_run(job, state) if job and job.enabled and state else None
        last_error = last.summary if last and failed else next(iter(troubles), None)
        return JobCard(
            id=entry.id,
            name=entry.name,
            description=job.description if job else "",
            enabled=bool(job and job.enabled),
            state=how,
            state_label=label,
            reason=reason,
            schedule_text=describe(job.schedule, zone) if job else "",
            agent=(job and job.agent_name) or DEFAULT_ASSISTANT,
            agent_warning=gate_warning(self._settings, job.agent_name) if job else None,
            next_run=iso(next_run, zone) if next_run else None,
            last_status="error" if failed else "ok" if last else None,
            last_error=entry.error if isinstance(entry, Broken) else last_error,
            last_run=run_view(last, self._services.vault.name, zone) if last else None,
            active_run=run_view(active, self._services.vault.name, zone) if active else None,
            errors=errors,
            problems=problems,
            recent=[
                Recent(id=id, status=status) for id, status in ledger.runs.recent(entry.id, _STRIP)
            ],
            month_cost_usd=self._costs.get(entry.id),
            approvals=self._approvals[entry.id],
            unread=ledger.messages.has_unread(entry.id),
            failover=self._failover(job) if job and self._cooling_down else None,
        )

    def _next_run(self, job: Job, state: JobState) -> datetime | None:
        zone, anchor = self._settings.zone_of(job), min(state.anchor, self._now)
        due = decide(job, zone, anchor, self._now)
        slots = [due.slot] if due and due.action != "skip" else []
        slots += upcoming(job, zone, due.anchor if due else anchor, 2)
        claimed = self._services.ledger.jobs.is_claimed
        return next((slot for slot in slots if not claimed(job.id, slot)), None)

    @cached_property
    def _cooling_down(self) -> dict[str, datetime]:
        return models_cooling_down(self._services.ledger.memos, self._services.clock())

    def _failover(self, job: Job) -> str | None:
        with suppress(RunFailed):
            first, *fallbacks = persona_of(self._settings, job.agent_name).models
            if fallbacks and (until := self._cooling_down.get(str(first))):
                local = until.astimezone(self._settings.zone)
                return f"A fallback stands in for {first} until {local:%H:%M}."
        return None


def _state(
    entry: Job | Broken, last: Run | None, active: Run | None, errors: int
) -> tuple[State, str, str | None]:
    if isinstance(entry, Broken):
        return "invalid", "Invalid", entry.error
    if active and active.status == "waiting":
        return "retrying", "Retrying", active.summary
    if active:
        return "running", "Running", None
    if not entry.enabled:
        how = entry.stopped_as or "paused"
        return how, how.capitalize(), entry.stopped_reason or None
    if errors:
        return "errors", f"Errors: {errors}", None
    return ("healthy", "Healthy", None) if last else ("waiting", "Waiting for first run", None)
