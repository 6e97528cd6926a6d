"""Operations on approvals."""

import builtins
from functools import partial

from vault_runner.host.jobs.proposed_edits import apply_job_approval
from vault_runner.host.runtime import Operations
from vault_runner.runs.json_views import ApprovalView, approval_view


class ApprovalOperations(Operations):
    async def list(self) -> builtins.list[ApprovalView]:
        zone = (await self._runtime.refresh()).zone
        return [approval_view(each, zone) for each in self._ledger.approvals.waiting()]

    async def approve(self, id: str, always: bool = False) -> ApprovalView:
        """The files are checked again first. `always` also allows the like of it, for this job."""
        from vault_runner.runs.finish.decide_approval import approve

        await self._runtime.start()
        decided = await approve(
            self._services, id, always, partial(apply_job_approval, self._services)
        )
        return approval_view(decided, (await self._runtime.refresh()).zone)

    async def deny(self, id: str) -> ApprovalView:
        from vault_runner.runs.finish.decide_approval import deny

        zone = (await self._runtime.refresh()).zone
        return approval_view(await deny(self._services, id), zone)
