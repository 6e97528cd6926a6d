"""The JOB argument, which the shell completes from data.json."""

from contextlib import suppress
from functools import partial

import click

from vault_runner.cli.command import CliContext
from vault_runner.errors import VaultRunnerError


def _job_ids(context: click.Context, _: click.Parameter, begun: str) -> list[str]:
    from vault_runner.host.state_paths import find_vault
    from vault_runner.settings.settings import read_settings
    from vault_runner.settings.store import parse_json_object, settings_file

    cli = CliContext.of(context)
    with suppress(VaultRunnerError, OSError):
        file = settings_file(find_vault(cli.vault, cli.config_dir) / cli.config_dir)
        ids = read_settings(parse_json_object(file.read_bytes(), file.name)).entries
        return [id for id in ids if id.startswith(begun)]
    return []


job_argument = partial(click.argument, "job", shell_complete=_job_ids)
