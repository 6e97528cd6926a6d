"""What to tell someone whose vault may travel by Obsidian Sync, which leaves data.json out."""

from vault_runner.errors import VaultRunnerError
from vault_runner.vault.plugin_settings import is_core_on
from vault_runner.vault.vault import Vault

_SWITCHES = (
    'turn on "Installed community plugin list" and "Active community plugin list" in Obsidian\'s '
    "Settings, under Sync, on each machine."
)


def sync_advice(vault: Vault, has_settings: bool) -> str | None:
    """None where Sync is off. Its switches are not kept in the vault, so they cannot be checked."""
    try:
        was_opened = (vault.root / vault.config_dir / "core-plugins.json").exists()
        if not (was_opened and is_core_on(vault, "sync")):
            return None
    except VaultRunnerError:
        return None
    if has_settings:
        return f"For Obsidian Sync to carry the jobs to another machine, {_SWITCHES}"
    return f"If another machine has jobs in this vault, Obsidian Sync left them out: {_SWITCHES}"
