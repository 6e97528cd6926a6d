"""The command that imports from the Curtis AI plugin."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from vault_runner.cli.command import host_command, shared_options
from vault_runner.cli.output import Output

if TYPE_CHECKING:
    from vault_runner.host.host import Host


@click.group("import")
@shared_options
def import_from() -> None:
    """Bring jobs and agents over from Curtis."""


@import_from.command()
@click.option("--dry-run", is_flag=True, help="Say what would come over, and change nothing.")
@host_command
async def curtis(host: Host, out: Output, dry_run: bool) -> None:
    """Import the Curtis AI plugin's jobs, agents, providers and MCP servers."""
    report = await host.curtis.bring_over(dry_run)
    out.result(report, *([] if report["imported"] else ["There is nothing new to import."]))
    sections = {
        "Would import" if dry_run else "Imported": report["imported"],
        "Here already, and kept as it is": report["already_here"],
        "Left behind": report["left_behind"],
        "Set these in the host's environment": [
            f"{name}: {purpose}" for name, purpose in report["variables"].items()
        ],
    }
    for title, lines in sections.items():
        if lines:
            out.text("\n  ".join([f"{title}:", *lines]))
    for warning in report["warnings"]:
        out.warn(warning)
