"""Operations on approvals."""

import asyncio
import builtins
from collections.abc import Sequence

from vault_runner.host.jobs.proposed_edits import ProposedEdits
from vault_runner.host.runtime import Operations
from vault_runner.host.waiting import WaitingQuestion, waiting_questions
from vault_runner.runs.approval_views import approval_view
from vault_runner.runs.finish.decide_approval import approve, deny
from vault_runner.runs.finish.stray_boxes import defer_to_note
from vault_runner.runs.json_views import ApprovalView
from vault_runner.vault.changes.item import Correction, Selection


class ApprovalOperations(Operations):
    async def list(self) -> builtins.list[ApprovalView]:
        zone = (await self._runtime.refresh()).zone
        waiting = self._ledger.approvals.waiting()
        return await asyncio.to_thread(
            lambda: [approval_view(self._ledger, each, zone) for each in waiting]
        )

    async def questions(self) -> builtins.list[WaitingQuestion]:
        """The other things that wait for the user. `talk.answer` answers one."""
        await self._runtime.refresh()
        return waiting_questions(self._services)

    async def revert(self, id: str) -> ApprovalView:
        """Take back an applied change to a job, unless it has been edited since."""
        zone = (await self._runtime.refresh()).zone
        await asyncio.to_thread(ProposedEdits(self._runtime).revert, id)
        return approval_view(self._ledger, self._ledger.approvals.get(id), zone)

    async def approve(
        self,
        id: str,
        always: bool = False,
        only: Selection | None = None,
        except_: Selection | None = None,
        corrections: Sequence[Correction] | None = None,
    ) -> ApprovalView:
        """The files are checked again first. `always` also allows the like of it, for this job.

        `only` and `except` name items, by number or path. Those that are left out are denied.
        `corrections` put another folder or value in an item, and take it.
        An unsure item goes on waiting, unless it is corrected or `only` names it.
        An item that clashes goes on waiting, and is reported as an error once the others landed.
        """
        await self._runtime.start()
        await asyncio.to_thread(defer_to_note, self._services, id)
        decided = await approve(
            self._services,
            id,
            always,
            ProposedEdits(self._runtime),
            only,
            except_,
            corrections or (),
        )
        return approval_view(self._ledger, decided, (await self._runtime.refresh()).zone)

    async def deny(self, id: str) -> ApprovalView:
        zone = (await self._runtime.refresh()).zone
        await asyncio.to_thread(defer_to_note, self._services, id)
        return approval_view(self._ledger, await deny(self._services, id), zone)
