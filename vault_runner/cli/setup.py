"""Commands that set up a vault and a shell, and say what is wrong."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.shell_completion import get_completion_class

from vault_runner.cli.command import CliContext, GivenPath, host_command, local_command
from vault_runner.cli.output import COLOURS, Output
from vault_runner.cli.recipes import print_suggestions
from vault_runner.cli.shell_completion import job_argument

if TYPE_CHECKING:
    from vault_runner.host.host import Host

_MARKS = {"ok": "✓", "warning": "!", "problem": "✗"}


@click.command()
@click.argument("folder", type=GivenPath(path_type=Path), required=False)
@click.option("--provider", help="A preset such as openai, anthropic, ollama or embedded.")
@click.option("--model")
@local_command
async def init(
    cli: CliContext, folder: Path | None, provider: str | None, model: str | None
) -> None:
    """Set up a vault. Nothing runs until you add a job."""
    from vault_runner.host.operations.setup import make_vault

    cli.vault = make_vault(folder or cli.vault, cli.config_dir)
    async with cli.open() as host:
        made = await host.setup.init()
        if provider:
            await host.providers.use(provider, model)
        cli.out.text(f"{host.vault.root} is ready.")
        for path in made:
            cli.out.text(f"  Created {path}")
        suggested = await print_suggestions(host, cli.out)
        found = {"vault": str(host.vault.root), "created": made, "suggestions": suggested}
        cli.out.result(found, "Next:", "  vault-runner recipes")
        if not (await host.config.get())["activeProvider"]:
            cli.out.text("  vault-runner providers use PROVIDER MODEL")
        cli.out.text("  vault-runner serve")


@click.command()
@job_argument(required=False)
@host_command
async def doctor(host: Host, out: Output, job: str | None) -> int:
    """Say what is wrong, and why a job did not fire."""
    findings = await host.doctor.examine(job)
    out.result(findings)
    for finding in findings:
        out.text(f"{_MARKS[finding['level']]} {finding['message']}", COLOURS[finding["level"]])
    return int(any(finding["level"] == "problem" for finding in findings))


@click.command("take-over")
@host_command
async def take_over(host: Host, out: Output) -> None:
    """Run this vault's schedule on this machine."""
    status = await host.config.take_over()
    out.result(
        status,
        f'The schedule now runs on "{status["machine"]}".',
        "Another machine stops once data.json has synced to it.",
    )


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    \b
    eval "$(vault-runner completion bash)"
    """
    script = get_completion_class(shell)
    assert script
    click.echo(
        script(context.find_root().command, {}, "vault-runner", "_VAULT_RUNNER_COMPLETE").source()
    )
