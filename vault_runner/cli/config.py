"""Commands for the vault's own settings, and for plugins."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import click

from vault_runner.cli.command import host_command
from vault_runner.cli.output import Output
from vault_runner.cli.patches import patch_of
from vault_runner.errors import NotFound

if TYPE_CHECKING:
    from vault_runner.host.host import Host
    from vault_runner.host.operations.config import PluginView


@click.group(invoke_without_command=True)
@host_command
async def config(host: Host, out: Output) -> None:
    """Show and change the vault's settings."""
    settings = await host.config.get()
    rows = [(key, json.dumps(value, ensure_ascii=False)) for key, value in settings.items()]
    out.table(settings, ("Key", "Value"), rows, "")


@config.command("set")
@click.argument("key")
@click.argument("value")
@host_command
async def set_value(host: Host, out: Output, key: str, value: str) -> None:
    """Set a key, such as budget.dailyUsd. The value null restores its default."""
    out.result(await host.config.change(patch_of({}, [f"{key}={value}"])), f"Set {key}.")
    for problem in (await host.config.status())["problems"]:
        out.warn(problem)


@click.command()
@click.option("--add", multiple=True, metavar="ENTRY", help="A folder, a glob, or a '#tag'.")
@click.option("--remove", multiple=True, metavar="ENTRY", help="Take an entry off the list.")
@host_command
async def private(host: Host, out: Output, add: tuple[str, ...], remove: tuple[str, ...]) -> None:
    """Show and change which notes reach only local models."""
    saved = (await host.config.get())["private"]
    if unknown := [entry for entry in remove if entry not in saved]:
        raise NotFound(f'"{unknown[0]}" is not in `private`. It has: {", ".join(saved) or "none"}.')
    if add or remove:
        entries = [entry for entry in dict.fromkeys([*saved, *add]) if entry not in remove]
        await host.config.change({"private": entries or None})
    found = await host.config.privacy()
    lines = [f"Private: {each['entry']} (files: {each['files']:,})" for each in found["entries"]]
    out.result(
        found,
        *(lines or ["Nothing is private. Add a folder, a glob or a tag with --add."]),
        *(f"Excluded in Obsidian: {each}" for each in found["excluded"]),
        *(f"Quotes private or excluded notes: {path}" for path in found["quoting"]),
        f"Local providers: {', '.join(found['local_providers'])}",
    )
    for problem in found["problems"]:
        out.warn(problem)


def _print_plugins(out: Output, found: list[PluginView]) -> None:
    rows = [
        (
            each["id"],
            "on" if each["enabled"] else "off",
            "built in" if each["built_in"] else "",
            (each["problem"] or "", "red"),
        )
        for each in found
    ]
    out.table(found, ("Plugin", "State", "", ""), rows, "")


@click.group(invoke_without_command=True)
@host_command
async def plugins(host: Host, out: Output) -> None:
    """List plugins, and switch them on and off."""
    _print_plugins(out, await host.config.plugins())


@plugins.command()
@click.argument("id")
@host_command
async def enable(host: Host, out: Output, id: str) -> None:
    """Switch on an installed plugin."""
    _print_plugins(out, await host.config.switch_plugin(id, True))


@plugins.command()
@click.argument("id")
@host_command
async def disable(host: Host, out: Output, id: str) -> None:
    """Switch a plugin off."""
    _print_plugins(out, await host.config.switch_plugin(id, False))
