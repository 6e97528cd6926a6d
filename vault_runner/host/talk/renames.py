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
    """It goes by the vault's history, or else by the only file of the same name. Blocks."""
    if not (missing := dict.fromkeys(each.missing for each in concerns if each.missing)):
        return None
    lookup, moves = VaultLookup(runtime), runtime.services.index.history.renamed()
    saved = after = saved_job(runtime.services.settings, job.id)
    said = []
    for old in missing:
        new = _new_file(old, moves, lookup) or _new_folder(old, moves, lookup)
        # A job that names an excluded note may read it, so only the user may name one.
        if new and not lookup.privacy.labels_from(f"{new}/-") | lookup.privacy.labels_from(new):
            new = new if old.lower().endswith(".md") else new.removesuffix(".md")
            if (changed := _with_name(after, "", old, new)) != after:
                after = changed
                said.append(f'"{old}" is now "{new}".')
    patch = {key: value for key, value in after.items() if value != saved[key]}
    return Renamed(" ".join(said), patch) if patch else None


def _new_file(name: str, moves: list[tuple[str, str]], lookup: VaultLookup) -> str | None:
    def is_called(path: str, name: str) -> bool:
        return f"/{path_key(path)}".endswith((f"/{path_key(name)}", f"/{path_key(name)}.md"))

    found = {now for was, now in moves if is_called(was, name) and lookup.exists(now)}
    found = found or {path for path in lookup.paths if is_called(path, posixpath.basename(name))}
    return found.pop() if len(found) == 1 else None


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
    in_link = rf"(?<=\[\[){re.escape(old)}(?=[#|\]])"
    as_path = rf"|^/?{re.escape(old)}(?=/|$)" if key != "prompt" else ""
    return re.sub(in_link + as_path, lambda _: new, value)
