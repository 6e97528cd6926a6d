"""Operations on approvals."""

import builtins
import json
from functools import partial

from vault_runner.host.core import Operations
from vault_runner.host.previews import refuse_the_past
from vault_runner.runs.ledger.approvals import Approval
from vault_runner.runs.parts import Parts
from vault_runner.runs.views import ApprovalView, approval_view, iso
from vault_runner.settings import edits


class ApprovalOperations(Operations):
    async def list(self) -> builtins.list[ApprovalView]:
        zone = (await self._core.refresh()).zone
        return [approval_view(each, zone) for each in self._ledger.approvals.waiting()]

    async def approve(self, id: str, always: bool = False) -> ApprovalView:
        """The files are checked again first. `always` also allows the like of it, for this job."""
        from vault_runner.runs.approvals import approve

        await self._core.start()
        decided = await approve(self._parts, id, always, partial(edit_jobs, self._parts))
        return approval_view(decided, (await self._core.refresh()).zone)

    async def deny(self, id: str) -> ApprovalView:
        from vault_runner.runs.approvals import deny

        zone = (await self._core.refresh()).zone
        return approval_view(await deny(self._parts, id), zone)


def edit_jobs(parts: Parts, approval: Approval, always: bool) -> str:
    """Carry out an approved change to the jobs. Blocks."""
    payload = json.loads(approval.payload)
    refuse_the_past(parts, edits.job_from(payload))
    job = edits.add_job(
        parts.store, payload | {"createdAt": iso(parts.clock(), parts.settings.zone)}
    )
    return f'Added the job "{job.name}".'
