"""A full disk, first under the vault and then under the ledger.

The disk is a real tmpfs of 32 MB, so this needs Linux and the right to mount. It is filled to
within a few random pages, and freed three minutes later. Then the five promises are audited.
"""

import asyncio
import os
import random
import subprocess
from contextlib import closing, contextmanager

from tests.faults.audit import Audit
from tests.faults.outages import MOMENTS, outage
from tests.faults.report import Report, Unavailable
from tests.faults.workload import Workload
from tests.support.model import ScriptedModel
from tests.support.processes import start
from tests.support.scratch import scratch
from tests.support.vaults import SetClock, VaultOnDisk

FULL_SIZE = 24  # outages on each disk
PAGE = 4096


def run(size, seed):
    chance, report = random.Random(seed), Report()
    for place, most_pages in (("vaults", 12), ("home", 120)):
        with (
            scratch() as folder,
            small_disk(folder / place) as disk,
            closing(ScriptedModel()) as model,
        ):
            workload = Workload(VaultOnDisk(folder / "vaults/vault", model.url), seed)
            audit, clock, model.otherwise = Audit(workload, report), SetClock(), workload.model
            for number in range(size):
                fault = filled(disk, chance.choice([0, chance.randint(1, most_pages)]))
                asyncio.run(outage(audit, model, clock, fault, MOMENTS[-1 - number % 3]))
            with filled(disk, 0):
                printed = start(
                    workload.vault, "edit", "Job 0", "--description", "New"
                ).communicate()[0]
            report.expect("Traceback" not in printed, f"With {place} full: {printed[-300:]}")
            audit.at_end({"ok", "aborted", "error"})
    return report


@contextmanager
def small_disk(folder):
    folder.mkdir()
    try:
        command = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder]
        subprocess.run(command, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise Unavailable("A tmpfs cannot be mounted here. It takes Linux, and root.") from error
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk, pages_left):
    with open(ballast := disk / "ballast", "wb", buffering=0) as file:
        taken = file.write(bytes(32 * 2**20))  # an unbuffered write stops where the room does
        os.truncate(ballast, taken - pages_left * PAGE)
    try:
        yield
    finally:
        ballast.unlink()
