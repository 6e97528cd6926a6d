"""A folder for run notes that is really a file is refused by name, before anything is paid for."""

import os

import pytest

from vault_runner.errors import Invalid, Refused
from vault_runner.vault.vault import Vault

NAMED = '"Reports" is a file, not a folder'


@pytest.mark.parametrize("folder", ["Reports", "reports/Daily", "Reports/{{year}}"])
async def test_it_cannot_be_saved(vault, host, folder):
    vault.write("Reports", "a file")
    before = vault.settings
    with pytest.raises(Invalid, match=NAMED):
        await host.config.change({"scheduledOutputFolder": folder})
    with pytest.raises(Invalid, match=NAMED):
        await host.jobs.add(
            {"name": "A", "prompt": "Go.", "schedule": "hourly", "outputFolder": folder}
        )
    assert vault.settings == before


async def test_typed_by_hand_it_is_named_once_and_the_slot_waits(vault, model, host, clock, said):
    vault.write("Reports", "a file")
    vault.add_job(outputFolder="Reports")
    await host.tick()
    clock.advance(hours=1)
    assert await host.tick() == await host.tick() == []
    assert sum(NAMED in line for line in said) == 1
    with pytest.raises(Refused, match=NAMED):
        await host.run_job("brief")
    assert any(NAMED in each["message"] for each in await host.doctor.examine())
    await host.config.change({"retentionDays": 5})  # other settings can still be saved
    assert model.requests == []
    (vault.root / "Reports").unlink()
    assert [run["status"] for run in await host.tick()] == ["ok"]


async def test_a_file_that_comes_during_the_run_only_delays_its_note(vault, model, host):
    vault.add_job(outputFolder="Reports")
    model.script(lambda _: vault.write("Reports", "a file") or "Done.")
    await host.run_job("brief")
    [card] = await host.jobs.list()
    assert NAMED in card["last_error"]
    (vault.root / "Reports").unlink()
    await host.tick()
    assert len(vault.run_notes("Reports")) == 1


def test_a_folder_that_another_run_makes_just_then_is_not_taken_for_a_file(vault, monkeypatch):
    opened, exists = Vault(vault.root), os.path.lexists

    def made_just_now(path):
        (vault.root / "Runs").mkdir(exist_ok=True)
        return exists(path)

    monkeypatch.setattr(os.path, "lexists", made_just_now)
    assert opened.file_in_the_way("Runs") is None
