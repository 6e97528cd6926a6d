"""A hand edit of data.json survives a save, at whichever step of the save it comes."""

import asyncio
import json
import os
import stat
import sys
import threading

import pytest

from tests.support.processes import until
from vault_runner.errors import Refused
from vault_runner.settings import swap
from vault_runner.settings.store import SettingsStore

can_exchange = pytest.mark.skipif(sys.platform == "win32", reason="it cannot exchange two files")


@pytest.fixture(params=["in place", "by renaming"])
def edit_before(request, vault, monkeypatch):
    """Has the user save `theirs: 1`, then 2 and so on, just before the next calls of a function."""

    def edit_before(module, name, times=1):
        real, numbers = getattr(module, name), list(range(times, 0, -1))

        def after_edit(*arguments):
            if numbers:
                edited = before | {"theirs": numbers.pop()}
                if request.param == "in place":
                    vault.file.write_text(json.dumps(edited), encoding="utf-8")
                else:
                    vault.save(edited)
            return real(*arguments)

        before = vault.settings
        monkeypatch.setattr(module, name, after_edit)

    return edit_before


@pytest.mark.parametrize(
    ("module", "step", "times"),
    [
        (os, "fsync", 1),
        pytest.param(swap, "_exchange", 1, marks=can_exchange),
        pytest.param(swap, "_exchange", 3, marks=can_exchange),
    ],
)
async def test_the_edit_stays_and_the_save_is_refused(
    vault, host, edit_before, module, step, times
):
    edit_before(module, step, times)
    with pytest.raises(Refused, match="changed while it was being saved"):
        await host.config.change({"retentionDays": 5})
    assert (vault.settings["theirs"], "retentionDays" in vault.settings) == (times, False)
    await host.config.change({"retentionDays": 5})
    assert (vault.settings["theirs"], vault.settings["retentionDays"]) == (times, 5)
    assert os.listdir(vault.file.parent) == ["data.json"]


async def test_a_drive_that_cannot_exchange_files_is_still_saved_to(vault, host, monkeypatch):
    monkeypatch.setattr(swap, "_exchange", lambda *_: False)
    await host.config.change({"retentionDays": 5})
    assert vault.settings["retentionDays"] == 5


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
async def test_a_linked_file_stays_linked_and_keeps_its_permissions(vault, host, tmp_path):
    real = vault.file.rename(tmp_path / "dotfiles.json")
    real.chmod(0o640)
    vault.file.symlink_to(real)
    await host.config.change({"retentionDays": 5})
    assert vault.file.is_symlink()
    assert (vault.settings["retentionDays"], stat.S_IMODE(real.stat().st_mode)) == (5, 0o640)


async def test_an_edit_is_seen_by_a_request_that_comes_while_it_is_being_read(
    vault, host, monkeypatch
):
    began, may_end, read = threading.Event(), threading.Event(), SettingsStore._read

    def slowly(*arguments):
        began.set()
        may_end.wait(30)
        return read(*arguments)

    monkeypatch.setattr(SettingsStore, "_read", slowly)
    vault.add_job()
    first = asyncio.create_task(host.runtime.refresh())
    await until(began.is_set)
    second = asyncio.create_task(host.runtime.refresh())
    await asyncio.sleep(0)
    may_end.set()
    assert [list(each.jobs) for each in await asyncio.gather(first, second)] == [["brief"]] * 2
