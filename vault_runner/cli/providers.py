"""Commands that manage providers and their keys."""

from __future__ import annotations

import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING

import click

from vault_runner.cli.command import host_command, piped_text
from vault_runner.cli.output import Cell, Output
from vault_runner.cli.patches import model_choices, patch_of
from vault_runner.settings.secrets import where_kept

if TYPE_CHECKING:
    from vault_runner.host.host import Host
    from vault_runner.host.operations.embedded import ModelDownload
    from vault_runner.host.operations.providers import ProviderView


def read_secret(out: Output, label: str) -> str:
    """Read a secret from a hidden prompt or from standard input.

    It is never an argument, which would stay in the shell's history.
    """
    if not sys.stdin.isatty():
        return piped_text()
    with out.asking():
        return str(click.prompt(label, hide_input=True))


def _key(provider: ProviderView) -> Cell:
    if provider["key"]:
        is_variable = provider["key"] == "environment"
        return str(provider["key_variable"] if is_variable else provider["key"]), "green"
    return f"none ({provider['key_variable']})" if provider["key_variable"] else ""


def _address(provider: ProviderView) -> str:
    if program := provider["program"]:
        return program["path"] or f"`{program['command']}` is not installed"
    return provider["url"]


@click.group(invoke_without_command=True)
@host_command
async def providers(host: Host, out: Output) -> None:
    """List and manage model providers."""
    found = await host.providers.list()
    rows = [
        (
            each["id"],
            (each["model"] or "", "green"),
            _key(each),
            _address(each),
            "yes" * each["local"],
        )
        for each in found
    ]
    out.table(found, ("Provider", "Default model", "Key", "Address", "Local"), rows, "")


@providers.command()
@click.argument("id")
@click.option("--off", is_flag=True, help="Take the mark away.")
@host_command
async def local(host: Host, out: Output, id: str, off: bool) -> None:
    """Mark a provider as local, so that it may be sent private notes.

    The mark holds on this machine, until the provider's address changes.
    """
    found = await host.providers.mark_local(id, not off)
    said = "is sent no private notes" if off else "may be sent private notes from this machine"
    out.result(found, f'Provider "{id}" ({_address(found)}) {said}.')


@providers.command()
@click.argument("id")
@click.option("--url", help="An OpenAI-compatible address, usually ending in /v1.")
@click.option("--key-env", metavar="VARIABLE", help="The environment variable that holds its key.")
@click.option(
    "--price",
    type=(str, float, float),
    multiple=True,
    metavar="MODEL IN OUT",
    help="Dollars per million tokens.",
)
@click.option("--tools/--no-tools", default=None, help="Whether its models can call tools.")
@click.option("--images/--no-images", default=None, help="Whether its models take images.")
@click.option(
    "--api",
    type=click.Choice(["chat", "responses", "anthropic"]),
    help="Its protocol: Chat Completions, Responses or Messages.",
)
@click.option("--context-size", type=int, metavar="TOKENS", help="How much its models can take.")
@click.option(
    "--header",
    type=(str, str),
    multiple=True,
    metavar="NAME VALUE",
    help="Sent with every request. Write a secret as ${VARIABLE}.",
)
@host_command
async def add(
    host: Host,
    out: Output,
    id: str,
    url: str | None,
    key_env: str | None,
    price: tuple[tuple[str, float, float], ...],
    tools: bool | None,
    images: bool | None,
    api: str | None,
    context_size: int | None,
    header: tuple[tuple[str, str], ...],
) -> None:
    """Add a provider, or change one."""
    prices = {model: {"input": input, "output": output} for model, input, output in price} or None
    keys = {"baseUrl": url, "apiKeyEnv": key_env, "prices": prices, "tools": tools, "api": api}
    more = {"images": images, "contextSize": context_size, "headers": dict(header) or None}
    saved = await host.providers.save(id, patch_of(keys | more))
    out.result(saved, f'Saved provider "{id}".', *saved["replaced"])
    if saved["withheld"]:
        out.warn(saved["withheld"])


@providers.command()
@click.argument("id")
@click.argument("model", required=False)
@host_command
async def test(host: Host, out: Output, id: str, model: str | None) -> int:
    """Try a provider with one tiny tool-calling turn, and say which part fails."""
    report = await host.providers.test(id, model)
    part = f"Failed at the {report['failed']}. " if report["failed"] else ""
    out.result(report, part + report["message"])
    return int(not report["ok"])


@providers.command()
@host_command
async def download(host: Host, out: Output) -> None:
    """Fetch the embedded model now, instead of in its first run."""
    fetched = await fetch_embedded_model(host, out)
    out.result(fetched, f"{fetched['model']} is {fetched['stage']}.")


async def fetch_embedded_model(host: Host, out: Output) -> ModelDownload:
    with ExitStack() as bar:
        shown, report = None, None

        def progress(stage: str, done: int, total: int) -> None:
            nonlocal shown, report
            if report is None or stage != shown:
                bar.close()
                out.text(f"{stage.title()} the model, once: {total / 1e9:.1f} GB.")
                shown, report = stage, bar.enter_context(out.progress(stage.title(), in_bytes=True))
            report(done, total)

        return await host.embedded.fetch(progress=progress)


@providers.command()
@click.argument("id")
@click.argument("model", required=False)
@click.option(
    "--fallback", multiple=True, metavar="PROVIDER/MODEL", help="Takes over when the model is down."
)
@host_command
async def use(
    host: Host, out: Output, id: str, model: str | None, fallback: tuple[str, ...]
) -> None:
    """Choose the default assistant's provider and model."""
    provider = await host.providers.use(id, model)
    if fallback:
        await host.config.change({"fallbacks": list(model_choices(fallback))})
    out.result(provider, f"The default assistant uses {id}/{provider['model']}.")
    if provider["withheld"]:
        out.warn(provider["withheld"])
    if (program := provider["program"]) and not program["path"]:
        out.warn(f"It is not installed. Run `npm install -g {program['package']}`, and sign in.")
    if provider["needs_key"] and not provider["key"]:
        out.warn(
            f"It has no key. Run `vault-runner keys set {id}`, or set {provider['key_variable']}."
        )


@providers.command()
@click.argument("id")
@host_command
async def models(host: Host, out: Output, id: str) -> None:
    """List a provider's models, which tests its address and key."""
    names = await host.providers.models(id)
    out.result(names, *names)


@providers.command()
@host_command
async def retry(host: Host, out: Output) -> None:
    """After a failover, go back to the first-choice models now."""
    await host.jobs.retry_first_model()
    out.result({}, "The next run tries its first-choice model.")


@providers.command()
@click.argument("id")
@host_command
async def delete(host: Host, out: Output, id: str) -> None:
    """Remove a provider from the settings, with its saved key."""
    await host.providers.delete(id)
    out.result({"deleted": id}, f'Removed provider "{id}".')


@click.group(invoke_without_command=True)
@host_command
async def keys(host: Host, out: Output) -> None:
    """Keep API keys in the OS keyring, or else in an owner-only file."""
    found = [each for each in await host.providers.list() if each["key"]]
    rows = [(each["id"], _key(each)) for each in found]
    out.table(
        found, ("Provider", "Key"), rows, "No keys. `vault-runner keys set PROVIDER` saves one."
    )


@keys.command("set")
@click.argument("provider")
@host_command
async def set_key(host: Host, out: Output, provider: str) -> None:
    """Save a provider's key, typed at a prompt or piped in."""
    saved = await host.providers.set_key(provider, read_secret(out, "Key"))
    out.result(saved, f"The key for {provider} {where_kept(saved['key'], saved['key_file'])}")


@keys.command("delete")
@click.argument("provider")
@host_command
async def delete_key(host: Host, out: Output, provider: str) -> None:
    """Remove a provider's saved key."""
    await host.providers.delete_key(provider)
    out.result({"deleted": provider}, f"The key for {provider} is removed.")
