"""Commands that run the host, and open its page."""

import asyncio
import os
import webbrowser
from functools import partial
from pathlib import Path
from urllib.parse import quote

import click

from vault_runner.cli.command import CliContext, local_command
from vault_runner.errors import Refused


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), help="By default the `port` setting, or a free one."
)
@click.option(
    "--host", "address", metavar="ADDRESS", help="Listen here, instead of on 127.0.0.1 alone."
)
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    help="Another name that it is reached by, such as a proxy's.",
)
@click.option("--unix-socket", type=click.Path(path_type=Path), help="Listen here, and on no port.")
@local_command
async def serve(
    cli: CliContext,
    port: int | None,
    address: str | None,
    names: tuple[str, ...],
    unix_socket: Path | None,
) -> None:
    """Run the schedule, the page and the API until you quit."""
    from vault_runner.host.state_paths import VaultMoved
    from vault_runner.host.token import VARIABLE, access_token
    from vault_runner.runs.ledger import LedgerLost
    from vault_runner.web.listener import on_port, on_unix_socket
    from vault_runner.web.server import serve_http

    if unix_socket and (port is not None or address):
        raise click.UsageError("Give --unix-socket, or --host and --port, but not both.")
    out, address = cli.out, address or "127.0.0.1"
    while True:
        try:
            async with cli.open() as host, host.serving() as serving:
                token = access_token(host.paths)
                on_tcp = on_port(address, port, host.settings.options.port)
                with on_unix_socket(unix_socket) if unix_socket else on_tcp as at:
                    async with serve_http(host, at, token, names):
                        serving.publish(url=at.url)
                        out.say(f"Serving {host.vault.root}. The first check comes in 20 seconds.")
                        if unix_socket:
                            where = f"{VARIABLE}, or else {host.paths.token}"
                            out.result({"url": at.url}, f"API: {at.url} (its token is {where})")
                        else:
                            link = _link(at.url, token)
                            out.result({"url": at.url, "link": link}, f"Page: {link}")
                        if at.warning:
                            out.warn(at.warning)
                        if address not in ("127.0.0.1", "localhost", "::1"):
                            out.warn("HTTP is not encrypted. Use a network that you trust.")
                        await serving.run()
        except LedgerLost as lost:
            out.warn(str(lost))
        except VaultMoved as moved:
            out.warn(str(moved))
            cli.vault = moved.new
        except asyncio.CancelledError:
            return


@click.command("open")
@click.option("--print", "only_print", is_flag=True, help="Print the link, and open no browser.")
@partial(local_command, remote=True)
async def open_page(cli: CliContext, only_print: bool) -> None:
    """Open the serving host's page in a browser, signed in."""
    url, token = _address_and_token(cli)
    if url.startswith("unix:"):
        raise Refused(f"The host is on {url}, which a browser cannot open. Serve it on a --port.")
    link = _link(url, token)
    is_open = not (only_print or cli.out.as_json) and webbrowser.open(link)
    cli.out.result({"url": url, "link": link}, f"Opened {url}" if is_open else link)


def _address_and_token(cli: CliContext) -> tuple[str, str]:
    if cli.remote:
        from vault_runner.web.api.remote_host import address_and_token

        return address_and_token(cli.remote)
    from vault_runner.host.host import Host
    from vault_runner.host.state_paths import serving_host
    from vault_runner.host.token import access_token

    host = Host(cli.vault, cli.config_dir)
    if not (url := (serving_host(host.paths) or {}).get("url")):
        raise Refused(f'No host is serving "{host.vault.name}". Start `vault-runner serve`.')
    return url, access_token(host.paths)


def _link(url: str, token: str) -> str:
    return f"{url}/?token={quote(token, safe='')}"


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
