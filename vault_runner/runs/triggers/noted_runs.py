"""Reading a run back from the start of its note. It blocks."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from vault_runner.agent.limits import Usage
from vault_runner.errors import VaultRunnerError
from vault_runner.runs.request import Outcome
from vault_runner.runs.states import Trigger
from vault_runner.vault.paths import is_note
from vault_runner.vault.syntax.properties import body_of, read_properties
from vault_runner.vault.vault import Vault

_HEAD_BYTES = 4096


@dataclass(frozen=True)
class NotedRun:
    """People edit notes, so a property that makes no sense counts as absent."""

    path: str
    ran_at: datetime
    properties: dict[str, Any]
    body: str

    @property
    def id(self) -> str:
        """Empty in a note that Curtis wrote."""
        id = str(self.properties.get("run_id") or "")
        return id if id.isalnum() else ""

    @property
    def job_id(self) -> str:
        return str(self.properties.get("job_id") or "")

    @property
    def trigger(self) -> Trigger:
        given = self.properties.get("trigger")
        return "manual" if given == "manual" else "event" if given == "event" else "schedule"

    @property
    def slot(self) -> datetime | None:
        return _instant(self.properties.get("slot"))

    @property
    def duration(self) -> timedelta:
        return timedelta(milliseconds=self._amount("duration_ms"))

    @property
    def usage(self) -> Usage:
        return Usage(
            tokens_in=int(self._amount("tokens_in")),
            tokens_out=int(self._amount("tokens_out")),
            dollars=self._amount("cost_usd"),
            priced="cost_usd" in self.properties,
        )

    @property
    def outcome(self) -> Outcome:
        if self.properties.get("status") == "error":
            return Outcome(status="error", error=f"See {self.path}.")
        return Outcome(status="ok", answer=self.body)

    def _amount(self, name: str) -> float:
        value = self.properties.get(name)
        return value if isinstance(value, int | float) and 0 < value < 10**9 else 0


def noted_runs(vault: Vault, paths: Iterable[str]) -> Iterator[NotedRun]:
    """The run notes among `paths`. A file that cannot be read is passed over."""
    return filter(None, (noted_run(vault, path) for path in paths if is_note(path)))


def noted_run(vault: Vault, path: str) -> NotedRun | None:
    with suppress(OSError, VaultRunnerError, ValueError):
        with vault.open(path) as file:
            head = file.read(_HEAD_BYTES)
        if b"scheduled-run" in head:
            text = head.decode("utf-8-sig", errors="ignore")
            properties = read_properties(text)
            ran_at = _instant(properties.get("ran_at"))
            if ran_at and properties.get("curtis") == "scheduled-run":
                return NotedRun(path, ran_at, properties, body_of(text).strip())
    return None


def _instant(value: Any) -> datetime | None:
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(str(value)).astimezone(UTC)
    return None
