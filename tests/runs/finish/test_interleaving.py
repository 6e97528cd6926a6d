"""Runs, typing, moved sections, approvals, denials, undo and cut-off writes, in a random order."""

import errno
import itertools
import os
import random
import re
from collections import Counter
from contextlib import contextmanager, nullcontext, suppress
from unittest import mock

import pytest

from tests.support.runs import append, making
from tests.support.vaults import MANUAL
from vault_runner.errors import VaultRunnerError

NOTES = ("One.md", "Two.md", "Three.md")
HEADINGS = "ABC"
WRITES = ("rename", "replace", "link", "unlink", "remove", "rmdir")


@contextmanager
def dying_after(count):
    """From the `count`th write on, no file is renamed, linked or removed, as after a crash."""
    made = itertools.count(1)

    def dying(write):
        def call(*arguments, **keys):
            if next(made) >= count:
                raise OSError(errno.EIO, "The process is gone")
            return write(*arguments, **keys)

        return call

    with (
        mock.patch.multiple(os, **{name: dying(getattr(os, name)) for name in WRITES}),
        suppress(VaultRunnerError, OSError),
    ):
        yield


class Day:
    """Each line is unique, and ends with the heading that it was written under."""

    def __init__(self, vault, model, seed):
        self.vault, self.model, self.chance = vault, model, random.Random(seed)
        self.numbers, self.done = itertools.count(), Counter()
        self.wanted = set()
        self.unsure = set()
        """Lines of an action that was cut off, which may or may not have happened."""
        self.waiting, self.landed = {}, {}
        """Each run's lines by note, under the id of its approval or of the run."""
        for note in NOTES:
            vault.write(note, "".join(f"## {heading}\n" for heading in HEADINGS))
        vault.add_job("Apply", schedule=MANUAL)
        vault.add_job("Review", schedule=MANUAL, changes="review")

    def line(self, who):
        return f"- {who} {next(self.numbers)} {self.chance.choice(HEADINGS)}"

    def sections(self, note):
        return re.split(r"(?m)^(?=## )", self.vault.read(note))[1:]

    def some_of(self, by_note):
        return self.chance.sample(sorted(by_note), self.chance.randint(1, len(by_note)))

    def type(self):
        note, line = self.chance.choice(NOTES), self.line("typed")
        sections = self.sections(note)
        place = next(n for n, text in enumerate(sections) if text[3] == line[-1])
        lines = sections[place].splitlines()
        lines.insert(self.chance.randint(1, len(lines)), line)
        sections[place] = "\n".join(lines) + "\n"
        self.vault.write(note, "".join(sections))
        self.wanted.add(line)

    def move_sections(self):
        note = self.chance.choice(NOTES)
        self.vault.write(note, "".join(self.chance.sample(self.sections(note), len(HEADINGS))))

    async def run(self, host):
        by_note = {note: {self.line("run"), self.line("run")} for note in self.some_of(NOTES)}
        steps = [append(n, line, line[-1]) for n in by_note for line in sorted(by_note[n])]
        self.unsure = set().union(*by_note.values())
        job = self.chance.choice(["apply", "review", "review"])
        self.model.script(making(*steps), lambda request: self.type() or "Done.")
        run = await host.run_job(job)
        if job == "review":
            self.waiting[run["approvals"][0]["id"]] = run["id"], by_note
        elif not run["trouble"] and run["status"] == "ok":
            self.landed[run["id"]] = by_note
            self.wanted |= self.unsure

    async def approve(self, host):
        if self.waiting:
            run_id, by_note = self.waiting.pop(id := self.chance.choice(list(self.waiting)))
            chosen = {note: by_note[note] for note in self.some_of(by_note)}
            self.unsure = set().union(*chosen.values())
            await host.approvals.approve(id, only=None if chosen == by_note else list(chosen))
            self.landed[run_id] = chosen
            self.wanted |= self.unsure
            self.done["whole approvals" if chosen == by_note else "partial approvals"] += 1

    async def deny(self, host):
        if self.waiting:
            del self.waiting[id := self.chance.choice(list(self.waiting))]
            await host.approvals.deny(id)

    async def undo(self, host):
        if self.landed:
            by_note = self.landed.pop(id := self.chance.choice(list(self.landed)))
            chosen = self.some_of(by_note)
            self.unsure = set().union(*(by_note.pop(note) for note in chosen))
            await host.runs.undo(id, only=chosen if by_note else None)
            self.wanted -= self.unsure
            self.landed |= {id: by_note} if by_note else {}
            self.done["undos"] += 1

    def check(self, was_cut_off):
        found = Counter()
        for section in (text for note in NOTES for text in self.sections(note)):
            heading, *lines = filter(None, section.splitlines())
            assert {line[-1] for line in lines} <= {heading[-1]}, section
            found.update(lines)
        if was_cut_off:
            happened = self.unsure & found.keys()
            assert happened in (set(), self.unsure), "half of an action happened"
            self.wanted = self.wanted - self.unsure | happened
        self.unsure = set()
        assert found == Counter(self.wanted)


@pytest.mark.parametrize("seed", range(4))
async def test_no_typed_line_is_lost_and_no_line_strays(vault, model, clock, open_host, seed):
    day = Day(vault, model, seed)
    for _ in range(10):
        async with open_host() as host:
            for is_cut_off in [False] * 6 + [True]:
                clock.advance(minutes=1)
                day.chance.choice([day.type, day.move_sections])()
                act = day.chance.choices([day.run, day.approve, day.deny, day.undo], [4, 4, 1, 2])
                with dying_after(day.chance.randint(1, 12)) if is_cut_off else nullcontext():
                    await act[0](host)
                if not is_cut_off:
                    day.check(was_cut_off=False)
        async with open_host():
            day.check(was_cut_off=True)
    assert day.done.keys() == {"whole approvals", "partial approvals", "undos"}
