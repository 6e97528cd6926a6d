"""The keys of a job that say what code does around the model: steps, forms and output."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from vault_runner.settings.fields import (
    BlankIsUnset,
    Count,
    Name,
    Names,
    SettingsModel,
    Text,
    VaultPath,
)

MAX_STEPS = 50
_LINK = re.compile(r"\[\[((?:\{\{.*?\}\}|[^|{])*?)(?:\|.*)?\]\]")
ITEM_NAMES = frozenset(("item", "note", "title"))
"""What `forEach` adds to the names that a job's text can use."""
RUN_NAMES = (
    *("date", "time", "weekday", "year", "month", "since", "period"),
    *("daily_note", "weekly_note"),
)
_CODE = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.S)
_NAME = re.compile(r"""(?:"[^"]*"|'[^']*'|[.|]\s*\w+)|(\w+)""")
_OWN_NAME = re.compile(r"\{%[-+]?\s*(?:for|set)\s+(\w+)")
_TESTED = re.compile(r"\W*(?:\w+ ?\()?(\w+)")


def roots_in(value: Any) -> set[str]:
    """The names that the texts of a JSON value use, up to their first dots."""
    if isinstance(value, dict | list | tuple):
        return set().union(*map(roots_in, value.values() if isinstance(value, dict) else value))
    if not isinstance(value, str):
        return set()
    found = {name for code in _CODE.findall(value) for name in _NAME.findall(code) if name}
    return found - set(_OWN_NAME.findall(value))


class _Closed(SettingsModel):
    """A key that is not known could be a misspelt `if` or `where`, so it is not passed over."""

    @model_validator(mode="after")
    def _has_known_keys(self) -> Self:
        known = [field.alias or name for name, field in type(self).model_fields.items()]
        for key in self.model_extra or ():
            spellings = {name.lower(): name for name in known}
            close = get_close_matches(key.lower(), spellings, n=1)
            hint = f'Did you mean "{spellings[close[0]]}"? ' if close else ""
            raise ValueError(f'"{key}" is not a key here. {hint}The keys are {", ".join(known)}')
        return self


def _one_condition(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


def _condition(value: Any) -> Any:
    choices = value.get("any") if isinstance(value, dict) and len(value) == 1 else None
    is_choice = isinstance(choices, list) and choices and all(isinstance(c, str) for c in choices)
    if not (is_choice or isinstance(value, str)):
        raise ValueError('should be a condition such as "status = open", or {"any": [conditions]}')
    return value


def _step_name(name: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w*", name):
        raise ValueError(f'"{name}" should be one word, of letters, digits and _')
    if name in (*RUN_NAMES, *ITEM_NAMES, "answer", "loop", "self", "true", "false", "none"):
        raise ValueError(f'"{name}" already has a meaning in {{{{…}}}}. Choose another name')
    return name


Condition = Annotated[str | dict[str, list[str]], BeforeValidator(_condition)]
Conditions = Annotated[tuple[Condition, ...], BeforeValidator(_one_condition)]
StepName = Annotated[Name, AfterValidator(_step_name)]


class JobStep(_Closed):
    """One tool call that code makes, and what code then does with its rows, in this order."""

    tool: Name
    arguments: dict[str, Any] = Field(default_factory=dict)
    """Any text in them may hold `{{names}}`."""
    only_if: Conditions = Field((), alias="if")
    """Unless all of these hold, the step is passed over."""
    key: Names = ()
    """The fields that identify a row, in place of the source's own."""
    changed: Names = ()
    """Keeps the rows that are first seen, or differ in these fields from the last good run."""
    where: Conditions = ()
    """Keeps the rows that meet all of these."""
    sort: Names = ()
    """Fields, each with `-` before it for descending, or `random`."""
    new: bool = False
    """Keeps the rows that this job has not finished with."""
    limit: Count | None = None
    """Keeps the first so many."""
    group_by: Names = ()
    """Makes a group for each value of these fields, or of `week(date)` and the like."""
    sum: Names = ()
    """The fields to add up, in each group or in all."""
    columns: Names = ()
    """Shows the rows as a table of these fields, and not as a list."""
    name: Annotated[StepName | None, BlankIsUnset] = Field(None, alias="as")
    """What later steps, `forEach`, `if` and templates call its rows."""
    title: Annotated[Name | None, BlankIsUnset] = None
    """What its result is called: in the prompt, or as a heading when there is no prompt."""
    show: bool = False
    """Put its result in the answer as it is, above what the model writes."""
    template: Annotated[str | None, BlankIsUnset, Field(max_length=20_000)] = None
    """Your own layout of what is shown. It may name this step's rows, and earlier ones."""

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, step: Any) -> Any:
        if isinstance(step, dict) and "name" in step:
            raise ValueError('"name" is not a key here. Did you mean "as", or "title"?')
        return {"tool": step} if isinstance(step, str) else step

    @property
    def names_used(self) -> set[str]:
        tests = (
            c for each in self.only_if for c in ([each] if isinstance(each, str) else each["any"])
        )
        tested = {found[1] for test in tests if (found := _TESTED.match(test))}
        return tested | roots_in([self.arguments, self.only_if, self.where, self.template])


Steps = Annotated[tuple[JobStep, ...], Field(max_length=MAX_STEPS)]


def names_for_each_item(steps: Sequence[JobStep]) -> set[str]:
    """Those that differ from item to item: its own, and those of the steps that use them."""
    names = set(ITEM_NAMES)
    for step in steps:
        if step.name and step.names_used & names:
            names.add(step.name)
    return names


def _names_as_keys(properties: Any) -> Any:
    names = [properties] if isinstance(properties, str) else properties
    is_names = isinstance(names, list) and all(isinstance(name, str) for name in names)
    return dict.fromkeys(names, True) if is_names else properties


def _false_is_unset(value: Any) -> Any:
    return None if value is False else value


Choices = Literal[True] | Annotated[Names, Field(min_length=1)]
FalseIsUnset = BeforeValidator(_false_is_unset)


FIELD_TYPES = (
    *("text", "quote", "name", "boolean", "date", "number", "list"),
    *("tasks", "findings", "corrections"),
)


def _field_type(kind: str | tuple[str, ...]) -> str | tuple[str, ...]:
    if isinstance(kind, str) and kind.lower() not in FIELD_TYPES:
        raise ValueError(
            f'"{kind}" is not a type. Give a list of choices, or {", ".join(FIELD_TYPES)}'
        )
    if not kind:
        raise ValueError("needs at least one choice")
    return kind.lower() if isinstance(kind, str) else kind


def example_of(line: str, choices: Sequence[str]) -> tuple[str, str]:
    """The text and the choice in `CHOICE: text`. A choice may have a colon of its own."""
    for choice in sorted(choices, key=len, reverse=True):
        if found := re.fullmatch(rf"\s*{re.escape(choice)}\s*[:：]\s*(\S.*)", line, re.I | re.S):
            return found[1], choice
    raise ValueError(f'the example "{line[:60]}" must be one of the choices, a colon and a text')


class FormQuestion(_Closed):
    """One of a form's `fields`. A type, or a list of choices, may stand for it."""

    type: Annotated[Text | tuple[Text, ...], AfterValidator(_field_type)] = "text"
    """`text`, `quote`, `name`, `boolean`, `date`, `number`, `list`, `tasks`, `findings`,
    `corrections`, or a list of choices."""
    ask: str = ""
    """The question, where the field's name does not say enough."""
    examples: Annotated[tuple[Text, ...], Field(max_length=20)] = ()
    """For a list of choices: short cases, each written as `CHOICE: text`."""

    @model_validator(mode="before")
    @classmethod
    def _type_alone(cls, question: Any) -> Any:
        return {"type": question} if isinstance(question, str | list) else question

    @model_validator(mode="after")
    def _examples_are_of_its_choices(self) -> Self:
        self.cases()
        return self

    def cases(self) -> list[tuple[str, str]]:
        """The text of each example, and its choice."""
        if isinstance(self.type, str):
            if self.examples:
                raise ValueError("has `examples`, so its `type` must be a list of choices")
            return []
        return [example_of(each, self.type) for each in self.examples]


class Form(_Closed):
    """What the model fills in. Code checks the answer, and applies it."""

    fields: Annotated[dict[Name, FormQuestion], Field(max_length=50)] = Field(default_factory=dict)
    """Questions of your own, by name. Their answers are `answer.NAME`."""
    properties: Annotated[dict[Name, Choices], BeforeValidator(_names_as_keys)] = Field(
        default_factory=dict
    )
    """Each property to set, with its choices, or true for the values that the vault uses."""
    folder: Annotated[Choices | None, FalseIsUnset] = None
    """The folders that the note may move to, or true for those that the vault uses."""
    tasks: Annotated[Text | None, BlankIsUnset] = None
    """The heading under which the tasks found in the note are added."""
    replace: bool = False
    """Whether `properties` may replace a value that is filled in, without your approval."""

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.fields or self.edits_notes):
            raise ValueError("needs `fields`, `properties`, `folder` or `tasks`")
        if twice := self.fields.keys() & self.ready_made:
            raise ValueError(f'asks for "{twice.pop()}" twice. Give the field another name')
        return self

    @property
    def ready_made(self) -> list[str]:
        """The names of the answers that code applies to the note by itself."""
        return [*self.properties, *(key for key in ("folder", "tasks") if getattr(self, key))]

    @property
    def edits_notes(self) -> bool:
        return bool(self.ready_made)


class OutputSection(_Closed):
    """Where the answer goes, besides the run note."""

    note: VaultPath
    """A path, a name or a `[[link]]`, with any `{{variables}}`. It is made if it is missing."""
    heading: Annotated[Name | None, BlankIsUnset] = None
    """The section that the answer goes in. With none, it is the note's body."""
    mode: Literal["replace", "append"] = "replace"
    """`replace` takes out the lines that this job wrote there before. `append` only adds."""
    template: Annotated[str | None, Field(max_length=20_000)] = None
    """Your own layout, in place of the answer. It may loop and branch."""

    @model_validator(mode="before")
    @classmethod
    def _note_alone(cls, output: Any) -> Any:
        return {"note": output} if isinstance(output, str) else output

    @field_validator("note", mode="before")
    @classmethod
    def _without_link_brackets(cls, note: Any) -> Any:
        link = isinstance(note, str) and _LINK.fullmatch(note.strip())
        return link[1] if link else note
