"""Commands that start and stop runs."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Awaitable
from typing import TYPE_CHECKING, TypeVar

import click

from vault_runner.cli.command import host_command, piped_text
from vault_runner.cli.memory import confirm
from vault_runner.cli.output import Output, dollars, plain
from vault_runner.cli.patches import value_of
from vault_runner.cli.shell_completion import job_argument
from vault_runner.errors import NotFound

if TYPE_CHECKING:
    from vault_runner.host.host import Host
    from vault_runner.runs.json_views import RunResult, RunView

T = TypeVar("T")


async def with_progress(
    host: Host, out: Output, work: Awaitable[T], run_id: str | None = None
) -> T:
    """Await `work`, and on a terminal show the steps of a run (by default, the latest)."""
    if out.as_json or not sys.stderr.isatty():
        return await work
    from rich.console import Console
    from rich.text import Text

    console, seen, asking = Console(stderr=True), 0, Text("Working")
    task = asyncio.ensure_future(work)
    try:
        with out.holding_lines(), console.status("Starting") as status:
            while (await asyncio.wait([task], timeout=0.15))[1]:
                going = (
                    [run_id]
                    if run_id
                    else [run["id"] for run in await host.runs.history(status="running", limit=1)]
                )
                progress = (await host.runs.get(going[0]))["progress"] if going else None
                for event in await host.runs.events(going[0], seen) if going else ():
                    seen, line = (
                        event["seq"],
                        Text(plain(event["message"]), "dim", no_wrap=True, overflow="ellipsis"),
                    )
                    if event["kind"] == "asking":
                        asking = line
                    elif event["kind"] in ("tool", "retry", "failover", "context"):
                        console.print(line)
                status.update(Text(plain(progress["text"])) if progress else asking)
    finally:
        task.cancel()
    return task.result()


def describe_result(out: Output, result: RunResult) -> None:
    if result["note"] and not out.host_is_local:
        out.text(f"Run {result['id']}: {result['status']} → {result['note']}")
    if result["answer"]:
        out.text(f"\n{result['answer']}\n")
    if result["question"]:
        out.text(f"It asks: {result['question']}", "yellow")
    out.diff(result["diff"])
    for remark in result["remarks"]:
        out.text(remark, "yellow")
    if result["purpose"] == "dry_run":
        tokens = (
            result["tokens_in"]
            and f"{result['tokens_in']:,} tokens in, {result['tokens_out']:,} out"
        )
        unpriced = "unknown" if result["model"] else "nothing, since no model answered"
        cost = ", ".join(filter(None, (dollars(result["cost_usd"]) or unpriced, tokens or "")))
        if result["status"] == "ok" and not result["diff"]:
            out.text("A real run would change no note.")
        out.text(f"Dry run: nothing was changed, and no note was written. Cost: {cost}.")
    elif result["can_undo"]:
        out.text(f"`vault-runner undo {result['id']}` takes these changes back.")
    if result["aftermath"] == "stopped":
        out.text(f"{result['error'] or ''} {result['advice'] or ''}".strip())
    elif result["error"]:
        has_line = result["note"] and out.host_is_local and sys.stderr.isatty() and not out.as_json
        error = "" if has_line else f"Error: {result['error']}"
        click.secho(plain(f"{error} {result['advice'] or ''}".strip()), fg="red", err=True)


async def follow(host: Host, out: Output, run: RunView) -> int:
    """Show a run to its end. Returns the exit status."""
    try:
        result = await with_progress(host, out, host.runs.wait(run["id"]), run["id"])
    except asyncio.CancelledError:
        if not out.host_is_local:
            out.warn(f"The run goes on in the host. `vault-runner stop {run['id']}` ends it.")
        raise
    out.result(result)
    describe_result(out, result)
    return _status([result])


def _status(runs: list[RunView]) -> int:
    return int(any(run["status"] != "ok" or run["trouble"] for run in runs))


@click.command()
@host_command
async def tick(host: Host, out: Output) -> int:
    """Run what is due, once, for system cron or CI."""
    for problem in host.settings.errors:
        out.warn(problem)
    runs = await host.tick()
    out.result(runs)
    for run in runs:
        if run["status"] == "waiting":
            out.text(f"… {run['title']}: {run['summary']} It will be tried again.", "yellow")
    if not runs and sys.stdout.isatty():
        out.text("Nothing ran.")
    return _status(runs)


@click.command()
@job_argument()
@click.option("--dry-run", is_flag=True, help="Show the answer, diff and cost, and change nothing.")
@click.option("--old-notes", is_flag=True, help="Take the notes from before the job. Edits wait.")
@click.option("--yes", is_flag=True, help="With --old-notes, do not ask first.")
@host_command
async def run(host: Host, out: Output, job: str, dry_run: bool, old_notes: bool, yes: bool) -> int:
    """Run a job now."""
    if old_notes and (count := (await host.memory.get(job))["old_notes"]):
        confirm(out, yes, f"Go through the old notes? There are {count:,}. All edits will wait.")
    return await follow(host, out, await host.jobs.run(job, dry_run, old_notes))


@click.command()
@click.argument("job", metavar="JOB_OR_RUN_ID")
@host_command
async def stop(host: Host, out: Output, job: str) -> None:
    """Stop a run. Its changes are dropped, but for those of the items it has finished."""
    try:
        stopped: RunView = await host.runs.stop(job)
    except NotFound:
        stopped = await host.jobs.stop(job)
    out.result(stopped, f"Stopped run {stopped['id']}.")


@click.command()
@click.argument("name")
@click.argument("task")
@host_command
async def agent(host: Host, out: Output, name: str, task: str) -> int:
    """Give a task to a named agent, through its gate."""
    return await follow(
        host, out, await host.agents.run(name, piped_text() if task == "-" else task)
    )


@click.command()
@click.argument("name")
@click.argument("data", metavar="[PAYLOAD]", required=False)
@click.option("--payload", help="JSON or text for the job to read. With -, standard input.")
@host_command
async def signal(host: Host, out: Output, name: str, data: str | None, payload: str | None) -> int:
    """Send a signal to the jobs that listen for it.

    With no host serving, they run here and now.
    """
    text = piped_text() if "-" in (data, payload) else payload or data
    listeners = await host.signal(name, None if text is None else value_of(text))
    out.text(
        f"Sent to {', '.join(listeners)}." if listeners else f'No enabled job listens for "{name}".'
    )
    runs = await host.run_signals() if listeners else []
    out.result({"jobs": listeners, "runs": runs})
    return _status(runs)
