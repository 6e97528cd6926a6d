"""A note that does not open, as a cloud placeholder may not, is named and skipped."""

import os
import signal
import sys
import threading

import pytest

from tests.support.model import call
from tests.support.vaults import MANUAL
from vault_runner.vault import opening
from vault_runner.vault.vault import Unreadable, Vault

BLOCKED = '"Inbox/cloud.md" cannot be read: it does not open'


@pytest.fixture
def download(vault, monkeypatch):
    """The vault is on a cloud drive, where Inbox/cloud.md blocks until this is called."""
    vault.write("Inbox/cloud.md", "tea in the cloud")
    arrived, fetch, wait, slow = threading.Event(), opening._open_and_fetch, opening.wait, []

    def blocking(file, buffer):
        if file.endswith("cloud.md") and not arrived.is_set():
            slow.append(threading.current_thread())
            arrived.wait()
        return fetch(file, buffer)

    def until_done_or_blocked(futures, _):
        before = set(waited_for)
        while not (result := wait(futures, 0.01)).done and set(slow) <= before:
            pass
        waited_for.update(slow if not result.done else ())
        stuck.extend(result.not_done)
        return result

    def download():
        arrived.set()
        closed = threading.Semaphore(0)
        for future in stuck:
            future.add_done_callback(lambda _: closed.release())
            closed.acquire()

    waited_for, stuck = set(), []
    monkeypatch.setattr(opening, "is_remote", lambda _: True)
    monkeypatch.setattr(opening, "_open_and_fetch", blocking)
    monkeypatch.setattr(opening, "wait", until_done_or_blocked)
    download.stuck = stuck
    yield download
    arrived.set()


def test_it_is_waited_for_once_and_read_when_it_has_come(vault, download):
    files = Vault(vault.root)
    vault.write("here.md", "here")
    for _ in range(3):
        with pytest.raises(Unreadable, match=BLOCKED):
            files.read_text("Inbox/cloud.md")
    assert (len(download.stuck), files.read_text("here.md")) == (1, "here")
    download()
    assert files.read_text("Inbox/cloud.md") == "tea in the cloud"


@pytest.mark.skipif(sys.platform != "linux", reason="leases are Linux's")
def test_a_note_that_a_file_server_holds_a_lease_on_is_named(vault, monkeypatch):
    import fcntl

    monkeypatch.setattr(opening, "PATIENCE_SECONDS", 0.05)
    vault.write("Inbox/cloud.md", "leased")
    with open(vault.root / "Inbox/cloud.md", "r+b") as held:
        fcntl.fcntl(held, fcntl.F_SETSIG, signal.SIGURG)  # which is ignored, unlike SIGIO
        try:
            fcntl.fcntl(held, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        except OSError:
            pytest.skip("this file system has no leases")
        with pytest.raises(Unreadable, match=BLOCKED):
            Vault(vault.root).read_bytes("Inbox/cloud.md")


@pytest.mark.skipif(sys.platform == "win32", reason="it has no named pipes among files")
def test_a_pipe_with_a_notes_name_is_refused(vault):
    os.mkfifo(vault.root / "pipe.md")
    with pytest.raises(Unreadable, match="not an ordinary file"):
        Vault(vault.root).read_bytes("pipe.md")


async def test_a_host_serves_and_a_run_reads_the_other_notes(vault, model, download, open_host):
    vault.write("Inbox/here.md", "tea at home")
    vault.add_job(schedule=MANUAL, watch=["Inbox"])
    model.script(call("read_note", path="Inbox/cloud.md"), call("search_notes", query="tea"))
    async with open_host() as host, host.serving():
        assert (await host.run_job("brief"))["status"] == "ok"
    assert "tea at home" in model.requests[0].text
    assert "it does not open" in model.requests[1].text
    assert BLOCKED in vault.run_notes()[0].content


@pytest.mark.parametrize("was_there_first", [True, False])
async def test_an_event_job_names_it_and_gets_it_once_it_has_come(
    vault, download, host, was_there_first
):
    vault.add_job(
        schedule={"kind": "event", "on": "note_changed", "path": "Inbox", "settleSeconds": 0}
    )
    if not was_there_first:
        (vault.root / "Inbox").rename(vault.root / ".away")
        await host.tick()
        (vault.root / ".away").rename(vault.root / "Inbox")
    assert await host.tick() == await host.tick() == []
    decisions = host.runtime.services.ledger.events.decisions("brief", 10)
    assert [BLOCKED in each.message for each in decisions] == [True]
    download()
    assert len(await host.tick()) == (0 if was_there_first else 1)
