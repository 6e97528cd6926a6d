"""Commands for what data.json may do beyond the vault on this machine."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from vault_runner.cli.command import host_command
from vault_runner.cli.output import Output
from vault_runner.errors import Invalid, Refused

if TYPE_CHECKING:
    from vault_runner.host.host import Host


@click.group(invoke_without_command=True)
@host_command
async def consent(host: Host, out: Output) -> None:
    """List the settings that reach beyond the vault."""
    found = await host.consent.list()
    rows = [
        (
            each["id"],
            ("allowed", "green") if each["allowed"] else ("needs consent", "yellow"),
            each["definition"],
        )
        for each in found
    ]
    empty = "No setting sends to an address, reads outside the vault or starts a command."
    out.table(found, ("Setting", "On this machine", "Definition"), rows, empty)
    if not all(each["allowed"] for each in found):
        out.text("`vault-runner consent give SETTING` allows one.")


@consent.command()
@click.argument("setting")
@click.option("--yes", is_flag=True, help="Do not ask.")
@host_command
async def give(host: Host, out: Output, setting: str, yes: bool) -> None:
    """Review a setting, and allow it on this machine."""
    shown = await host.consent.get(setting)
    out.text(f"{shown['title']} {shown['does']}.")
    ask_consent(out, shown["definition"], "Allow this on this machine?", yes)
    given = await host.consent.give(shown["id"], shown["fingerprint"])
    out.result(given, f"{given['title']} is allowed on this machine, until its definition changes.")


@consent.command()
@click.argument("setting")
@host_command
async def withdraw(host: Host, out: Output, setting: str) -> None:
    """Stop allowing a setting on this machine."""
    withdrawn = await host.consent.withdraw(setting)
    out.result(withdrawn, f"{withdrawn['title']} is no longer allowed on this machine.")


def ask_consent(out: Output, definition: str, question: str, yes: bool) -> None:
    """Show a definition, and raise unless the user agrees to it."""
    out.text(definition)
    if yes:
        return
    if out.as_json or not sys.stdin.isatty():
        raise Invalid("There is no terminal to ask at. Add --yes to consent.")
    with out.asking():
        if not click.confirm(question):
            raise Refused("No consent was given.")
