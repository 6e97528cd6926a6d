"""Deciding an approval, once, from whichever door: a command, the page, or a tick in its note."""

import asyncio
import json
from collections.abc import Callable
from functools import partial

from vault_runner.agent.gate import persona_of
from vault_runner.errors import Invalid, Refused, StorageFault, VaultRunnerError
from vault_runner.runs import notes, transactions
from vault_runner.runs.active import ALLOWED_TOOLS, ActiveRun
from vault_runner.runs.commit import take_back_markers
from vault_runner.runs.ledger.approvals import Approval, ApprovalState
from vault_runner.runs.note_text import callout, change_list, notice
from vault_runner.runs.parts import Parts
from vault_runner.scheduling.words import moment
from vault_runner.tools.toolbox import call_tool
from vault_runner.vault.active import fenced, make_inert

JobEdit = Callable[[Approval, bool], str]
"""Carries out an approved change to the jobs, and says what it did. The flag is "always"."""


async def approve(parts: Parts, id: str, always: bool, edit_jobs: JobEdit) -> Approval:
    approval = _waiting(parts, id)
    if always and approval.kind not in ("tool", "job_change"):
        raise Invalid("Only a tool, or changes to a job, can be allowed always.")
    if approval.kind == "changes":
        decide = partial(_decide, parts, approval, "approved")
        try:
            applied = await asyncio.to_thread(transactions.land_approved, parts, approval, decide)
        except OSError as error:
            raise Refused(f"The changes could not be written: {error.strerror}.") from error
        result, shown = applied.summary(), change_list(applied)
    elif approval.kind == "tool":
        result = await _call_once(parts, approval, always)
        shown = fenced(result)
    else:
        result = await asyncio.to_thread(_edit_once, parts, approval, always, edit_jobs)
        shown = make_inert(" ".join(result.split()))
    parts.ledger.approvals.set_result(id, result)
    return await _show(parts, approval, "success", "Approved", shown)


async def deny(parts: Parts, id: str) -> Approval:
    approval = _waiting(parts, id)
    with parts.ledger.transaction(durable=True):
        _decide(parts, approval, "denied")
        if approval.kind == "changes":
            take_back_markers(parts, parts.ledger.runs.get(approval.run_id))
    return await _show(parts, approval, "failure", "Denied", "Nothing was done.")


async def follow_ticks(parts: Parts, edit_jobs: JobEdit) -> None:
    """Decide each waiting approval whose Approve or Deny box has been ticked in its run note."""
    for approval in parts.ledger.approvals.waiting():
        run = parts.ledger.runs.get(approval.run_id)
        found = await asyncio.to_thread(notes.find_note, parts, run)
        boxes = notes.ticked(found[1], approval) if found else set()
        try:
            if boxes == {"Approve"}:
                await approve(parts, approval.id, False, edit_jobs)
            elif boxes == {"Deny"}:
                await deny(parts, approval.id)
            elif boxes:
                raise Refused("Both boxes were ticked. Tick one.")
        except VaultRunnerError as error:
            if parts.ledger.approvals.get(approval.id).state == "waiting":
                text = notice("warning", "Not decided", str(error))
                await asyncio.to_thread(notes.replace_checkboxes, parts, approval, text, True)


def _waiting(parts: Parts, id: str) -> Approval:
    approval = parts.ledger.approvals.get(id)
    if approval.state != "waiting":
        raise Refused(f"Approval {id} was {approval.state} already.")
    return approval


def _decide(parts: Parts, approval: Approval, state: ApprovalState) -> None:
    with parts.ledger.transaction(durable=True):
        _waiting(parts, approval.id)
        parts.ledger.approvals.decide(approval.id, state)
        parts.ledger.events.step(
            approval.run_id, state, f"{state.capitalize()}: {approval.summary}"
        )


def _edit_once(parts: Parts, approval: Approval, always: bool, edit_jobs: JobEdit) -> str:
    with parts.landing_lock:
        _waiting(parts, approval.id)
        result = edit_jobs(approval, always)
        _decide(parts, approval, "approved")
    return result


async def _call_once(parts: Parts, approval: Approval, always: bool) -> str:
    """The decision is on disk before the call, so that a crash cannot make it twice."""
    call, request = json.loads(approval.payload), parts.ledger.runs.get(approval.run_id).request
    if always and request.job is None:
        raise Invalid("Always allow is for a job's tools, and this run belongs to no job.")
    run = ActiveRun(parts, request, task=call["tool"])
    run.classes = persona_of(parts.settings, request.agent_name).tool_classes
    tools = await parts.extensions.tools_for(run)
    tool = next((t for t in tools if t.name == call["tool"] and run.allows(t.tool_class)), None)
    if tool is None:
        raise Refused(
            f"The tool {call['tool']} is not on offer any more. Switch it on, or deny this."
        )
    _decide(parts, approval, "approved")
    if always and request.job:
        allowed = {*(run.recall(ALLOWED_TOOLS) or ()), tool.name}
        parts.remember(request.job.id, ALLOWED_TOOLS, sorted(allowed))
    try:
        return await call_tool(tool, call["arguments"], run.context)
    except StorageFault as error:  # the call has been made, so its note must say how it ended
        return f"Error: {error}"


async def _show(parts: Parts, approval: Approval, kind: str, title: str, body: str) -> Approval:
    when = moment(parts.clock(), parts.settings.zone)
    text = callout(kind, f"{title} on {when}", body)
    await asyncio.to_thread(notes.replace_checkboxes, parts, approval, text)
    return parts.ledger.approvals.get(approval.id)
