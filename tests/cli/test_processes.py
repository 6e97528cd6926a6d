"""The command as real processes: killed, interrupted, and racing each other."""

import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.model import Hold, call
from tests.support.processes import start, wait_for

ABORTED = "Aborted (Vault Runner reloaded)"


@pytest.fixture
def due(vault):
    vault.add_job(
        schedule={"kind": "interval", "minutes": 600},
        createdAt=(datetime.now(UTC) - timedelta(days=1)).isoformat(),
    )


@pytest.mark.parametrize("how", ["kill", "terminate"])
def test_a_run_cut_short_is_aborted_leaves_nothing_and_never_refires(how, due, vault, model, cli):
    model.script(call("create_note", path="n.md", content="x"), hold := Hold())
    before = vault.snapshot()
    with start(vault, "tick") as process:
        assert hold.reached.wait(60)
        assert cli("jobs", "--json")[0]["state"] == "running"
        getattr(process, how)()
        assert "Traceback" not in process.communicate(timeout=30)[0]
    [job] = cli("jobs", "--json")
    assert (job["last_status"], job["last_error"]) == ("error", ABORTED)
    assert cli("tick", "--json") == []
    assert vault.snapshot() == before
    assert [event["kind"] for event in cli("history", "--decisions", "--json")] == [
        "aborted",
        "caught_up",
    ]


def test_four_processes_race_for_one_slot(due, vault, model):
    racers = [start(vault, "tick") for _ in range(4)]
    outputs = [racer.communicate(timeout=120)[0] for racer in racers]
    assert [racer.returncode for racer in racers] == [0] * 4, outputs
    assert len(model.requests) == len(vault.run_notes()) == "".join(outputs).count("✓ Brief") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGINT to send")
def test_ctrl_c_aborts_a_manual_run(vault, model, cli):
    vault.add_job()
    model.script(hold := Hold())
    with start(vault, "run", "brief") as process:
        assert hold.reached.wait(60)
        process.send_signal(signal.SIGINT)
        assert ABORTED in process.communicate(timeout=30)[0]
    assert process.returncode == 130


def test_listing_jobs_imports_nothing_heavy(vault, cli):
    vault.add_job()
    cli("jobs")  # a new ledger reads the run notes, once
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "vault_runner",
        "jobs",
        "--vault",
        vault.root,
    ]
    imported = {
        line.split("|")[-1].strip()
        for line in subprocess.run(
            command, capture_output=True, text=True, check=True
        ).stderr.splitlines()
    }
    assert "pydantic" in imported
    assert not imported & {"openai", "fastapi", "mcp", "apprise", "yaml", "keyring", "watchdog"}
    assert "vault_runner.vault.index" not in imported


def test_a_queued_run_starts_when_the_process_that_held_the_worker_dies(vault, model, cli):
    vault.configure(maxConcurrentRuns=1)
    vault.add_job("One")
    vault.add_job("Two")
    model.script(hold := Hold())
    with start(vault, "run", "one") as first:
        assert hold.reached.wait(60)
        with start(vault, "run", "two") as second:
            wait_for(lambda: cli("history", "--status", "queued", "--json"))
            first.kill()
            assert "✓ Two" in second.communicate(timeout=60)[0]
