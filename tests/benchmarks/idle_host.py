"""What `vault-runner serve` uses while it waits, beside the peer waiting with the same 100 jobs.

Processor time is summed over 60 seconds after the warm-up, which hold two ticks. Memory is the
resident set then, and again after one run. The first is held against the peer before its first
run, when it has not imported the openai SDK.
"""

import time

import psutil

from tests.benchmarks.common import at_most, require, vault_of_jobs
from tests.benchmarks.search import Row
from tests.support.processes import start, wait_for
from tests.support.scratch import instant_model, module_process, scratch
from vault_runner.host.serve_loop import WARM_UP

JOBS = 100
SECONDS = 60


def measure():
    with scratch() as folder, instant_model() as url:
        leap_day = {"kind": "cron", "expression": "0 0 29 2 *"}
        vault = vault_of_jobs(folder / "vault", url, JOBS - 1, schedule=leap_day)
        vault.add_job(schedule={"kind": "event", "on": "signal", "name": "go"})
        with (
            module_process("tests.benchmarks.peer", folder / "peer", url, JOBS) as peer,
            start(vault, "serve", "--port", "0") as host,
        ):
            try:
                return compare(vault, host, peer)
            finally:
                host.kill()


def compare(vault, host, peer):
    require("Serving" in host.stdout.readline(), "the host did not start")
    peer.stdout.readline()
    time.sleep(WARM_UP.total_seconds() + 3)
    ours, theirs = psutil.Process(host.pid), psutil.Process(peer.pid)
    busy = -sum(ours.cpu_times()[:2])
    time.sleep(SECONDS)
    busy += sum(ours.cpu_times()[:2])
    before, baseline = ours.memory_info().rss, theirs.memory_info().rss

    start(vault, "signal", "go").communicate()
    require(wait_for(vault.run_notes)[0]["status"] == "ok", "the run failed")
    print(file=peer.stdin)
    require(peer.stdout.readline(), "the peer's run failed")
    time.sleep(2)
    after, percent = ours.memory_info().rss, 100 * busy / SECONDS
    remark = f" (the peer after its own first run: {theirs.memory_info().rss / 1e6:.0f} MB)"
    used = f"{busy * 1000:.0f} ms in {SECONDS} s"
    return [
        Row("Idle host, percent of a core", percent, "under 0.5", percent < 0.5, used),
        at_most(2, "Idle host's memory, against the peer", before, baseline, "MB"),
        at_most(1, "Its memory after a run, against 95 MB", after, 95e6, "MB", remark),
    ]
