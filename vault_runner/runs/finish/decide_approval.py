"""Deciding an approval, once, by a command, on the page, or by a box ticked in its note."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from vault_runner.agent.gate import agent_setup
from vault_runner.errors import Invalid, Refused, StorageFault, VaultRunnerError
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.finish import approval_boxes, run_note
from vault_runner.runs.finish.decide_changes import approve_items, deny_items
from vault_runner.runs.finish.run_note_text import callout, change_list, item_lines, notice
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.approvals import Approval, ApprovalState
from vault_runner.runs.services import Services
from vault_runner.runs.stored_items import having, proposed_items
from vault_runner.runs.value_keys import ALLOWED_TOOLS
from vault_runner.scheduling.describe import moment
from vault_runner.settings.edits import saved_job
from vault_runner.tools.toolbox import Told, call_tool
from vault_runner.vault.changes.items import Correction, Selection, in_words, tally
from vault_runner.vault.syntax.active_content import fenced, make_inert


class JobEditor(Protocol):
    """Carries out approved changes to jobs. Each method returns what it did, in words."""

    def edit(self, approval: Approval, always: bool) -> str:
        """Add or change a job. Blocks."""

    async def delete(self, approval: Approval) -> str: ...


class PartlyApproved(Refused):
    """Some of the chosen items have landed. The others clash, and still wait."""


async def approve(
    services: Services,
    id: str,
    always: bool,
    jobs: JobEditor,
    only: Selection | None = None,
    but: Selection | None = None,
    corrections: Sequence[Correction] = (),
) -> Approval:
    approval = services.ledger.approvals.get_waiting(id)
    if always and approval.kind not in ("tool", "job_change"):
        raise Invalid("Only a tool, or changes to a job, can be allowed always.")
    if approval.kind == "changes":
        return await _approve_changes(services, approval, only, but, corrections)
    if only is not None or but or corrections:
        raise Invalid("Only changes to notes have items. Approve or deny this one whole.")
    if approval.kind == "tool":
        result, failed = await _call_once(services, approval, always)
        shown = fenced(result)
    else:
        result, failed = await _change_jobs(services, approval, always, jobs), False
        shown = make_inert(" ".join(result.split()))
        await withdraw_outdated(services, approval.job_id or "")
    services.ledger.approvals.set_result(id, result, failed)
    if failed:
        return await _show(services, approval, "failure", "Approved", f"The call failed.\n{shown}")
    return await _show(services, approval, "success", "Approved", shown)


async def deny(services: Services, id: str) -> Approval:
    approval, shown = services.ledger.approvals.get_waiting(id), "Nothing was done."
    if approval.kind != "changes":
        await _record(services.ledger, approval, "denied")
    else:
        denied = await asyncio.to_thread(deny_items, services, id)
        if services.ledger.approvals.get(id).state == "approved":  # other items were, earlier
            shown = item_lines(denied)
    return await _show(services, approval, "failure", "Denied", shown)


async def show_withdrawn(services: Services, approval: Approval, why: str) -> None:
    title = "Withdrawn in part" if approval.state == "waiting" else "Withdrawn"
    await _show(services, approval, "failure", title, why)


async def withdraw(services: Services, approval: Approval, why: str) -> None:
    """Take an approval off the list, unless it has been decided meanwhile."""
    with suppress(Refused):
        await _record(services.ledger, approval, "withdrawn")
        await show_withdrawn(services, services.ledger.approvals.get(approval.id), why)


async def withdraw_outdated(services: Services, job_id: str) -> None:
    """Withdraw the proposed changes to keys of the job that have other values by now."""
    for each in services.ledger.approvals.waiting():
        if (each.job_id, each.kind) == (
            job_id,
            "job_change",
        ) and job_id in services.settings.entries:
            saved = saved_job(services.settings, job_id)
            if any(saved.get(key) != was for key, was in each.job_change["before"].items()):
                await withdraw(services, each, "The job has been changed in another way since.")


async def decide_from_checkboxes(services: Services, jobs: JobEditor) -> None:
    """Decide each waiting approval whose Approve or Deny box has been ticked in its run note."""
    for approval in services.ledger.approvals.waiting():
        run = services.ledger.runs.get(approval.run_id)
        found = await asyncio.to_thread(run_note.find_note, services, run)
        boxes = approval_boxes.decisions(found[1], approval) if found else set()
        try:
            if found and boxes == {"Approve"}:
                only, corrections = await asyncio.to_thread(_ticked, services, approval, found[1])
                await approve(services, approval.id, False, jobs, only, None, corrections)
            elif boxes == {"Deny"}:
                await deny(services, approval.id)
            elif boxes:
                raise Refused("Both boxes were ticked. Tick one.")
        except PartlyApproved:
            continue  # the note says so
        except VaultRunnerError as error:
            if services.ledger.approvals.get(approval.id).state == "waiting":
                text = _not_decided(error)
                await asyncio.to_thread(run_note.replace_checkboxes, services, approval.id, text)


async def _approve_changes(
    services: Services,
    approval: Approval,
    only: Selection | None,
    but: Selection | None,
    corrections: Sequence[Correction],
) -> Approval:
    ledger = services.ledger
    done = await asyncio.to_thread(approve_items, services, approval.id, only, but, corrections)
    result = ", ".join(filter(None, (approval.result, done.applied.summary())))
    await ledger.write(ledger.approvals.set_result, approval.id, result)
    parts = [change_list(done.applied.describe()), item_lines(done.denied, "Denied: ")]
    if done.clash:
        parts += ["\nThe rest still waits, since it clashes:", fenced(done.clash.lines)]
    shown = "\n".join(filter(None, parts)) or "The notes were like that already."
    if is_partial := bool(done.denied or done.clash or done.unsure):
        items = await asyncio.to_thread(proposed_items, ledger, ledger.approvals.get(approval.id))
        shown = f"{tally(items)}.\n{shown}"
    title = "Approved in part" if is_partial else "Approved"
    decided = await _show(services, approval, "success", title if done.taken else "Denied", shown)
    if done.clash:
        raise PartlyApproved(
            f"Approved: {in_words(done.taken)}. The rest still waits, since it clashes with what "
            f"was saved since. Take that edit back and approve again, or deny the rest.\n"
            f"{done.clash.lines}"
        )
    return decided


def _ticked(services: Services, approval: Approval, note: str) -> approval_boxes.Ticked:
    waiting = having(proposed_items(services.ledger, approval), "waiting")
    return approval_boxes.ticked(waiting, approval_boxes.ticks_in(note, approval))


def _not_decided(error: VaultRunnerError) -> str:
    first, _, lines = str(error).partition("\n")
    below = "".join(f"\n> {line}" for line in re.split(r"\r\n?|\n", fenced(lines)) if lines)
    return notice("warning", "Not decided", first) + below


async def _record(ledger: Ledger, approval: Approval, state: ApprovalState) -> None:
    await ledger.write(_decide, ledger, approval, state, durable=True)


def _decide(ledger: Ledger, approval: Approval, state: ApprovalState) -> None:
    with ledger.transaction(durable=True):
        ledger.approvals.get_waiting(approval.id)
        ledger.approvals.decide(approval.id, state)
        ledger.events.step(approval.run_id, state, f"{state.capitalize()}: {approval.summary}")


async def _change_jobs(
    services: Services, approval: Approval, always: bool, jobs: JobEditor
) -> str:
    def edit_once() -> str:
        with services.landing_lock:
            services.ledger.approvals.get_waiting(approval.id)
            result = jobs.edit(approval, always)
            _decide(services.ledger, approval, "approved")
        return result

    if approval.kind != "job_deletion":
        return await asyncio.to_thread(edit_once)
    result = await jobs.delete(approval)  # it needs no lock: a job can be deleted only once
    await _record(services.ledger, approval, "approved")
    return result


async def _call_once(services: Services, approval: Approval, always: bool) -> Told:
    """Make an approved tool call. The decision is stored first, so a crash cannot repeat it."""
    call, request = approval.tool_call, services.ledger.runs.get(approval.run_id).request
    if always and request.job is None:
        raise Invalid("Always allow is for a job's tools, and this run belongs to no job.")
    run = ActiveRun(services, request, task=call["tool"])
    run.classes = agent_setup(services.settings, request.agent_name).tool_classes
    tools = await services.extensions.tools_for(run)
    tool = next((t for t in tools if t.name == call["tool"] and run.allows(t.tool_class)), None)
    if tool is None:
        raise Refused(
            f"The tool {call['tool']} is not on offer any more. Switch it on, or deny this."
        )
    await _record(services.ledger, approval, "approved")
    if always and request.job:
        allowed = {*(run.recall(ALLOWED_TOOLS) or ()), tool.name}
        await services.ledger.update(ALLOWED_TOOLS.of(request.job.id), sorted(allowed))
    try:
        return await call_tool(tool, call["arguments"], run.context)
    except StorageFault as error:  # the call has been made, so its note must say how it ended
        return Told(str(error), failed=True)


async def _show(
    services: Services, approval: Approval, kind: str, title: str, body: str
) -> Approval:
    when = moment(services.clock(), services.settings.zone)
    text = callout(kind, f"{title} on {when}", body)
    await asyncio.to_thread(run_note.replace_checkboxes, services, approval.id, text)
    return services.ledger.approvals.get(approval.id)
