"""One bot, while the host serves: receiving, acting on what was received, and sending.

An update is on the disk before Telegram is told that it arrived, and is marked before it is acted
on. So a restart loses none and repeats none. A message is on the disk until it has been sent.
"""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from vault_runner.plugins import Event, VaultRunnerError
from vault_runner.plugins.telegram.bot_api import BotApi, NotTaken, TooFast
from vault_runner.plugins.telegram.bots import TelegramBot, TelegramBots
from vault_runner.plugins.telegram.chat import PairedChat
from vault_runner.plugins.telegram.state import BotState, Incoming, Outgoing
from vault_runner.plugins.telegram.wording import HELP, label, plain

SECONDS_BETWEEN_MESSAGES = 1.0
"""Telegram's limit for one chat."""
RETRY_SECONDS = (1, 2, 5, 15, 30, 60)
_SECONDS_TO_FINISH = 1.5
_log = logging.getLogger(__name__)


class BotSession:
    def __init__(self, bots: TelegramBots, settings: TelegramBot) -> None:
        self._bots, self._settings, self._api = bots, settings, bots.api
        self._store = bots.state_of(settings.name)
        self._chat = PairedChat(bots.api, self._store, self._answer_press, self._report_when_done)
        self._client: BotApi | None = None
        self._connecting = asyncio.Lock()
        self._sending: asyncio.Task[None] | None = None
        self._offset: int | None = None
        self._wakers: list[asyncio.Event] = []

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as self._tasks:
                await self._store.change(_give_up_what_was_begun)
                self._tasks.create_task(self._keep_doing("receiving", self._receive, False))
                self._tasks.create_task(self._keep_doing("acting", self._act))
                self._tasks.create_task(self._keep_doing("chatting", partial(self._take, True)))
                self._tasks.create_task(self._keep_doing("sending", self._send))
        finally:
            self._wakers.clear()
            if client := self._client:
                self._client = None
                await client.close()

    async def hear(self, event: Event) -> None:
        """A run may end in any process. The serving one sends its result."""
        run, outcome = event.run, event.outcome
        if run and outcome and run["leaves_note"] and self._settings.results:
            when = event.job.notify.when if event.job else "always"
            is_wanted = when == "always" or (when == "failure" and outcome.status != "ok")
            is_news = is_wanted and not (outcome.quiet or outcome.repeated)
            if (is_news or event.alerts) and self._store.read().chat_id:
                await self._chat.report(await self._api.host.runs.get(run["id"]), event.alerts)
        self._wake()

    def _wake(self) -> None:
        for each in self._wakers:
            each.set()

    async def _keep_doing(
        self, doing: str, step: Callable[[], Awaitable[None]], when_woken: bool = True
    ) -> None:
        """A failure is shown as the bot's problem, and tried again after longer and longer."""
        failures, woken = 0, asyncio.Event()
        self._wakers.append(woken)
        while True:
            woken.clear()
            try:
                await step()
            except TooFast as error:
                await asyncio.sleep(error.seconds)
            except VaultRunnerError as error:
                await self._set_problem(doing, str(error))
                await asyncio.sleep(RETRY_SECONDS[min(failures, len(RETRY_SECONDS) - 1)])
                failures += 1
            else:
                failures = 0
                await self._set_problem(doing, None)
                if when_woken:
                    await woken.wait()

    async def _set_problem(self, doing: str, problem: str | None) -> None:
        def note(state: BotState) -> None:
            state.problems.pop(doing, None)
            state.problems |= {doing: problem} if problem else {}

        if self._store.read().problems.get(doing) != problem:
            await self._store.change(note)

    async def _bot(self) -> BotApi:
        """Consent and the token are looked up for each request, since either may have gone."""
        async with self._connecting:
            now = await asyncio.to_thread(self._bots.use, self._settings.name)
            old = self._client
            if old is None or (old.server, old.token) != (now.server, now.token):
                await self._bots.state_for(now)
                self._client, self._offset = await BotApi.open(now.server, now.token), None
                if old:
                    await old.close()
            assert self._client
            return self._client

    async def _receive(self) -> None:
        bot = await self._bot()
        if self._store.read().problems.get("receiving"):
            await bot.username()  # a poll may take long to show that all is well again
            await self._set_problem("receiving", None)
        updates = await bot.updates(self._offset)
        if updates and bot is await self._bot():
            await self._store.change(partial(self._take_in, updates))
            self._wake()
        self._offset = updates[-1].id + 1 if updates and bot is self._client else None
        if not updates:
            await asyncio.sleep(RETRY_SECONDS[0])  # in case a server answers without waiting

    def _take_in(self, updates: list[Incoming], state: BotState) -> None:
        """Keep what the paired chat has sent, or pair one. Everyone else is ignored."""
        for update in updates:
            if not (state.is_new(update.id) and update.chat_id):
                continue
            if update.chat_id == state.chat_id:
                state.inbox.append(update)
            elif not state.chat_id and self._is_the_code(update, state):
                state.chat_id, state.chat_name = update.chat_id, label(update.sender)
                state.code, state.code_until = "", 0
                welcome = plain(f'This chat is paired with the vault "{self._api.vault.name}".')
                state.queue(Outgoing(text=f"{welcome}\n\n{HELP}"))

    def _is_the_code(self, update: Incoming, state: BotState) -> bool:
        typed = update.text.removeprefix("/start").strip().upper().encode(errors="replace")
        is_open = state.code and self._api.now().timestamp() < state.code_until
        return bool(is_open) and secrets.compare_digest(typed, state.code.encode())

    async def _act(self) -> None:
        if self._store.read().chat_id:
            await self._take(False)
            queued = self._store.read().last_queued
            await self._chat.show_what_waits()
            if self._store.read().last_queued != queued:
                self._wake()

    async def _take(self, for_a_chat: bool) -> None:
        """Act on the updates of one kind, in their order."""

        def begin(id: int, state: BotState) -> None:
            for each in state.inbox:
                each.is_begun |= each.id == id

        def end(id: int, state: BotState) -> None:
            state.inbox = [each for each in state.inbox if each.id != id]

        def is_next(update: Incoming) -> bool:
            return update.is_for_a_chat == for_a_chat and not update.is_begun

        while waiting := [*filter(is_next, self._store.read().inbox)]:
            if self._sending:  # the update may answer a message that is not yet on record
                await asyncio.wait([self._sending])
            await self._store.change(partial(begin, waiting[0].id))
            await self._chat.handle(waiting[0])
            await self._store.change(partial(end, waiting[0].id))
            self._wake()

    async def _send(self) -> None:
        while self._store.read().outbox:
            bot = await self._bot()
            self._sending = sending = asyncio.create_task(self._send_first(bot))
            try:
                await asyncio.shield(sending)
            finally:  # at a stop too, or the message would come again after the next start
                await asyncio.wait([sending], timeout=_SECONDS_TO_FINISH)
                sending.cancel()
            await asyncio.sleep(SECONDS_BETWEEN_MESSAGES)

    async def _send_first(self, bot: BotApi) -> None:
        state, message_id = self._store.read(), None
        if not (state.outbox and state.chat_id):
            return
        message = state.outbox[0]
        offer = state.offers.get(message.offer or "") if message.has_buttons else None
        choices = enumerate(offer.choices if offer else ())
        buttons = [(text, f"{message.offer}:{place}") for place, (text, _) in choices]
        try:
            if message.clears:
                await bot.clear_buttons(state.chat_id, message.clears)
            else:
                message_id = await bot.send(state.chat_id, message.text, buttons)
        except NotTaken as error:
            if not message.clears:  # the user may have deleted that message
                _log.warning("%s: %s", self._bots.subject(self._settings.name), error)
        await self._store.change(partial(BotState.sent, message=message, message_id=message_id))

    async def _answer_press(self, press_id: str, text: str | None) -> bool:
        with suppress(VaultRunnerError):
            await (await self._bot()).answer_press(press_id, text)
            return True
        return False

    def _report_when_done(self, run_id: str) -> None:
        async def report() -> None:
            await self._chat.report(await self._api.host.runs.wait(run_id))
            self._wake()

        self._tasks.create_task(report())


def _give_up_what_was_begun(state: BotState) -> None:
    """It may have taken effect, so it is not done again. What still waits is offered afresh."""
    for update in (each for each in state.inbox if each.is_begun):
        what = "a button" if update.press_id else f'"{plain(label(update.text))}"'
        text = f"Vault Runner stopped while it was acting on {what}. See whether that was done."
        state.queue(Outgoing(text=text, job_id=state.jobs.get(update.replies_to or 0)))
    state.inbox = [each for each in state.inbox if not each.is_begun]
