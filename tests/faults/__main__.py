"""`python -m tests.faults [NAME...]` does the fault runs at full size.

Each is a module here with a `run(size, seed)`, and its docstring gives the method.
"""

import sys
import time
from importlib import import_module

import click

from tests.faults.report import Unavailable

NAMES = ("kills", "year", "typist", "leaks", "endurance", "full_disk", "vanishing", "fuzz")
SHOWN = 20


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--seed", default=1, show_default=True)
@click.option("--size", default=1.0, show_default=True, help="A share of the full size.")
def main(names, seed, size):
    """Do the fault runs named, or all of them. Exits with 1 if a promise is broken."""
    failed = False
    for name in names or NAMES:
        module, start = import_module(f"tests.faults.{name}"), time.monotonic()
        try:
            report = module.run(max(1, round(module.FULL_SIZE * size)), seed)
        except Unavailable as why:
            click.echo(f"{name}: NOT RUN. {why}")
            continue
        verdict = f"{len(report.broken)} BROKEN" if report.broken else "held"
        click.echo(f"{name}, seed {seed}: {verdict} ({time.monotonic() - start:.0f} s)")
        for what, count in sorted(report.seen.items()):
            click.echo(f"  {count:>8,}  {what}")
        for problem in report.broken[:SHOWN]:
            click.echo(f"  ! {problem}")
        failed |= bool(report.broken)
    sys.exit(failed)


if __name__ == "__main__":
    main()
