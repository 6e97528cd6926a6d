"""Commands that approve or deny what waits for approval, and undo a run's changes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from vault_runner.cli.command import host_command
from vault_runner.cli.output import Output, when
from vault_runner.cli.shell_completion import job_argument

if TYPE_CHECKING:
    from vault_runner.host.host import Host
    from vault_runner.runs.json_views import ApprovalView


def print_approval(out: Output, approval: ApprovalView) -> None:
    out.text(f"{approval['id']}  {approval['summary']}", "yellow")
    out.text(f"From run {approval['run_id']}, {when(approval['created_at'])}. {approval['reason']}")
    out.diff(approval["detail"])


@click.command()
@host_command
async def approvals(host: Host, out: Output) -> None:
    """List what waits for approval, with its diff."""
    waiting = await host.approvals.list()
    out.result(waiting)
    for approval in waiting:
        print_approval(out, approval)
        out.text()
    out.text("Decide with `vault-runner approve ID` or `deny ID`." if waiting else "Nothing waits.")


@click.command()
@click.argument("id")
@click.option(
    "--always", is_flag=True, help="Allow this tool, or such changes, for this job from now on."
)
@host_command
async def approve(host: Host, out: Output, id: str, always: bool) -> None:
    """Approve what waits. The files are checked again first."""
    approval = await host.approvals.approve(id, always)
    out.result(approval, f"Approved: {approval['result']}")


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
@host_command
async def undo(host: Host, out: Output, run_id: str) -> None:
    """Reverse a run's changes, and keep your later edits."""
    changed = (await host.runs.get(run_id))["changed"]
    run = await host.runs.undo(run_id)
    out.result(run, f"Undid run {run_id}, in:", *(f"  {path}" for path in changed))
