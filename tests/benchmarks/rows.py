"""`where`, `sort`, `groupBy` with `sum`, and a table, against a plain script that does the same.

The data is loaded on both sides: 50,000 rows of a CSV file as dicts of text, and 20,000 indexed
notes as dicts of their properties. The script knows each column's type and escapes nothing. Both
results are compared. Medians of seven turns each.
"""

import random
import statistics
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

from tests.benchmarks.common import at_most, require
from tests.support.tool_calls import ToolCalls
from vault_runner.rows.conditions import where
from vault_runner.rows.shaping import grouped, sorted_by
from vault_runner.rows.text import for_note
from vault_runner.tools.read.lists import ListArguments, select_notes
from vault_runner.tools.read.tables import table_rows
from vault_runner.vault.tables import Spelling, open_table

COLUMNS = ["name", "day", "kind", "amount"]


def measure():
    with tempfile.TemporaryDirectory() as folder:
        notes = {
            f"Notes/{row['name']}.md": "---\n"
            + "".join(f"{k}: {v}\n" for k, v in row.items())
            + "---\n"
            for row in made_up(20_000)
        }
        context = ToolCalls(Path(folder), notes).context
        text = "\n".join(
            ",".join(row) for row in [[*COLUMNS, "status"], *(r.values() for r in made_up(50_000))]
        )
        sources = {
            "50,000 rows of a table": table_rows(open_table("t.csv", text.encode(), Spelling())),
            "20,000 notes": select_notes(ListArguments(), context),
        }
        return [compared(name, rows, context.dates) for name, rows in sources.items()]


def made_up(count):
    chance = random.Random(1)
    for number in range(count):
        yield {
            "name": f"Item {number}",
            "day": str(date(2026, 10, 12) - timedelta(days=chance.randrange(1500))),
            "kind": f"kind {chance.randrange(30):02}",
            "amount": f"{chance.randrange(1000)}.{chance.randrange(1, 10)}",
            "status": chance.choice(["open", "open", "open", "done"]),
        }


def compared(name, rows, dates):
    plain = [dict(row) for row in rows]
    sides = (lambda: ours(rows, dates), lambda: script(plain))
    require(sides[0]() == sides[1](), "the results differ")
    turns = [[seconds_for(side) for side in sides] for _ in range(7)]
    return at_most(
        3,
        f"Where, sort, group and a table over {name}",
        *map(statistics.median, zip(*turns, strict=True)),
    )


def seconds_for(side):
    start = time.process_time()
    side()
    return time.process_time() - start


def ours(rows, dates):
    kept = where(rows, ["status = open", "day >= -1000d", "amount > 50"], dates)
    kept = sorted_by(kept, ["-amount"], dates)
    return for_note(replace(kept, columns=COLUMNS)), for_note(
        grouped(kept, ["kind"], ["amount"], dates)
    )


def script(rows):
    since = date(2026, 10, 12) - timedelta(days=1000)
    kept = [
        row
        for row in rows
        if row["status"].lower() == "open"
        and date.fromisoformat(row["day"]) >= since
        and float(row["amount"]) > 50
    ]
    kept.sort(key=lambda row: -float(row["amount"]))
    groups = defaultdict(list)
    for row in kept:
        groups[row["kind"]].append(Decimal(str(row["amount"])))
    sums = [[kind, len(each), sum(each)] for kind, each in sorted(groups.items())]
    listed = [[row[column] for column in COLUMNS] for row in kept]
    return table(COLUMNS, listed), table(["kind", "count", "amount"], sums)


def table(columns, rows):
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
