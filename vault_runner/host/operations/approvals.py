"""Operations on approvals."""

import asyncio
import builtins

from vault_runner.host.jobs.proposed_edits import ProposedEdits
from vault_runner.host.runtime import Operations
from vault_runner.runs.approval_views import approval_view
from vault_runner.runs.finish.decide_approval import approve, deny
from vault_runner.runs.finish.stray_boxes import defer_to_note
from vault_runner.runs.json_views import ApprovalView


class ApprovalOperations(Operations):
    async def list(self) -> builtins.list[ApprovalView]:
        zone = (await self._runtime.refresh()).zone
        return [approval_view(each, zone) for each in self._ledger.approvals.waiting()]

    async def approve(self, id: str, always: bool = False) -> ApprovalView:
        """The files are checked again first. `always` also allows the like of it, for this job."""
        await self._runtime.start()
        await asyncio.to_thread(defer_to_note, self._services, id)
        decided = await approve(self._services, id, always, ProposedEdits(self._runtime))
        return approval_view(decided, (await self._runtime.refresh()).zone)

    async def deny(self, id: str) -> ApprovalView:
        zone = (await self._runtime.refresh()).zone
        await asyncio.to_thread(defer_to_note, self._services, id)
        return approval_view(await deny(self._services, id), zone)
