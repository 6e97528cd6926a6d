"""A vault that disappears from under a serving host, and returns three minutes later.

Its folder is moved away. Every other time an empty one is left, as by a drive that is unmounted.
Nothing may be made in its place. Then the five promises are audited.
"""

import asyncio
import shutil
from contextlib import closing, contextmanager

from tests.faults.audit import Audit
from tests.faults.outages import MOMENTS, outage
from tests.faults.report import Report
from tests.faults.workload import Workload
from tests.support.model import ScriptedModel
from tests.support.scratch import scratch
from tests.support.vaults import SetClock, VaultOnDisk

FULL_SIZE = 30  # outages


def run(size, seed):
    report, clock = Report(), SetClock()
    with scratch() as folder, closing(ScriptedModel()) as model:
        workload = Workload(VaultOnDisk(folder / "vault", model.url), seed)
        audit, model.otherwise = Audit(workload, report), workload.model
        for number in range(size):
            fault = gone(audit.root, (number + seed) % 2, report)
            asyncio.run(outage(audit, model, clock, fault, MOMENTS[number % 3]))
        audit.at_end({"ok", "error"})
    return report


@contextmanager
def gone(root, leaves_a_folder, report):
    away = root.rename(root.with_name("away"))
    if leaves_a_folder:
        root.mkdir()
    yield
    made = list(root.iterdir()) if leaves_a_folder else root.exists()
    report.expect(not made, f"The vault was made again: {made}")
    shutil.rmtree(root, ignore_errors=True)
    away.rename(root)
