"""The due-check: decide, claim, and hand over to the runner."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from vault_runner.agent.faults import RunFailed
from vault_runner.errors import Refused
from vault_runner.runs.job_state.auto_stop import stop
from vault_runner.runs.job_state.goals import bound_reached
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.ledger.schedule import JobState
from vault_runner.runs.memory.sources import EVENT
from vault_runner.runs.request import RunRequest
from vault_runner.runs.retry import is_retry_due
from vault_runner.runs.runner import Runner
from vault_runner.runs.services import Event, Services
from vault_runner.runs.triggers.anchors import fingerprint, with_anchor
from vault_runner.runs.triggers.file_events import arrivals, claim_files
from vault_runner.runs.value_keys import FURTHER_RUN, HELD_UP_BY, UNSAVED_STOP
from vault_runner.scheduling.describe import counted, moment
from vault_runner.scheduling.due import (
    MOST_COUNTED,
    Decision,
    completion,
    decide,
    missed_slots,
    slot_claimed_by_hand,
)
from vault_runner.settings.jobs import Job, StoppedAs
from vault_runner.vault.globs import Scanned

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Due:
    claim: Callable[[Job], RunRequest | None]
    slot: datetime | None = None


class Scheduler:
    """Finds what is due. It claims a slot only once a worker is free, so quitting loses none."""

    def __init__(self, services: Services, runner: Runner) -> None:
        self._services = services
        self._ledger = services.ledger
        self._runner = runner
        self._due: dict[str, _Due] = {}
        self._scanned: dict[str, object] = {}
        runner.on_free_worker = self._start_due

    async def check(self, vault_version: int | None = None) -> None:
        """Start what is due. Globs are scanned again only when `vault_version` has changed."""
        services = self._services
        states = self._ledger.jobs.possibly_due(services.clock())
        jobs = [
            job for state in states if (job := services.settings.jobs.get(state.id)) and job.enabled
        ]
        # Jobs that take no worker check on the others. They go last, or they would report as
        # overdue what this very check is starting.
        for job in sorted(jobs, key=lambda job: not job.schedule.takes_worker):
            try:
                await self._check_job(job)
            except Exception:
                _log.exception('Job "%s" could not be checked', job.name)
        await self._retry_waiting()
        await self._check_files(vault_version)
        await self.check_inbox()
        for job in jobs:
            if not job.schedule.takes_worker and job.id in self._due:
                self._start(job.id)
        await self._claims_made()

    async def check_inbox(self) -> None:
        """Start the runs that signals, other runs and left-over notes wait for."""
        for job, event in self._services.settings.event_jobs:
            if event.is_about_notes and self._ledger.values.get(FURTHER_RUN.of(job.id)):
                self._due.setdefault(job.id, _Due(self._claim_left_over))
        for job_id in self._ledger.inbox.counts():
            self._due.setdefault(job_id, _Due(self._claim_delivery))
        self._start_due()
        await self._claims_made()

    async def run_now(self, job: Job, depth: int = 0, old_notes: bool = False) -> str:
        """Start a manual run, even of a paused job. It moves the schedule like any other."""
        if (active := self._ledger.runs.active(job.id)) and active.status == "waiting":
            await self._give_up(active, "it was run by hand")
        return await self._runner.submit(partial(self._claim_by_hand, job, depth, old_notes))

    async def _check_job(self, job: Job) -> None:
        services, ledger, zone = self._services, self._ledger, self._services.settings.zone_of(job)
        state, now = ledger.jobs.get(job.id), services.clock()
        if state is None or state.fingerprint != fingerprint(services.settings, job):
            return  # another process has seen newer settings, which the next check will read
        if state.anchor > now:
            why = "The clock was set back: slots count from now."
            state = await ledger.write(self._move_anchor, job, state, now, "clock", why)
        decision, active = decide(job, zone, state.anchor, now), ledger.runs.active(job.id)
        queued = self._due.get(job.id)
        if decision and queued and queued.slot == decision.slot:
            return  # waiting for a worker does not make a slot late
        if decision and active and active.status == "waiting":
            await self._give_up(active, "the job's next slot came")
        elif decision and active:
            why = f"The slot of {moment(decision.slot, zone)} waits for run {active.id} to end."
            await self._note_wait(job, active.id, why)
            return
        if decision and (cause := self._cause_to_skip(job, decision)):
            why = f"Skipped the slot of {moment(decision.slot, zone)}: {cause}."
            why += self._missed(job, state, decision)
            state = await ledger.write(
                self._move_anchor, job, state, decision.anchor, "skipped", why
            )
            decision = None
        if decision:
            self._due[job.id] = _Due(partial(self._claim_slot, state, decision), decision.slot)
        elif not active and (reason := completion(job, zone, state.anchor, now)):
            await self._stop(job, "completed", reason)

    def _cause_to_skip(self, job: Job, decision: Decision) -> str | None:
        if self._ledger.jobs.is_claimed(job.id, decision.slot):
            return "it has had its run"
        return "it was missed, and the job does not catch up" if decision.action == "skip" else None

    def _missed(self, job: Job, state: JobState, decision: Decision) -> str:
        """A sentence that accounts for slots before this one, if any went by with no run."""
        zone, jobs = self._services.settings.zone_of(job), self._ledger.jobs
        slots = missed_slots(job, zone, state.anchor, decision)
        slots = [slot for slot in slots if not jobs.is_claimed(job.id, slot)]
        if not slots or slots[0] == decision.slot:
            return ""
        count = counted(len(slots), "slot") + " or more" * (len(slots) >= MOST_COUNTED)
        is_held_up = self._ledger.values.get(HELD_UP_BY.of(job.id))
        cause = "the job was held up" if is_held_up else "no host ran"
        return f" It missed {count} while {cause}, from {moment(slots[0], zone)} on."

    def _move_anchor(
        self, job: Job, seen: JobState, anchor: datetime, kind: str, why: str
    ) -> JobState:
        """Returns the moved state, which is saved unless the job has moved on since `seen`."""
        moved = with_anchor(self._services.settings, job, seen, anchor)
        if self._ledger.jobs.get(job.id) == seen:
            self._ledger.jobs.save(moved)
            self._ledger.events.decided(job.id, kind, why)
        return moved

    async def _retry_waiting(self) -> None:
        now, entries = self._services.clock(), self._services.settings.entries
        for run in self._ledger.runs.open():
            if run.status != "waiting" or not run.retry_at or not run.job_id:
                continue
            job = entries.get(run.job_id)
            if not (isinstance(job, Job) and job.enabled):
                await self._give_up(run, "the job was switched off")
            elif is_retry_due(run.retry_at, now):
                self._due[job.id] = _Due(partial(self._claim_retry, run))

    async def _give_up(self, run: Run, why: str) -> None:
        advice = f"It was not tried again, because {why}. This usually passes by itself."
        await self._runner.end(run, RunFailed(run.summary, advice, "passing"))

    async def _check_files(self, vault_version: int | None) -> None:
        services = self._services
        for job, event in services.settings.event_jobs:
            version = (vault_version, event)
            if not event.is_about_notes or self._ledger.runs.active(job.id):
                continue
            if vault_version is not None and self._scanned.get(job.id) == version:
                continue
            try:
                found = await asyncio.to_thread(arrivals, services, job, event)
            except Exception:
                _log.exception('The notes of job "%s" could not be checked', job.name)
                continue
            self._scanned[job.id] = None if found.more_to_come else version
            if found.ready:
                self._due[job.id] = _Due(partial(self._claim_files, found.ready))

    def _start_due(self) -> None:
        """Claim as many runs as there are free workers. Their claims share one commit."""
        most = self._services.settings.options.max_concurrent_runs
        while self._due and self._runner.workers_in_use < most:
            self._start(next(iter(self._due)))

    def _start(self, job_id: str) -> None:
        due, job = self._due.pop(job_id), self._services.settings.jobs.get(job_id)
        if job and job.enabled and self._services.owns_schedule and not self._runner.is_closing:
            claiming = self._runner.begin(self._claim(job, due))
            claiming.add_done_callback(lambda _: self._start_due())

    async def _claims_made(self) -> None:
        if self._runner.starting:
            await asyncio.wait(self._runner.starting)

    async def _claim(self, job: Job, due: _Due) -> None:
        try:
            if ending := self._ending(job):
                await self._stop(job, *ending)
            else:
                await self._runner.launch(partial(due.claim, job))
        except Refused as error:  # nothing was claimed, so it is still due at the next check
            self._scanned.pop(job.id, None)
            if await self._note_wait(job, str(error), str(error)):
                alert = f'Job "{job.name}" cannot start. {error}'
                self._services.extensions.emit(Event("alert", job, alerts=(alert,)))
        except Exception:
            self._scanned.pop(job.id, None)
            _log.exception('Job "%s" could not be started', job.name)

    async def _note_wait(self, job: Job, cause: str, why: str) -> bool:
        """Log why a due run waits, once for each cause. Returns whether this was the time."""
        if is_news := await self._ledger.update(HELD_UP_BY.of(job.id), cause):
            await self._ledger.write(self._ledger.events.decided, job.id, "waiting", why)
        return is_news

    async def _stop(self, job: Job, how: StoppedAs, reason: str) -> None:
        """Stop a job between runs, and send the alert that a run's end would have carried."""
        if await asyncio.to_thread(stop, self._services, job, how, reason):
            alert = f'Job "{job.name}" is {how}. {reason}'
            self._services.extensions.emit(Event("alert", job, alerts=(alert,)))

    def _ending(self, job: Job) -> tuple[StoppedAs, str] | None:
        if unsaved := self._ledger.values.get(UNSAVED_STOP.of(job.id)):
            return unsaved[0], unsaved[1]
        reason = bound_reached(self._ledger.values, job, self._services.clock())
        return ("completed", reason) if reason else None

    def _claim_by_hand(self, job: Job, depth: int, old_notes: bool) -> RunRequest:
        ledger, settings, now = self._ledger, self._services.settings, self._services.clock()
        if active := ledger.runs.active(job.id):
            raise Refused(
                f'Job "{job.name}" is running already (run {active.id}). Wait, or stop it.'
            )
        slot = slot_claimed_by_hand(job, settings.zone_of(job), now)
        ahead = slot if slot and ledger.jobs.claim(job.id, slot) and slot > now else None
        if state := ledger.jobs.get(job.id):
            ledger.jobs.save(with_anchor(settings, job, state, now))
        return self._record(
            job, "fired", "Run by hand.", depth=depth, slot_ahead=ahead, old_notes=old_notes
        )

    def _claim_slot(self, state: JobState, decision: Decision, job: Job) -> RunRequest | None:
        ledger, settings = self._ledger, self._services.settings
        if ledger.jobs.get(job.id) != state or ledger.runs.active(job.id):
            return None
        missed = self._missed(job, state, decision)
        if not ledger.jobs.claim(job.id, decision.slot):
            return None
        ledger.jobs.save(with_anchor(settings, job, state, decision.anchor))
        slot = moment(decision.slot, settings.zone_of(job))
        kind, why = (
            ("fired", "Fired for") if decision.action == "fire" else ("caught_up", "Caught up")
        )
        said = f"{why} the slot of {slot}.{missed}"
        return self._record(job, kind, said, trigger="schedule", slot=decision.slot)

    def _claim_retry(self, run: Run, job: Job) -> RunRequest | None:
        if not self._ledger.runs.requeue(run, self._services.owner.id):
            return None
        self._ledger.events.decided(
            job.id, "retried", f"Retry {run.tries} of run {run.id}.", run.id
        )
        return run.request

    def _claim_files(self, ready: dict[str, Scanned], job: Job) -> RunRequest | None:
        ledger, now = self._ledger, self._services.clock()
        if ledger.runs.active(job.id) or not (paths := claim_files(ledger, job.id, ready, now)):
            return None
        why = f"Fired for {counted(len(paths), 'note')}."
        return self._record(job, "fired", why, trigger="event", event={"paths": paths})

    def _claim_left_over(self, job: Job) -> RunRequest | None:
        values = self._ledger.values
        if self._ledger.runs.active(job.id) or not values.set_if_new(FURTHER_RUN.of(job.id), None):
            return None
        rows = self._ledger.items.of_source(job.id, EVENT)
        if not (paths := [row.path for row in rows if row.state == "due" and not row.gone_at]):
            return None
        why = f"Fired for {counted(len(paths), 'note')} that the last run did not reach."
        return self._record(job, "fired", why, trigger="event", event={"paths": paths})

    def _claim_delivery(self, job: Job) -> RunRequest | None:
        if self._ledger.runs.active(job.id) or not (delivery := self._ledger.inbox.take(job.id)):
            return None
        event = delivery.event
        cause = f'the signal "{event["signal"]}"' if "signal" in event else f"run {event['run_id']}"
        return self._record(
            job, "fired", f"Fired for {cause}.", trigger="event", event=event, depth=delivery.depth
        )

    def _record(self, job: Job, kind: str, message: str, **request: object) -> RunRequest:
        recorded = self._runner.record(RunRequest.of(self._services.settings, job, **request))
        self._ledger.events.decided(job.id, kind, message, recorded.id)
        self._ledger.values.set(HELD_UP_BY.of(job.id), None)
        return recorded
