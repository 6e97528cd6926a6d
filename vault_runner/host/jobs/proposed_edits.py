"""Changes to a job that an agent proposes: how they are put to the user, and carried out."""

import json
from collections.abc import Iterator
from math import inf

from vault_runner.errors import Refused
from vault_runner.host.jobs.previews import refuse_the_past
from vault_runner.runs.job_state.auto_fix import ON_TRIAL
from vault_runner.runs.json_views import iso
from vault_runner.runs.ledger.approvals import Approval, ApprovalRequest
from vault_runner.runs.services import Services
from vault_runner.scheduling.describe import describe, moment
from vault_runner.scheduling.due import upcoming
from vault_runner.settings import edits
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.jobs import Job

ALWAYS = "changes_always_allowed"
LAST_FIX = "last_fix"

_HARMLESS = {
    *("name", "description", "prompt", "schedule", "enabled", "timezone", "missed_fire_policy"),
    *("watch", "context", "quiet", "ends_at", "stopped_as", "stopped_reason"),
}
_REACH = ("none", "review", "apply")


def widenings(old: Job, new: Job) -> Iterator[str]:
    """What "always" never covers. A key that is not known to be safe counts."""
    if new.goal and new.enabled and not old.enabled:
        yield "enabled"  # resuming starts the goal's caps afresh
    for key, field in Job.model_fields.items():
        before, after = getattr(old, key), getattr(new, key)
        if before == after or key in _HARMLESS:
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
    """Checks the change, and words it with our own fire times. `fix` explains a repair."""
    saved, then, now = (
        edits.saved_job(services.settings, job.id),
        job.saved(),
        services.settings.job(job.id).saved(),
    )
    _refuse_edited([key for key in patch if then.get(key) != now.get(key)])
    patched = edits.patched_job(services.settings, job.id, patch)
    changed = [key for key in patch if patched.get(key) != saved.get(key)]
    new = edits.job_from(patched)
    if new == job:
        raise Refused("The job is like that already.")
    zone, said = services.settings.zone_of(new), [fix] if fix else []
    if new.schedule != job.schedule or (new.enabled and not job.enabled):
        refuse_the_past(services, new)
        slots = ", ".join(moment(slot, zone) for slot in upcoming(new, zone, services.clock(), 3))
        said.append(f"{describe(new.schedule, zone)}." + (f" Next: {slots}." if slots else ""))
    if wider := list(widenings(job, new)):
        said.append(f"It may widen what the job can do or spend ({', '.join(wider)}).")
    payload = {
        "before": {key: saved.get(key) for key in changed},
        "after": {key: patch[key] for key in changed},
        **({"fix": fix} if fix else {}),
    }
    what = "Repair" if fix else "Change"
    summary = f'{what} the {", ".join(changed)} of "{job.name}"'
    return ApprovalRequest("job_change", summary, " ".join(said), json.dumps(payload))


def ask_to_delete(job: Job) -> ApprovalRequest:
    return ApprovalRequest(
        "job_deletion",
        f'Delete the job "{job.name}"',
        "Its run notes stay.",
        json.dumps({"id": job.id}),
    )


def is_always_allowed(services: Services, approval: Approval) -> bool:
    job = services.settings.jobs.get(approval.job_id or "")
    if not (job and approval.kind == "job_change" and services.recall(job.id, ALWAYS)):
        return False
    patch = json.loads(approval.payload)["after"]
    return not any(
        widenings(job, edits.job_from(edits.patched_job(services.settings, job.id, patch)))
    )


def apply_job_approval(services: Services, approval: Approval, always: bool) -> str:
    """Carry out an approved change to the jobs, and say what was done. Blocks."""
    payload, job_id = json.loads(approval.payload), approval.job_id or ""
    if approval.kind == "new_job":
        refuse_the_past(services, edits.job_from(payload))
        created = {"createdAt": iso(services.clock(), services.settings.zone)}
        added = edits.add_job(services.store, payload | created, services.ledger.forget_job)
        return f'Added the job "{added.name}".'
    if approval.kind == "job_deletion":
        edits.delete_job(services.store, job_id)
        services.ledger.forget_job(job_id)
        return "Deleted the job. Its run notes stay."
    job = patch_if_unchanged(services, job_id, payload["before"], payload["after"])
    if always:
        services.remember(job.id, ALWAYS, True)
    if "fix" in payload:
        services.remember(job.id, LAST_FIX, payload | {"run_id": approval.run_id})
        services.remember(job.id, ON_TRIAL, True)
    return f'Changed the {", ".join(payload["after"])} of "{job.name}".'


def patch_if_unchanged(
    services: Services, job_id: str, expected: SavedJson, patch: SavedJson
) -> Job:
    """Apply `patch`, unless the user has changed those keys since they were `expected`."""

    def check(job: Job) -> None:
        saved = edits.saved_job(services.settings, job_id)
        _refuse_edited([key for key, value in expected.items() if saved.get(key) != value])
        if patch.keys() & {"schedule", "enabled", "endsAt"}:
            refuse_the_past(services, job)

    return edits.change_job(services.store, job_id, patch, check)


def _refuse_edited(keys: list[str]) -> None:
    if keys:
        raise Refused(f"The job's {', '.join(keys)} has been edited since. Nothing was changed.")
