"""The five promises, held against what the model server was asked and what was typed.

No slot runs twice, no finished answer is lost, no file is torn, no change set is half applied,
and nothing typed is lost. An answer is finished once its run has been seen committed.
"""

import os
import re
import sqlite3
from collections import Counter
from contextlib import closing

from tests.faults.workload import WHOLE
from vault_runner.host.host import Host

WRITTEN_ONCE = {
    "Made": r"edit-\d+\n",
    "Filed": r"To be filed\.\n",
    "AI/Scheduled": r"(?s)---\ncurtis: .*(\nstatus: error\n.*Chore \d|The end\..*```).{0,9}\n",
}


class Audit:
    def __init__(self, workload, report):
        self.workload, self.report = workload, report
        self.paths = Host(self.root).paths
        self._committed, self._whole = set(), set()

    @property
    def root(self):
        return self.workload.vault.root

    def ledger(self, sql):
        """Read-only, so that the next host finds the file as the last one left it."""
        with closing(sqlite3.connect(f"{self.paths.ledger.as_uri()}?mode=ro", uri=True)) as db:
            return db.execute(sql).fetchall()

    def after_fault(self):
        """Before anything has had a chance to recover."""
        ended_well = "SELECT id FROM runs WHERE status = 'ok' AND job_id LIKE 'job-%'"
        self._committed |= {id for (id,) in self.ledger(ended_well)}
        for file in self.root.glob("Logs/*.md"):
            self.report.expect(WHOLE.fullmatch(file.read_text()), f"Torn: {file.name}")
        for folder, pattern in WRITTEN_ONCE.items():
            names = os.listdir(self.root / folder) if (self.root / folder).is_dir() else ()
            for path in {f"{folder}/{name}" for name in names if name[0] != "."} - self._whole:
                file = self.root / path
                text = file.read_text()
                self.report.expect(
                    re.fullmatch(pattern, text), f"Torn: {file.name}: {text[-200:]!r}"
                )
                self._whole.add(path)

    def at_end(self, endings):
        """After recovery. `endings` are the statuses that runs may have."""
        self.after_fault()
        workload, expect, notes = self.workload, self.report.expect, self.workload.vault.run_notes()
        for (job, slot), times in workload.asked.items():
            expect(times == 1, f"Ran twice: {job}, for {slot}")

        written = Counter(note["run_id"] for note in notes if "The end." in note.content)
        for id in self._committed:
            expect(written[id] == 1, f"Answer lost or doubled: run {id} has {written[id]} notes")
        statuses = Counter(status for (status,) in self.ledger("SELECT status FROM runs"))
        expect(statuses.keys() <= endings, f"Runs are left as {statuses}")

        logs = self.root.glob("Logs/*.md")
        lines = Counter(line for file in logs for line in file.read_text().splitlines())
        finished = {
            int(n) for note in notes for n in re.findall(r"Finished edit-(\d+)", note.content)
        }
        for number in workload.given:
            found = (
                lines[f"edit-{number}"],
                (self.root / f"Made/Made {number}.md").exists(),
                (self.root / f"Filed/{number}.md").exists(),
                not (self.root / f"Inbox/{number}.md").exists(),
            )
            wanted = (3, True, True, True) if number in finished else (0, False, False, False)
            expect(found == wanted, f"Half applied: edit-{number} left {found}, not {wanted}")

        for line in workload.typed:
            expect(lines[line] == 1, f"Typing lost: {line} is there {lines[line]} times")
        strays = [*self.root.rglob(".vault-runner-*"), *self.root.rglob("*Conflicted copy*")]
        expect(
            not strays, f"{len(strays)} left in the vault, such as {[f.name for f in strays[:3]]}"
        )
        seen = self.report.seen
        seen.update({f"runs {status}": count for status, count in statuses.items()})
        seen["runs cut off between the model's answer and the commit"] += len(
            workload.answered - finished
        )
        seen["lines typed"] += len(workload.typed)
