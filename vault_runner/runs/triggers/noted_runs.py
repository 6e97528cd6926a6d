"""Reading runs back from their notes, and entering those that the ledger lacks. It blocks."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from vault_runner.agent.limits import Usage
from vault_runner.errors import VaultRunnerError
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.request import Outcome, RunRequest, new_id
from vault_runner.runs.services import Services
from vault_runner.runs.states import Trigger
from vault_runner.scheduling.due import ON_TIME, slot_claimed_by_hand
from vault_runner.settings.jobs import Job
from vault_runner.vault.paths import is_note
from vault_runner.vault.syntax.properties import body_of, read_properties
from vault_runner.vault.vault import Vault

_HEAD_BYTES = 4096


@dataclass(frozen=True)
class NotedRun:
    """People edit notes, so a property that makes no sense counts as absent."""

    path: str
    ran_at: datetime
    properties: dict[str, Any]
    body: str

    @property
    def id(self) -> str:
        """Empty in a note that Curtis wrote."""
        id = str(self.properties.get("run_id") or "")
        return id if id.isalnum() else ""

    @property
    def job_id(self) -> str:
        return str(self.properties.get("job_id") or "")

    @property
    def trigger(self) -> Trigger:
        given = self.properties.get("trigger")
        return "manual" if given == "manual" else "event" if given == "event" else "schedule"

    @property
    def slot(self) -> datetime | None:
        return _instant(self.properties.get("slot"))

    @property
    def duration(self) -> timedelta:
        return timedelta(milliseconds=self._amount("duration_ms"))

    @property
    def usage(self) -> Usage:
        return Usage(
            tokens_in=int(self._amount("tokens_in")),
            tokens_out=int(self._amount("tokens_out")),
            dollars=self._amount("cost_usd"),
            priced="cost_usd" in self.properties,
        )

    @property
    def outcome(self) -> Outcome:
        if self.properties.get("status") == "error":
            return Outcome(status="error", error=f"See {self.path}.")
        return Outcome(status="ok", answer=self.body)

    def _amount(self, name: str) -> float:
        value = self.properties.get(name)
        return value if isinstance(value, int | float) and 0 < value < 10**9 else 0


def noted_runs(vault: Vault, paths: Iterable[str]) -> Iterator[NotedRun]:
    """The run notes among `paths`. A file that cannot be read is passed over."""
    return filter(None, (noted_run(vault, path) for path in paths if is_note(path)))


def noted_run(vault: Vault, path: str) -> NotedRun | None:
    with suppress(OSError, VaultRunnerError, ValueError):
        with vault.open(path) as file:
            head = file.read(_HEAD_BYTES)
        if b"scheduled-run" in head:
            text = head.decode("utf-8-sig", errors="ignore")
            properties = read_properties(text)
            ran_at = _instant(properties.get("ran_at"))
            if ran_at and properties.get("curtis") == "scheduled-run":
                return NotedRun(path, ran_at, properties, body_of(text).strip())
    return None


def _instant(value: Any) -> datetime | None:
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(str(value)).astimezone(UTC)
    return None


def runs_in_vault(services: Services) -> list[NotedRun]:
    """Notes get moved, so this reads the start of every one."""
    paths = (entry.path for entry in services.vault.walk())
    return still_counting(services, noted_runs(services.vault, paths))


def still_counting(services: Services, found: Iterable[NotedRun]) -> list[NotedRun]:
    """Each job's latest run, and those that count against this month's budget, oldest first."""
    zone = services.settings.zone
    month = services.clock().astimezone(zone).replace(day=1, hour=0, minute=0, second=0)
    latest: dict[str, NotedRun] = {}
    paid: list[NotedRun] = []
    for noted in found:
        if noted.id and noted.usage.dollars and noted.ran_at >= month:
            paid.append(noted)
        if noted.job_id and noted.ran_at >= latest.get(noted.job_id, noted).ran_at:
            latest[noted.job_id] = noted
    by_path = {noted.path: noted for noted in (*paid, *latest.values())}
    return sorted(by_path.values(), key=lambda noted: noted.ran_at)


def restore(services: Services, found: Iterable[NotedRun]) -> dict[str, datetime]:
    """Enter runs, with their claims and costs. Returns the anchor that each job was left with."""
    settings, anchors = services.settings, {}
    for noted in found:
        if job := settings.jobs.get(noted.job_id):
            slot, ran_at = noted.slot, noted.ran_at
            claimed = slot
            if noted.trigger == "manual":
                claimed = slot_claimed_by_hand(job, settings.zone_of(job), ran_at)
                if claimed and claimed > ran_at and noted.outcome.status != "ok":
                    claimed = None
            if claimed:
                services.ledger.jobs.claim(job.id, claimed)
            anchors[job.id] = slot if slot and ran_at - slot <= ON_TIME else ran_at
        if not services.ledger.runs.exists(noted.id) and (job or noted.usage.dollars):
            _add_run(services, job, noted)
    return anchors


def end_as_noted(services: Services, run: Run, noted: NotedRun) -> None:
    """Close a run that the ledger holds unfinished, though its note is written."""
    ledger = services.ledger
    for landing in ledger.landings.of_run(run.id):
        if landing.state in ("staged", "landing"):
            ledger.landings.remove(landing.seq)
    if not run.ended_at and noted.usage.dollars > run.usage.dollars:
        rest = Usage(dollars=noted.usage.dollars - run.usage.dollars)
        _add_spend(services, run.request.job, noted, rest)
    outcome = run.outcome if run.ended_at else noted.outcome
    ledger.runs.end_as_noted(run.id, noted.ran_at + noted.duration, outcome, noted.path)


def _add_run(services: Services, job: Job | None, noted: NotedRun) -> None:
    runs = services.ledger.runs
    request = RunRequest.of(
        services.settings, job, id=noted.id or new_id(), trigger=noted.trigger, slot=noted.slot
    )
    if job is None:
        agent = str(noted.properties.get("agent") or "") or None
        request = request.model_copy(update={"purpose": "agent", "agent_name": agent})
    run_id = runs.add(request, None, noted.ran_at).id
    runs.end_as_noted(run_id, noted.ran_at + noted.duration, noted.outcome, noted.path)
    if noted.id and noted.usage.dollars:
        _add_spend(services, job, noted, noted.usage)


def _add_spend(services: Services, job: Job | None, noted: NotedRun, usage: Usage) -> None:
    day = noted.ran_at.astimezone(services.settings.zone).date()
    payer = (job.id, job.name) if job else ("", "Not a job")
    services.ledger.spend.add(day, *payer, usage)
