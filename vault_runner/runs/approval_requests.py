"""What a run can ask the user to approve, and the payload that is stored for each kind."""

from __future__ import annotations

import json
from typing import Any, Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict

from vault_runner.settings.edits import SavedJson
from vault_runner.settings.jobs import Job
from vault_runner.settings.labels import job_labels

ApprovalKind = Literal["changes", "tool", "new_job", "job_change", "job_deletion"]


class HeldToolCall(TypedDict):
    tool: str
    arguments: dict[str, Any]


class JobChange(TypedDict):
    before: SavedJson
    """The keys that change, as they were when the change was proposed."""
    after: SavedJson
    fix: NotRequired[str]
    """The explanation, if the change is a repair."""


class ApprovalRequest(NamedTuple):
    """An approval that a run wants. It starts to wait once the run has succeeded."""

    kind: ApprovalKind
    summary: str
    reason: str
    payload: str
    items: str = ""
    """For changes to notes: their items, as JSON."""

    @classmethod
    def for_tool(cls, call: HeldToolCall) -> ApprovalRequest:
        reason = "The tool is not marked read-only."
        return cls("tool", f"Call {call['tool']}", reason, json.dumps(call))

    @classmethod
    def for_new_job(cls, job: SavedJson, when: str) -> ApprovalRequest:
        reason = "A run cannot schedule anything by itself."
        return cls("new_job", f"Follow up: {when}", reason, json.dumps(job))

    @classmethod
    def for_job_change(cls, job: Job, change: JobChange, reason: str) -> ApprovalRequest:
        verb = "Repair" if "fix" in change else "Change"
        summary = f'{verb} "{job.name}": {job_labels(change["after"])}'
        return cls("job_change", summary, reason, json.dumps(change))

    @classmethod
    def for_job_deletion(cls, job: Job, warning: str) -> ApprovalRequest:
        summary = f'Delete the job "{job.name}"'
        return cls(
            "job_deletion",
            summary,
            f"Its run notes stay. {warning}".strip(),
            json.dumps({"id": job.id}),
        )
