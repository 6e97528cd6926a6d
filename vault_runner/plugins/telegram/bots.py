"""A Telegram bot as a kind of connection, and pairing a chat with it."""

import asyncio
import re
import secrets
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator
from typing_extensions import TypedDict

from vault_runner.plugins import (
    Button,
    ConnectionKind,
    ConnectionSettings,
    Input,
    Panel,
    Refused,
    action,
)
from vault_runner.plugins.kit import WebAddress
from vault_runner.plugins.telegram.bot_api import BotApi, check_installed
from vault_runner.plugins.telegram.state import BotState, StateStore
from vault_runner.plugins.telegram.wording import plain

CODE_MINUTES = 15
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_CODE_LENGTH = 10
_TOKEN = Input("Token", "What @BotFather gave you for the bot.", secret=True)
_RESULTS = Input("Results", "Also send each run's result, as its job's notices say.")
_SERVER = Input("Server", "Only if you run a Bot API server of your own.")


def _is_a_token(token: str) -> str:
    if not re.fullmatch(r"\d+:[\w-]+", token, re.ASCII):
        raise ValueError("is digits, a colon and letters, as @BotFather gives it")
    return token


class TelegramBot(ConnectionSettings):
    token: Annotated[str, AfterValidator(_is_a_token), _TOKEN] = ""
    results: Annotated[bool, _RESULTS] = True
    server: Annotated[WebAddress, _SERVER] = "https://api.telegram.org"

    @property
    def bot_id(self) -> str:
        return self.token.partition(":")[0]


class PairingCode(TypedDict):
    code: str
    username: str


def _how_to_pair(pairing: PairingCode) -> list[str]:
    code, bot = pairing["code"], pairing["username"]
    return [
        f"Send the code {code} to @{bot} in Telegram, or open t.me/{bot}?start={code}",
        f"It works once, within {CODE_MINUTES} minutes, while the host is serving.",
    ]


class TelegramBots(ConnectionKind[TelegramBot]):
    """Approve, answer and run jobs from your phone, through a Telegram bot of your own."""

    id, noun, title = "telegram", "Telegram bot", "Telegram"
    place, model, name_hint = "plugins.telegram.bots", TelegramBot, "Such as Phone."
    does, consent_to = "is sent proposals, questions and results", ("server",)

    def state_of(self, name: str) -> StateStore:
        return StateStore(self.api, name)

    async def state_for(self, bot: TelegramBot) -> StateStore:
        """A pairing is with one bot, so another's token begins afresh."""
        store = self.state_of(bot.name)
        if store.read().bot_id != bot.bot_id:
            await store.reset(bot_id=bot.bot_id)
        return store

    def summary(self, connection: TelegramBot) -> str:
        username = self.state_of(connection.name).read().username
        return username and f"@{username}"

    def check(self, connection: TelegramBot) -> None:
        check_installed()
        state, subject = self.state_of(connection.name).read(), self.subject(connection.name)
        if state.problems:
            raise Refused(f"{subject}: {' '.join(dict.fromkeys(state.problems.values()))}")
        if not (state.chat_id and state.bot_id == connection.bot_id):
            command = f'vault-runner telegram pair "{connection.name}"'
            raise Refused(
                f"{subject} is paired with no chat. Pair one on the page, or by `{command}`."
            )

    async def try_out(self, connection: TelegramBot) -> str:
        state = self.state_of(connection.name).read()
        bot = await BotApi.open(connection.server, connection.token)
        try:
            said = f"The bot is @{await bot.username()}."
            if not (state.chat_id and state.bot_id == connection.bot_id):
                return f"{said} No chat is paired with it."
            await bot.send(
                state.chat_id, plain(f'This chat is paired with "{self.api.vault.name}".')
            )
            return f"{said} A test message was sent."
        finally:
            await bot.close()

    def panels(self, name: str | None) -> Iterable[Panel]:
        if name is None:
            return
        state, given = self.state_of(name).read(), {"name": name}
        if state.chat_id:
            unpair = Button("Unpair", "unpair", given, f"Unpair the chat of {state.chat_name}?")
            yield Panel([f"Paired with {state.chat_name}."], [unpair])
        elif state.code_until > self.api.now().timestamp():
            lines = _how_to_pair(PairingCode(code=state.code, username=state.username))
            yield Panel(lines, [Button("New code", "pair", given)])
        else:
            yield Panel(buttons=[Button("Pair a chat", "pair", given)])

    async def delete(self, name: str) -> None:
        """With its token, its pairing and whatever was waiting to be sent."""
        own = (await self.get(name))["name"]
        await super().delete(own)
        await self.state_of(own).reset()

    @action(says=_how_to_pair)
    async def pair(self, name: str) -> PairingCode:
        """Make the code that pairs your chat with a bot."""
        await self.api.refresh()
        settings = await asyncio.to_thread(self.use, name)
        bot = await BotApi.open(settings.server, settings.token)
        try:
            username = await bot.username()
        finally:
            await bot.close()
        code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))

        def begin(state: BotState) -> None:
            if state.chat_id:
                paired = f"is paired with {state.chat_name} already. Unpair that chat first."
                raise Refused(f"{self.subject(settings.name)} {paired}")
            state.code, state.username = code, username
            state.code_until = self.api.now().timestamp() + CODE_MINUTES * 60

        await (await self.state_for(settings)).change(begin)
        return PairingCode(code=code, username=username)

    @action(says='No chat is paired with "{name}" now.', status=204)
    async def unpair(self, name: str) -> None:
        """Stop sending to the paired chat, and listening to it."""
        store = self.state_of((await self.get(name))["name"])
        await store.reset(**store.read().model_dump(include={"bot_id", "username", "seen"}))
