"""A vault with jobs that edit notes, the model that does their work, and a person typing."""

import itertools
import os
import random
import re
import threading
from collections import Counter, deque

from tests.support.model import calls, tool_call

JOBS = 4
NOTES = 5
EVERY_MINUTE = {"kind": "cron", "expression": "* * * * *"}
AMPLE_BUDGET = {"dailyUsd": 1e4, "monthlyUsd": 1e4}
BLANK = "# Log\n\n## Top\n\n## Runs\n\n## Typed\n"
WHOLE = re.compile(
    r"# Log\n\n## Top\n(typed-\d+\n)*\n## Runs\n(\n*edit-\d+\n)*\n## Typed\n(typed-\d+\n)*"
)


class Workload:
    """Each run adds its mark to three shared notes, makes a fourth, and moves a fifth."""

    def __init__(self, vault, seed):
        self.vault, self.chance = vault, random.Random(seed)
        vault.configure(timezone="UTC", budget=AMPLE_BUDGET)
        for number in range(JOBS):
            vault.add_job(f"Job {number}", prompt=f"Chore {number}", schedule=EVERY_MINUTE)
        self.asked = Counter()
        """How often the model was given each (job, slot)."""
        self.given, self.answered = set(), set()
        self.typed = []
        self._numbers = itertools.count()
        self._inbox = deque()
        self.turn_page()

    def stock_inbox(self):
        while len(self._inbox) < 4 * JOBS:
            self._inbox.append(number := next(self._numbers))
            self.vault.write(f"Inbox/{number}.md", "To be filed.\n")

    def turn_page(self):
        """Go on to new notes, so that they stay of a usual size."""
        page = next(self._numbers)
        notes = [f"Logs/Log {page}-{n}.md" for n in range(NOTES)]
        for note in notes:
            self.vault.write(note, BLANK)
        self.notes = notes

    def model(self, request):
        if request.results:
            number = int(request["messages"][-1]["tool_call_id"].partition("-")[0])
            self.answered.add(number)
            return f"Finished edit-{number}. The end."
        # The prompt gives the time, and after it the slot if that is another.
        slot = re.findall(r"day (\d{4}-\d\d-\d\d \d\d:\d\d)", request.text)[-1]
        self.asked[re.search(r"Chore \d+", request.text)[0], slot] += 1
        if not self._inbox:
            self.stock_inbox()
        self.given.add(number := self._inbox.popleft())
        mark = f"edit-{number}\n"
        steps = [
            *(
                ("append_note", {"path": note, "content": mark, "heading": "Runs"})
                for note in self.chance.sample(self.notes, 3)
            ),
            ("create_note", {"path": f"Made/Made {number}.md", "content": mark}),
            ("move_note", {"path": f"Inbox/{number}.md", "to": "Filed/"}),
        ]
        return calls(*(tool_call(*step, id=f"{number}-{n}") for n, step in enumerate(steps)))

    def type_at_end(self):
        """An append, which cannot itself undo a run's edit as a stale editor's save would."""
        line = self._new_line()
        descriptor = os.open(
            self.vault.root / self.chance.choice(self.notes), os.O_WRONLY | os.O_APPEND
        )
        os.write(descriptor, f"{line}\n".encode())
        os.close(descriptor)

    def type_at_top(self):
        """A save of the whole note, for when no host is alive."""
        note, line = self.chance.choice(self.notes), self._new_line()
        self.vault.write(note, self.vault.read(note).replace("## Top\n", f"## Top\n{line}\n"))

    def _new_line(self):
        self.typed.append(line := f"typed-{next(self._numbers)}")
        return line


class Typist(threading.Thread):
    """For `with`: saves about 50 times a second, each time inside `guard`."""

    def __init__(self, workload, guard):
        super().__init__()
        self._desk, self._guard, self._done = workload, guard, threading.Event()

    def __enter__(self):
        self.start()

    def __exit__(self, *_):
        self._done.set()
        self.join()

    def run(self):
        while not self._done.wait(self._desk.chance.uniform(0, 0.04)):
            with self._guard:
                self._desk.type_at_end()
