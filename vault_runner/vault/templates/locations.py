"""Where a vault's templates are, by the settings of the plugins that use them."""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from vault_runner.errors import Invalid, VaultRunnerError
from vault_runner.vault.paths import is_inside, is_note
from vault_runner.vault.periodic.periods import Period
from vault_runner.vault.periodic.settings import ADJECTIVES, period_settings
from vault_runner.vault.plugin_settings import Saved, plugin_settings, read_settings, vault_path
from vault_runner.vault.vault import Vault

TEMPLATER_MODES = ("none", "folder", "regex")
_TEMPLATER = "templater-obsidian"


def template_paths(vault: Vault) -> tuple[str, ...]:
    """The template folders, and each note that a setting names as a template.

    A settings file that cannot be read is passed over here. The tool that needs it reports it.
    """
    sources: list[Callable[[Vault], list[str]]] = [_core_folder, _unique_note, _daily, _templater]
    sources += [partial(_periodic, period) for period in ADJECTIVES]
    paths = []
    for source in sources:
        with suppress(VaultRunnerError):
            paths += source(vault)
    return tuple(dict.fromkeys(filter(None, paths)))


def templates_in(vault: Vault) -> list[str]:
    """Every template that exists."""
    found = set()
    for path in template_paths(vault):
        with suppress(Invalid):
            located = vault.locate(path)
            found |= {located} if (vault.root / located).is_file() else set()
            found |= {entry.path for entry in vault.walk(located)}
    return sorted(filter(is_note, found))


def templater_default(vault: Vault, note: str) -> str:
    """The template that Templater gives a new, empty note at this path, or ""."""
    saved = plugin_settings(vault, _TEMPLATER)
    ignored = (rule.path("folder") for rule in saved.parts("ignore_folders_on_creation"))
    if note.startswith(tuple(filter(None, ignored))) or is_inside(note, template_paths(vault)):
        return ""
    if (mode := _templater_mode(saved)) == "folder":
        rules = [rule for rule in saved.parts("folder_templates") if rule.path("template")]
        above = [
            rule
            for rule in rules
            if rule.text("folder") and is_inside(posixpath.dirname(note), [rule.path("folder")])
        ]
        return max(above, key=lambda r: len(r.path("folder"))).path("template") if above else ""
    for rule in saved.parts("file_templates") if mode == "regex" else ():
        with suppress(re.error):
            # JavaScript names a group without the P.
            if re.search(re.sub(r"\(\?<(?=\w)", "(?P<", rule.text("regex")), note):
                return rule.path("template")
    return ""


def _templater_mode(saved: Saved) -> str:
    """Since 2.21 its main switch is kept on each device, so a mode that is chosen counts as on."""
    mode = saved.text("trigger_on_file_creation_mode")
    if "data_version" not in saved.values:
        if not saved.flag("trigger_on_file_creation", bool(mode)):
            return "none"
        if saved.flag("enable_folder_templates", not mode):
            return "folder"
        if saved.flag("enable_file_templates"):
            return "regex"
    if mode and mode not in TEMPLATER_MODES:
        raise Invalid(
            f'Templater chooses a new note\'s template by "{mode[:40]}", which is not understood. '
            "Name the template in Daily notes or Periodic Notes, or upgrade Vault Runner."
        )
    return mode or "none"


def _core_folder(vault: Vault) -> list[str]:
    return [read_settings(vault, "templates.json").path("folder")]


def _unique_note(vault: Vault) -> list[str]:
    return _notes(read_settings(vault, "zk-prefixer.json").path("template"))


def _daily(vault: Vault) -> list[str]:
    return _notes(read_settings(vault, "daily-notes.json").path("template"))


def _periodic(period: Period, vault: Vault) -> list[str]:
    settings = period_settings(vault, period)
    return _notes(settings.template) if settings else []


def _templater(vault: Vault) -> list[str]:
    saved = plugin_settings(vault, _TEMPLATER)
    lists = ("folder_templates", "file_templates", "startup_templates", "enabled_templates_hotkeys")
    named = [rule.path("template") for key in lists for rule in saved.parts(key)]
    named += [name for key in lists for name in saved.texts(key)]
    return [saved.path("templates_folder"), *_notes(*map(vault_path, named))]


def _notes(*names: str) -> list[str]:
    return [name if is_note(name) else f"{name}.md" for name in names if name]
