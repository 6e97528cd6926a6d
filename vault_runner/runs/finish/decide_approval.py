"""Deciding an approval, once, by a command, on the page, or by a box ticked in its note."""

import asyncio
from functools import partial
from typing import Protocol

from vault_runner.agent.gate import persona_of
from vault_runner.errors import Invalid, Refused, StorageFault, VaultRunnerError
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.finish import land_changes, run_note
from vault_runner.runs.finish.commit import restore_watch_markers
from vault_runner.runs.finish.run_note_text import callout, change_list, notice
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.approvals import Approval, ApprovalState
from vault_runner.runs.memo_keys import ALLOWED_TOOLS
from vault_runner.runs.services import Services
from vault_runner.scheduling.describe import moment
from vault_runner.tools.toolbox import call_tool
from vault_runner.vault.syntax.active_content import fenced, make_inert


class JobEditor(Protocol):
    """Carries out approved changes to jobs. Each method returns what it did, in words."""

    def edit(self, approval: Approval, always: bool) -> str:
        """Add or change a job. Blocks."""

    async def delete(self, approval: Approval) -> str: ...


async def approve(services: Services, id: str, always: bool, jobs: JobEditor) -> Approval:
    approval = _waiting(services.ledger, id)
    if always and approval.kind not in ("tool", "job_change"):
        raise Invalid("Only a tool, or changes to a job, can be allowed always.")
    if approval.kind == "changes":
        decide = partial(_decide, services.ledger, approval, "approved")
        try:
            applied = await asyncio.to_thread(
                land_changes.land_approved, services, approval, decide
            )
        except OSError as error:
            raise Refused(f"The changes could not be written: {error.strerror}.") from error
        result, shown = applied.summary(), change_list(applied)
    elif approval.kind == "tool":
        result = await _call_once(services, approval, always)
        shown = fenced(result)
    else:
        result = await _change_jobs(services, approval, always, jobs)
        shown = make_inert(" ".join(result.split()))
    services.ledger.approvals.set_result(id, result)
    return await _show(services, approval, "success", "Approved", shown)


async def deny(services: Services, id: str) -> Approval:
    approval = _waiting(services.ledger, id)
    with services.ledger.transaction(durable=True):
        _decide(services.ledger, approval, "denied")
        if approval.kind == "changes":
            restore_watch_markers(services.ledger, services.ledger.runs.get(approval.run_id))
    return await _show(services, approval, "failure", "Denied", "Nothing was done.")


async def decide_from_checkboxes(services: Services, jobs: JobEditor) -> None:
    """Decide each waiting approval whose Approve or Deny box has been ticked in its run note."""
    for approval in services.ledger.approvals.waiting():
        run = services.ledger.runs.get(approval.run_id)
        found = await asyncio.to_thread(run_note.find_note, services, run)
        boxes = run_note.ticked(found[1], approval) if found else set()
        try:
            if boxes == {"Approve"}:
                await approve(services, approval.id, False, jobs)
            elif boxes == {"Deny"}:
                await deny(services, approval.id)
            elif boxes:
                raise Refused("Both boxes were ticked. Tick one.")
        except VaultRunnerError as error:
            if services.ledger.approvals.get(approval.id).state == "waiting":
                text = notice("warning", "Not decided", str(error))
                await asyncio.to_thread(run_note.replace_checkboxes, services, approval, text, True)


def _waiting(ledger: Ledger, id: str) -> Approval:
    approval = ledger.approvals.get(id)
    if approval.state != "waiting":
        raise Refused(f"Approval {id} was {approval.state} already.")
    return approval


def _decide(ledger: Ledger, approval: Approval, state: ApprovalState) -> None:
    with ledger.transaction(durable=True):
        _waiting(ledger, approval.id)
        ledger.approvals.decide(approval.id, state)
        ledger.events.step(approval.run_id, state, f"{state.capitalize()}: {approval.summary}")


async def _change_jobs(
    services: Services, approval: Approval, always: bool, jobs: JobEditor
) -> str:
    def edit_once() -> str:
        with services.landing_lock:
            _waiting(services.ledger, approval.id)
            result = jobs.edit(approval, always)
            _decide(services.ledger, approval, "approved")
        return result

    if approval.kind != "job_deletion":
        return await asyncio.to_thread(edit_once)
    result = await jobs.delete(approval)  # it needs no lock: a job can be deleted only once
    _decide(services.ledger, approval, "approved")
    return result


async def _call_once(services: Services, approval: Approval, always: bool) -> str:
    """Make an approved tool call. The decision is stored first, so a crash cannot repeat it."""
    call, request = approval.tool_call, services.ledger.runs.get(approval.run_id).request
    if always and request.job is None:
        raise Invalid("Always allow is for a job's tools, and this run belongs to no job.")
    run = ActiveRun(services, request, task=call["tool"])
    run.classes = persona_of(services.settings, request.agent_name).tool_classes
    tools = await services.extensions.tools_for(run)
    tool = next((t for t in tools if t.name == call["tool"] and run.allows(t.tool_class)), None)
    if tool is None:
        raise Refused(
            f"The tool {call['tool']} is not on offer any more. Switch it on, or deny this."
        )
    _decide(services.ledger, approval, "approved")
    if always and request.job:
        allowed = {*(run.recall(ALLOWED_TOOLS) or ()), tool.name}
        services.ledger.memos.set(ALLOWED_TOOLS.of(request.job.id), sorted(allowed))
    try:
        return await call_tool(tool, call["arguments"], run.context)
    except StorageFault as error:  # the call has been made, so its note must say how it ended
        return f"Error: {error}"


async def _show(
    services: Services, approval: Approval, kind: str, title: str, body: str
) -> Approval:
    when = moment(services.clock(), services.settings.zone)
    text = callout(kind, f"{title} on {when}", body)
    await asyncio.to_thread(run_note.replace_checkboxes, services, approval, text)
    return services.ledger.approvals.get(approval.id)
