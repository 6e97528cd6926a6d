"""Making sure that a service, which does not get the shell's environment, will find its keys."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import agent_setup
from vault_runner.errors import Invalid, Refused
from vault_runner.host.plugin_list import InstalledPlugins
from vault_runner.host.service.env_file import read_variables, write_variables
from vault_runner.host.token import VARIABLE as TOKEN_VARIABLE
from vault_runner.settings.secrets import place_of, read_secret, save_to_keyring
from vault_runner.settings.settings import Settings

KeyPlace = Literal["keyring", "file"]
_IN_KEYRING = (
    "The service reads secrets from the keyring, which opens only once you log in. To run before "
    "that, install with `--keys file`, and give each channel a `urlEnv`."
)


class KeysOnlyInShell(Refused):
    """Some keys are only in this shell's environment. Install again with a place for them."""


class Key(NamedTuple):
    owner: str
    variable: str | None
    account: str | None
    """Its keyring account, or None if only the environment can hold it."""
    needed: bool = False


def keys_of(settings: Settings) -> Iterator[Key]:
    """Every secret that the settings refer to, and the access token if its variable is set."""
    for agent in (None, *settings.agents):
        with suppress(RunFailed):
            is_used = any(
                job.enabled and (job.agent_name and job.agent_name.casefold()) == agent
                for job in settings.jobs.values()
            )
            for place, ref in enumerate(agent_setup(settings, agent).models):
                at = ref.endpoint
                needed = at.needs_key and is_used and place == 0
                yield Key(f'provider "{at.id}"', at.key_variable, at.key_account, needed)
    for kind in InstalledPlugins().kinds_in_use(settings.options):
        with suppress(Invalid):
            for entry in kind.entries_in(settings):
                if entry.connection and entry.enabled:
                    for variable, account in kind.secret_sources(entry.connection):
                        yield Key(kind.subject(entry.name), variable, account)
    if os.environ.get(TOKEN_VARIABLE):
        yield Key("the access token", TOKEN_VARIABLE, None)


def provide_keys(settings: Settings, file: Path, place: KeyPlace | None) -> list[str]:
    """Copy the shell's keys to `place`, or refuse if one would be missing. Returns warnings."""
    in_file = read_variables(file)
    variables, warnings = dict(in_file), []
    to_store: dict[Key, str] = {}
    for key in dict.fromkeys(keys_of(settings)):
        variable = key.variable or ""
        kept = in_file.get(variable) or (key.account and read_secret(key.account))
        value = os.environ.get(variable, "").strip() or kept
        if value and (value != kept or (place == "file" and variable)):
            to_store[key] = value
        elif value and variable not in in_file and place_of(key.account or "").source != "file":
            warnings.append(_IN_KEYRING)
        elif not value and key.needed:
            raise Refused(
                f"The service would find no key for {key.owner}. Save one with "
                f"`vault-runner keys set`, or set {variable} and install again."
            )
        elif not value and variable:
            warnings.append(f"The service will not find {variable}, for {key.owner}.")
    if to_store and place is None:
        names = ", ".join(dict.fromkeys(str(key.variable) for key in to_store))
        raise KeysOnlyInShell(
            f"The service would not see {names}: it does not get this shell's environment. Add "
            f"`--keys keyring`, or `--keys file` for the owner-only file {file}."
        )
    for key, value in to_store.items():
        if place == "keyring" and key.account:
            if not save_to_keyring(key.account, value):
                raise Refused("No keyring can be opened here. Use `--keys file`.")
            variables.pop(str(key.variable), None)  # it would hide the keyring's
            warnings.append(_IN_KEYRING)
        else:
            variables[str(key.variable)] = value
    if variables != in_file:
        write_variables(file, variables)
    return list(dict.fromkeys(warnings))
