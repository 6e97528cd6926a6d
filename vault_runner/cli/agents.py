"""Commands that manage named agents."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from vault_runner.cli.command import F, host_command
from vault_runner.cli.output import Output
from vault_runner.cli.patches import model_choices, model_flags, model_values, patch_of, set_option

if TYPE_CHECKING:
    from vault_runner.host.host import Host
    from vault_runner.host.operations.agents import AgentView


def _agent_options(function: F) -> F:
    options = (
        click.option("--persona", help="Its system prompt."),
        click.option("--provider"),
        click.option("--model"),
        click.option(
            "--fallback",
            multiple=True,
            metavar="PROVIDER/MODEL",
            help="Takes over when the model is down.",
        ),
        model_flags,
        click.option("--max-turns", type=int),
        click.option("--memory", type=click.Choice(["inherit", "on", "off"])),
        click.option("--tools", metavar="LIST", help="Its ceiling: any of vault,web,mcp, or none."),
        click.option(
            "--remote-invocation/--no-remote-invocation",
            default=None,
            help="Whether jobs and programs may run it.",
        ),
        set_option,
    )
    for option in reversed(options):
        function = option(function)
    return function


def _patch(options: dict[str, Any]) -> dict[str, Any]:
    classes, ceiling = ("vault", "web", "mcp"), None
    if options["tools"] is not None:
        named = set(options["tools"].lower().replace(",", " ").split()) - {"none"}
        if unknown := named.difference(classes):
            raise click.UsageError(
                f"--tools takes vault, web, mcp or none, not {', '.join(unknown)}."
            )
        ceiling = {name: name in named for name in classes}
    values = {
        "name": options["name"],
        "systemPrompt": options["persona"],
        "providerId": options["provider"],
        "modelId": options["model"],
        "fallbacks": model_choices(options["fallback"]),
        **model_values(options),
        "maxTurns": options["max_turns"],
        "memory": options["memory"],
        "tools": ceiling,
        "remote": options["remote_invocation"],
    }
    return patch_of(values, options["assignments"])


def _report(out: Output, did: str, agent: AgentView) -> None:
    out.result(agent, f'{did} agent "{agent["name"]}".')
    if not agent["remote"]:
        out.text(
            "Its Remote invocation is off, so nothing can run it. --remote-invocation turns it on.",
            "yellow",
        )


@click.group(invoke_without_command=True)
@host_command
async def agents(host: Host, out: Output) -> None:
    """List and manage named agents."""
    found = await host.agents.list()
    rows = [
        (
            agent["name"],
            agent["model"],
            ", ".join(agent["tools"]) or "none",
            ("on", "green") if agent["remote"] else ("off", "yellow"),
            ", ".join(agent["jobs"]),
        )
        for agent in found
    ]
    headers = ("Name", "Model", "Tool ceiling", "Remote invocation", "Jobs")
    out.table(found, headers, rows, "No agents yet. `vault-runner agents add NAME` adds one.")


@agents.command()
@click.argument("name")
@_agent_options
@host_command
async def add(host: Host, out: Output, **options: Any) -> None:
    """Add an agent. It inherits what is not given."""
    _report(out, "Added", await host.agents.add(_patch(options)))


@agents.command()
@click.argument("agent")
@click.option("--name", help="A new name. Its jobs follow.")
@_agent_options
@host_command
async def edit(host: Host, out: Output, agent: str, **options: Any) -> None:
    """Change an agent. Only what is given changes."""
    _report(out, "Changed", await host.agents.change(agent, _patch(options)))


@agents.command()
@click.argument("name")
@host_command
async def delete(host: Host, out: Output, name: str) -> None:
    """Delete an agent that runs no job."""
    await host.agents.delete(name)
    out.result({"deleted": name}, f'Deleted agent "{name}".')
