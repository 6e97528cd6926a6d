"""Weeks in a vault with a random set of the shipped recipes, and a user who keeps typing.

The jobs run on their schedules and by hand, in random order. The user types lines anywhere, also
inside the jobs' blocks, changes the jobs' lines, renames notes, decides proposals and undoes runs,
and sync brings old copies back. After each event, every line that the user typed must be in some
note, or in a proposal that puts it back. The only lines let off are those that sync itself took
from the note in which they were typed.
"""

import asyncio
import itertools
import json
import random
import re
from contextlib import suppress

from tests.faults.report import Report
from tests.support.model import ScriptedModel
from tests.support.recipes import recipe_job
from tests.support.scratch import scratch
from tests.support.vaults import SetClock, VaultOnDisk
from vault_runner.errors import Refused
from vault_runner.host.host import Host
from vault_runner.host.recipes.recipe import shipped

FULL_SIZE = 420  # days
DAYS_A_VAULT = 21
EVENTS_A_DAY = 10
WRITING = ("Daily note", "Task sweep", "Dashboard")
"""Recipes that write in the user's notes unasked. Nearly every set has them."""
NOTES = {
    ".obsidian/daily-notes.json": '{"folder": "Daily", "template": "Templates/Day"}',
    "Templates/Day.md": "# {{date}}\n\n## Log\n\n## Overdue\n",
    "Projects/Shop.md": "---\ntags: [shop]\n---\n# Shop\n\n- [ ] Pay the rent 📅 2026-10-01\n",
    "Resources/Tea.md": "---\ntags: [tea]\n---\nHow tea is brewed.\n",
    "Meetings/Check-in.md": "## Notes\n\nAna will call the printer.\n\n## Actions\n",
    "Daily/2026-10-11.md": "# 2026-10-11\n\n## Log\n\n## Overdue\n- [ ] Order more tea\n",
}
WORDS = ("kiln", "glaze", "invoice", "printer", "oolong", "shelf", "courier", "label", "sample")


def run(size, seed):
    report = Report()
    for number, first in enumerate(range(0, size, DAYS_A_VAULT)):
        model = ScriptedModel()
        try:
            with scratch() as folder:
                weeks = Weeks(VaultOnDisk(folder / "vault", model.url), f"{seed} {number}", report)
                model.otherwise = weeks.reply
                asyncio.run(weeks.live(min(DAYS_A_VAULT, size - first)))
        finally:
            model.close()
    return report


def recipes():
    """All but those that reach beyond the vault, or that need a table."""
    inputs = {"habit": "exercise", "text": "Call", "question": "What broke?", "search": "kiln"}
    return [
        recipe_job(recipe.name, **inputs)
        for recipe in shipped()
        if all(
            each.default or each.optional or name in inputs for name, each in recipe.inputs.items()
        )
    ]


def filled_in(schema):
    """An answer that fits a form's schema."""
    kind = schema.get("type")
    kind = kind[0] if isinstance(kind, list) else kind
    if "enum" in schema or "anyOf" in schema:
        return schema["enum"][0] if "enum" in schema else filled_in(schema["anyOf"][0])
    if kind == "object":
        return {name: filled_in(each) for name, each in schema["properties"].items()}
    if kind == "array":
        return [filled_in(schema["items"])]
    return {"string": "Call the printer", "boolean": True}.get(kind, 1)


class Weeks:
    def __init__(self, vault, seed, report):
        self.vault, self.report, self.seed = vault, report, seed
        self.chance, self.clock, self.numbers = random.Random(seed), SetClock(), itertools.count()
        self.typed = {"- [ ] Order more tea": "Daily/2026-10-11.md"}  # and where it was typed
        self.copies = []
        self.runs = []
        for path, text in NOTES.items():
            vault.write(path, text)
        odds = dict.fromkeys(WRITING, 0.9)
        jobs = [each for each in recipes() if self.chance.random() < odds.get(each["name"], 0.4)]
        vault.configure(scheduledJobs=jobs)
        self.jobs = [job["name"] for job in jobs]

    def reply(self, request):
        schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
        return json.dumps(filled_in(schema)) if schema else "- Some notes changed."

    async def live(self, days):
        events = [self.type_a_line] * 5 + [self.run_a_job] * 3 + [self.sync_back] * 2
        events += [self.change_a_line, self.rename, self.add_a_note, self.decide, self.undo]
        async with Host(self.vault.root, clock=self.clock) as self.host:
            for day in range(days):
                for event in (self.tick, *self.chance.choices(events, k=EVENTS_A_DAY)):
                    self.copies += self.notes().items()
                    await event()
                    await self.check(f"vault {self.seed}, day {day}, {event.__name__}")
                self.clock.advance(days=1)

    def notes(self):
        paths = (file.relative_to(self.vault.root) for file in self.vault.root.rglob("*.md"))
        own = (p.as_posix() for p in paths if p.parts[0] not in ("AI", "Templates", ".trash"))
        return {path: self.vault.read(path) for path in sorted(own)}

    def a_note(self):
        """Mostly one that jobs write in."""
        notes = self.notes()
        busy = [p for p in notes if p == f"Daily/{self.clock():%F}.md" or "Dashboard" in p]
        path = self.chance.choice(busy if busy and self.chance.random() < 0.75 else [*notes])
        return path, notes[path].splitlines()

    def words(self):
        return " ".join(f"{word}{next(self.numbers)}" for word in self.chance.sample(WORDS, 3))

    def save(self, path, lines, typed):
        self.vault.write(path, "\n".join(lines) + "\n")
        self.typed[typed.strip()] = path
        self.report.seen["lines typed or changed"] += 1

    async def tick(self):
        self.ran(await self.host.tick())

    async def run_a_job(self):
        self.ran([await self.host.run_job(self.chance.choice(self.jobs))])

    def ran(self, runs):
        self.runs += [run["id"] for run in runs]
        self.report.seen.update(f"runs, {run['status']}" for run in runs)

    async def type_a_line(self):
        path, lines = self.a_note()
        body = lines.index("---", 1) + 1 if lines[:1] == ["---"] else 0
        forms = ("- [ ] {}", "- [ ] {} 📅 2026-10-05", "- {}", "{}", "### {}")
        line = self.chance.choice(forms).format(self.words())
        lines.insert(self.chance.choice([len(lines), self.chance.randint(body, len(lines))]), line)
        self.save(path, lines, line)

    async def change_a_line(self):
        path, lines = self.a_note()
        places = [at for at, line in enumerate(lines) if re.match(r"- .*\]\]", line)]
        if places and lines[at := self.chance.choice(places)] not in self.typed:
            lines[at] += f" {self.words()}"
            self.save(path, lines, lines[at])
            self.report.seen["lines of a job's changed"] += 1

    async def add_a_note(self):
        line, folder = self.words(), self.chance.choice(["Inbox", "Clippings"])
        self.save(f"{folder}/Note {next(self.numbers)}.md", ["How tea is brewed.", line], line)

    async def rename(self):
        path, _ = self.a_note()
        name = self.chance.choice([path.rpartition("/")[2], f"Renamed {next(self.numbers)}.md"])
        if not (target := self.vault.root / "Kept" / name).exists():
            target.parent.mkdir(exist_ok=True)
            (self.vault.root / path).rename(target)
            self.typed |= {line: f"Kept/{name}" for line, at in self.typed.items() if at == path}
            self.report.seen["renames"] += 1

    async def sync_back(self):
        path, lines = self.a_note()
        old = list(dict.fromkeys(text for at, text in self.copies if at == path))[-6:]
        self.vault.write(path, self.chance.choice([*old, *["Made on the phone\n"] * 3]))
        for line in {line.strip() for line in lines} - self.lines():
            if self.typed.get(line) == path or not line.startswith("- [ ]"):
                self.typed.pop(line, None)  # no job has moved it here
        self.report.seen["old copies synced back"] += 1
        await self.tick()
        if self.chance.random() < 0.5:
            await self.decide()

    async def decide(self):
        for proposal in await self.host.approvals.list():
            puts_back = "Put " in proposal["summary"]
            with suppress(Refused):
                if puts_back or self.chance.random() < 0.7:
                    await self.host.approvals.approve(proposal["id"])
                    self.report.seen["texts put back" if puts_back else "approvals"] += 1
                else:
                    await self.host.approvals.deny(proposal["id"])

    async def undo(self):
        for id in self.chance.sample(self.runs[-6:], len(self.runs[-6:])):
            with suppress(Refused):
                await self.host.runs.undo(id)
                self.report.seen["undos"] += 1
                return

    def lines(self):
        return {line.strip() for text in self.notes().values() for line in text.splitlines()}

    async def check(self, when):
        if not (missing := self.typed.keys() - self.lines()):
            return
        waiting = await self.host.approvals.list()
        diffs = "".join(item["diff"] for proposal in waiting for item in proposal["items"])
        for line in sorted(
            missing - {line[1:].strip() for line in re.findall(r"(?m)^\+.*", diffs)}
        ):
            self.report.broken.append(f"{when}: lost {line!r}, typed in {self.typed.pop(line)}")
