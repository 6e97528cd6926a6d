"""SIGKILL a serving host 2,000 times, while jobs edit notes and a second writer types in them.

Six jobs run every minute of a fast clock. Between kills, boxes are ticked to approve a part of a
proposal and to start a run, and after every tenth the vault's folder is renamed. Half of the
kills come after a random delay, and half
just before a random write to the vault. The next host starts in the same minute, the next, or the
one before, so recovery is killed too. Files are audited after each kill, and the rest at the end.
The seed fixes the orders, but not how the threads interleave.
"""

import asyncio
import json
import random
import signal
from contextlib import closing, nullcontext
from datetime import UTC, datetime, timedelta

from filelock import FileLock

from tests.faults.audit import Audit
from tests.faults.chores import Chores
from tests.faults.killable_host import serve
from tests.faults.report import Report
from tests.faults.workload import Typist, Workload
from tests.support.model import ScriptedModel
from tests.support.scratch import module_process, scratch
from tests.support.vaults import VaultOnDisk

FULL_SIZE = 2000  # kills
START = "2026-10-12T08:00:00+00:00"
PHASES = {
    "before a run's commit": "SELECT 1 FROM runs WHERE ended_at IS NULL",
    "between commit and landing": "SELECT 1 FROM landings WHERE state = 'staged'",
    "inside a landing": "SELECT 1 FROM landings WHERE plan IS NOT NULL",
    "between landing and note": "SELECT 1 FROM runs WHERE to_note AND NOT to_land",
}


def run(size, seed, during_landings=True):
    """Without `during_landings`, the typist waits for a landing under way to end or be killed."""
    chance, report = random.Random(seed), Report()
    with scratch() as folder, closing(ScriptedModel()) as model:
        workload = Workload(VaultOnDisk(folder / "vault", model.url), seed)
        audit, model.otherwise = Audit(workload, report), workload.model
        chores = Chores(workload.vault, report)
        guard = nullcontext() if during_landings else FileLock(audit.paths.locks / "landing")
        with module_process("tests.faults.killable_host", audit.root, START) as hosts:
            hosts.stdout.readline()
            for number in range(1, size + 1):
                order = {
                    "root": str(audit.root),
                    "now": from_last_slot(audit, seconds=chance.choice([-50, 10, 60])),
                    "aim": chance.choices(["start", "run", "write"], [1, 4, 5])[0],
                    "seconds": 0.5 * chance.random() ** 2,
                    "nth": chance.randint(1, 160),
                }
                with Typist(workload, guard):
                    print(json.dumps(order), file=hosts.stdin)
                    code = int(hosts.stdout.readline())
                report.expect(code == -signal.SIGKILL, f"A host ended by itself, under {order}")
                report.seen.update(["kills", *(f"kills {phase}" for phase in phases(audit))])
                audit.after_fault()
                workload.type_at_top()
                chores.tick_boxes()
                model.requests.clear()
                if number % 10 == 0:
                    workload.vault.move_to(folder / f"vault {number}")
                    report.seen["moves of the vault"] += 1
                if number % 20 == 0:
                    workload.turn_page()
        asyncio.run(serve(audit.root, from_last_slot(audit, seconds=0), 2))
        audit.at_end({"ok", "aborted"})
        chores.at_end(audit)
    return report


def from_last_slot(audit, seconds):
    [(slot,)] = audit.ledger("SELECT max(slot) FROM runs")
    return (datetime.fromtimestamp(slot / 1000, UTC) + timedelta(seconds=seconds)).isoformat()


def phases(audit):
    """Runs go side by side, so one kill can fall in several."""
    found = [phase for phase, sql in PHASES.items() if audit.ledger(sql)]
    for (plan,) in audit.ledger("SELECT plan FROM landings WHERE plan IS NOT NULL"):
        if 0 < len(list(audit.root.glob(f"{json.loads(plan)['drafts']}/?"))) < 5:
            found.append("with a change set partly on disk")
    return found or ["with no run open"]
