"""Runs that suggest the folders and values that a test gives them, as a form would."""

from unittest.mock import patch

from vault_runner.vault.changes.actions import Candidate, Suggestion
from vault_runner.vault.changes.staging import Staging


def _ranked(values):
    return tuple(Candidate(value, f"like the notes of {value}") for value in values)


def folder(path, *candidates, is_sure=True):
    ranked = _ranked(candidates)
    return path, Suggestion("", candidates[:1], ranked, ranked[0].reason, is_sure)


def value(path, name, *candidates, is_sure=True, example=None):
    ranked = _ranked(candidates)
    return path, Suggestion(name, candidates[:1], ranked, "", is_sure, example=example)


def tags(path, *candidates, proposed=1, is_sure=True):
    return path, Suggestion("tags", candidates[:proposed], _ranked(candidates), "", is_sure, True)


def suggesting(*suggestions):
    """While this is entered, a run stages them when it first looks at what it has staged."""
    staged, left = Staging.staged, list(suggestions)

    def with_suggestions(staging):
        while left:
            path, suggestion = left.pop(0)
            branch = staging.branch(path)
            branch.suggest(path, suggestion)
            staging.adopt(branch)
        return staged(staging)

    return patch.object(Staging, "staged", with_suggestions)


async def run_suggesting(host, model, *suggestions):
    model.script("Done.")
    with suggesting(*suggestions):
        return await host.run_job("brief")
