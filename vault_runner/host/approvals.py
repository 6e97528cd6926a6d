"""Operations on approvals."""

import builtins
from functools import partial

from vault_runner.host.core import Operations
from vault_runner.host.job_changes import edit_jobs
from vault_runner.runs.views import ApprovalView, approval_view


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
