"""Commands for MCP, both ways: the servers that runs use, and the vault as a server."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vault_runner.cli.command import CliContext, GivenPath, host_command, local_command
from vault_runner.cli.consent import ask_consent
from vault_runner.cli.output import Output
from vault_runner.cli.patches import pair, patch_of, set_option
from vault_runner.cli.providers import kept_in, read_secret
from vault_runner.errors import Invalid

if TYPE_CHECKING:
    from vault_runner.host.host import Host
    from vault_runner.host.operations.mcp_servers import McpServerView

_COLOURS = {"ready": "green", "off": None, "needs_consent": "yellow"}


@click.command()
@local_command
async def mcp(cli: CliContext) -> None:
    """Serve the vault to an MCP client, on stdio."""
    # From here to the exit, whatever is printed, even by a plugin, goes to standard error.
    protocol = os.dup(1)
    os.dup2(2, 1)
    from vault_runner.web.mcp.protocol import serve_stdio

    async with cli.open() as host:
        await serve_stdio(host, protocol)


def _report(out: Output, server: McpServerView, line: str) -> None:
    out.result(server, line)
    if server["problem"]:
        out.warn(server["problem"])


@click.group("mcp-servers", invoke_without_command=True)
@host_command
async def mcp_servers(host: Host, out: Output) -> None:
    """List and manage the MCP servers that jobs use."""
    found = await host.mcp_servers.list()
    rows = [
        (
            each["name"],
            (each["state"].replace("_", " "), _COLOURS.get(each["state"], "red")),
            each["definition"],
        )
        for each in found
    ]
    empty = "No servers. `vault-runner mcp-servers add` adds one."
    out.table(found, ("Server", "State", "Definition"), rows, empty)
    for each in found:
        if each["problem"]:
            out.text(each["problem"], "yellow")


def _header(line: str) -> tuple[str, str]:
    name, colon, value = line.partition(":")
    return (name.strip(), value.strip()) if colon and "=" not in name else pair(line)


@mcp_servers.command()
@click.argument("name")
@click.argument("command", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--env", multiple=True, metavar="NAME=VALUE", help="A secret is '${VARIABLE}'.")
@click.option(
    "--cwd",
    type=GivenPath(path_type=Path, resolve_path=True),
    help="Where the command starts, if not in your home folder.",
)
@click.option("--url", help="A Streamable HTTP address, instead of a command.")
@click.option("--header", multiple=True, metavar="NAME=VALUE", help="Or 'Name: value'.")
@click.option("--timeout", type=float, metavar="SECONDS", help="For one call, if not 60.")
@host_command
async def add(
    host: Host,
    out: Output,
    name: str,
    command: tuple[str, ...],
    env: tuple[str, ...],
    cwd: Path | None,
    url: str | None,
    header: tuple[str, ...],
    timeout: float | None,
) -> None:
    """Add a server, with your consent on this machine."""
    given = {
        "name": name,
        "command": command[0] if command else None,
        "args": command[1:],
        "env": dict(map(pair, env)) or None,
        "cwd": cwd and str(cwd),
        "url": url,
        "headers": dict(map(_header, header)) or None,
        "timeoutSeconds": timeout,
    }
    added = await host.mcp_servers.add(patch_of(given))
    server = await host.mcp_servers.consent(name, added["fingerprint"])
    _report(out, server, f'Added "{name}". `vault-runner mcp-servers test "{name}"` tries it.')


@mcp_servers.command()
@click.argument("name")
@set_option
@host_command
async def edit(host: Host, out: Output, name: str, assignments: tuple[str, ...]) -> None:
    """Change a server. A changed command needs consent again."""
    _report(out, await host.mcp_servers.change(name, patch_of({}, assignments)), f'Saved "{name}".')


@mcp_servers.command()
@click.argument("name")
@host_command
async def on(host: Host, out: Output, name: str) -> None:
    """Switch a server on."""
    _report(out, await host.mcp_servers.change(name, {"enabled": True}), f'"{name}" is on.')


@mcp_servers.command()
@click.argument("name")
@host_command
async def off(host: Host, out: Output, name: str) -> None:
    """Switch a server off."""
    _report(out, await host.mcp_servers.change(name, {"enabled": False}), f'"{name}" is off.')


@mcp_servers.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask.")
@host_command
async def consent(host: Host, out: Output, name: str, yes: bool) -> None:
    """Review a server's definition, and allow it on this machine."""
    shown = await host.mcp_servers.get(name)
    if shown["state"] == "invalid":
        raise Invalid(str(shown["problem"]))
    does = "Run this as you" if shown["transport"] == "stdio" else "Connect to this"
    ask_consent(out, shown["definition"], f"{does}, whenever a run uses it?", yes)
    server = await host.mcp_servers.consent(name, shown["fingerprint"])
    _report(out, server, f'"{name}" is allowed on this machine, until its definition changes.')


@mcp_servers.command()
@click.argument("variable")
@click.option("--delete", is_flag=True, help="Remove it instead.")
@host_command
async def secret(host: Host, out: Output, variable: str, delete: bool) -> None:
    """Save the secret that a ${VARIABLE} stands for, typed or piped in."""
    if delete:
        await host.mcp_servers.delete_secret(variable)
        return out.result({"deleted": variable}, f"{variable} is removed.")
    await host.mcp_servers.set_secret(variable, read_secret(out, variable))
    kept = await host.mcp_servers.secret(variable)
    return out.result({"saved": variable}, f"{variable} {kept_in(kept['source'], kept['file'])}")


@mcp_servers.command("test")
@click.argument("name")
@host_command
async def try_server(host: Host, out: Output, name: str) -> None:
    """Connect to a server and list its tools."""
    tools = await host.mcp_servers.test(name)
    rows = [
        (
            each["name"],
            ("needs approval", "yellow") if each["needs_approval"] else "read-only",
            each["description"].strip().partition("\n")[0],
        )
        for each in tools
    ]
    out.table(tools, ("Tool", "Calls", "Description"), rows, "It answers, and has no tools.")


@mcp_servers.command()
@click.argument("name")
@host_command
async def delete(host: Host, out: Output, name: str) -> None:
    """Remove a server from the settings."""
    await host.mcp_servers.delete(name)
    out.result({"deleted": name}, f'Removed "{name}".')
