"""Commands for what a job remembers of its notes, rows and feed entries."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from vault_runner.cli.command import host_command
from vault_runner.cli.output import Output
from vault_runner.cli.shell_completion import job_argument
from vault_runner.errors import Invalid

if TYPE_CHECKING:
    from vault_runner.host.host import Host
    from vault_runner.host.operations.memory import JobMemory

_STATES = ("failed", "waiting", "due", "declined", "done", "skipped")


def confirm(out: Output, yes: bool, question: str) -> None:
    """With no terminal to ask at, it takes --yes."""
    if yes:
        return
    if out.as_json or not sys.stdin.isatty():
        raise Invalid(f"{question} Add --yes to go ahead.")
    with out.asking():
        click.confirm(question, abort=True)


@click.group()
def memory() -> None:
    """See or change which notes and rows a job has dealt with."""


@memory.command("show")
@job_argument()
@click.option("--state", type=click.Choice(_STATES), help="Only the items in this state.")
@click.option("--limit", type=click.IntRange(1), default=20, help="Items of each state.")
@host_command
async def show_memory(host: Host, out: Output, job: str, state: Any, limit: int) -> None:
    """List what a job remembers."""
    found = await host.memory.get(job, state, limit)
    rows = [
        (item["state"], item["name"], (item["at"] or "")[:16].replace("T", " "), item["error"])
        for item in found["items"]
    ]
    out.table(found, ("State", "Item", "Since", "Error"), rows, "It remembers no such items.")
    for words in found["declined_edits"]:
        out.text(f"Declined: {words}")
    out.text(_summary(found))
    if found["old_notes"]:
        out.text(f"Old notes, for `vault-runner run {job} --old-notes`: {found['old_notes']:,}.")


@memory.command()
@job_argument()
@click.argument("items", nargs=-1)
@host_command
async def retry(host: Host, out: Output, job: str, items: tuple[str, ...]) -> None:
    """Have the next run take the failed items, or those named."""
    out.result(found := await host.memory.retry(job, list(items)), _summary(found))


@memory.command()
@job_argument()
@click.argument("items", nargs=-1)
@host_command
async def skip(host: Host, out: Output, job: str, items: tuple[str, ...]) -> None:
    """Give up on the failed items, or on those named."""
    out.result(found := await host.memory.skip(job, list(items)), _summary(found))


@memory.command()
@job_argument()
@click.argument("items", nargs=-1)
@click.option("--yes", is_flag=True, help="Do not ask first.")
@host_command
async def forget(host: Host, out: Output, job: str, items: tuple[str, ...], yes: bool) -> None:
    """Forget all items, or those named, so that they are new again."""
    count = sum((await host.memory.get(job))["counts"].values())
    confirm(out, yes or bool(items), f"Forget all that it remembers? Items: {count:,}.")
    out.result(found := await host.memory.forget(job, list(items)), _summary(found))


@memory.command("start-from-now")
@job_argument()
@host_command
async def start_from_now(host: Host, out: Output, job: str) -> None:
    """Pass over all that the job's sources hold now."""
    out.result(found := await host.memory.start_from_now(job), _summary(found))


def _summary(found: JobMemory) -> str:
    counts = ", ".join(f"{count:,} {state}" for state, count in found["counts"].items())
    return f"In all: {counts or 'nothing'}."
