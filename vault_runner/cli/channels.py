"""Commands that manage notification channels."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from vault_runner.cli.command import host_command
from vault_runner.cli.output import Cell, Output, when
from vault_runner.cli.providers import kept_in, read_secret

if TYPE_CHECKING:
    from vault_runner.host.host import Host
    from vault_runner.host.operations.channels import ChannelView


def _url(channel: ChannelView) -> Cell:
    if channel["problem"]:
        return channel["problem"], "red"
    in_environment = channel["secret"] == "environment"
    return (channel["url_variable"] if in_environment else channel["secret"]) or "", "green"


@click.group(invoke_without_command=True)
@host_command
async def channels(host: Host, out: Output) -> None:
    """List and manage notification channels."""
    found = await host.channels.list()
    rows = [
        (c["name"], c["service"], "yes" if c["default"] else "", ", ".join(c["jobs"]), _url(c))
        for c in found
    ]
    empty = "No channels. `vault-runner channels add NAME` adds one."
    out.table(found, ("Channel", "Service", "Default", "Jobs", "URL"), rows, empty)


@channels.command()
@click.argument("name")
@click.option("--url-env", metavar="VARIABLE", help="The environment variable that holds its URL.")
@click.option("--desktop", is_flag=True, help="Show notices on the host's screen. It has no URL.")
@click.option(
    "--default/--no-default", default=None, help="Use it for alerts, and for jobs that name none."
)
@host_command
async def add(
    host: Host, out: Output, name: str, url_env: str | None, desktop: bool, default: bool | None
) -> None:
    """Add a channel, or change one. Its Apprise URL is typed at a prompt or piped in."""
    url = None if url_env or desktop else read_secret(out, "Apprise URL")
    saved = await host.channels.save(name, url, url_env, desktop, default)
    done = f'Saved channel "{saved["name"]}". `vault-runner channels test` tries it.'
    out.result(saved, done, *saved["replaced"])
    if url:
        out.text(f"Its URL {kept_in(saved['secret'], saved['secret_file'])}")
    if saved["problem"]:
        out.warn(saved["problem"])
    if not (saved["default"] or saved["jobs"]):
        out.text("Name it in a job with --notify, or see `vault-runner channels default`.")


@channels.command("default")
@click.argument("name")
@click.option("--off", is_flag=True, help="Stop using it by default.")
@host_command
async def use_by_default(host: Host, out: Output, name: str, off: bool) -> None:
    """Use a channel for alerts, and for jobs that name none."""
    saved = await host.channels.save(name, default=not off)
    out.result(saved, f'Channel "{name}" is {"no longer" if off else "now"} a default.')


@channels.command()
@click.argument("name")
@host_command
async def test(host: Host, out: Output, name: str) -> None:
    """Send a test notice."""
    await host.channels.test(name)
    out.result({"sent": name}, f'Sent a test to channel "{name}".')


@channels.command()
@click.option("--retry", is_flag=True, help="Try them again now.")
@click.option("--clear", is_flag=True, help="Give them up, and take them off the jobs' cards.")
@host_command
async def failed(host: Host, out: Output, retry: bool, clear: bool) -> int:
    """List the notices that have not arrived."""
    if retry:
        await host.channels.retry_failed()
    if clear:
        await host.channels.clear_failed()
    found = await host.channels.failed()
    rows = [
        (when(d["at"]), d["channel"], d["title"], when(d["retry_at"]) or "given up", d["error"])
        for d in found
    ]
    out.table(found, ("When", "Channel", "Notice", "Next try", "Why"), rows, "None have failed.")
    return int(retry and bool(found))


@channels.command()
@click.argument("name")
@host_command
async def delete(host: Host, out: Output, name: str) -> None:
    """Remove a channel, and its saved URL."""
    await host.channels.delete(name)
    out.result({"deleted": name}, f'Removed channel "{name}".')
