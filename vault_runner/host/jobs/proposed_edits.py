"""Changes to a job that an agent proposes: how they are put to the user, and carried out."""

from collections.abc import Iterator
from math import inf
from typing import Any

from vault_runner.errors import Refused
from vault_runner.host.jobs.cards import schedule_text
from vault_runner.host.jobs.saving import (
    add_job,
    change_job,
    delete_job,
    refuse_edited,
    refuse_the_past,
    revert_change,
)
from vault_runner.host.runtime import Runtime
from vault_runner.runs.approval_requests import ApprovalRequest, JobChange
from vault_runner.runs.ledger.approvals import Approval
from vault_runner.runs.ledger.values import StoredValues
from vault_runner.runs.services import Services
from vault_runner.runs.value_keys import (
    CHANGES_ALWAYS_ALLOWED,
    FIX_ON_TRIAL,
    LAST_FIX,
    AppliedRepair,
)
from vault_runner.runs.visibility import names_more
from vault_runner.scheduling.describe import moment
from vault_runner.scheduling.due import upcoming
from vault_runner.settings import edits
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.job_field_rules import FIELD_RULES
from vault_runner.settings.jobs import Job
from vault_runner.settings.labels import job_labels

_REACH = ("none", "review", "apply")


def widenings(old: Job, new: Job) -> Iterator[str]:
    """The changed keys that may widen what the job can do. "Always allow" never covers them."""
    if new.goal and new.enabled and not old.enabled:
        yield "enabled"  # resuming starts the goal's caps afresh
    for key, field in Job.model_fields.items():
        before, after = getattr(old, key), getattr(new, key)
        if before == after or FIELD_RULES[key].harmless:
            continue
        match key:
            case "changes":
                narrower = _REACH.index(after) < _REACH.index(before)
            case "limits":  # an unset cap has a default, which may be the lower one
                narrower = all(
                    value == getattr(before, name) or (value or inf) < (getattr(before, name) or 0)
                    for name, value in after
                )
            case "notify":
                narrower = set(after.channels) <= set(before.channels)
            case "goal":  # a new condition starts its caps afresh
                narrower = before is None
            case _:
                narrower = False
        if not narrower:
            yield field.alias or key


def ask_to_change(services: Services, job: Job, patch: SavedJson, fix: str = "") -> ApprovalRequest:
    """Check a change, and describe it with the slots it would give. `fix` explains a repair."""
    saved, then, now = (
        edits.saved_job(services.settings, job.id),
        job.saved(),
        services.settings.job(job.id).saved(),
    )
    refuse_edited([key for key in patch if then.get(key) != now.get(key)])
    patched = edits.patched_job(services.settings, job.id, patch)
    changed = [key for key in patch if patched.get(key) != saved.get(key)]
    new = edits.job_from(patched)
    if new == job:
        raise Refused("The job is like that already.")
    zone, said = services.settings.zone_of(new), [fix] if fix else []
    if new.schedule != job.schedule or (new.enabled and not job.enabled):
        refuse_the_past(services.settings, new, services.clock())
        slots = ", ".join(moment(slot, zone) for slot in upcoming(new, zone, services.clock(), 3))
        said.append(f"{schedule_text(services, new)}." + (f" Next: {slots}." if slots else ""))
    if wider := list(widenings(job, new)):
        said.append(f"It may widen what the job can do or spend ({job_labels(wider)}).")
    change = JobChange(
        before={key: saved.get(key) for key in changed}, after={key: patch[key] for key in changed}
    )
    if fix:
        change["fix"] = fix
    return ApprovalRequest.for_job_change(job, change, " ".join(said))


def given_whole(saved: SavedJson, patch: SavedJson) -> SavedJson:
    """`patch`, in which a form or a filter takes the old one's place, as a model means it to.

    Of `output` it may name only what changes, and an empty text removes that key.
    """

    def replacing(old: Any, new: Any) -> Any:
        if not (isinstance(old, dict) and isinstance(new, dict)):
            return new
        kept = {key: replacing(old.get(key), value) for key, value in new.items()}
        return kept | dict.fromkeys(old.keys() - new.keys())

    patch = patch | {
        k: replacing(saved.get(k), patch[k]) for k in ("form", "forEach") if k in patch
    }
    if output := patch.get("output"):
        note = {"note": saved["output"]} if isinstance(saved.get("output"), str) else {}
        patch["output"] = note | {key: value or None for key, value in output.items()}
    return patch


def is_always_allowed(services: Services, approval: Approval) -> bool:
    job = services.settings.jobs.get(approval.job_id or "")
    if not (
        job
        and approval.kind == "job_change"
        and services.ledger.values.get(CHANGES_ALWAYS_ALLOWED.of(job.id))
    ):
        return False
    patch = approval.job_change["after"]
    after = edits.job_from(edits.patched_job(services.settings, job.id, patch))
    # Private text must not get into the job unseen, and no model may open an excluded folder.
    if services.ledger.runs.get(approval.run_id).outcome.quotes or names_more(services, job, after):
        return False
    return not any(widenings(job, after))


def forget_fix(values: StoredValues, job_id: str) -> None:
    values.set(LAST_FIX.of(job_id), None)
    values.set(FIX_ON_TRIAL.of(job_id), None)


class ProposedEdits:
    """Carries out the approvals that add, change or delete a job."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def edit(self, approval: Approval, always: bool) -> str:
        services = self._runtime.services
        if approval.kind == "new_job":
            return f'Added the job "{add_job(services, approval.new_job).name}".'
        change, id, values = approval.job_change, approval.job_id or "", services.ledger.values
        job = change_job(services.store, id, change["after"], services.clock(), change["before"])
        if always and not approval.is_repair:  # consent to a repair says nothing of the chat
            values.set(CHANGES_ALWAYS_ALLOWED.of(job.id), True)
        if "fix" in change:
            values.set(LAST_FIX.of(job.id), AppliedRepair(**change, run_id=approval.run_id))
            values.set(FIX_ON_TRIAL.of(job.id), True)
        return f'Changed "{job.name}": {job_labels(change["after"])}.'

    def revert(self, id: str) -> None:
        """Take back an approved change to a job. Blocks."""
        services, ledger = self._runtime.services, self._runtime.services.ledger
        with services.landing_lock:
            approval = ledger.approvals.get(id)
            if (approval.kind, approval.state) != ("job_change", "approved"):
                raise Refused(f"Approval {id} is not an applied change to a job.")
            job_id = approval.job_id or ""
            revert_change(services.store, job_id, approval.job_change, services.clock())
            with ledger.transaction():
                ledger.approvals.decide(id, "reverted")
                ledger.events.step(approval.run_id, "undone", f"Reverted: {approval.summary}")
                fix = ledger.values.get(LAST_FIX.of(job_id))
                if fix and fix["run_id"] == approval.run_id:
                    forget_fix(ledger.values, job_id)

    async def delete(self, approval: Approval) -> str:
        await delete_job(self._runtime, approval.job_id or "", approval.id)
        return "Deleted the job. Its run notes stay."
