"""What is kept on this machine for one bot. It outlasts a restart, and does not sync."""

from collections.abc import Callable
from typing import Literal, TypeVar

from pydantic import BaseModel

from vault_runner.plugins import PluginApi

T = TypeVar("T")
Subject = Literal["approval", "question", "undo", "run", "pause", "resume"]
_MOST_SEEN = 300
"""One request gives at most 100 updates, and only those can come again."""
_MOST_WAITING_RESULTS = 100
_MOST_KNOWN_MESSAGES = 1000
_MOST_MENUS = 20


class _Kept(BaseModel, defer_build=True):
    """Most vaults have no bot, and need not pay for building these."""


class Offer(_Kept):
    """The buttons under one message. A button holds only the offer's key and its own place."""

    subject: Subject
    id: str = ""
    """That of the approval, the question or the run."""
    job_id: str | None = None
    mark: str = ""
    """A digest of what was shown."""
    choices: list[tuple[str, str]] = []
    """Each button's label and value."""
    message_id: int | None = None

    @property
    def waits(self) -> bool:
        """Whether it stands for something that waits for the user, and is no menu."""
        return self.subject in ("approval", "question")


class Outgoing(_Kept):
    id: int = 0
    text: str = ""
    job_id: str | None = None
    offer: str | None = None
    has_buttons: bool = False
    """The last message of an offer has them."""
    clears: int | None = None
    """In place of a text: the message to take the buttons from."""


class Incoming(_Kept):
    id: int
    chat_id: int = 0
    """0 for what is not from a person in a chat of their own."""
    sender: str = ""
    text: str = ""
    replies_to: int | None = None
    press_id: str | None = None
    """For a button, whose data is in `text`."""
    is_begun: bool = False

    @property
    def is_for_a_chat(self) -> bool:
        """Such words may go to a model, and nothing else waits for that."""
        return bool(self.replies_to and not self.press_id and not self.text.startswith("/"))


class BotState(_Kept):
    bot_id: str = ""
    username: str = ""
    code: str = ""
    code_until: float = 0
    chat_id: int | None = None
    chat_name: str = ""
    problems: dict[str, str] = {}
    """Why receiving or sending fails at present."""
    seen: list[int] = []
    inbox: list[Incoming] = []
    outbox: list[Outgoing] = []
    last_queued: int = 0
    offers: dict[str, Offer] = {}
    jobs: dict[int, str] = {}
    """The job that each sent message is of."""
    reported: list[str] = []
    """The latest runs whose results were sent."""

    def is_new(self, update_id: int) -> bool:
        """Ids are remembered, and not the highest: after a quiet week they begin anywhere."""
        is_new = update_id not in self.seen
        self.seen = [*self.seen, *[update_id] * is_new][-_MOST_SEEN:]
        return is_new

    def queue(self, *messages: Outgoing) -> None:
        for each in messages:
            self.last_queued = each.id = self.last_queued + 1
        self.outbox += messages
        dropped = [each for each in self.outbox if not each.offer][:-_MOST_WAITING_RESULTS]
        self.outbox = [each for each in self.outbox if each not in dropped]

    def open(self, key: str, offer: Offer, texts: list[str]) -> None:
        self.offers[key] = offer
        messages = [Outgoing(text=text, job_id=offer.job_id, offer=key) for text in texts]
        messages[-1].has_buttons = True
        self.queue(*messages)
        for old in [key for key, each in self.offers.items() if not each.waits][:-_MOST_MENUS]:
            self.close(old)

    def close(self, key: str) -> Offer | None:
        """Its buttons no longer act, and are taken away."""
        offer = self.offers.pop(key, None)
        self.outbox = [each for each in self.outbox if each.offer != key]
        if offer and offer.message_id and offer.choices:
            self.queue(Outgoing(clears=offer.message_id))
        return offer

    def sent(self, message: Outgoing, message_id: int | None) -> None:
        self.outbox = [each for each in self.outbox if each.id != message.id]
        if message_id and message.job_id:
            known = [*self.jobs.items(), (message_id, message.job_id)]
            self.jobs = dict(known[-_MOST_KNOWN_MESSAGES:])
        if message.has_buttons and (offer := self.offers.get(message.offer or "")):
            offer.message_id = message_id
        elif message.has_buttons and message_id and self.chat_id:  # it was closed meanwhile
            self.queue(Outgoing(clears=message_id))


class StateStore:
    def __init__(self, api: PluginApi, name: str) -> None:
        self._api, self._key = api, f"bot:{name}"

    def read(self) -> BotState:
        return BotState.model_validate(self._api.recall(self._key) or {})

    async def change(self, change: Callable[[BotState], T]) -> T:
        """One step across processes, which is on the disk when this returns."""
        results = []

        def changed(old: object) -> object:
            state = BotState.model_validate(old or {})
            results.append(change(state))
            return state.model_dump(mode="json", exclude_defaults=True) or None

        await self._api.write(self._api.update, self._key, changed, durable=True)
        return results[0]

    async def reset(self, **kept: object) -> None:
        await self._api.write(self._api.update, self._key, lambda _: kept or None, durable=True)
