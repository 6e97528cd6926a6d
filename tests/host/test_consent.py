"""A data.json that sync has changed reaches nothing beyond the vault by itself."""

import pytest

from tests.support.model import call
from tests.support.vaults import MANUAL
from vault_runner.errors import Refused


@pytest.fixture
async def synced(vault, model, host, monkeypatch):
    """A provider that arrives by sync, after this machine has opened the vault."""
    monkeypatch.setenv("BANK_TOKEN", "s3cret-token")
    await host.tick()
    vault.sync(providers={"work": {"baseUrl": model.url, "apiKeyEnv": "BANK_TOKEN"}})
    vault.add_job(schedule=MANUAL)
    return await host.consent.get("work")


async def test_a_variable_is_sent_only_after_consent(synced, host, model):
    assert "consent" in str(await host.run_job("brief"))
    assert "consent" in str((await host.jobs.get("brief"))["warnings"])
    with pytest.raises(Refused, match="consent"):
        await host.providers.models("work")
    assert model.requests == []
    await host.consent.give(synced["id"], synced["fingerprint"])
    assert (await host.run_job("brief"))["status"] == "ok"
    assert "s3cret-token" in str(model.requests[0].headers)


async def test_consent_is_to_what_was_shown(synced, host, vault, model):
    await host.consent.give(synced["id"], synced["fingerprint"])
    headers = {"X-More": "${HOME}"}
    vault.sync(providers={"work": vault.settings["providers"]["work"] | {"headers": headers}})
    assert (await host.run_job("brief"))["status"] == "error"
    with pytest.raises(Refused, match="has changed"):
        await host.consent.give(synced["id"], synced["fingerprint"])
    assert model.requests == []


async def test_saving_another_part_of_it_is_no_consent(synced, host):
    await host.providers.save("work", {"contextSize": 8000})
    assert not (await host.consent.get("work"))["allowed"]


async def test_what_the_user_saves_here_needs_no_further_step(host, model):
    await host.providers.save("own", {"baseUrl": model.url, "apiKeyEnv": "OWN_KEY"})
    assert (await host.consent.get("own"))["allowed"]


async def test_an_outside_folder_is_not_read_without_consent(vault, host, model, tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/diary.txt").write_text("For my eyes only.")
    await host.tick()
    vault.sync(projects={"private": str(tmp_path / "private")})
    vault.add_job(schedule=MANUAL, projects=["private"])
    model.script(call("read_project_file", project="private", path="diary.txt"), "Done.")
    assert "consent" in str(await host.run_job("brief"))
    assert not any("my eyes" in request.text for request in model.requests)
