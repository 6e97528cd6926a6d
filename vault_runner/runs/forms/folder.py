"""The part of a form that moves a note to a folder."""

import posixpath
from typing import Any

from vault_runner.learning.examples import ROOT
from vault_runner.runs.forms.choices import VaultChoices
from vault_runner.runs.forms.fields import NO_CHOICE, FormField, chosen, listed
from vault_runner.tools.base import Nothing
from vault_runner.vault.changes.actions import Suggestion
from vault_runner.vault.changes.staging import Staging

_MOST_FOLDERS = 8


def folder_field(staging: Staging, path: str, choices: VaultChoices, has_model: bool) -> FormField:
    ranking = choices.rank(staging, path, "", _MOST_FOLDERS)
    offered = [guess.value for guess in ranking.guesses]
    is_asked = has_model and ranking.wants_model and bool(offered)

    def apply(answer: Any) -> str:
        if is_asked:
            pick = ranking.by_model([*filter(None, [chosen(answer, offered, "the folder")])])
        else:
            pick = ranking.by_code(1)
        if not pick.values:
            return "no folder fits, so it stays"
        if pick.values[0] == (posixpath.dirname(path) or ROOT):
            return Nothing("is where it belongs")
        staging.suggest(path, Suggestion("", *pick))
        return f"belongs in {pick.values[0]}" if pick.is_sure else f"unsure: {pick.doubt()}"

    question = f"the folder for notes of that kind, one of {listed([*offered, NO_CHOICE])}"
    schema = {"type": "string", "enum": [*offered, NO_CHOICE]}
    facts = ranking.examples(staging) if is_asked else ""
    return FormField("folder", schema, question, apply, facts, is_asked=is_asked)
