import pytest

from tests.support.examples import example
from tests.support.receivers import Webhook
from tests.support.site import Site


@pytest.fixture
def site(vault):
    server = Site()
    plugins = vault.settings.get("plugins", {}) | {"web": {"allowedHosts": [server.host]}}
    vault.configure(tools={"web": True}, plugins=plugins)
    yield server
    server.close()


@pytest.fixture
def phone(vault, monkeypatch):
    with Webhook() as server:
        monkeypatch.setenv("PHONE_URL", server.url)
        own = {"notifications": {"channels": {"phone": {"urlEnv": "PHONE_URL"}}}}
        vault.configure(plugins=vault.settings.get("plugins", {}) | own)
        yield server


@pytest.fixture
def chore(host, clock):
    """Saves an example of the manual, and gives a function that runs it and lets an hour pass."""

    async def add(name, site=None):
        id = (await host.jobs.add(example(name, site)))["id"]

        async def run(**options):
            result = await host.run_job(id, **options)
            await host.runtime.idle()
            assert result["status"] == "ok", result["error"]
            clock.advance(hours=1)
            return result

        return run

    return add
