"""The part of a form that sets a property to one of a fixed set of values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from vault_runner.agent.faults import RunFailed
from vault_runner.runs.forms.fields import NO_CHOICE, FormField, chosen
from vault_runner.settings.job_work import Choices
from vault_runner.vault.changes.staging import Staging
from vault_runner.vault.index import Record
from vault_runner.vault.index.records import name_key
from vault_runner.vault.query.conventions import common_values
from vault_runner.vault.query.filters import value_key, values_of
from vault_runner.vault.syntax.properties import read_properties
from vault_runner.vault.syntax.property_types import typed

_MOST_CHOICES = 30
_MOST_IN_A_LIST = 3
_NOTES_SHOWN = 3


class PropertyChoices(NamedTuple):
    name: str
    values: Sequence[str]
    example: Any
    """The value that some note has, which shows the property's type."""
    are_given: bool


def property_choices(name: str, given: Choices, notes: Sequence[Record]) -> PropertyChoices:
    values = [value for value, _ in common_values(notes, name)] if given is True else given
    if not values:
        raise RunFailed(
            f'No note has a value for "{name}", so the form has none to offer.',
            f'List the choices in the job\'s `form`, as in {{"{name}": ["one", "other"]}}.',
        )
    found = (_value(note.properties(), name) for note in notes)
    example = [] if name_key(name) == "tags" else next(filter(None, found), None)
    return PropertyChoices(name, values, example, given is not True)


def property_field(
    staging: Staging, path: str, known: PropertyChoices, related: Sequence[Record]
) -> FormField | None:
    """None if the note has every value already."""
    name = known.name
    current = _value(read_properties(staging.read_text(path)), name)
    is_list = isinstance(known.example, list) or isinstance(current, list)
    had = typed(name, current, [], {name: "multitext"}) if is_list and current else []
    keys = {value_key(str(each)) for each in had}
    offered = [value for value in known.values if value_key(value) not in keys]
    if not offered:
        return None
    if not known.are_given and len(offered) > _MOST_CHOICES:
        spelling = {value_key(value): value for value in offered}
        nearby = (spelling.get(value_key(value)) for value, _ in common_values(related, name))
        offered = list(dict.fromkeys([*filter(None, nearby), *offered]))[:_MOST_CHOICES]

    def apply(answer: Any) -> str:
        answers = answer if is_list and isinstance(answer, list) else [answer]
        answers = [each for each in answers if value_key(str(each)) not in keys]
        values = list(dict.fromkeys(filter(None, (chosen(a, offered, name) for a in answers))))
        if not values:
            return f"no value for {name} fits"
        if not is_list:
            staging.set_property(path, name, typed(name, values[0], known.example, {}))
            return f"{name}: {values[0]}"
        staging.set_property(path, name, [*had, *values])
        return f"{name}: {', '.join(values)}"

    like = [note for note in related if values_of(note, name)][:_NOTES_SHOWN]
    facts = "\n".join(f"{n.path} has {name}: {', '.join(values_of(n, name)[:5])}" for n in like)
    if not is_list:
        schema: dict[str, Any] = {"type": "string", "enum": [*offered, NO_CHOICE]}
        return FormField(
            name, schema, f"the value that fits the note, or {NO_CHOICE}", apply, facts
        )
    one = {"type": "string", "enum": offered}
    schema = {"type": "array", "items": one, "maxItems": _MOST_IN_A_LIST}
    question = "the one value that best says what the note is about; more only if they fit as well"
    return FormField(name, schema, question, apply, facts)


def _value(properties: dict[str, Any], name: str) -> Any:
    return next((v for key, v in properties.items() if name_key(key) == name_key(name)), None)
