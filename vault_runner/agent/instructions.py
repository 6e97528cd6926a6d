"""The notes that steer a run: prompt files, skills, AGENTS.md and memory."""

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
from vault_runner.vault.templates.locations import template_paths
from vault_runner.vault.vault import Vault

AGENTS_FILE = "AGENTS.md"
_LOOP_FILES = ("AI/loop.md", "loop.md")
_BULLET = re.compile(r"^[ \t]*[-*+][ \t](.+)$", re.M)
# A slash and one word standing alone: not and/or, /usr/bin, /notes.md or part of a URL.
_SKILL = re.compile(r"""(?<![^\s("'])/([^\W\d_][\w-]*)(?=[.,;:!?)"']*(?:\s|$))""")


def steering_paths(settings: Settings, vault: Vault) -> tuple[str, ...]:
    """The files and folders that steer later runs, which change only with approval."""
    options = settings.options
    files = (options.memory_file, AGENTS_FILE, *_LOOP_FILES, *settings.prompt_files)
    notes = (file if is_note(file) else f"{file}.md" for file in files)
    return (options.skills_folder, *notes, *files, *template_paths(vault))


def task_of(vault: Vault, job: Job) -> str:
    """The text of the job's prompt file, if it has one, followed by its prompt."""
    if not job.prompt_file:
        return job.prompt
    names = _prompt_names(job)
    for name in names:
        with suppress(NotFound):
            if text := body_of(vault.read_text(vault.locate_note(name))).strip():
                return f"{text}\n\n{job.prompt}".strip()
            raise RunFailed(f'The prompt file "{name}" is empty.', "Write the task in it.")
    raise RunFailed(
        f"The prompt file {' or '.join(map(repr, names))} is missing.",
        "Create it, or correct the job's `promptFile`.",
    )


def prompt_file_of(vault: Vault, job: Job) -> list[str]:
    """The note that `task_of` reads, if there is one."""
    paths = map(vault.locate_note, _prompt_names(job))
    return [path for path in paths if (vault.root / path).is_file()][:1]


def _prompt_names(job: Job) -> tuple[str, ...]:
    if isinstance(job.prompt_file, str):
        return (job.prompt_file,)
    return _LOOP_FILES if job.prompt_file else ()


def read_conventions(vault: Vault) -> str:
    try:
        return body_of(vault.read_text(vault.locate(AGENTS_FILE))).strip()
    except NotFound:
        return ""


def read_memory(vault: Vault, options: Options) -> list[str]:
    try:
        text = body_of(vault.read_text(vault.locate_note(options.memory_file)))
    except NotFound:
        return []
    masked = mask_code(text)
    bullets = (text[slice(*bullet.span(1))] for bullet in _BULLET.finditer(masked))
    return [fact for bullet in bullets if (fact := bullet.partition("<!--")[0].strip())]


def skills_named(task: str) -> list[str]:
    """Skills are notes of instructions, which a task calls up as /name."""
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
