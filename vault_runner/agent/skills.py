"""Skills: notes of reusable instructions that a prompt calls up as /name."""

import re

from vault_runner.errors import Invalid
from vault_runner.settings.options import Options
from vault_runner.vault.paths import is_note, path_key
from vault_runner.vault.syntax.markdown import mask_code
from vault_runner.vault.vault import Vault

# A slash and one word standing alone: not and/or, /usr/bin, /notes.md or part of a URL.
_SKILL = re.compile(r"""(?<![^\s("'])/([^\W\d_][\w-]*)(?=[.,;:!?)"']*(?:\s|$))""")


def skills_named(task: str) -> list[str]:
    return list(dict.fromkeys(_SKILL.findall(mask_code(task)))) if "/" in task else []


def find_skills(vault: Vault, options: Options) -> dict[str, str]:
    """Each skill's path, by its name without case. NAME/SKILL.md wins over NAME.md."""
    try:
        folder = vault.locate(options.skills_folder)
    except Invalid:
        return {}
    found: dict[str, str] = {}
    for entry in vault.walk(folder):
        match path_key(entry.path[len(folder) + 1 :]).split("/"):
            case [name, "skill.md"]:
                found[name] = entry.path
            case [file] if is_note(file):
                found.setdefault(file[:-3], entry.path)
    return found
