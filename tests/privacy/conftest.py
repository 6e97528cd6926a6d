import json

import pytest

from tests.support.model import ScriptedModel


@pytest.fixture(autouse=True)
def notes(vault):
    """`Journal` and `#health` are private, and `Old/` is excluded. Their text says SECRET."""
    vault.write(".obsidian/app.json", json.dumps({"userIgnoreFilters": ["Old/"]}))
    vault.configure(private=["Journal", "#health"])
    vault.write("Plan.md", "The kiln plan.\n")
    for path in ("Journal/Day.md", "Old/Letter.md"):
        vault.write(path, f"SECRET kiln of {path}\n- [ ] SECRET task 📅 2026-10-01\n")
    vault.write("Visit.md", "SECRET kiln visit #health\n")


@pytest.fixture
async def near(vault, host):
    """The model of the agent Near, which is marked as local. `model` is its fallback."""
    server = ScriptedModel()
    agent = {"name": "Near", "providerId": "near", "modelId": "m", "remote": True}
    vault.configure(
        providers=vault.settings["providers"] | {"near": {"baseUrl": server.url}},
        agents=[
            agent | {"fallbacks": [{"providerId": "work", "modelId": "some-model"}]},
            {"name": "Far", "remote": True},
        ],
    )
    await host.providers.mark_local("near")
    yield server
    server.close()


@pytest.fixture
def sent(model):
    """All that the hosted model has been sent."""
    return lambda: json.dumps(model.requests)
