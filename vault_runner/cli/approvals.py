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
    from vault_runner.runs.value_keys import OpenQuestion
    from vault_runner.vault.changes.items import Correction, Item

F = TypeVar("F", bound=Callable[..., Any])
Names = tuple[str, ...]


def print_approval(out: Output, approval: ApprovalView) -> None:
    out.text(f"{approval['id']}  {approval['summary']}", "yellow")
    out.text(f"From run {approval['run_id']}, {when(approval['created_at'])}. {approval['reason']}")
    waiting = [item for item in approval["items"] if item["state"] == "waiting"]
    for item in waiting:
        if approval["items"][1:] or not item["is_sure"]:
            out.text()
            _print_item(out, item)
        else:
            _print_candidates(out, item)
        if item["clash"]:
            out.text(f"It clashes: {item['clash']}", "red")
        out.diff(item["diff"])
    if not waiting:
        out.diff(approval["detail"])


def _print_item(out: Output, item: Item) -> None:
    out.text(f"{item['number']}. {'' if item['is_sure'] else 'Unsure: '}{item['words']}", "yellow")
    _print_candidates(out, item)


def _print_candidates(out: Output, item: Item) -> None:
    for choice in item["choices"]:
        for each in choice["candidates"]:
            is_proposed = each["value"] in choice["values"]
            reason = each["reason"] or (choice["reason"] if is_proposed else "")
            named = f"{choice['property']}: " if choice["property"] else ""
            line = f"{'' if is_proposed else 'or '}{named}{each['value']}"
            out.text(f"   {line} ({reason})" if reason else f"   {line}")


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
    items = [item for approval in waiting for item in approval["items"]]
    if any(item["choices"] for item in items):
        out.text("To correct an item, add `--move ITEM FOLDER` or `--set ITEM PROPERTY VALUE`.")
    if not all(item["is_sure"] for item in items):
        out.text("An unsure item is taken only if you correct it, or name it with `--only`.")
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
@click.option(
    "--move",
    "folders",
    nargs=2,
    multiple=True,
    metavar="ITEM FOLDER",
    help="Take this item, by its number or note, with another folder. Repeatable.",
)
@click.option(
    "--set",
    "values",
    nargs=3,
    multiple=True,
    metavar="ITEM PROPERTY VALUE",
    help="Take this item with another value. Commas part a list's values. Repeatable.",
)
@host_command
async def approve(
    host: Host,
    out: Output,
    id: str,
    always: bool,
    only: Names,
    but: Names,
    folders: tuple[tuple[str, str], ...],
    values: tuple[tuple[str, str, str], ...],
) -> int:
    """Approve what waits, or a part of it, or with corrections. The files are checked again."""
    corrections: list[Correction] = [{"item": item, "folder": to} for item, to in folders]
    corrections += ({"item": item, "property": name, "value": to} for item, name, to in values)
    approval = await host.approvals.approve(
        id, always, [*only] or None, [*but] or None, corrections or None
    )
    items = approval["items"]
    how = "Approved, but the call failed" if approval["failed"] else "Approved"
    how = how if all(item["state"] == "approved" for item in items) else approval["tally"]
    out.result(approval, f"{how}: {approval['result']}")
    for item in items:
        if item["state"] == "denied":
            out.text(f"Denied: {item['words']}")
        elif item["state"] == "waiting":
            _print_item(out, item)
        elif item["corrected_from"]:
            out.text(f"Corrected: {item['words']}")
    return int(approval["failed"])


@click.command()
@click.argument("id")
@host_command
async def deny(host: Host, out: Output, id: str) -> None:
    """Deny what waits."""
    approval = await host.approvals.deny(id)
    is_whole = all(item["state"] == "denied" for item in approval["items"])
    out.result(approval, f"{'Denied' if is_whole else approval['tally']}: {approval['summary']}")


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
    count = sum(item["state"] == "undone" for item in run["items"])
    part = "" if run["undone"] else f"{count:,} of the {len(run['items']):,} items of "
    said = [f"Undid {part}run {run_id}, in:", *(f"  {path}" for path in run["undone_in"])]
    out.result(run, *said if said[1:] else ["Nothing was changed: those edits had gone already."])
    for item in run["items"]:
        if item["state"] == "landed":
            out.text(f"Kept: {item['number']}. {item['words']}")
    for old, new in zip(before["approvals"], run["approvals"], strict=False):
        if (old["state"], new["state"]) == ("waiting", "withdrawn"):
            out.text(f"Withdrawn: {new['summary']}")
