"""Runs, events and approvals as plain JSON, for the CLI, the API and plugins."""

from datetime import datetime
from typing import Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from typing_extensions import TypedDict

from vault_runner.errors import WayOut
from vault_runner.runs.approval_requests import ApprovalKind
from vault_runner.runs.ledger.approvals import ApprovalState
from vault_runner.runs.ledger.events import LogEntry
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.states import Aftermath, Purpose, Status, Trigger
from vault_runner.runs.value_keys import Progress
from vault_runner.vault.changes.items import Item


class RunView(TypedDict):
    id: str
    seq: int
    purpose: Purpose
    leaves_note: bool
    """Whether it is the kind of run that gets a run note, and that people are told of."""
    job_id: str | None
    caller_id: str | None
    title: str
    agent: str
    trigger: Trigger
    slot: str | None
    status: Status
    aftermath: Aftermath | None
    """That it was stopped, or what became of its proposals, changes or question."""
    summary: str
    started_at: str
    duration_ms: int | None
    retry_at: str | None
    model: str | None
    tokens_in: int | None
    tokens_out: int | None
    cost_usd: float | None
    note: str | None
    note_url: str | None
    trouble: str | None
    way_out: WayOut | None
    """What would mend its error, or what cut it short."""


class EventView(TypedDict):
    seq: int
    at: str
    job_id: str | None
    run_id: str | None
    kind: str
    message: str
    detail: str
    failed: bool


class ApprovalView(TypedDict):
    id: str
    run_id: str
    job_id: str | None
    kind: ApprovalKind
    summary: str
    reason: str
    detail: str
    """A diff for changes to notes or to a job, and otherwise the exact call or job as JSON."""
    items: list[Item]
    """For changes to notes: the parts that can each be approved or denied."""
    tally: str
    """What has become of them, such as "Approved 115 of 120, 5 denied"."""
    state: ApprovalState
    result: str
    failed: bool
    """It was approved, and the call then failed."""
    is_repair: bool
    created_at: str


class RunResult(RunView):
    progress: Progress | None
    """While it runs: how far it is with its items, or with loading its model."""
    answer: str
    error: str | None
    advice: str | None
    remarks: list[str]
    question: str | None
    changed: list[str]
    """The paths that it has changed."""
    diff: str
    """The diff of what it changed, or of what a dry run would have changed."""
    items: list[Item]
    """What it has landed, in parts that can each be undone."""
    can_undo: bool
    undone: bool
    approvals: list[ApprovalView]


def iso(instant: datetime, zone: ZoneInfo) -> str:
    return instant.astimezone(zone).isoformat(timespec="seconds")


def obsidian_url(vault_name: str, path: str) -> str:
    file = quote(path.removesuffix(".md"), safe="")
    return f"obsidian://open?vault={quote(vault_name, safe='')}&file={file}"


def run_view(
    run: Run, vault_name: str, zone: ZoneInfo, aftermath: Aftermath | None = None
) -> RunView:
    known: dict[str, Any] = run.usage.known()
    return RunView(
        id=run.id,
        seq=run.seq,
        purpose=run.purpose,
        leaves_note=run.rights.leaves_note,
        job_id=run.job_id,
        caller_id=run.caller_id,
        title=run.title,
        agent=run.agent,
        trigger=run.trigger,
        slot=iso(run.slot, zone) if run.slot else None,
        status=run.status,
        aftermath="stopped" if not aftermath and run.outcome.was_stopped else aftermath,
        summary=run.summary,
        started_at=iso(run.started_at, zone),
        duration_ms=run.duration_ms,
        retry_at=iso(run.retry_at, zone) if run.retry_at else None,
        model=run.model,
        tokens_in=known.get("tokens_in"),
        tokens_out=known.get("tokens_out"),
        cost_usd=known.get("cost_usd"),
        note=run.note,
        note_url=obsidian_url(vault_name, run.note) if run.note else None,
        trouble=run.trouble,
        way_out=(run.outcome.cut_short or run.outcome).way_out,
    )


def event_view(event: LogEntry, zone: ZoneInfo) -> EventView:
    return EventView(
        seq=event.seq,
        at=iso(event.at, zone),
        job_id=event.job_id,
        run_id=event.run_id,
        kind=event.kind.removesuffix(" failed"),
        message=event.message,
        detail=event.detail,
        failed=event.kind == "error" or event.kind.endswith(" failed"),
    )
