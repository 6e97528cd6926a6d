"""The suggestions for 20,000 indexed notes, against the two seconds that a user will wait.

Each note has properties, tags and three links, and one in ten has tasks. In "a busy vault" five
recipes find work. In "a tidy vault" few do, so every recipe is tried to the end. Each turn scans
the disk, as a command does. Medians of three turns, after one that loads the code.
"""

import asyncio
import os
import random
import tempfile
from pathlib import Path

from tests.benchmarks.common import at_most, medians, require
from tests.support.vaults import SetClock, VaultOnDisk
from vault_runner.host.host import Host

NOTES = 20_000
FOLDERS = ("Projects", "People", "Clippings", "Meetings", *(f"Topic {n}" for n in range(60)))


def measure():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["VAULT_RUNNER_HOME"] = folder
        return asyncio.run(both(VaultOnDisk(Path(folder, "vault"), "http://127.0.0.1:9/v1")))


def write_notes(vault):
    chance = random.Random(1)
    vault.write("Daily/2026-01-01.md", "exercise:: true\n")
    for number in range(NOTES):
        links = " ".join(f"[[Note {chance.randrange(NOTES)}]]" for _ in range(3))
        tasks = "- [ ] Later 📅 2027-05-01\n- [x] Done ✅ 2026-01-05\n" * (number % 10 == 0)
        people = "birthday: 1990-03-04\nlast_contact: 2026-10-01\n" * (number % 64 == 1)
        own = (
            f"tags: [t{number % 90}]\nsummary: Words\ncompleted: 2026-10-10\nread: false\n{people}"
        )
        vault.write(f"{FOLDERS[number % 64]}/Note {number}.md", f"---\n{own}---\n{links}\n{tasks}")


async def both(vault):
    write_notes(vault)
    rows = []
    async with Host(vault.root, clock=SetClock()) as host:
        for kind, count in (("tidy", 3), ("busy", 5)):
            require(len(await host.recipes.suggestions()) == count, "other recipes found work")
            [seconds] = await medians(3, host.recipes.suggestions)
            rows.append(at_most(1, f"Suggestions for {NOTES:,} notes, a {kind} vault", seconds, 2))
            vault.write(
                "Inbox/Idea.md", "- [ ] Late 📅 2026-10-01\n- [ ] Now 📅 2026-10-12\n[[Gone]]"
            )
    return rows
