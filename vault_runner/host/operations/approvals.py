"""Operations on approvals."""

import asyncio
import builtins
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import PurePosixPath

from vault_runner.host.jobs.proposed_edits import ProposedEdits
from vault_runner.host.runtime import Operations
from vault_runner.host.waiting import WaitingQuestion, waiting_questions
from vault_runner.runs.approval_views import approval_view
from vault_runner.runs.finish.decide_approval import approve, deny
from vault_runner.runs.finish.noted_decisions import defer_to_note
from vault_runner.runs.json_views import ApprovalView
from vault_runner.runs.ledger.approvals import Approval
from vault_runner.vault.changes.items import Correction, Selection
from vault_runner.vault.paths import is_inside
from vault_runner.vault.query.conventions import common_values


class ApprovalOperations(Operations):
    async def list(self) -> builtins.list[ApprovalView]:
        return await self._views(self._ledger.approvals.waiting)

    async def decided(self, limit: int = 5) -> builtins.list[ApprovalView]:
        """The newest approvals that no longer wait."""
        return await self._views(lambda: self._ledger.approvals.decided(limit))

    async def known_values(self, property: str = "") -> builtins.list[str]:
        """The values that notes have for a property, or else the folders. Commonest first."""
        run_folders = (await self._runtime.refresh()).run_folders

        def found() -> builtins.list[str]:
            files = self._services.index.files()
            notes = [each for each in files if not is_inside(each.path, run_folders)]
            if property:
                return [value for value, _ in common_values(notes, property)]
            inside = (PurePosixPath(each.path).parents[:-1] for each in notes)
            return [name for name, _ in Counter(map(str, chain(*inside))).most_common()]

        return await asyncio.to_thread(found)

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

    async def _views(self, find: Callable[[], Sequence[Approval]]) -> builtins.list[ApprovalView]:
        zone = (await self._runtime.refresh()).zone
        return await asyncio.to_thread(
            lambda: [approval_view(self._ledger, each, zone) for each in find()]
        )
