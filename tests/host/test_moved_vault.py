"""The ledger follows a vault that is moved, and is never taken by a copy."""

import asyncio
import json
import shutil

import pytest

from tests.support.model import call
from vault_runner.host.host import Host
from vault_runner.host.state_paths import StatePaths, VaultMoved
from vault_runner.host.vault_record import VaultRecord
from vault_runner.vault.vault import Vault


def rename(old, new):
    new.parent.mkdir(parents=True, exist_ok=True)
    old.rename(new)


def to_another_drive(old, new):
    shutil.copytree(old, new)
    shutil.rmtree(old)


def rename_after_adding_a_plugin(old, new):
    (old / ".obsidian/plugins/dataview").mkdir()
    rename(old, new)


def leave_a_link(old, new):
    rename(old, new)
    old.symlink_to(new)


def file_the_run_notes_and_move(old, new):
    (old / "AI/Scheduled").rename(old / "Archive")
    to_another_drive(old, new)


MOVES = [
    rename,
    to_another_drive,
    rename_after_adding_a_plugin,
    leave_a_link,
    file_the_run_notes_and_move,
]


def folder_of(root):
    return StatePaths(Vault(root)).folder


def as_version_0_1_left_it(state_folder):
    (state_folder / "vault.json").unlink()


@pytest.fixture
async def used(vault, model, clock, open_host):
    """The state folder, after a run that made a note and left a deletion waiting."""
    vault.write("Old.md", "old")
    vault.add_job()
    model.script(
        call("create_note", path="New.md", content="x"), call("delete_note", path="Old.md")
    )
    async with open_host() as host:
        clock.advance(hours=1)
        assert len(await host.tick()) == 1
        return host.paths.folder


@pytest.mark.parametrize("move", MOVES)
async def test_approvals_undo_budget_and_claims_follow_a_move(
    vault, used, open_host, said, tmp_path, move
):
    move(vault.root, moved := tmp_path / "Elsewhere" / "Notizen ü")
    vault.root = moved
    async with open_host() as host:
        assert host.paths.folder == used
        assert await host.tick() == []
        day = host.now().date()
        assert host.runtime.services.ledger.spend.total(day, day) == 0.006
        [approval] = await host.approvals.list()
        await host.approvals.approve(approval["id"])
        assert vault.read("Old.md") is None
        await host.runs.undo(approval["run_id"])
    assert (vault.read("Old.md"), vault.read("New.md")) == ("old", None)
    async with open_host():
        assert len([line for line in said if "its ledger has followed it" in line]) == 1


@pytest.mark.parametrize("by_version_0_1", [False, True])
async def test_a_copy_gets_a_ledger_of_its_own_and_repeats_no_slot(
    vault, used, clock, said, tmp_path, by_version_0_1
):
    if by_version_0_1:
        as_version_0_1_left_it(used)
        assert folder_of(vault.root) == used
    shutil.copytree(vault.root, copy := tmp_path / "Copy")
    async with Host(copy, clock=clock, say=said.append) as host:
        assert host.paths.folder != used
        assert (await host.tick(), await host.approvals.list()) == ([], [])
        findings = [each["message"] for each in await host.doctor.examine()]
    for lines in (said, findings):
        assert any(f"copy of the one at {vault.root}" in line for line in lines)
    assert folder_of(vault.root) == used


async def test_a_copy_leaves_alone_a_ledger_that_has_no_record(vault, used, tmp_path):
    as_version_0_1_left_it(used)
    shutil.copytree(vault.root, copy := tmp_path / "Copy")
    assert folder_of(copy) != used
    assert folder_of(vault.root) == used


async def test_the_record_that_0_2_wrote_is_followed(vault, used, tmp_path):
    record = {"path": str(tmp_path / "Gone"), "config_dir": ".obsidian", "inode": 1, "stamp": "2:3"}
    record |= {"settings": "a:4", "drive": tmp_path.anchor, "taken_from": "", "remark": ""}
    (used / "vault.json").write_text(json.dumps(record))
    assert folder_of(vault.root) == used


async def test_a_copy_does_not_take_the_ledger_of_an_unplugged_drive(vault, used, tmp_path):
    VaultRecord.read(used)._replace(drive=str(tmp_path / "Stick")).write(used)
    to_another_drive(vault.root, copy := tmp_path / "Copy")
    assert folder_of(copy) != used


async def test_a_vault_keeps_its_ledger_through_changes_in_place(vault, used):
    shutil.rmtree(vault.root / "AI")
    vault.configure(scheduledJobs=[])
    (vault.root / ".obsidian/plugins/dataview").mkdir()
    assert folder_of(vault.root) == used


async def test_a_vault_that_was_moved_and_then_copied_keeps_its_ledger(vault, used, tmp_path):
    rename(vault.root, moved := tmp_path / "Moved")
    shutil.copytree(moved, copy := tmp_path / "Copy")
    assert folder_of(copy) != used
    assert folder_of(moved) == used


async def test_an_original_that_turns_up_again_gets_its_ledger_back(vault, used, tmp_path):
    shutil.copytree(vault.root, copy := tmp_path / "Copy")
    rename(vault.root, far := tmp_path / "a/b/c/Original")
    assert folder_of(copy) == used
    assert folder_of(far) == used
    assert folder_of(copy) != used
    assert folder_of(far) == used


async def test_a_vault_restored_in_its_place_keeps_its_ledger(vault, used, tmp_path):
    to_another_drive(vault.root, backup := tmp_path / "Backup")
    to_another_drive(backup, vault.root)
    assert folder_of(vault.root) == used


async def test_a_new_vault_at_the_old_path_does_not_take_the_ledger(vault, used, tmp_path):
    rename(vault.root, moved := tmp_path / "Moved")
    (vault.root / ".obsidian").mkdir(parents=True)
    new = folder_of(vault.root)
    assert (folder_of(moved), folder_of(vault.root)) == (used, new)
    assert new != used


async def test_two_vaults_that_swap_names_keep_their_ledgers(vault, used, tmp_path):
    ((other := tmp_path / "Other") / ".obsidian").mkdir(parents=True)
    others = folder_of(other)
    for old, new in ((other, tmp_path / "x"), (vault.root, other), (tmp_path / "x", vault.root)):
        rename(old, new)
    assert (folder_of(vault.root), folder_of(other)) == (others, used)


async def test_opening_a_moved_vault_and_idling_changes_no_byte_of_it(
    vault, used, open_host, tmp_path
):
    rename(vault.root, moved := tmp_path / "Moved")
    vault.root = moved

    def state():
        return {each: each.stat().st_mtime_ns for each in (moved, *moved.rglob("*"))}

    before = state()
    async with open_host() as host, host.serving() as serving:
        await serving._tick()
        await serving._health()
    assert state() == before


async def test_a_serving_host_leaves_for_where_its_vault_was_last_opened(
    vault, used, host, tmp_path
):
    async with host.serving() as serving:
        rename(vault.root, moved := tmp_path / "Moved")
        await serving._do(serving._tick)
        serving.step()
        await asyncio.to_thread(folder_of, moved)
        await serving._do(serving._tick)
        with pytest.raises(VaultMoved) as raised:
            serving.step()
    assert raised.value.new == moved


async def test_an_installed_service_finds_the_vault_at_its_new_path(vault, used, cli, tmp_path):
    old = vault.root
    rename(old, moved := tmp_path / "Moved")
    folder_of(moved)
    command = ["service", "exec", "--env-file", str(used / "service.env"), "--"]
    jobs = await asyncio.to_thread(cli, *command, "jobs", "--json", "--vault", str(old))
    assert [job["id"] for job in jobs] == ["brief"]
