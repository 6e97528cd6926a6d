"""Commands that have the operating system keep a host running."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vault_runner.cli.command import CliContext, local_command
from vault_runner.cli.output import Output
from vault_runner.cli.patches import pair
from vault_runner.errors import Invalid

if TYPE_CHECKING:
    from vault_runner.host.service import KeyPlace, ServiceView

_KEY_PLACES: click.Choice[KeyPlace] = click.Choice(["keyring", "file"])


def _show(out: Output, view: ServiceView, *lines: str) -> None:
    out.result(view, *lines)
    for advice in view["advice"]:
        out.text(advice, "yellow")


@click.group()
def service() -> None:
    """Keep a host running, under systemd, launchd or Task Scheduler."""


@service.command()
@click.option("--port", type=click.IntRange(0, 65535), help="For the page and the API.")
@click.option(
    "--keys", type=_KEY_PLACES, help="Where to keep the keys that are only in this shell."
)
@click.option("--print", "only_print", is_flag=True, help="Print the definition. Install nothing.")
@click.option(
    "--platform",
    type=click.Choice(["systemd", "launchd", "windows"]),
    help="With --print: another platform's definition.",
)
@local_command
async def install(
    cli: CliContext,
    port: int | None,
    keys: KeyPlace | None,
    only_print: bool,
    platform: str | None,
) -> None:
    """Install the vault's service, or replace it, and start it."""
    from vault_runner.host.service import KeysOnlyInShell

    out = cli.out
    async with cli.open() as host:
        if only_print:
            definition = host.service.definition(platform, port)
            return out.result({"definition": definition}, definition.rstrip("\n"))
        if platform not in (None, own := host.service.platform):
            raise Invalid(f"This machine uses {own}. Add --print to see what {platform} would get.")
        try:
            view = await host.service.install(port, keys)
        except KeysOnlyInShell as error:
            if out.as_json or not sys.stdin.isatty():
                raise
            out.warn(str(error))
            with out.asking():
                place = click.prompt("Keep them in", type=_KEY_PLACES)
            view = await host.service.install(port, place)
    return _show(out, view, f"Installed {view['file']}.", "`vault-runner open` opens its page.")


@service.command()
@local_command
async def status(cli: CliContext) -> int:
    """Say whether the service is installed and a host is serving. Exits 1 if not."""
    async with cli.open() as host:
        view = await host.service.status()
    serving = "A host is serving." if view["serving"] else "No host is serving."
    _show(cli.out, view, f"{view['name']}: {view['state']}. {serving}", f"Log: {view['log']}")
    return int(not (view["installed"] and view["serving"]))


@service.command()
@local_command
async def uninstall(cli: CliContext) -> None:
    """Stop the service and remove it. Jobs, notes and the ledger stay."""
    async with cli.open() as host:
        view = await host.service.uninstall()
    _show(cli.out, view, f"Removed {view['name']}.")


@service.command("exec")
@click.option("--env-file", required=True, metavar="FILE", help="NAME=value lines. May be absent.")
@click.option("--env", "pairs", multiple=True, metavar="NAME=VALUE", help="One more variable.")
@click.option("--escaped", is_flag=True, hidden=True)
@click.argument("command", nargs=-1, required=True)
@click.pass_context
def exec_(
    context: click.Context,
    env_file: str,
    pairs: tuple[str, ...],
    escaped: bool,
    command: tuple[str, ...],
) -> None:
    """Run a vault-runner command, given after --, with the variables in a file."""
    from vault_runner.host.service.env_file import read_variables
    from vault_runner.host.service.windows import unescaped
    from vault_runner.host.state_paths import current_place

    if sys.stdout is None:  # under pythonw
        sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    text = unescaped if escaped else str
    try:
        os.environ |= dict(pair(text(each)) for each in pairs) | read_variables(
            Path(text(env_file))
        )
    except (Invalid, OSError) as error:
        raise click.UsageError(str(error)) from error
    words = [text(word) for word in command]
    if "--vault" in words[:-1] and (place := current_place(Path(text(env_file)).parent)):
        words[words.index("--vault") + 1] = str(place)  # it may have moved since the install
    context.find_root().command.main(words, "vault-runner")
