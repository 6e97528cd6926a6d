"""Commands that approve or deny what waits for approval, and undo a run's changes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from vault_runner.cli.command import host_command
from vault_runner.cli.output import Output, when
from vault_runner.cli.shell_completion import job_argument

if TYPE_CHECKING:
    from vault_runner.host.host import Host
    from vault_runner.runs.json_views import ApprovalView
    from vault_runner.runs.memo_keys import OpenQuestion

F = TypeVar("F", bound=Callable[..., Any])
Names = tuple[str, ...]


def print_approval(out: Output, approval: ApprovalView) -> None:
    out.text(f"{approval['id']}  {approval['summary']}", "yellow")
    out.text(f"From run {approval['run_id']}, {when(approval['created_at'])}. {approval['reason']}")
    waiting = [item for item in approval["items"] if item["state"] == "waiting"]
    for item in waiting:
        if approval["items"][1:]:
            out.text(f"\n{item['number']}. {item['words']}", "yellow")
        if item["clash"]:
            out.text(f"It clashes: {item['clash']}", "red")
        out.diff(item["diff"])
    if not waiting:
        out.diff(approval["detail"])


def _item_options(verb: str, others: str) -> Callable[[F], F]:
    named = "the items that change this note or folder, or the item with this number. Repeatable."
    only = click.option("--only", multiple=True, metavar="PATH", help=f"{verb} just {named}")
    but = click.option("--except", "but", multiple=True, metavar="PATH", help=f"{others} {named}")
    return lambda command: only(but(command))


def print_question(out: Output, job_id: str, question: OpenQuestion) -> None:
    options = f" ({' / '.join(question['options'])})" if question["options"] else ""
    out.text(f"{job_id} asks: {question['text']}{options}", "yellow")
    out.text(f'Answer with `vault-runner tell {job_id} "WORDS" --answer {question["id"]}`.')


@click.command()
@host_command
async def approvals(host: Host, out: Output) -> None:
    """List what waits for you: approvals, each with its diff, and questions."""
    waiting, questions = await host.approvals.list(), await host.approvals.questions()
    out.result(waiting)
    for approval in waiting:
        print_approval(out, approval)
        out.text()
    if waiting:
        out.text("Decide with `vault-runner approve ID` or `deny ID`.")
    if any(approval["items"][1:] for approval in waiting):
        out.text("To approve a part, add `--only` or `--except` with a path or an item's number.")
    for question in questions:
        print_question(out, question["job_id"], question)
    if not (waiting or questions):
        out.text("Nothing waits.")


@click.command()
@click.argument("id")
@click.option(
    "--always", is_flag=True, help="Allow this tool, or such changes, for this job from now on."
)
@_item_options("Approve", "Deny")
@host_command
async def approve(host: Host, out: Output, id: str, always: bool, only: Names, but: Names) -> int:
    """Approve what waits, or a part of it. The files are checked again first."""
    approval = await host.approvals.approve(id, always, [*only] or None, [*but] or None)
    denied = (f"Denied: {item['words']}" for item in approval["items"] if item["state"] == "denied")
    how = "Approved, but the call failed" if approval["failed"] else "Approved"
    out.result(approval, f"{how}: {approval['result']}", *denied)
    return int(approval["failed"])


@click.command()
@click.argument("id")
@host_command
async def deny(host: Host, out: Output, id: str) -> None:
    """Deny what waits."""
    approval = await host.approvals.deny(id)
    out.result(approval, f"Denied: {approval['summary']}")


@click.command()
@job_argument()
@click.argument("tool")
@host_command
async def revoke(host: Host, out: Output, job: str, tool: str) -> None:
    """Take back an "always allow". `show JOB` lists them."""
    await host.jobs.revoke_tool(job, tool)
    out.result({"revoked": tool}, f"{tool} needs approval again.")


@click.command()
@click.argument("run_id")
@_item_options("Undo", "Keep")
@host_command
async def undo(host: Host, out: Output, run_id: str, only: Names, but: Names) -> None:
    """Reverse a run's changes, or a part of them, and keep your later edits."""
    before = await host.runs.get(run_id)
    run = await host.runs.undo(run_id, [*only] or None, [*but] or None)
    undone = (new for old, new in zip(before["items"], run["items"], strict=False) if old != new)
    paths = [path for item in undone for path in (*item["paths"], *item["repaired"])]
    out.result(run, f"Undid run {run_id}, in:", *(f"  {path}" for path in dict.fromkeys(paths)))
    for item in run["items"]:
        if item["state"] == "landed":
            out.text(f"Kept: {item['number']}. {item['words']}")
    for old, new in zip(before["approvals"], run["approvals"], strict=False):
        if (old["state"], new["state"]) == ("waiting", "withdrawn"):
            out.text(f"Withdrawn: {new['summary']}")
