"""The paired chat: what it is shown, and what its messages and buttons do."""

import secrets
from collections.abc import Awaitable, Callable
from typing import Any, cast

from vault_runner.plugins import NotFound, PluginApi, RunResult, VaultRunnerError
from vault_runner.plugins.telegram import wording
from vault_runner.plugins.telegram.state import (
    BotState,
    Incoming,
    Offer,
    Outgoing,
    StateStore,
    Subject,
)
from vault_runner.plugins.telegram.wording import Shown, plain

STALE = "That button is out of date, and nothing was done."
_RUNS_SEARCHED = 50
_MOST_REPORTED = 200


class PairedChat:
    def __init__(
        self,
        api: PluginApi,
        store: StateStore,
        answer_press: Callable[[str, str | None], Awaitable[bool]],
        report_when_done: Callable[[str], None],
    ) -> None:
        """`answer_press` returns whether Telegram took the answer."""
        self._api, self._host, self._store = api, api.host, store
        self._answer_press, self._report_when_done = answer_press, report_when_done

    async def say(self, text: str, job_id: str | None = None) -> None:
        messages = [Outgoing(text=each, job_id=job_id) for each in wording.cut(text)]
        await self._store.change(lambda state: state.queue(*messages))

    async def show_what_waits(self) -> None:
        """Offer what is new or has changed, and close the offers of what no longer waits."""
        approvals, questions = self._host.approvals.list, self._host.approvals.questions
        shown = [await wording.proposal(self._api, each) for each in await approvals()]
        shown += [await wording.question(self._api, each) for each in await questions()]
        wanted = {_identity(each.offer): each for each in shown}

        def offered(state: BotState) -> dict[tuple[str, ...], str]:
            return {_identity(each): key for key, each in state.offers.items() if each.waits}

        def bring_up_to_date(state: BotState) -> None:
            before = offered(state)
            for identity in before.keys() - wanted.keys():
                state.close(before[identity])
            for identity in (each for each in wanted if each not in before and state.chat_id):
                state.open(secrets.token_hex(8), *wanted[identity])

        if offered(self._store.read()).keys() != wanted.keys():
            await self._store.change(bring_up_to_date)

    async def report(self, run: RunResult, alerts: tuple[str, ...] = ()) -> None:
        """Send a run's result once. One that waits for the user is shown as that instead."""
        if run["question"] or any(each["state"] == "waiting" for each in run["approvals"]):
            return
        texts = wording.cut(await wording.result(self._api, run, alerts))

        def once(state: BotState) -> None:
            if state.chat_id and run["id"] not in state.reported:
                state.reported = [*state.reported, run["id"]][-_MOST_REPORTED:]
                state.queue(*(Outgoing(text=each, job_id=run["job_id"]) for each in texts))

        await self._store.change(once)

    async def handle(self, update: Incoming) -> None:
        job_id = self._store.read().jobs.get(update.replies_to or 0)
        try:
            if update.press_id:
                await self._pressed(update.press_id, update.text)
            elif update.text.startswith("/"):
                await self._command(update.text, job_id)
            elif job_id and update.text:
                await self._tell(job_id, update)
            else:
                await self.say(wording.HELP)
        except VaultRunnerError as error:
            await self.say(plain(_first_line(error)), job_id)

    async def _command(self, text: str, replied_to: str | None) -> None:
        word, *rest = text.split(maxsplit=1)
        command, job = word[1:].partition("@")[0].lower(), next(iter(rest), replied_to)
        if command == "jobs":
            await self.say(wording.job_list(await self._host.jobs.list()))
        elif command == "undo":
            await self._offer_undo(job)
        elif command not in ("run", "pause", "resume"):
            await self.say(wording.HELP)
        elif job:
            await self._on_job(command, job)
        else:
            await self._ask_which_job(cast(Subject, command))

    async def _on_job(self, command: str, name: str) -> None:
        await self._api.refresh()
        job = self._api.vault_settings.job(name)
        done = await getattr(self._host.jobs, command)(job.id)
        state = "running" if command == "run" else f"{command}d"
        await self.say(plain(f"{job.name} is {state}."), job.id)
        if command == "run":
            self._report_when_done(done["id"])

    async def _ask_which_job(self, command: Subject) -> None:
        await self._api.refresh()
        jobs = [
            job
            for job in self._api.vault_settings.jobs.values()
            if command == "run" or job.enabled == (command == "pause")
        ]
        if not jobs:
            return await self.say(f"There is no job to {command}.")
        choices = [(wording.label(job.name), job.id) for job in jobs[: wording.MOST_BUTTONS]]
        more = f" For another, send /{command} and its name." * (len(jobs) > len(choices))
        text = f"{command.capitalize()} which job?{more}"
        return await self._offer(Shown(Offer(subject=command, choices=choices), [text]))

    async def _offer_undo(self, name: str | None) -> None:
        await self._api.refresh()
        job_id = name and self._api.vault_settings.entry(name).id
        for each in await self._host.runs.history(job_id, limit=_RUNS_SEARCHED, changed=True):
            if (run := await self._host.runs.get(each["id"]))["can_undo"]:
                return await self._offer(await wording.undoing(self._api, run))
        return await self.say("There is nothing to undo.", job_id)

    async def _offer(self, shown: Shown) -> None:
        await self._store.change(lambda state: state.open(secrets.token_hex(8), *shown))

    async def _tell(self, job_id: str, update: Incoming) -> None:
        offers = self._store.read().offers.values()
        asked = [
            o.id for o in offers if o.subject == "question" and o.message_id == update.replies_to
        ]
        if asked:
            reply = await self._host.talk.answer(job_id, update.text, asked[0])
        else:
            reply = await self._host.talk.tell(job_id, update.text)
        may_send = not reply["run_id"] or await self._api.may_send(reply["run_id"])
        text = plain(reply["text"]) if may_send else f"{wording.STAYS_HERE} Its chat has it."
        await self.say(f"{wording.titled(self._api, job_id, ':')} {text}", job_id)
        if reply["started"]:
            self._report_when_done(reply["started"]["id"])

    async def _pressed(self, press_id: str, data: str) -> None:
        """Closing the offer comes first, so that no button acts twice."""
        key, _, place = data.partition(":")
        offer = await self._store.change(lambda state: state.close(key))
        values = {str(n): value for n, (_, value) in enumerate(offer.choices if offer else ())}
        if not (offer and place in values and (now := await self._as_it_is_now(offer)) is not None):
            if not await self._answer_press(press_id, STALE):  # it was pressed too long ago
                await self.say(STALE)
            return
        await self._answer_press(press_id, None)
        if offer.subject in ("run", "pause", "resume"):
            await self._on_job(offer.subject, values[place])
            return
        try:
            said = await self._decide(offer, values[place], now)
        except VaultRunnerError as error:
            run_id = now.get("run_id", offer.id)
            paths = [path for item in now.get("items", ()) for path in item["paths"]]
            may_send = await self._api.may_send(run_id, paths)
            said = _first_line(error) if may_send else "That could not be done. The page says why."
        await self.say(
            f"{wording.titled(self._api, offer.job_id, ':')} {plain(said)}", offer.job_id
        )

    async def _as_it_is_now(self, offer: Offer) -> dict[str, Any] | None:
        """What the offer is about, unless that is no longer as it was shown."""
        show: Callable[[PluginApi, Any], Awaitable[Shown]]
        if offer.subject == "approval":
            found, show = await self._host.approvals.list(), wording.proposal
        elif offer.subject == "question":
            found, show = await self._host.approvals.questions(), wording.question
        elif offer.subject == "undo":
            try:
                found, show = [await self._host.runs.get(offer.id)], wording.undoing
            except NotFound:
                return None
        else:
            return {}
        for each in (each for each in found if each["id"] == offer.id):
            if _identity((await show(self._api, each)).offer) == _identity(offer):
                return dict(each)
        return None

    async def _decide(self, offer: Offer, value: str, now: dict[str, Any]) -> str:
        if offer.subject == "question":
            return str((await self._host.talk.answer(offer.job_id, value, offer.id))["text"])
        if offer.subject == "undo":
            notes = len((await self._host.runs.undo(offer.id))["undone_in"])
            gone = "Nothing was changed: those edits had gone already."
            return f"Undone, in {notes} note{'s' * (notes != 1)}." if notes else gone
        if value == "deny":
            return f"{(await self._host.approvals.deny(offer.id))['tally'] or 'Denied'}."
        waiting = [each["number"] for each in now["items"] if each["state"] == "waiting"]
        only = waiting if value == "approve all" else None
        done = await self._host.approvals.approve(offer.id, only=only)
        return f"{done['tally'] or 'Approved'}.{' The call then failed.' * done['failed']}"


def _identity(offer: Offer) -> tuple[str, ...]:
    return offer.subject, offer.job_id or "", offer.id, offer.mark


def _first_line(error: VaultRunnerError) -> str:
    """The lines after it quote the note that was in the way."""
    return str(error).partition("\n")[0]
