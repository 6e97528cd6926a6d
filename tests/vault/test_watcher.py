import errno
import queue
import shutil

import pytest
from watchdog.events import EventsLostEvent
from watchdog.observers.api import BaseObserver

from tests.support.platforms import not_on_wine
from tests.vault.sample_files import save, vault_with
from vault_runner.errors import Refused
from vault_runner.files import replace_file
from vault_runner.vault.watcher import Watcher

SETTINGS = ".obsidian/plugins/vault-runner/data.json"


@pytest.fixture
def vault(tmp_path):
    return vault_with(tmp_path, {"Deep/Er/A.md": "a", ".trash/Old.md": "old"})


@pytest.fixture
def heard():
    return queue.Queue()


@pytest.fixture
def watcher(vault, heard):
    def on_change(paths):
        heard.put(paths)
        if paths == ["Raises.md"]:
            raise RuntimeError("a fault in the callback")

    watcher = Watcher(vault, vault.root / SETTINGS, on_change, lambda: heard.put("settings"))
    watcher.start()
    yield watcher
    watcher.stop()


def until(heard, wanted):
    """What was heard before `wanted`. Raises if that never comes."""
    return list(iter(lambda: heard.get(timeout=10), wanted))


@not_on_wine("reports no changes in subfolders")
def test_an_atomic_save_names_its_note_and_reads_and_dot_folders_are_silent(vault, watcher, heard):
    (vault.root / "Deep/Er/A.md").read_text()
    save(vault, {".trash/Old.md": "new", ".obsidian/workspace.json": "{}"})
    replace_file(vault.root / "Deep/B.md", b"new")
    assert until(heard, ["Deep/B.md"]) == []


@not_on_wine("reports no changes in subfolders")
def test_settings_are_heard_when_first_made_and_when_replaced(vault, watcher, heard):
    save(vault, {SETTINGS: "{}", "Mark.md": ""})
    until(heard, "settings")
    save(vault, {"Second mark.md": ""})
    until(heard, ["Second mark.md"])
    replace_file(vault.root / SETTINGS, b"{ }")
    assert None not in until(heard, "settings")


@not_on_wine("reports no changes in subfolders")
def test_a_folder_moved_in_names_its_files_and_one_moved_out_asks_for_a_rescan(
    tmp_path, vault, watcher, heard
):
    (vault.root / "Deep").rename(tmp_path / "Deep")
    until(heard, None)
    (tmp_path / "Deep").rename(vault.root / "Back")
    until(heard, ["Back/Er/A.md"])


def test_lost_events_ask_for_a_rescan_and_a_reload(vault, watcher, heard):
    watcher.dispatch(EventsLostEvent(str(vault.root), is_directory=True))
    assert until(heard, None) == ["settings"]


def test_a_callback_that_raises_does_not_end_the_watch(vault, watcher, heard):
    save(vault, {"Raises.md": "", "Next.md": ""})
    assert ["Raises.md"] in until(heard, ["Next.md"])
    assert watcher.alive


def test_a_replaced_vault_is_not_alive_until_started_again(tmp_path, vault, watcher, heard):
    shutil.copytree(vault.root.rename(tmp_path / "old"), vault.root)
    assert not watcher.alive
    watcher.start()
    save(vault, {"New.md": ""})
    until(heard, ["New.md"])
    watcher.stop()
    assert not watcher.alive


def test_the_inotify_limit_is_refused_with_the_way_out(watcher, monkeypatch):
    def full(self):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(BaseObserver, "on_thread_start", full)
    with pytest.raises(Refused, match=r"sysctl fs\.inotify\.max_user_watches"):
        watcher.start()
    assert not watcher.alive
