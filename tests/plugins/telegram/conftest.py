import asyncio

import pytest

from tests.support.processes import until
from tests.support.telegram import TOKEN, BotServer
from vault_runner.plugins.telegram import session
from vault_runner.plugins.telegram.state import StateStore


class Phone(BotServer):
    async def gets(self, text):
        """The next message that has `text` in it."""

        def unread():
            return [each for each in self.sent if text in each["text"] and "read" not in each]

        await until(unread)
        (message := unread()[0])["read"] = True
        return message

    async def pair_with(self, host):
        self.say((await host.telegram.pair("Phone"))["code"])
        await self.gets("is paired")

    async def settle(self, host):
        """Wait until all that was said so far has been acted on, and answered."""
        self.say("/help")
        await self.gets("/jobs lists")
        store = StateStore(host.telegram.api, "Phone")
        await until(lambda: not (store.read().inbox or store.read().outbox))
        await asyncio.sleep(0)


@pytest.fixture
def phone(monkeypatch):
    monkeypatch.setattr(session, "SECONDS_BETWEEN_MESSAGES", 0)
    monkeypatch.setattr(session, "RETRY_SECONDS", (0.05,))
    yield (made := Phone())
    made.close()


@pytest.fixture
async def serving(host, phone):
    await host.telegram.save("Phone", TOKEN, server=phone.url)
    async with host.serving():
        yield


@pytest.fixture
async def paired(host, phone, serving):
    await phone.pair_with(host)
