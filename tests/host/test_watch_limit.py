"""The system's limit on watches is reached while a host serves."""

import ctypes
import errno
import sys

import pytest

from tests.support.processes import until
from tests.support.serving import chores_done

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="inotify is Linux's")


async def test_files_are_scanned_instead_and_the_host_says_so(
    vault, host, clock, said, monkeypatch
):
    from watchdog.observers import inotify_c

    real = inotify_c.inotify_add_watch

    def add_watch(descriptor, path, mask):
        if not path.endswith(b"Inbox"):
            return real(descriptor, path, mask)
        ctypes.set_errno(errno.ENOSPC)
        return -1

    async def tick():
        await serving._tick()
        await chores_done(host, serving)

    async def findings():
        return " ".join(each["message"] for each in await host.doctor.examine())

    monkeypatch.setattr(inotify_c, "inotify_add_watch", add_watch)
    vault.add_job(
        schedule={"kind": "event", "on": "note_created", "path": "Inbox", "settleSeconds": 0}
    )
    async with host.serving() as serving:
        await tick()
        (vault.root / "Inbox").mkdir()
        await until(lambda: not serving._watcher.alive)
        for count, name in enumerate(["tea", "coffee"], 1):
            vault.write(f"Inbox/{name}.md", name)
            await tick()
            assert len(vault.run_notes()) == count
        assert "Inbox/coffee.md" in [
            hit.path for hit in host.runtime.services.index.search("coffee")
        ]
        assert sum("max_user_watches" in line for line in said) == 1
        monkeypatch.setattr(inotify_c, "inotify_add_watch", real)
        await tick()
        assert serving._watcher.alive
        assert "max_user_watches" not in await findings()
