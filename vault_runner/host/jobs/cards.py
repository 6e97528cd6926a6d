"""A job's card: its state, derived from the settings and the ledger, and never stored."""

import asyncio
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Literal

from typing_extensions import TypedDict

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import DEFAULT_ASSISTANT, agent_setup
from vault_runner.errors import WayOut, way_out
from vault_runner.host.jobs.check import Concern, JobCheck
from vault_runner.host.jobs.check_vault import Level
from vault_runner.host.references import followed_by, jobs_using
from vault_runner.host.runtime import Runtime
from vault_runner.runs.execute.budget import models_cooling_down, today
from vault_runner.runs.job_state.finds import long_idle
from vault_runner.runs.job_state.health import is_held_up
from vault_runner.runs.job_state.questions import open_questions
from vault_runner.runs.json_views import RunView, iso
from vault_runner.runs.ledger.items import RETRIES, Remembered
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.ledger.schedule import JobState
from vault_runner.runs.services import Services
from vault_runner.runs.value_keys import PLUGIN_PROBLEMS, PROGRESS, OpenQuestion, Progress
from vault_runner.scheduling.describe import counted, describe, moment
from vault_runner.scheduling.due import decide, slot_claimed_by_hand, upcoming
from vault_runner.settings.jobs import Job
from vault_runner.settings.settings import Broken

State = Literal[
    "waiting",
    "running",
    "retrying",
    "healthy",
    "needs_you",
    "warning",
    "blocked",
    "errors",
    "stopped",
    "paused",
    "completed",
    "archived",
    "invalid",
]
_STRIP = 12
_UNTROUBLED = ("healthy", "waiting")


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
    progress: Progress | None
    idle: str | None
    """That it has found nothing for unusually long."""
    errors: int
    """Runs that have failed since the last success."""
    problems: list[str]
    warnings: list[str]
    """What is wrong with the job as it is saved, the gravest first. Its preview says the same."""
    blockers: list[str]
    """Those of `warnings` that keep it from running."""
    ways_out: list[WayOut]
    """What would mend its warnings and problems."""
    can_fix: bool
    """Whether a repair might help."""
    followers: list[str]
    """The names of the jobs that run after it."""
    deletion_warning: str
    """What deleting it would do besides, if anything."""
    done_today: bool
    """A run by hand has taken the place of today's slot."""
    recent: list[Recent]
    """Newest first."""
    month_cost_usd: float | None
    approvals: int
    questions: list[OpenQuestion]
    """Those that wait for an answer, oldest first."""
    unread: bool
    failover: str | None


async def cards_of(runtime: Runtime, entries: Collection[Job | Broken]) -> list[JobCard]:
    check = await JobCheck.ready_for(runtime, entries)
    return await asyncio.to_thread(lambda: [*map(Cards(runtime, check).card, entries)])


class Cards:
    """Makes job cards. What all of them need is read once. It blocks."""

    def __init__(self, runtime: Runtime, check: JobCheck) -> None:
        self._runtime = runtime
        self._services = services = runtime.services
        self._check = check
        self._settings = services.settings
        self._now = services.clock()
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
        landing = last if last and last.to_land and last.owner else None
        active = next((r for r in open_runs if r.rights.moves_job and not r.ended_at), landing)
        errors = ledger.runs.streak(entry.id, 0).errors if last and last.status != "ok" else 0
        failed = next(iter(ledger.runs.failures(entry.id, 1)), None) if errors else None
        troubles = [run.trouble for run in open_runs if run.trouble]
        problems = [
            *troubles,
            *(self._services.ledger.values.get(PLUGIN_PROBLEMS.of(entry.id)) or {}).values(),
        ]
        if job and job.enabled and state and is_held_up(state.check_at, active, self._now):
            problems.append(f"Overdue since {moment(state.check_at or self._now, zone)}.")
        root = self._services.vault.root
        items = [row for row in ledger.items.failed(entry.id) if (root / row.path).exists()]
        problems += _failed_items(entry.id, items, bool(failed))
        concerns = self._check.concerns(job) if job else []
        if last and (cut := last.outcome.cut_short) and cut.by != "stop":
            level: Level = "warns" if cut.by == "fault" else "notes"
            concerns.insert(
                0, Concern(level, f"Its last run was cut short. {cut.text}", way_out=cut.way_out)
            )
        questions = open_questions(ledger.values, entry.id)
        waits = bool(questions or self._approvals[entry.id])
        how, label, reason = _activity(entry, active) or (
            *_health(last, errors + len(problems), concerns, waits),
            None,
        )
        next_run = self._next_run(job, state) if job and job.enabled and state else None
        last_error = failed.summary if failed else next(iter(troubles), None)
        return JobCard(
            id=entry.id,
            name=entry.name,
            description=job.description if job else "",
            enabled=bool(job and job.enabled),
            state=how,
            state_label=label,
            reason=reason,
            schedule_text=schedule_text(self._services, job) if job else "",
            agent=(job and job.agent_name) or DEFAULT_ASSISTANT,
            agent_warning=next((c.text for c in concerns if c.key == "agentName"), None),
            next_run=iso(next_run, zone) if next_run else None,
            last_status=_last_status(last),
            last_error=entry.error if isinstance(entry, Broken) else last_error,
            last_run=self._runtime.view_of(last, zone) if last else None,
            active_run=self._runtime.view_of(active, zone) if active else None,
            progress=ledger.values.get(PROGRESS.of(active.id))
            if how == "running" and active
            else None,
            idle=long_idle(ledger, job, zone, self._now) if job and how in _UNTROUBLED else None,
            errors=errors,
            problems=problems,
            warnings=[concern.text for concern in concerns],
            blockers=[concern.text for concern in concerns if concern.level == "blocks"],
            ways_out=[
                *filter(None, (c.way_out for c in concerns)),
                *[_retrying(entry.id)] * bool(items),
            ],
            can_fix=bool(job) and can_fix(last, concerns),
            followers=self._followers.get(entry.id, []),
            deletion_warning=deletion_warning(self._services, entry.id)
            if waits or entry.id in self._followers
            else "",
            done_today=bool(job and job.enabled and not active and self._is_done_today(job)),
            recent=[
                Recent(id=id, status=status) for id, status in ledger.runs.recent(entry.id, _STRIP)
            ],
            month_cost_usd=self._costs.get(entry.id),
            approvals=self._approvals[entry.id],
            questions=questions,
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

    def _is_done_today(self, job: Job) -> bool:
        slot = slot_claimed_by_hand(job, self._settings.zone_of(job), self._now)
        return bool(
            slot and slot > self._now and self._services.ledger.jobs.is_claimed(job.id, slot)
        )

    @cached_property
    def _followers(self) -> dict[str | None, list[str]]:
        found: dict[str | None, list[str]] = {}
        for job in self._settings.jobs.values():
            if followed := followed_by(job):
                found.setdefault(self._settings.ids.get(followed.casefold()), []).append(job.name)
        return found

    @cached_property
    def _cooling_down(self) -> dict[str, datetime]:
        return models_cooling_down(self._services.ledger.values, self._services.clock())

    def _failover(self, job: Job) -> str | None:
        with suppress(RunFailed):
            first, *fallbacks = agent_setup(self._settings, job.agent_name).models
            if fallbacks and (until := self._cooling_down.get(str(first))):
                local = until.astimezone(self._settings.zone)
                return f"A fallback stands in for {first} until {local:%H:%M}."
        return None


def can_fix(last: Run | None, concerns: list[Concern]) -> bool:
    is_at_fault = last is not None and last.status != "ok" and last.outcome.fault == "own"
    return is_at_fault or any(concern.repairable for concern in concerns)


def _last_status(last: Run | None) -> str | None:
    if last is None:
        return None
    return "stopped" if last.outcome.was_stopped else "ok" if last.status == "ok" else "error"


def schedule_text(services: Services, job: Job) -> str:
    """Its schedule in words, with the name of a job that it follows, even a deleted one."""
    settings, name = services.settings, followed_by(job)
    if name and (entry := settings.entries.get(settings.ids.get(name.casefold(), name))):
        name = entry.name
    elif name and (last := services.ledger.runs.last_ended(name)):
        name = last.title
    return describe(job.schedule, settings.zone_of(job), name)


def deletion_warning(services: Services, job_id: str) -> str:
    """What else goes with a job, for the question before it is deleted."""
    settings, said = services.settings, []
    waiting = [each for each in services.ledger.approvals.waiting() if each.job_id == job_id]
    # Their summaries may name private notes, and this can be sent to a phone.
    if count := sum(each.kind != "job_deletion" for each in waiting):
        said.append(f"{counted(count, 'waiting proposal')} will be withdrawn.")
    if questions := open_questions(services.ledger.values, job_id):
        said.append(f"It leaves {counted(len(questions), 'question')} unanswered.")
    if followers := ", ".join(job.name for job in jobs_using(settings, "job", job_id)):
        said.append(f"These run after it, and will no longer start: {followers}.")
    return " ".join(said)


def _failed_items(job_id: str, rows: list[Remembered], has_run_failed: bool) -> list[str]:
    """Those with tries left are not named if the last run's own error says so."""
    given_up = list(dict.fromkeys(row.name for row in rows if row.is_given_up))
    again = list(dict.fromkeys(row.name for row in rows if row.is_owed and not has_run_failed))
    advice = f"{_retrying(job_id)['words']}."
    problems = [f"Failed {RETRIES + 1} times: {_named(given_up)}. {advice}"] if given_up else []
    return problems + ([f"Failed, and left for the next run: {_named(again)}."] if again else [])


def _retrying(job_id: str) -> WayOut:
    return way_out("Try again or skip", f"memory show {job_id}", "memory", job_id)


def _named(names: list[str]) -> str:
    return f'"{names[0]}"' + (f" and {len(names) - 1:,} more" if names[1:] else "")


def _activity(entry: Job | Broken, active: Run | None) -> tuple[State, str, str | None] | None:
    """The state of a job that is not simply waiting for its next run."""
    if isinstance(entry, Broken):
        return "invalid", "Invalid", entry.error
    if active and active.status == "waiting":
        return "retrying", "Retrying", active.summary
    if active:
        return "running", "Running", None
    if not entry.enabled:
        how = entry.stopped_as or "paused"
        return how, how.capitalize(), entry.stopped_reason or None
    return None


def _health(
    last: Run | None, errors: int, concerns: list[Concern], waits: bool
) -> tuple[State, str]:
    """Healthy means that the job can run, and that its last run did its work."""
    levels = {concern.level for concern in concerns}
    if errors:
        return "errors", f"Errors: {errors}"
    if "blocks" in levels:
        return "blocked", "Cannot run"
    if waits:
        return "needs_you", "Waits for you"
    if "warns" in levels:
        return "warning", "Needs attention"
    if last and last.outcome.was_stopped:
        return "stopped", "Stopped"
    return ("healthy", "Healthy") if last else ("waiting", "Waiting for first run")
