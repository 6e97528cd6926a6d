"""Jobs that need no model, and a person who ticks their boxes between faults."""

import itertools
import json
import re
from pathlib import Path

from tests.faults.workload import EVERY_MINUTE
from tests.support.vaults import MANUAL

JOBS_NOTE = "AI/Jobs.md"
FOLDER = "AI/Chores"
NEW = "---\nstatus: new\n---\nA clipping.\n"
DONE = r"---\nstatus: done\n---\nA clipping\.\n+seen\n"


def step(tool, path, **arguments):
    return {"tool": tool, "arguments": {"path": path, **arguments}}


class Chores:
    """Steps that add to two notes, a `forEach` job under review, and one that a box starts."""

    def __init__(self, vault, report):
        self.vault, self.report, self._numbers = vault, report, itertools.count()
        self._decided = set()
        vault.configure(jobsNote=JOBS_NOTE)
        shared = {"prompt": "", "outputFolder": FOLDER}
        tally = [step("append_note", f"Tally/{n}.md", content="- {{date}} {{time}}") for n in "AB"]
        vault.add_job("Tally", schedule=EVERY_MINUTE, steps=tally, **shared)
        vault.add_job(
            "Clips",
            schedule=EVERY_MINUTE,
            forEach={"folder": "Clips", "where": ["status = new"]},
            steps=[
                step("append_note", "{{note}}", content="seen"),
                step("set_property", "{{note}}", name="status", value="done"),
            ],
            changes="review",
            quiet=True,
            **shared,
        )
        by_hand = [step("append_note", "Tally/By hand.md", content="- ran")]
        vault.add_job("By hand", schedule=MANUAL, steps=by_hand, **shared)
        for name in ("A", "B", "By hand"):
            vault.write(f"Tally/{name}.md", "")
        self._add_clips()

    def _add_clips(self):
        for _ in range(3):
            self.vault.write(f"Clips/Clip {next(self._numbers)}.md", NEW)

    def tick_boxes(self):
        """Approve all but the first item of each new proposal, and tick Run now."""
        folder = self.vault.root / FOLDER
        for name in sorted({file.name for file in folder.glob("Clips*.md")} - self._decided):
            self._decided.add(name)
            file = folder / name
            if "- [ ] Approve" in (text := file.read_text()):
                ticked = text.replace("[x] Item 1", "[ ] Item 1", 1)
                file.write_text(ticked.replace("- [ ] Approve", "- [x] Approve"))
                self.report.seen["partial approvals"] += ticked != text
                self._add_clips()
        text = self.vault.read(JOBS_NOTE) or ""
        ticked = re.sub(r"(?s)(### By hand.*?- )\[.\]( Run now)", r"\1[x]\2", text, count=1)
        if ticked != text:
            self.vault.write(JOBS_NOTE, ticked)
            self.report.seen["ticks of Run now"] += 1

    def at_end(self, audit):
        expect, read = self.report.expect, self.vault.read

        def runs(job, status="%"):
            sql = f"SELECT 1 FROM runs WHERE job_id = '{job}' AND status LIKE '{status}'"
            return len(audit.ledger(sql))

        lines = read("Tally/A.md").splitlines()
        expect(read("Tally/B.md") == read("Tally/A.md"), "Half applied: the tallies differ")
        expect(len(set(lines)) == len(lines) == runs("tally", "ok"), "A tally is lost or doubled")

        ticks, by_hand = self.report.seen["ticks of Run now"], runs("by-hand")
        expect(by_hand <= ticks, f"Ran twice: {by_hand} runs for {ticks} ticks")
        expect(read("Tally/By hand.md").count("ran") == runs("by-hand", "ok"), "A step is lost")
        self.report.seen["runs that a tick started"] += by_hand

        texts = {file.stem: file.read_text() for file in self.vault.root.glob("Clips/*.md")}
        done = {name for name, text in texts.items() if re.fullmatch(DONE, text)}
        for name in texts.keys() - done:
            expect(texts[name] == NEW, f"Half applied: {name} is {texts[name]!r}")
        approved = [
            Path(item["about"][0]).stem
            for (items,) in audit.ledger("SELECT items FROM approvals")
            for item in json.loads(items)
            if item["state"] == "approved"
        ]
        expect(sorted(approved) == sorted(done), f"Approved or done alone: {done ^ {*approved}}")
        waiting = audit.ledger("SELECT 1 FROM approvals WHERE state = 'waiting'")
        expect(
            len(waiting) <= 2, f"{len(waiting)} proposals wait, though all older ones are ticked"
        )
        self.report.seen["notes done by forEach"] += len(done)
