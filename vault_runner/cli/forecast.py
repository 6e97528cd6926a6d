"""The command that says how well filing and tagging would do in this vault."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from vault_runner.cli.command import host_command
from vault_runner.errors import Invalid, NotFound

if TYPE_CHECKING:
    from vault_runner.cli.output import Output
    from vault_runner.host.host import Host
    from vault_runner.settings.edits import SavedJson


async def print_forecast(host: Host, out: Output, job: SavedJson) -> None:
    for each in await host.previews.forecast(job) if job.get("form") else ():
        out.text(f"  {each['text']}")


@click.command()
@click.argument("name")
@host_command
async def forecast(host: Host, out: Output, name: str) -> None:
    """Say how well a job or a recipe would file or tag the notes here. Nothing is saved.

    \b
    vault-runner forecast "Inbox filing"
    """
    try:
        job = await host.jobs.saved(name)
    except NotFound:
        job = (await host.recipes.plan(name))["job"] or {}
    if not (found := job and await host.previews.forecast(job)):
        raise Invalid(f'"{name}" chooses no folder or property, so there is nothing to forecast.')
    out.result(found, *(each["text"] for each in found))
