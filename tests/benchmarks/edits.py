"""What many edits, and edits to a long note, cost. No model is called.

Times are the processor time of the whole host, each in a fresh vault. The undo is set against the
run that it takes back, and appending against reading the same note's Markdown once.
"""

import asyncio
import time

from tests.benchmarks.common import at_most, require
from tests.benchmarks.growth import append, log_of, turn
from tests.support.vaults import MANUAL
from vault_runner.vault.syntax.markdown import Reading

APPENDS = 50


def index_of(heading):
    async def work(vault, host, count):
        for n in range(count):
            vault.write(f"In/Note {n}.md", f"Text {n}\n")
        vault.write("Index.md", "## Notes\n\n## Other\n")
        line = {"path": "Index.md", "content": "- [[{{title}}]]", "heading": heading}
        steps = [{"tool": "append_note", "arguments": line}]
        vault.add_job(prompt="", schedule=MANUAL, forEach={"folder": "In"}, steps=steps)
        await host.run_job("brief")
        require(vault.read("Index.md").count("[[Note") == count, "lines are missing")

    return work


async def appends(vault, host, size):
    vault.write("Log.md", log_of(size))
    vault.add_job(prompt="", schedule=MANUAL, steps=[append(f"- new {n}") for n in range(APPENDS)])
    await host.run_job("brief")
    require(vault.read("Log.md").count("- new") == APPENDS, "lines were not added")


def run_and_undo(count):
    times = []

    async def work(vault, host, count):
        for n in range(count):
            vault.write(f"In/Note {n}.md", f"Text {n}\n")
        vault.configure(maxChangedNotes=count)
        mark = {"name": "seen", "value": True, "folder": "In"}
        steps = [{"tool": "set_property_on_all", "arguments": mark}]
        vault.add_job(prompt="", schedule=MANUAL, steps=steps)
        start = time.process_time()
        run = await host.run_job("brief")
        times.append(time.process_time() - start)
        require(len(run["items"]) == count, "notes were not edited")
        await host.runs.undo(run["id"])
        times.append(time.process_time() - start - times[0])
        require(vault.read("In/Note 0.md") == "Text 0\n", "the run was not undone")

    asyncio.run(turn(work, count))
    return times


def measure():
    asyncio.run(turn(index_of(None), 10))  # so that all is imported
    rows = []
    for where, heading in (("at its end", None), ("under a heading", "Notes")):
        times = [asyncio.run(turn(index_of(heading), count)) for count in (2_000, 200)]
        rows.append(at_most(12, f"A line a note in one index, {where}: 2,000 against 200", *times))
    start = time.process_time()
    require(Reading(log_of(5_000_000)).blocks, "the note is empty")
    reading = time.process_time() - start
    each = asyncio.run(turn(appends, 5_000_000)) / APPENDS
    rows.append(at_most(0.25, "An append to a note of 5 MB against one reading", each, reading))
    run, undo = run_and_undo(2_000)
    return [*rows, at_most(1, "Undoing 2,000 edits against making them", undo, run)]
