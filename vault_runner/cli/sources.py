"""Commands for what runs may read beyond the vault: web hosts and outside folders."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import click

from vault_runner.cli.command import host_command
from vault_runner.cli.output import Output
from vault_runner.cli.providers import kept_in, read_secret

if TYPE_CHECKING:
    from vault_runner.host.host import Host
    from vault_runner.host.operations.sources import WebView


def _show(out: Output, view: WebView) -> None:
    hosts = ", ".join(view["hosts"]) or "none. `vault-runner web allow HOST` adds one."
    state = "on." if view["enabled"] else "off. `vault-runner web on` switches it on."
    out.result(view, f"The web is {state}", f"Allowed hosts: {hosts}")
    for each in view["headers"]:
        source = each["variable"] or each["secret"] or "not set here"
        out.text(f"Secret header for {each['host']}: {each['name']} ({source})")
    for problem in view["problems"]:
        out.warn(problem)


@click.group(invoke_without_command=True)
@host_command
async def web(host: Host, out: Output) -> None:
    """Let runs read pages and feeds on the hosts that you allow."""
    _show(out, await host.sources.web())


@web.command()
@host_command
async def on(host: Host, out: Output) -> None:
    """Switch the web on."""
    _show(out, await host.sources.switch_web(True))


@web.command()
@host_command
async def off(host: Host, out: Output) -> None:
    """Switch the web off. The list of hosts is kept."""
    _show(out, await host.sources.switch_web(False))


@web.command()
@click.argument("hosts", nargs=-1, required=True)
@host_command
async def allow(host: Host, out: Output, hosts: tuple[str, ...]) -> None:
    """Allow hosts: example.org, '*.example.org', localhost:8080, or a pasted address."""
    _show(out, await host.sources.allow_hosts(hosts))


@web.command()
@click.argument("hosts", nargs=-1, required=True)
@host_command
async def remove(host: Host, out: Output, hosts: tuple[str, ...]) -> None:
    """Take hosts off the list."""
    _show(out, await host.sources.remove_hosts(hosts))


@web.command()
@click.argument("address", metavar="HOST")
@click.argument("name")
@click.option("--env", metavar="VARIABLE", help="The environment variable that holds its value.")
@click.option("--delete", is_flag=True, help="Stop sending it, and remove its saved value.")
@host_command
async def header(
    host: Host, out: Output, address: str, name: str, env: str | None, delete: bool
) -> None:
    """Send a secret header to an allowed host. Its whole value is typed at a prompt or piped in."""
    if delete:
        _show(out, await host.sources.delete_header(address, name))
        return
    value = None if env else read_secret(out, "Value (with Bearer, if it needs that)")
    saved = await host.sources.save_header(address, name, value, env)
    out.result(saved, f"{saved['host']} is sent the {saved['name']} header.", *saved["replaced"])
    if value:
        out.text(f"Its value {kept_in(saved['secret'], saved['secret_file'])}")
    elif not saved["secret"]:
        out.warn(f"{env} is not set here. Set it in the host's environment.")


@click.group(invoke_without_command=True)
@host_command
async def projects(host: Host, out: Output) -> None:
    """List and register outside folders that jobs may read."""
    found = await host.sources.projects()
    rows = [
        (each["name"], each["folder"], ", ".join(each["jobs"]), (each["problem"] or "", "red"))
        for each in found
    ]
    empty = "No projects. `vault-runner projects add NAME FOLDER` registers one."
    out.table(found, ("Project", "Folder", "Jobs", "Problem"), rows, empty)


@projects.command()
@click.argument("name")
@click.argument("folder", type=click.Path(readable=False))
@host_command
async def add(host: Host, out: Output, name: str, folder: str) -> None:
    """Register a folder, or say where it has moved to."""
    full = folder if folder.startswith("~") else os.path.abspath(folder)
    project = await host.sources.save_project(name, full)
    out.result(project, f'A job with "{project["name"]}" in its `projects` may read {full}.')


@projects.command()
@click.argument("name")
@host_command
async def delete(host: Host, out: Output, name: str) -> None:
    """Remove a project from the settings. Its folder is not touched."""
    await host.sources.delete_project(name)
    out.result({"deleted": name}, f'Removed project "{name}".')
