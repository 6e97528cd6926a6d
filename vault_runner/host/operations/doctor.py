"""Why a job did not fire, or will not: everything that can be told without calling a model."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Literal

from typing_extensions import TypedDict

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import agent_setup
from vault_runner.agent.models.credentials import saving_a_key
from vault_runner.agent.models.embedded.preparation import is_ready
from vault_runner.agent.models.embedded.sources import DEFAULT_MODEL, takes_tools
from vault_runner.agent.models.pricing import has_price
from vault_runner.agent.models.providers import ModelRef
from vault_runner.agent.programs import PROGRAMS
from vault_runner.agent.programs.installed import installed, path_of
from vault_runner.errors import VaultRunnerError, WayOut, way_out
from vault_runner.host.jobs.cards import JobCard, cards_of
from vault_runner.host.jobs.check import no_key
from vault_runner.host.privacy_view import privacy_view
from vault_runner.host.runtime import Operations
from vault_runner.host.state_paths import serving_host
from vault_runner.host.waiting import count_waiting
from vault_runner.runs.execute.budget import spent_allowance
from vault_runner.runs.job_state.goals import MET
from vault_runner.runs.job_state.health import overdue_jobs
from vault_runner.runs.services import TAKING_OVER
from vault_runner.runs.value_keys import JOBS_NOTE_PROBLEM, LAST_TICK, PING_PROBLEM
from vault_runner.scheduling.describe import counted, moment
from vault_runner.settings.jobs import Job
from vault_runner.vault.plugin_shapes import settings_not_understood, sync_advice
from vault_runner.vault.privacy.filters import ExcludedFiles

Level = Literal["ok", "warning", "problem"]


class Finding(TypedDict):
    level: Level
    job_id: str | None
    message: str
    way_out: WayOut | None


def _finding(level: Level, message: str, job: Job | None = None, *ways: WayOut) -> Finding:
    subject = f'Job "{job.name}": ' if job else ""
    way = next((each for each in ways if each["words"] in message), None)
    return Finding(
        level=level, job_id=job.id if job else None, message=subject + message, way_out=way
    )


class DoctorOperations(Operations):
    async def examine(self, job: str | None = None) -> list[Finding]:
        """A `problem` keeps something from running. A `warning` does not."""
        settings = await self._runtime.start()
        jobs = [settings.job(job)] if job else list(settings.jobs.values())
        plugins = [_finding("problem", problem) for problem in await self._runtime.plugins.check()]
        cards = await cards_of(self._runtime, jobs)
        models = await asyncio.to_thread(self._chosen_models, jobs)
        found = await asyncio.to_thread(
            lambda: [
                *self._vault(),
                *self._obsidian(),
                *self._host(),
                *self._models(jobs, models),
                *self._jobs(jobs, cards),
            ]
        )
        return [*found, *await _agent_clis(models), *plugins]

    def _vault(self) -> Iterator[Finding]:
        services, paths = self._services, self._runtime.paths
        settings = services.settings
        self._ledger.check()
        jobs = counted(len(settings.entries), "job")
        yield _finding("ok", f"Vault: {services.vault.root} ({jobs}, {settings.zone})")
        yield _finding("ok", f"Ledger and log: {paths.folder}")
        if remark := paths.record.remark:
            yield _finding("ok", remark)
        for damaged in paths.folder.glob("ledger.damaged-*.sqlite"):
            yield _finding("warning", f"A damaged ledger was set aside as {damaged}.")
        spent = spent_allowance(services)
        for problem in filter(
            None, (services.store.problem, *settings.errors, spent and spent.error())
        ):
            yield _finding("problem", str(problem))
        for warning in settings.warnings:
            yield _finding("warning", warning)
        if ping := self._ledger.values.get(PING_PROBLEM):
            yield _finding("warning", f"The ping to `pingUrl` fails: {ping}.")
        if waiting := count_waiting(services):
            way = way_out("Decide", "approvals", "approvals")
            yield _finding("warning", f"Waiting for you: {waiting}. {way['words']}.", None, way)

    def _obsidian(self) -> Iterator[Finding]:
        if unknown := ExcludedFiles(self._services.vault).problem:
            yield _finding("problem", f"No run reads a note until this is mended. {unknown}")
        elif self._services.settings.options.private:
            for message in privacy_view(self._services)["problems"]:
                yield _finding("warning", message)
        for message in settings_not_understood(self._services.vault):
            yield _finding("warning", message)
        if problem := self._ledger.values.get(JOBS_NOTE_PROBLEM):
            yield _finding("warning", problem)
        if advice := sync_advice(self._services.vault, self._services.store.file.exists()):
            yield _finding("ok" if self._services.settings.entries else "warning", advice)

    def _host(self) -> Iterator[Finding]:
        services = self._services
        ticked = self._ledger.values.get(LAST_TICK)
        if not services.settings.options.owner:
            yield _finding(
                "warning",
                "No machine owns the schedule, so each that serves a synced copy of this vault "
                f"runs it. {TAKING_OVER['words']}.",
            )
        if services.owner_warning:
            yield _finding("problem", services.owner_warning)
        elif (host := serving_host(self._runtime.paths)) is not None:
            yield _finding("ok", f"A host is serving, as process {host.get('pid', '?')}.")
        elif ticked and 0 <= services.clock().timestamp() - ticked < 600 and not self._overdue():
            yield _finding(
                "ok", "No host is serving, but `tick` ran lately. Cron must keep calling it."
            )
        else:
            scheduled = any(
                j.enabled and j.schedule.kind != "manual" for j in services.settings.jobs.values()
            )
            yield _finding(
                "problem" if scheduled else "warning",
                "No host is running, so nothing fires. Start `vault-runner serve`, or install it "
                "with `vault-runner service install`.",
            )

    def _overdue(self) -> dict[str, datetime]:
        return overdue_jobs(self._ledger, self._services.settings, self._services.clock())

    def _chosen_models(self, jobs: list[Job]) -> list[ModelRef]:
        models: dict[ModelRef, None] = {}
        for name in (
            {job.agent_name for job in jobs if job.enabled and job.calls_model} if jobs else {None}
        ):
            with suppress(RunFailed):  # the job's own finding says why
                models |= dict.fromkeys(agent_setup(self._services.settings, name).models)
        return list(models)

    def _models(self, jobs: list[Job], models: list[ModelRef]) -> Iterator[Finding]:
        if not jobs and not self._services.settings.options.active_provider:
            way = way_out("Choose one", "providers", "providers")
            yield _finding("warning", f"No model is chosen. {way['words']}.", None, way)
        for ref in models:
            if ref.endpoint.is_embedded:
                yield from _embedded(ref.model)
            if ref.endpoint.key_variable and not has_price(ref, self._services.clock()):
                yield _finding(
                    "warning", f"No price is known for {ref}, so the budget does not count it."
                )
        for endpoint in dict.fromkeys(ref.endpoint for ref in models):
            if (endpoint.needs_key or endpoint.key_variable) and not endpoint.read_key():
                level: Level = "problem" if endpoint.needs_key else "warning"
                yield _finding(level, no_key(endpoint), None, saving_a_key(endpoint))

    def _jobs(self, jobs: list[Job], cards: list[JobCard]) -> Iterator[Finding]:
        overdue = self._overdue()
        for job, card in zip(jobs, cards, strict=True):
            yield from (
                _finding("problem", problem, job, *card["ways_out"]) for problem in card["problems"]
            )
            if job.enabled:
                yield from self._enabled(job, card, overdue.get(job.id))
            else:
                yield _stopped(job, card)

    def _enabled(self, job: Job, card: JobCard, overdue: datetime | None) -> Iterator[Finding]:
        settings = self._services.settings
        problems = [*card["blockers"]]
        if card["errors"]:
            problems.append(f"Its last run failed: {card['last_error']}")
        if overdue and not card["active_run"]:
            problems.append(f"Overdue since {moment(overdue, settings.zone)}.")
        yield from (_finding("problem", problem, job, *card["ways_out"]) for problem in problems)
        asked = (f"It asks: {question['text']}" for question in card["questions"])
        for warning in (*card["warnings"], *asked, card["idle"], card["failover"], card["reason"]):
            if warning and warning not in (*problems, *settings.warnings):
                yield _finding("warning", warning, job, *card["ways_out"])
        if not (problems or card["problems"] or card["state"] in ("warning", "needs_you")):
            last = "".join(f" {each.message}" for each in self._ledger.events.decisions(job.id, 1))
            yield _finding("ok", f"{card['state_label']}. {card['schedule_text']}.{last}", job)


def _stopped(job: Job, card: JobCard) -> Finding:
    state = f"{card['state']}. {job.stopped_reason}".strip()
    if card["state"] != "completed":
        way = way_out("Start it again", f"resume {job.id}", "job", job.id)
        level: Level = "problem" if card["errors"] else "warning"
        return _finding(level, f"{state} {way['words']}.", job, way)
    if job.schedule.kind == "one_shot" and card["last_status"] != "ok":
        return _finding("warning", f"{state} It had no successful run.", job)
    return _finding("warning" if job.goal and job.stopped_reason != MET else "ok", state, job)


def _embedded(model: str) -> Iterator[Finding]:
    try:
        if not is_ready(model):
            yield _finding(
                "warning",
                f'Model "{model}" is still to be downloaded or converted. Its first run does '
                "that, within the job's time limit.",
            )
    except VaultRunnerError as error:
        yield _finding("problem", str(error))
    if not takes_tools(model):
        yield _finding(
            "warning",
            f'Model "{model}" calls no tools. `vault-runner providers use embedded` moves to '
            f"{DEFAULT_MODEL}, which does, and is a download of 1.9 to 6.2 GB.",
        )


async def _agent_clis(models: list[ModelRef]) -> list[Finding]:
    """Only one that is chosen, and has consent, is started to say its version."""
    chosen, found = {ref.endpoint.program for ref in models if not ref.endpoint.withheld}, []
    for id, program in PROGRAMS.items():
        if program in chosen:
            try:
                path, version, _ = await installed(program)
                message = f"{program.label} {version} is at {path}. Its cost is unknown."
                found.append(_finding("ok", message))
            except RunFailed as failure:
                found.append(_finding("problem", str(failure)))
        elif place := path_of(program):
            found.append(_finding("ok", f'{program.label} is at {place}, as the provider "{id}".'))
    return found
