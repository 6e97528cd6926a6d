"""The settings that Obsidian and its plugins keep in the vault's config folder."""

import json
from typing import Any

from vault_runner.errors import Invalid, NotFound
from vault_runner.vault.vault import Vault


class Saved:
    """A JSON object that another program wrote. A value of the wrong type counts as not set."""

    def __init__(self, value: object = None) -> None:
        self.values: dict[str, Any] = value if isinstance(value, dict) else {}

    def text(self, key: str) -> str:
        value = self.values.get(key)
        return value.strip() if isinstance(value, str) else ""

    def path(self, key: str) -> str:
        return vault_path(self.text(key))

    def flag(self, key: str, default: bool = False) -> bool:
        value = self.values.get(key)
        return value if isinstance(value, bool) else default

    def part(self, key: str) -> "Saved":
        return Saved(self.values.get(key))

    def parts(self, key: str) -> list["Saved"]:
        return [Saved(item) for item in self._list(key)]

    def texts(self, key: str) -> list[str]:
        return [item for item in self._list(key) if isinstance(item, str)]

    def _list(self, key: str) -> list[object]:
        value = self.values.get(key)
        return value if isinstance(value, list) else []


def read_settings(vault: Vault, file: str) -> Saved:
    """A file of the config folder, such as `app.json`. Empty if there is none."""
    return Saved(_read(vault, file, dict))


def plugin_settings(vault: Vault, plugin: str) -> Saved:
    """A community plugin's settings. Empty if it is switched off."""
    return read_settings(vault, f"plugins/{plugin}/data.json") if is_on(vault, plugin) else Saved()


def is_on(vault: Vault, plugin: str) -> bool:
    """Whether a community plugin is in use. Some people sync its folder and not the list."""
    enabled = _read(vault, "community-plugins.json", list)
    if enabled is None:
        return (vault.root / vault.config_dir / "plugins" / plugin).is_dir()
    return plugin in enabled


def is_core_on(vault: Vault, plugin: str) -> bool:
    """Whether a core plugin that is on by default still is. Older versions keep a list."""
    saved = _read(vault, "core-plugins.json", object)
    return plugin in saved if isinstance(saved, list) else Saved(saved).flag(plugin, True)


def vault_path(text: str) -> str:
    """A path as people type it into a setting, without stray slashes."""
    return "/".join(part for part in text.strip().replace("\\", "/").split("/") if part.strip("."))


def _read(vault: Vault, file: str, kind: type) -> Any:
    path = f"{vault.config_dir}/{file}"
    way_out = "Set those options again in Obsidian."
    try:
        value = json.loads(vault.read_text(path))
    except NotFound:
        return None
    except (ValueError, RecursionError) as error:
        raise Invalid(f'"{path}" is not valid JSON: {error}. {way_out}') from error
    if value is not None and not isinstance(value, kind):
        name = "object" if kind is dict else "list"
        raise Invalid(f'"{path}" does not hold a JSON {name}. {way_out}')
    return value
