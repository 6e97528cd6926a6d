"""The repair that needs no model: a note or folder that a job names has another name now."""

import posixpath
import re
from typing import Any, NamedTuple

from vault_runner.host.jobs.check_vault import Concern, VaultLookup
from vault_runner.host.runtime import Runtime
from vault_runner.settings.edits import SavedJson, saved_job
from vault_runner.settings.jobs import Job
from vault_runner.vault.paths import path_key

_PLACES = ("path", "folder", "template", "watch", "promptFile")
_NESTED = ("steps", "then", "arguments", "forEach", "schedule")


class Renamed(NamedTuple):
    explanation: str
    patch: SavedJson


def follow_renames(runtime: Runtime, job: Job, concerns: list[Concern]) -> Renamed | None:
    """It goes by the vault's history, or else by the nearest name. Blocks."""
    if not (missing := dict.fromkeys(_marked(job, each) for each in concerns if each.missing)):
        return None
    lookup, moves = VaultLookup(runtime), runtime.services.index.history.renamed()
    saved = after = saved_job(runtime.services.settings, job.id)
    said = []
    for name in missing:
        old, is_folder = name.removesuffix("/"), name.endswith("/")
        known = _new_folder(old, moves, lookup) if is_folder else _new_file(old, moves, lookup)
        new = known or (lookup.nearest_folder(old) if is_folder else _namesake(old, lookup))
        # A job that names an excluded note may read it, so only the user may name one.
        if new and not lookup.privacy.labels_from(f"{new}/-.md" if is_folder else new):
            new = new if is_folder or old.lower().endswith(".md") else new.removesuffix(".md")
            if (changed := _with_name(after, "", name, new)) != after:
                after = changed
                nearest = f'There is no "{old}". The nearest name is "{new}".'
                said.append(f'"{old}" is now "{new}".' if known else nearest)
    patch = {key: value for key, value in after.items() if value != saved[key]}
    return Renamed(" ".join(said), patch) if patch else None


def _marked(job: Job, concern: Concern) -> str:
    """What is missing, with a / after it if it is a folder."""
    globs = {"watch": job.watch, "schedule.path": [getattr(job.schedule, "path", "")]}
    folder = f"{concern.missing}/"
    return folder if any(folder in glob for glob in globs.get(concern.key, ())) else concern.missing


def _is_called(path: str, name: str) -> bool:
    return f"/{path_key(path)}".endswith((f"/{path_key(name)}", f"/{path_key(name)}.md"))


def _new_file(name: str, moves: list[tuple[str, str]], lookup: VaultLookup) -> str | None:
    found = {now for was, now in moves if _is_called(was, name) and lookup.exists(now)}
    return found.pop() if len(found) == 1 else None


def _namesake(name: str, lookup: VaultLookup) -> str | None:
    found = [path for path in lookup.paths if _is_called(path, posixpath.basename(name))]
    return found[0] if len(found) == 1 else None


def _new_folder(folder: str, moves: list[tuple[str, str]], lookup: VaultLookup) -> str | None:
    """It was renamed if all that left it last went to one place, and kept their paths inside it."""
    found, depth = set(), folder.count("/") + 1
    for was, now in dict(moves).items():
        if path_key(was).startswith(f"{path_key(folder)}/"):
            inside = was.split("/", depth)[-1]
            found.add(now.removesuffix(f"/{inside}") if now.endswith(f"/{inside}") else "")
    new = found.pop() if len(found) == 1 else ""
    return new if new and lookup.exists(new) else None


def _with_name(value: Any, key: str, old: str, new: str) -> Any:
    if isinstance(value, dict) and key in ("", *_NESTED):
        return {name: _with_name(each, name, old, new) for name, each in value.items()}
    if isinstance(value, list):
        return [_with_name(each, key, old, new) for each in value]
    if not isinstance(value, str) or key not in ("prompt", *_PLACES):
        return value
    name = re.escape(old.removesuffix("/"))
    if old.endswith("/"):
        as_path = rf"^/?{name}(?=/|$)" if key == "folder" else rf"^/?{name}(?=/)"
        return value if key == "prompt" else re.sub(as_path, lambda _: new, value)
    as_path = "" if key in ("prompt", "folder") else rf"|^/?{name}$"
    return re.sub(rf"(?<=\[\[){name}(?=[#|\]]){as_path}", lambda _: new, value)
