"""The JOB argument, which the shell completes from data.json."""

from contextlib import suppress
from functools import partial

import click

from vault_runner.cli.door import Door
from vault_runner.errors import VaultRunnerError


def _job_ids(context: click.Context, _: click.Parameter, begun: str) -> list[str]:
    from vault_runner.host.places import find_vault
    from vault_runner.settings.settings import read_settings
    from vault_runner.settings.store import parse_json_object, settings_file

    door = Door.of(context)
    with suppress(VaultRunnerError, OSError):
        file = settings_file(find_vault(door.vault, door.config_dir) / door.config_dir)
        ids = read_settings(parse_json_object(file.read_bytes(), file.name)).entries
        return [id for id in ids if id.startswith(begun)]
    return []


job_argument = partial(click.argument, "job", shell_complete=_job_ids)
