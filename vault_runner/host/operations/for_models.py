"""Notes, jobs and runs for an MCP client, which is a model that no job has let in anywhere."""

import asyncio
from collections.abc import Mapping
from typing import Any

from vault_runner.host.operations.notes import NoteOperations
from vault_runner.runs.request import LEFT_OUT
from vault_runner.runs.visibility import privacy_of
from vault_runner.vault.privacy.visibility import Visibility

_SAYS_NOTHING = {
    *("id", "seq", "purpose", "leaves_note", "job_id", "caller_id", "title", "agent", "trigger"),
    *("slot", "status", "aftermath", "started_at", "duration_ms", "retry_at", "model"),
    *("tokens_in", "tokens_out", "cost_usd", "note", "note_url", "can_undo", "undone"),
}
"""The keys of a run that hold no text from a note."""
_ABOUT_THE_JOB = {
    *("id", "name", "description", "enabled", "state", "state_label", "schedule_text", "agent"),
    *("next_run", "last_status", "errors", "can_fix", "followers", "done_today", "recent"),
    *("month_cost_usd", "approvals", "unread"),
}
"""The same for a job's card. Any other may name a note, or quote a run."""


class ForModels(NoteOperations):
    async def _visibility(self) -> Visibility:
        await self._runtime.refresh()
        return Visibility(privacy_of(self._services))

    async def runs(self, runs: list[Any]) -> list[Any]:
        """The runs, without the texts of those that quote private or excluded notes."""
        visibility = await self._visibility()
        return await asyncio.to_thread(lambda: [self._run(visibility, run) for run in runs])

    async def cards(self, cards: list[Any]) -> list[Any]:
        visibility = await self._visibility()
        return await asyncio.to_thread(lambda: [self._card(visibility, card) for card in cards])

    def _is_shown(self, visibility: Visibility, run_id: str) -> bool:
        if not self._ledger.runs.exists(run_id):
            return not visibility.privacy.is_in_use
        return visibility.allows(self._ledger.runs.get(run_id).outcome.all_quotes)

    def _run(
        self, visibility: Visibility, run: Mapping[str, Any] | None
    ) -> Mapping[str, Any] | None:
        if run is None or self._is_shown(visibility, run["id"]):
            return run
        return {key: value if key in _SAYS_NOTHING else _blank(value) for key, value in run.items()}

    def _card(self, visibility: Visibility, card: dict[str, Any]) -> dict[str, Any]:
        shown = dict(card)
        if visibility.privacy.is_in_use:
            shown |= {key: _blank(card[key]) for key in card.keys() - _ABOUT_THE_JOB}
        shown |= {key: self._run(visibility, card[key]) for key in ("last_run", "active_run")}
        shown["questions"] = [q for q in card["questions"] if self._is_shown(visibility, q["id"])]
        is_shown = shown["last_run"] == card["last_run"]
        shown["last_error"] = card["last_error"] if is_shown else _blank(card["last_error"])
        return shown


def _blank(value: Any) -> Any:
    return [] if isinstance(value, list) else value and LEFT_OUT
