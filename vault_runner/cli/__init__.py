"""The command line: parse, call the host, print."""

from pkgutil import resolve_name
from typing import Any

import click

from vault_runner.cli.command import shared_options
from vault_runner.process import pipe_as_utf8

# A command's module is imported only when it is asked for.
_SECTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "Set up": {
        "setup": ("init", "doctor", "take-over", "completion"),
        "demo": ("demo",),
        "curtis": ("import",),
    },
    "Run the schedule": {
        "serve": ("serve", "open", "mcp"),
        "service": ("service",),
        "run": ("tick", "run", "stop", "agent", "signal"),
    },
    "Jobs": {
        "jobs": ("jobs", "show", "add", "edit", "pause", "resume", "delete"),
        "recipes": ("recipes",),
        "memory": ("memory",),
        "talk": ("new", "tell", "fix"),
    },
    "What happened": {
        "history": ("runs", "history", "log", "costs", "search"),
        "approvals": ("approvals", "approve", "deny", "revoke", "undo"),
    },
    "Settings": {
        "agents": ("agents",),
        "providers": ("providers", "keys"),
        "consent": ("consent",),
        "config": ("config", "private", "plugins"),
    },
}
# Plugins make these. They are named here so that `--help` need not import any.
_CONNECTIONS = {
    "channels": "Where notices go.",
    "telegram": "Approve, answer and run jobs from your phone.",
    "calendars": "Calendars that runs can read.",
    "mcp-servers": "The MCP servers whose tools runs may use.",
    "web": "The web hosts that runs may read.",
    "projects": "Folders outside the vault that jobs may read.",
}
_MODULES = {
    name: module
    for section in _SECTIONS.values()
    for module, names in section.items()
    for name in names
}


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        pipe_as_utf8()
        # On Windows click would expand globs and variables, even in a quoted prompt or pattern.
        options.setdefault("windows_expand_args", False)
        return super().main(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_MODULES, *_CONNECTIONS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            from vault_runner.cli.connections import commands_called

            return commands_called(cmd_name)
        module = resolve_name(f"vault_runner.cli.{_MODULES[cmd_name]}")
        commands = (each for each in vars(module).values() if isinstance(each, click.Command))
        return next(command for command in commands if command.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, modules in _SECTIONS.items():
            commands = [self.get_command(ctx, name) for names in modules.values() for name in names]
            with formatter.section(title):
                formatter.write_dl([(str(c.name), c.get_short_help_str(64)) for c in commands if c])
        with formatter.section("Connections"):
            formatter.write_dl([*_CONNECTIONS.items()])


@click.group(
    "vault-runner", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="vault-runner")
@shared_options
def main(**_: Any) -> None:
    """Scheduled agent runs for an Obsidian vault."""
