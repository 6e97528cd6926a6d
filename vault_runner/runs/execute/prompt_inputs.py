"""What a run is told: its task, and the notes, skills and data that go with it. Blocking."""

import json
from dataclasses import dataclass

from vault_runner.agent import instructions
from vault_runner.agent.faults import RunFailed
from vault_runner.agent.instructions import find_skills, skills_named
from vault_runner.agent.prompt import VaultInstructions, tagged
from vault_runner.errors import Invalid, VaultRunnerError
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.linked_notes import is_sent_with_prompts, linked_notes
from vault_runner.runs.execute.privacy import is_given, readable
from vault_runner.runs.execute.variables import names_of
from vault_runner.runs.job_state.thread import thread_material
from vault_runner.runs.memory.declined import declined_material
from vault_runner.runs.memory.news import leave_for_next_run, news_in
from vault_runner.runs.memory.sources import EVENT
from vault_runner.settings.problems import misspelt_keys
from vault_runner.tools.read.text import start_of
from vault_runner.vault.paths import path_key
from vault_runner.vault.privacy.rule import EXCLUDED
from vault_runner.vault.syntax.properties import body_of
from vault_runner.vault.vault import Unreadable

_FILE_CHARS = 24_000
_LISTED_PATHS = 1000
_PDFS_AND_IMAGES = 4
_CONVENTIONS_CHARS = 16_000


@dataclass(frozen=True)
class Briefing:
    memory: VaultInstructions
    material: list[str]
    task: str
    """As the user wrote it, with no name filled in."""


def brief(run: ActiveRun, uses_memory: bool, changed: list[str]) -> Briefing:
    """Set the run's task, and gather what goes with it. `changed` are the new watched files."""
    vault, job = run.services.vault, run.request.own_job
    vault.check_present()
    # A job's chat, or its repair, is where the user asks what is wrong with it.
    for folder in () if run.request.is_talk else run.staging.rules.scope:
        if not (vault.root / vault.locate(folder)).exists():
            raise RunFailed(
                f'The project "{folder}" is neither in the vault nor registered under `projects`.',
                "Correct the job's `projects`.",
            )
    for path in instructions.prompt_file_of(vault, job) if job else ():
        _check_instructions(run, path)
    task = instructions.task_of(vault, job) if job else run.request.task or ""
    run.task = names_of(run).prompt(task) if job else task
    for warning in misspelt_keys(job, "In the job"):  # an unattended host's terminal is not read
        run.remark(warning)
    skills = _skills(run)
    material = [*skills, *linked_notes(run, "\n\n".join([run.task, *skills]))]
    if job:
        material += [*thread_material(run, job), *declined_material(run)]
    event = {key: value for key, value in run.request.event.items() if key != "paths"}
    if event:
        material.append(
            tagged("data", json.dumps(event, ensure_ascii=False), about="what started this run")
        )
    if not job or job.for_each is None:
        started = [item.path for item in news_in(run, EVENT)]
        material += _file_material(run, started, "the files that started this run")
        material += _file_material(run, changed, "files changed since the last successful run")
    options = run.settings.options
    facts = instructions.read_memory(vault, options) if uses_memory else []
    facts = facts if facts and _is_shown(run, options.memory_file, "the memory note") else []
    return Briefing(VaultInstructions(_conventions(run), facts), material, task)


def _check_instructions(run: ActiveRun, path: str) -> None:
    """A prompt file or a skill is the job's own text, so it may be excluded. It may be private."""
    labels = run.visibility.privacy.labels(path)
    labels -= {EXCLUDED + path}
    if not run.visibility.allows(labels):
        raise RunFailed(
            f'"{path}" {run.visibility.why_not(labels)}',
            "Move it, or give the job a local provider.",
        )
    run.visibility.take(labels)


def _is_shown(run: ActiveRun, name: str, what: str) -> bool:
    return is_given(run, run.visibility.privacy.labels(run.services.vault.locate_note(name)), what)


def _conventions(run: ActiveRun) -> str:
    """AGENTS.md, for a model that may read the vault."""
    job = run.request.own_job
    if not run.allows("vault") or (job and not job.calls_model):
        return ""
    try:
        text = instructions.read_conventions(run.services.vault)
    except (Invalid, Unreadable) as error:
        run.remark(f"{instructions.AGENTS_FILE} was not used: {error}")
        return ""
    if text and not _is_shown(run, instructions.AGENTS_FILE, instructions.AGENTS_FILE):
        return ""
    if len(text) > _CONVENTIONS_CHARS:
        limit = f"{_CONVENTIONS_CHARS:,} characters"
        run.remark(f"Only the first {limit} of {instructions.AGENTS_FILE} were used.")
    return text[:_CONVENTIONS_CHARS]


def _skills(run: ActiveRun) -> list[str]:
    names = skills_named(run.task)
    known = find_skills(run.services.vault, run.settings.options) if names else {}
    found = []
    for name in names:
        if path := known.get(path_key(name)):
            _check_instructions(run, path)
            found.append(tagged("skill", body_of(run.services.vault.read_text(path)), name=name))
        else:
            run.remark(f"There is no skill /{name} in {run.settings.options.skills_folder}.")
    return found


def _file_material(run: ActiveRun, paths: list[str], about: str) -> list[str]:
    """A list of the files, and the text of as many as fit."""
    if not (paths := readable(run, paths)):
        return []
    if not run.allows("vault"):
        return [tagged("data", f"{len(paths)} files, which you may not read.", about=about)]
    if rest := paths[_LISTED_PATHS:]:
        leave_for_next_run(run, rest)
        run.remark(f"Of {len(paths):,} files, {len(rest):,} are left for the next run.")
    run.visibility.take_mentioned("\n".join(paths), run.visibility.listed)
    handed, room = [tagged("data", "\n".join(paths[:_LISTED_PATHS]), about=about)], _FILE_CHARS
    others = [path for path in paths if is_sent_with_prompts(path)][:_PDFS_AND_IMAGES]
    only_named = dict.fromkeys(paths[:_LISTED_PATHS])
    for path in [*only_named][:50]:
        try:
            located = run.staging.locate(path)
            text = (
                start_of(located, run.context, _FILE_CHARS // 2)
                if path in others
                else run.staging.read_text(located)
            )
        except VaultRunnerError as error:
            if isinstance(error.__cause__, OSError):  # locked, or not downloaded
                run.remark(str(error))
            continue  # it is listed, and read_note will say what is wrong with it
        if len(text) <= room:
            room -= len(text)
            handed.append(tagged("note", text, path=path))
            del only_named[path]
    if only_named and (not run.job or run.job.calls_model):
        more = f" and {len(only_named) - 5:,} more" * (len(only_named) > 5)
        run.remark(f"The prompt had only the name of {', '.join([*only_named][:5])}{more}.")
    return handed
