"""The parts of a form that choose a note's folder, or a property's value, from a known set."""

import posixpath
from collections.abc import Callable
from typing import Any

from vault_runner.agent.faults import RunFailed
from vault_runner.learning.examples import ROOT
from vault_runner.runs.forms.choices import CANDIDATES, Pick, Ranking, VaultChoices
from vault_runner.runs.forms.fields import NO_CHOICE, FormField, chosen, listed
from vault_runner.tools.base import Nothing
from vault_runner.vault.changes.actions import Suggestion
from vault_runner.vault.changes.staging import Staging
from vault_runner.vault.index.records import value_key, values_of
from vault_runner.vault.index.storing import record_of
from vault_runner.vault.paths import name_key
from vault_runner.vault.syntax.properties import read_properties

_MOST_FOLDERS = 8
_MOST_VALUES = 20


def check_has_values(choices: VaultChoices, name: str) -> None:
    if not choices.training_set(name).values():
        lacking = (
            "a tag that names a topic" if name_key(name) == "tags" else f'a value for "{name}"'
        )
        raise RunFailed(
            f"No note has {lacking}, so the form has none to offer.",
            f'List the choices in the job\'s `form`, as in {{"{name}": ["one", "other"]}}.',
        )


def folder_field(staging: Staging, path: str, choices: VaultChoices, has_model: bool) -> FormField:
    def apply(pick: Pick) -> str:
        if not pick.values:
            return "no folder fits, so it stays"
        if pick.values[0] == (posixpath.dirname(path) or ROOT):
            return Nothing("is where it belongs")
        staging.suggest(path, Suggestion("", *pick))
        return f"belongs in {pick.values[0]}" if pick.is_sure else f"unsure: {pick.doubt()}"

    ranking = choices.rank(staging, path, "", _MOST_FOLDERS)
    what = "the folder for notes of that kind"
    return _field("folder", what, False, ranking, staging, has_model, apply)


def property_field(
    staging: Staging, path: str, name: str, choices: VaultChoices, has_model: bool, replaces: bool
) -> FormField:
    """A list is added to, and a blank is filled in.

    Unless the job `replaces`, a value in the place of one that is there waits for the user.
    """
    text = staging.read_text(path)
    own = (value for key, value in read_properties(text).items() if name_key(key) == name_key(name))
    is_list = isinstance(next(own, None), list) or choices.training_set(name).is_list
    had = values_of(record_of(path, text), name)
    ranking = choices.rank(staging, path, name, _MOST_VALUES, had if is_list else ())

    def apply(pick: Pick) -> str:
        if not pick.values:
            return Nothing(f"nothing to add to {name}") if had else f"no value for {name} fits"
        said = f"{name}: {', '.join(pick.values)}"
        if had and not is_list:
            if not pick.is_sure or value_key(pick.values[0]) in map(value_key, had):
                return Nothing(f"{name} stays {had[0]}")
            if not replaces:
                reason = f'it would replace "{had[0]}"; {pick.reason}'
                pick, said = pick._replace(is_sure=False, reason=reason), f"{said}, if you approve"
        elif not pick.is_sure:
            said = f"unsure of {name}: {pick.doubt()}"
        example = None if is_list else choices.training_notes.example_of(name)
        staging.suggest(path, Suggestion(name, *pick, is_list, example))
        return said

    return _field(name, "the value that fits the note", is_list, ranking, staging, has_model, apply)


def _field(
    name: str,
    what: str,
    is_list: bool,
    ranking: Ranking,
    staging: Staging,
    has_model: bool,
    apply: Callable[[Pick], str],
) -> FormField:
    offered = [guess.value for guess in ranking.guesses]
    is_asked = has_model and ranking.wants_model

    def pick_of(answer: Any) -> Pick:
        if not is_asked:
            return ranking.by_code(CANDIDATES if is_list else 1)
        values = (chosen(each, offered, name) for each in (answer if is_list else [answer]))
        return ranking.by_model([*filter(None, dict.fromkeys(values))])

    def for_steps(pick: Pick) -> Any:
        """No step acts on what is unsure."""
        if not (pick.is_sure and pick.values):
            return None
        return list(pick.values) if is_list else pick.values[0]

    schema: dict[str, Any] = {"type": "string", "enum": [*offered, NO_CHOICE]}
    question = f"{what}, one of {listed([*offered, NO_CHOICE])}"
    if is_list:
        one = {"type": "string", "enum": offered}
        schema = {"type": "array", "items": one, "maxItems": CANDIDATES}
        question = f"a list with the one that fits that kind of note best, from {listed(offered)}"
    facts = ranking.examples(staging) if is_asked else ""
    return FormField(name, schema, question, apply, facts, None, is_asked, pick_of, for_steps)
