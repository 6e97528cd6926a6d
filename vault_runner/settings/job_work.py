"""The keys of a job that say what code does around the model: steps, forms and output."""

import json
import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from vault_runner.settings.fields import BlankIsUnset, Model, Name, Names, Text, VaultPath

MAX_STEPS = 50
_LINK = re.compile(r"\[\[((?:\{\{.*?\}\}|[^|{])*?)(?:\|.*)?\]\]")
_NOTE_VARIABLE = re.compile(r"\{\{\s*(note|title)\s*\}\}")


class JobStep(Model):
    """One tool call that code makes before the model."""

    tool: Name
    arguments: dict[str, Any] = Field(default_factory=dict)
    """Any text in them may hold the prompt's `{{variables}}`."""
    title: Annotated[Name | None, BlankIsUnset] = None
    """What its result is called: in the prompt, or as a heading when there is no prompt."""
    show: bool = False
    """Put its result in the answer as it is, above what the model writes."""

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, step: Any) -> Any:
        return {"tool": step} if isinstance(step, str) else step

    @property
    def is_for_each_note(self) -> bool:
        return bool(_NOTE_VARIABLE.search(json.dumps(self.arguments)))


def _names_as_keys(properties: Any) -> Any:
    names = [properties] if isinstance(properties, str) else properties
    is_names = isinstance(names, list) and all(isinstance(name, str) for name in names)
    return dict.fromkeys(names, True) if is_names else properties


def _false_is_unset(value: Any) -> Any:
    return None if value is False else value


Choices = Literal[True] | Annotated[Names, Field(min_length=1)]
FalseIsUnset = BeforeValidator(_false_is_unset)


class Form(Model):
    """What the model fills in for each note. Code applies the answer."""

    properties: Annotated[dict[Name, Choices], BeforeValidator(_names_as_keys)] = Field(
        default_factory=dict
    )
    """Each property to set, with its choices, or true for the values that the vault uses."""
    folder: Annotated[Choices | None, FalseIsUnset] = None
    """The folders that the note may move to, or true for those of the notes most like it."""
    tasks: Annotated[Text | None, BlankIsUnset] = None
    """The heading under which the tasks found in the note are added."""

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.properties or self.folder or self.tasks):
            raise ValueError("needs `properties`, `folder` or `tasks`")
        return self


class OutputSection(Model):
    """Where the answer goes, besides the run note."""

    note: VaultPath
    """A path, a name or a `[[link]]`, with any `{{variables}}`. It is made if it is missing."""
    heading: Annotated[Name | None, BlankIsUnset] = None
    """The section that the answer goes in. With none, it is the note's body."""
    mode: Literal["replace", "append"] = "replace"
    """`replace` takes out the lines that this job wrote there before. `append` only adds."""

    @property
    def is_for_each_note(self) -> bool:
        return bool(_NOTE_VARIABLE.search(f"{self.note} {self.heading}"))

    @model_validator(mode="before")
    @classmethod
    def _note_alone(cls, output: Any) -> Any:
        return {"note": output} if isinstance(output, str) else output

    @field_validator("note", mode="before")
    @classmethod
    def _without_link_brackets(cls, note: Any) -> Any:
        link = isinstance(note, str) and _LINK.fullmatch(note.strip())
        return link[1] if link else note
