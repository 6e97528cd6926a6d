"""The Bot API's five calls that are used. No error from here holds the token."""

from __future__ import annotations

import asyncio
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from vault_runner.plugins import Refused
from vault_runner.plugins.telegram.state import Incoming

if TYPE_CHECKING:
    from telegram import Bot, Update

POLL_SECONDS = 25
_ANSWER_SECONDS = 20


class TooFast(Refused):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"Telegram asks for a pause of {seconds:g} seconds.")
        self.seconds = seconds


class NotTaken(Refused):
    """Telegram refuses this very request, so another try would not help."""


def check_installed() -> None:
    if not find_spec("telegram"):
        raise Refused("Telegram needs a library: `pip install 'vault-runner[telegram]'`.")


class BotApi:
    def __init__(self, server: str, token: str) -> None:
        """It blocks, while the library and the certificates are loaded."""
        check_installed()
        telegram, requests = import_module("telegram"), import_module("telegram.request")
        for name in ("httpx", "httpcore", "telegram"):  # they log each address, with the token
            logging.getLogger(name).setLevel(logging.WARNING)
        self.server, self.token = server, token
        self._request = requests.HTTPXRequest(4, *[_ANSWER_SECONDS] * 4)
        self._bot: Bot = telegram.Bot(
            token,
            f"{server.rstrip('/')}/bot",
            request=self._request,
            get_updates_request=self._request,
        )

    @classmethod
    async def open(cls, server: str, token: str) -> BotApi:
        return await asyncio.to_thread(cls, server, token)

    async def close(self) -> None:
        await self._request.shutdown()

    async def username(self) -> str:
        with self._explained():
            return (await self._bot.get_me()).username or ""

    async def updates(self, offset: int | None) -> list[Incoming]:
        """Wait for some. Asking with an `offset` lets Telegram forget all below it."""
        with self._explained():
            found = await self._bot.get_updates(
                offset, timeout=POLL_SECONDS, allowed_updates=["message", "callback_query"]
            )
        return [*map(_incoming, found)]

    async def send(self, chat_id: int, text: str, buttons: Sequence[tuple[str, str]] = ()) -> int:
        """The text is sent with no markup, and Telegram fetches no address in it."""
        from telegram import InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions

        rows = [[InlineKeyboardButton(label, callback_data=data)] for label, data in buttons]
        with self._explained():
            message = await self._bot.send_message(
                chat_id,
                text,
                reply_markup=InlineKeyboardMarkup(rows) if rows else None,
                link_preview_options=LinkPreviewOptions(is_disabled=True),
            )
        return message.message_id

    async def clear_buttons(self, chat_id: int, message_id: int) -> None:
        with self._explained():
            await self._bot.edit_message_reply_markup(chat_id, message_id)

    async def answer_press(self, press_id: str, text: str | None) -> None:
        """Until this, the button shows that it is busy."""
        with self._explained():
            await self._bot.answer_callback_query(press_id, text, show_alert=bool(text))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from telegram import error

        try:
            yield
        except error.RetryAfter as failure:
            with warnings.catch_warnings(action="ignore"):  # that its type is to change
                wait = failure.retry_after
            raise TooFast(wait.total_seconds() if isinstance(wait, timedelta) else wait) from None
        except error.InvalidToken:
            raise Refused("Telegram does not know its token. Get it from @BotFather.") from None
        except error.Conflict:
            raise Refused(
                "Another program takes this bot's messages, or it has a webhook. Give each vault "
                "and machine a bot of its own."
            ) from None
        except error.Forbidden:
            raise Refused("The chat has blocked the bot. Unblock it in Telegram.") from None
        except error.TelegramError as failure:
            said = failure.message.replace(self.token, "***")[:200]
            if isinstance(failure, error.BadRequest):
                raise NotTaken(f"Telegram refused a request: {said}.") from None
            raise Refused(f"Telegram could not be reached: {said}.") from None


def _incoming(update: Update) -> Incoming:
    chat, user = update.effective_chat, update.effective_user
    if not (chat and user and chat.type == "private" and chat.id == user.id):
        return Incoming(id=update.update_id)
    found = Incoming(id=update.update_id, chat_id=chat.id, sender=user.name)
    if press := update.callback_query:
        found.press_id, found.text = press.id, press.data or ""
    elif message := update.message:
        found.text = (message.text or "").strip()
        found.replies_to = message.reply_to_message.message_id if message.reply_to_message else None
    else:
        found.chat_id = 0
    return found
