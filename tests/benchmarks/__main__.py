"""`python -m tests.benchmarks [NAME...]` prints a Markdown table. It needs the `bench` extra.

Each benchmark is a module here with a `measure()`, and its docstring gives the method.
"""

import platform
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import click
import psutil

from tests.benchmarks.common import in_new_process

NAMES = [
    file.stem
    for file in sorted(Path(__file__).parent.glob("*.py"))
    if "\ndef measure(" in file.read_text(encoding="utf-8")
]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
def main(names):
    """Run the benchmarks named, or all of them. Exits with 1 if a target is missed."""
    click.echo(f"{hardware()}\n\n| Measure | Figures | Ratio | Target | Result |\n{'|---' * 5}|")
    missed = False
    for name in names or NAMES:
        for row in in_new_process(import_module(f"tests.benchmarks.{name}").measure):
            result = "met" if row.met else "**missed**"
            click.echo(
                f"| {row.measure} | {row.detail} | {row.ratio:.3g} | {row.target} | {result} |"
            )
            missed |= not row.met
    sys.exit(missed)


def hardware():
    processor = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        processor = Path("/proc/cpuinfo").read_text().split("model name\t: ")[1].splitlines()[0]
    return (
        f"{processor}, {psutil.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GB; "
        f"{platform.system()}, Python {platform.python_version()}; "
        f"load average {psutil.getloadavg()[0]:.1f} at the start."
    )


if __name__ == "__main__":
    main()
