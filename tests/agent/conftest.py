from dataclasses import replace

import pytest

from tests.support.providers import StrictServer
from vault_runner.agent.models.providers import PRESETS

MODELS = {
    "openai": "gpt-5.5",
    "anthropic": "claude-sonnet-4-5",
    "gemini": "gemini-3.5-flash",
    "openrouter": "anthropic/claude-sonnet-4.5",
    "deepseek": "deepseek-reasoner",
}


@pytest.fixture
def preset(vault, monkeypatch):
    """Points a hosted preset at a scripted server. The first is used, and others are fallbacks."""
    servers = []

    def preset(id, model=None, api=None):
        servers.append(server := StrictServer(api or PRESETS[id].api, id))
        monkeypatch.setitem(PRESETS, id, replace(PRESETS[id], url=server.url))
        monkeypatch.setenv(PRESETS[id].key_variable, f"key-of-{id}")
        model = model or MODELS.get(id, "some-model")
        if len(servers) == 1:
            vault.configure(activeProvider=id, activeModel=model)
        else:
            vault.configure(fallbacks=[{"providerId": id, "modelId": model}])
        return server

    yield preset
    for server in servers:
        server.close()


@pytest.fixture
def own_server(vault):
    """Gives the vault's own provider a scripted server that speaks `api`."""
    servers = []

    def own_server(api, vendor="", **settings):
        servers.append(server := StrictServer(api, vendor))
        work = vault.settings["providers"]["work"] | {"baseUrl": server.url, "api": api}
        vault.configure(providers={"work": work | settings})
        return server

    yield own_server
    for server in servers:
        server.close()


@pytest.fixture
def waits(host):
    """The seconds that runs would have slept."""
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    host.runtime.services.models.sleep = sleep
    return waits


@pytest.fixture
def run_job(vault, host):
    """Runs a new job, beside a note a.md, and gives the run."""

    async def run_job(**job):
        vault.write("a.md", "alpha")
        vault.add_job(**job)
        return await host.run_job("brief")

    return run_job
