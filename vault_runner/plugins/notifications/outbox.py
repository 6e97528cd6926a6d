"""The queue of notices. Each is in the ledger before it is tried, and stays until it arrives."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Iterable

from typing_extensions import TypedDict

from vault_runner.plugins import PluginApi
from vault_runner.plugins.notifications.notices import Notice

RETRY_MINUTES = (1, 5, 15, 60, 180, 480, 720)
MAX_KEPT = 500
_PASS_SECONDS = 60
_KEY = "outbox"
_CUT_SHORT = "Vault Runner quit while it was being sent."


class Delivery(TypedDict):
    channel: str
    notice: Notice
    job_id: str | None
    run_id: str | None
    at: float
    tries: int
    due: float | None
    """None once its last try has begun."""
    error: str | None


Deliveries = dict[str, Delivery]


class Outbox:
    def __init__(
        self, api: PluginApi, deliver: Callable[[str, Notice], Awaitable[str | None]]
    ) -> None:
        """`deliver` tries once to send a notice to a channel, and returns why that failed."""
        self._api = api
        self._deliver = deliver

    @property
    def deliveries(self) -> Deliveries:
        """Every delivery that has not arrived, by id, oldest first."""
        return self._api.recall(_KEY) or {}

    @property
    def failed(self) -> list[Delivery]:
        return [each for each in self.deliveries.values() if each["error"]]

    async def post(
        self, notices: Iterable[tuple[str, Notice]], job_id: str | None, run_id: str | None
    ) -> None:
        """Store a delivery for each channel and notice, and try them."""
        now = self._api.now().timestamp()
        new = {
            secrets.token_hex(6): Delivery(
                channel=name,
                notice=notice,
                job_id=job_id,
                run_id=run_id,
                at=now,
                tries=0,
                due=now,
                error=None,
            )
            for name, notice in notices
        }
        await self._change(lambda kept: dict([*kept.items(), *new.items()][-MAX_KEPT:]))
        await self._send(new)

    async def send_due(self) -> None:
        await self._send(self.deliveries)

    async def _send(self, deliveries: Deliveries) -> None:
        due: dict[str, list[str]] = {}
        for id, each in deliveries.items():
            if self._is_due(each):
                due.setdefault(each["channel"], []).append(id)
        deadline = time.monotonic() + _PASS_SECONDS

        async def in_order(ids: list[str]) -> None:
            for id in ids:
                if not await self._try(id) or time.monotonic() > deadline:
                    return  # the rest wait for the next tick

        await asyncio.gather(*map(in_order, due.values()))

    async def retry_failed(self) -> None:
        """Reset the count of tries of each failed delivery, and send it now."""

        def renew(kept: Deliveries) -> Deliveries:
            for each in kept.values():
                if each["error"]:
                    each.update({"tries": 0, "due": self._api.now().timestamp()})
            return kept

        await self._change(renew)
        await self.send_due()

    async def drop(self, unwanted: Callable[[Delivery], object]) -> None:
        await self._change(
            lambda kept: {id: each for id, each in kept.items() if not unwanted(each)}
        )

    async def _try(self, id: str) -> bool:
        """Send one delivery and record the result. Returns False if sending failed.

        One that another process has claimed is skipped, and does not count as failed.
        """
        delivery = await self._claim(id)
        if delivery is None:
            return True
        name = delivery["channel"]
        error = await self._deliver(name, delivery["notice"])
        delivery["error"] = error

        def record(kept: Deliveries) -> Deliveries:
            if error:
                return kept | ({id: delivery} if id in kept else {})
            # The channel works again, so what was given up on it is no longer a problem to show.
            return {
                other: each
                for other, each in kept.items()
                if other != id and (each["channel"] != name or each["due"] is not None)
            }

        await self._change(record)
        if run_id := delivery["run_id"]:
            await self._api.write(
                self._api.log,
                run_id,
                problem_of(delivery) if error else f'Sent to channel "{name}".',
            )
        return not error

    async def _claim(self, id: str) -> Delivery | None:
        """Take a delivery for this process to send, or return None if it is not due.

        Its next try is scheduled first. A send ends before then, so no other process takes it.
        """
        claimed: list[Delivery] = []

        def claim(kept: Deliveries) -> Deliveries:
            if (each := kept.get(id)) and self._is_due(each):
                waits = RETRY_MINUTES[each["tries"] :]
                each["due"] = self._api.now().timestamp() + waits[0] * 60 if waits else None
                each["error"] = each["error"] or (_CUT_SHORT if each["tries"] else None)
                each["tries"] += 1
                claimed.append(each)
            return kept

        await self._change(claim)
        return next(iter(claimed), None)

    def _is_due(self, delivery: Delivery) -> bool:
        return delivery["due"] is not None and delivery["due"] <= self._api.now().timestamp()

    async def _change(self, change: Callable[[Deliveries], Deliveries]) -> None:
        """Update the stored deliveries and, in the same step, the problems on jobs' cards."""

        def with_cards(old: Deliveries | None) -> Deliveries | None:
            before = _problems_by_job(old or {})
            new = change(old or {})
            after = _problems_by_job(new)
            for job_id in before | after:
                if before.get(job_id) != after.get(job_id):
                    self._api.report(job_id, after.get(job_id))
            return new or None

        await self._api.write(self._api.update, _KEY, with_cards)


def problem_of(delivery: Delivery) -> str:
    then = (
        "It will be tried again."
        if delivery["due"] is not None
        else f"It was given up after {delivery['tries']} tries: see `vault-runner channels failed`."
    )
    return f'A notice did not reach channel "{delivery["channel"]}". {delivery["error"]} {then}'


def _problems_by_job(kept: Deliveries) -> dict[str, str]:
    return {
        each["job_id"]: problem_of(each)
        for each in kept.values()
        if each["job_id"] and each["error"]
    }
