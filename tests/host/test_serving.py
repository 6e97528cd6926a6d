"""The serving host, a second at a time, on a clock that freezegun moves."""

import os
import platform
from contextlib import asynccontextmanager
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import openai  # noqa: F401  (its models cannot be defined while time is frozen)
import psutil
import pytest
from freezegun import freeze_time

from tests.support.platforms import not_on_windows, not_on_wine
from tests.support.processes import until
from tests.support.serving import chores_done
from vault_runner.errors import Refused
from vault_runner.host import tick
from vault_runner.host.host import Host


@pytest.fixture
async def serve(vault, said, open_host):
    async with open_host() as warm:  # so that every pydantic model is built before the freeze
        await warm.jobs.add({"name": "Warm", "prompt": "Go.", "schedule": "hourly"})
        await warm.run_job("warm", dry_run=True)
        await warm.jobs.delete("warm")

    @asynccontextmanager
    async def serve(start):
        with freeze_time(start, real_asyncio=True, ignore=["tests.support"]) as frozen:
            async with Host(vault.root, say=said.append) as host, host.serving() as serving:

                async def seconds(count, jump=0):
                    frozen.tick(timedelta(seconds=jump))
                    for _ in range(count):
                        frozen.tick(1)
                        serving.step()
                        await chores_done(host, serving)

                host.seconds = seconds
                yield host

    return serve


@pytest.fixture
def checks(monkeypatch):
    """The minute and second of each due-check."""
    seen, real = [], tick.due_check

    async def spy(runtime, version):
        seen.append(f"{runtime.services.clock():%M:%S}")
        await real(runtime, version)

    monkeypatch.setattr(tick, "due_check", spy)
    return seen


async def test_checks_come_after_the_warm_up_then_on_the_half_minute(serve, checks, vault):
    vault.add_job()
    async with serve("2026-10-12 06:59:05") as host:
        await host.seconds(90)
    assert checks == ["59:25", "59:30", "00:00", "00:30"]
    assert [note["ran_at"].isoformat() for note in vault.run_notes()] == [
        "2026-10-12T09:00:00+02:00"
    ]


async def test_checks_go_on_when_the_clock_is_set_back_an_hour(serve, checks):
    async with serve("2026-10-25 00:59:00") as host:
        await host.seconds(35)
        await host.seconds(30, jump=-3600)
    assert checks == ["59:20", "59:30", "59:36", "00:00"]


async def test_the_model_is_made_ready_only_shortly_before_a_slot(serve, vault, model):
    vault.add_job()
    async with serve("2026-10-12 06:57:35") as host:
        models, asked = host.runtime.services.models, len(model.requests)
        await host.seconds(60)
        assert not models._connections
        await host.seconds(30)
        assert list(models._protocols) == ["work/some-model"]
        assert len(model.requests) == asked


async def test_an_idle_host_writes_nothing(serve, vault):
    vault.add_job()
    vault.add_job("Filer", schedule={"kind": "event", "on": "note_created", "path": "Inbox"})
    async with serve("2026-10-12 10:00:00") as host:
        await host.seconds(60)
        before = vault.snapshot(), host.runtime.services.ledger.version()
        await host.seconds(300)
        assert (vault.snapshot(), host.runtime.services.ledger.version()) == before


@not_on_wine("reports no changes in subfolders")
async def test_saved_settings_are_taken_up_and_a_broken_save_is_said_once(serve, vault, said):
    async with serve("2026-10-12 06:00:00") as host:
        vault.add_job()
        await until(lambda: host.runtime.services.ledger.jobs.get("brief"))
        vault.file.write_text("{oops")
        await until(lambda: said)
        await host.seconds(25, jump=3575)
    assert len(vault.run_notes()) == 1
    assert sum("line 1, column 2" in line for line in said) == 1


async def test_a_second_host_is_refused_by_name(serve, open_host):
    async with serve("2026-10-12 06:00:00"), open_host() as second:
        with pytest.raises(
            Refused, match=f'"My vault" is being served already, by process {os.getpid()}'
        ):
            await second.serving().__aenter__()
        assert any("is serving" in finding["message"] for finding in await second.doctor.examine())


async def test_a_signal_from_another_process_runs_within_a_second(serve, vault, open_host):
    vault.add_job(schedule={"kind": "event", "on": "signal", "name": "go"})
    async with serve("2026-10-12 06:00:00") as host:
        await host.seconds(21)
        async with open_host() as other:
            await other.signal("go")
            assert await other.run_signals() == []
        await host.seconds(1)
    assert len(vault.run_notes()) == 1


@not_on_windows("lets nobody delete an open ledger")
async def test_the_host_starts_afresh_when_its_ledger_is_taken_away(serve):
    async with serve("2026-10-12 06:00:00") as host:
        host.paths.ledger.unlink()
        with pytest.raises(tick.LedgerLost):
            await host.seconds(21)


async def test_the_monitor_is_pinged_every_45_seconds(serve, vault):
    pings = []

    class Monitor(BaseHTTPRequestHandler):
        def do_GET(self):
            pings.append(self.path)
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Monitor) as monitor:
        Thread(target=monitor.serve_forever, args=(0.01,), daemon=True).start()
        vault.configure(pingUrl=f"http://127.0.0.1:{monitor.server_port}/ping")
        async with serve("2026-10-12 06:00:00") as host:
            await host.seconds(20 + 45 + 44)
        monitor.shutdown()
    assert pings == ["/ping"] * 2


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Only glibc is asked.")
async def test_a_health_check_returns_freed_memory_to_the_system(host):
    blocks = [b"x" * 20_000 for _ in range(5_000)]
    blocks = blocks[::50]  # those that are kept stop the heap from shrinking by itself
    before = psutil.Process().memory_info().rss
    await tick.health_check(host.runtime)
    assert before - psutil.Process().memory_info().rss > 50 * 10**6
