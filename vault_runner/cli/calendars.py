"""Commands that manage named calendars."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from vault_runner.cli.command import host_command
from vault_runner.cli.output import Cell, Output
from vault_runner.cli.providers import kept_in, read_secret

if TYPE_CHECKING:
    from vault_runner.host.host import Host
    from vault_runner.host.operations.calendars import CalendarView


def _address(calendar: CalendarView) -> Cell:
    if calendar["problem"]:
        return calendar["problem"], "red"
    in_environment = calendar["secret"] == "environment"
    return str(calendar["url_variable"] if in_environment else calendar["secret"]), "green"


@click.group(invoke_without_command=True)
@host_command
async def calendars(host: Host, out: Output) -> None:
    """List and manage named calendars."""
    found = await host.calendars.list()
    empty = (
        "No named calendars. `vault-runner calendars add NAME` adds one. "
        "An .ics file in the vault needs no adding."
    )
    out.table(found, ("Calendar", "Address"), [(c["name"], _address(c)) for c in found], empty)


@calendars.command()
@click.argument("name")
@click.option("--url-env", metavar="VARIABLE", help="The environment variable that holds it.")
@host_command
async def add(host: Host, out: Output, name: str, url_env: str | None) -> None:
    """Add a calendar, or change one. Its .ics address is typed at a prompt or piped in."""
    url = None if url_env else read_secret(out, "Address (https:// or webcal://)")
    saved = await host.calendars.save(name, url, url_env)
    name = saved["name"]
    done = f'Saved calendar "{name}". `vault-runner calendars test "{name}"` tries it.'
    out.result(saved, done, *saved["replaced"])
    if url:
        out.text(f"Its address {kept_in(saved['secret'], saved['secret_file'])}")
    if saved["problem"]:
        out.warn(saved["problem"])


@calendars.command()
@click.argument("name")
@host_command
async def test(host: Host, out: Output, name: str) -> None:
    """Show a calendar's next seven days."""
    trial = await host.calendars.test(name)
    out.result(trial, trial["text"] or "It was read, and has no events in the next seven days.")
    for problem in trial["problems"]:
        out.warn(problem)


@calendars.command()
@click.argument("name")
@host_command
async def delete(host: Host, out: Output, name: str) -> None:
    """Remove a calendar, and its address from this machine."""
    await host.calendars.delete(name)
    out.result({"deleted": name}, f'Removed calendar "{name}".')
