"""The part of a form that gives a property one of a fixed set of values."""

from typing import Any

from vault_runner.agent.faults import RunFailed
from vault_runner.runs.forms.choices import CANDIDATES, VaultChoices
from vault_runner.runs.forms.fields import NO_CHOICE, FormField, chosen, listed
from vault_runner.vault.changes.actions import Suggestion
from vault_runner.vault.changes.staging import Staging
from vault_runner.vault.index.records import name_key
from vault_runner.vault.index.storing import record_of
from vault_runner.vault.query.filters import value_key, values_of
from vault_runner.vault.syntax.properties import read_properties

_MOST_VALUES = 20


def check_has_values(choices: VaultChoices, name: str) -> None:
    if not choices.material(name).values():
        lacking = (
            "a tag that names a topic" if name_key(name) == "tags" else f'a value for "{name}"'
        )
        raise RunFailed(
            f"No note has {lacking}, so the form has none to offer.",
            f'List the choices in the job\'s `form`, as in {{"{name}": ["one", "other"]}}.',
        )


def property_field(
    staging: Staging, path: str, name: str, choices: VaultChoices, has_model: bool, replaces: bool
) -> FormField | None:
    """None if the note has every value already. A list is added to, and a blank is filled in.

    Unless the job `replaces`, a value in the place of one that is there waits for the user.
    """
    text = staging.read_text(path)
    own = (value for key, value in read_properties(text).items() if name_key(key) == name_key(name))
    is_list = isinstance(next(own, None), list) or choices.material(name).is_list
    had = values_of(record_of(path, text), name)
    keys = set(map(value_key, had))
    ranking = choices.rank(staging, path, name, _MOST_VALUES, had if is_list else ())
    if not (offered := [guess.value for guess in ranking.guesses]):
        return None
    is_asked = has_model and ranking.wants_model

    def apply(answer: Any) -> str:
        if is_asked:
            answers = answer if is_list else [answer]
            values = dict.fromkeys(chosen(each, offered, name) for each in answers)
            pick = ranking.by_model([*filter(None, values)])
        else:
            pick = ranking.by_code(CANDIDATES if is_list else 1)
        if not pick.values:
            return f"no value for {name} fits"
        said = f"{name}: {', '.join(pick.values)}"
        if had and not is_list:
            if not pick.is_sure or value_key(pick.values[0]) in keys:
                return f"{name} stays {had[0]}"
            if not replaces:
                reason = f'it would replace "{had[0]}"; {pick.reason}'
                pick, said = pick._replace(is_sure=False, reason=reason), f"{said}, if you approve"
        elif not pick.is_sure:
            said = f"unsure of {name}: {pick.doubt()}"
        example = None if is_list else choices.sources.example_of(name)
        staging.suggest(path, Suggestion(name, *pick, is_list, example))
        return said

    schema: dict[str, Any] = {"type": "string", "enum": [*offered, NO_CHOICE]}
    question = f"the value that fits the note, one of {listed([*offered, NO_CHOICE])}"
    if is_list:
        one = {"type": "string", "enum": offered}
        schema = {"type": "array", "items": one, "maxItems": CANDIDATES}
        question = f"a list with the one that fits that kind of note best, from {listed(offered)}"
    facts = ranking.examples(staging) if is_asked else ""
    return FormField(name, schema, question, apply, facts, is_asked=is_asked)
