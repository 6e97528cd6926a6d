"""What the benchmarks share."""

import multiprocessing
import statistics
import time
from concurrent.futures import ProcessPoolExecutor

from tests.benchmarks.search import Row
from tests.support.vaults import DAILY, VaultOnDisk


def at_most(limit, measure, ours, theirs, unit="ms", remark=""):
    """Times are given in seconds, and sizes in bytes. With no limit, it is only reported."""
    scale = {"ms": 1000, "s": 1, "MB": 1e-6}[unit]
    detail = " against ".join(f"{float(f'{n * scale:.3g}'):,g} {unit}" for n in (ours, theirs))
    ratio = ours / theirs
    if limit is None:
        return Row(measure, ratio, "none", True, detail + remark)
    return Row(measure, ratio, f"at most {limit}", ratio <= limit, detail + remark)


def vault_of_jobs(root, url, count, **keys):
    vault = VaultOnDisk(root, url)
    jobs = [
        {"name": f"Job {n}", "prompt": "Do the chore.", "schedule": DAILY} for n in range(count)
    ]
    vault.configure(scheduledJobs=[job | keys for job in jobs])
    return vault


async def timed(work):
    start = time.perf_counter()
    await work()
    return time.perf_counter() - start


async def medians(repeats, *sides):
    """The median seconds of each side. They take turns, after one turn to warm up."""
    turns = [[await timed(side) for side in sides] for _ in range(repeats + 1)]
    return [statistics.median(times) for times in zip(*turns[1:], strict=True)]


def require(condition, what):
    if not condition:
        raise SystemExit(f"The benchmark is void: {what}.")


def in_new_process(function, *arguments):
    """So that it inherits no heap, cache or import."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()
