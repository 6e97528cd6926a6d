"""The notes that steer a run: prompt files, memory and skills."""

import re
from contextlib import suppress

from vault_runner.agent.faults import RunFailed
from vault_runner.errors import Invalid, NotFound
from vault_runner.settings.jobs import Job
from vault_runner.settings.options import Options
from vault_runner.settings.settings import Settings
from vault_runner.vault.paths import is_note, path_key
from vault_runner.vault.syntax.markdown import mask_code
from vault_runner.vault.syntax.properties import body_of
from vault_runner.vault.vault import Vault

_LOOP_FILES = ("AI/loop.md", "loop.md")
_BULLET = re.compile(r"^[ \t]*[-*+][ \t](.+)$", re.M)
# A slash and one word standing alone: not and/or, /usr/bin, /notes.md or part of a URL.
_SKILL = re.compile(r"""(?<![^\s("'])/([^\W\d_][\w-]*)(?=[.,;:!?)"']*(?:\s|$))""")


def steering_paths(settings: Settings) -> tuple[str, ...]:
    """The files and folders that steer later runs, which change only with approval."""
    options = settings.options
    files = (options.memory_file, *_LOOP_FILES, *settings.prompt_files)
    return (options.skills_folder, *(f if is_note(f) else f"{f}.md" for f in files), *files)


def task_of(vault: Vault, job: Job) -> str:
    """The text of the job's prompt file, if it has one, followed by its prompt."""
    if not job.prompt_file:
        return job.prompt
    names = _LOOP_FILES if job.prompt_file is True else (job.prompt_file,)
    for name in names:
        with suppress(NotFound):
            if text := body_of(vault.read_text(vault.locate_note(name))).strip():
                return f"{text}\n\n{job.prompt}".strip()
            raise RunFailed(f'The prompt file "{name}" is empty.', "Write the task in it.")
    raise RunFailed(
        f"The prompt file {' or '.join(map(repr, names))} is missing.",
        "Create it, or correct the job's `promptFile`.",
    )


def read_memory(vault: Vault, options: Options) -> list[str]:
    try:
        text = body_of(vault.read_text(vault.locate_note(options.memory_file)))
    except NotFound:
        return []
    masked = mask_code(text)
    bullets = (text[slice(*bullet.span(1))] for bullet in _BULLET.finditer(masked))
    return [fact for bullet in bullets if (fact := bullet.partition("<!--")[0].strip())]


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
