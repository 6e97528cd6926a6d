"""The JOB argument, which the shell completes from data.json."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from vault_runner.errors import VaultRunnerError


def _job_ids(context: click.Context, _: click.Parameter, begun: str) -> list[str]:
    from vault_runner.host.places import find_vault
    from vault_runner.settings.settings import read_settings
    from vault_runner.settings.store import parse_json_object, settings_file

    given = context.meta.get("vault_runner.options", {})
    named, config_dir = (
        given.get("vault") or os.environ.get("VAULT_RUNNER_VAULT"),
        given.get("config_dir", ".obsidian"),
    )
    with suppress(VaultRunnerError, OSError):
        file = settings_file(find_vault(Path(named) if named else None, config_dir) / config_dir)
        ids = read_settings(parse_json_object(file.read_bytes(), file.name)).entries
        return [id for id in ids if id.startswith(begun)]
    return []


job_argument = partial(click.argument, "job", shell_complete=_job_ids)
