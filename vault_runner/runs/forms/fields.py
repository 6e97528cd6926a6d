"""What the parts of a form have in common."""

import json
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from vault_runner.agent.chooser import ModelChooser
from vault_runner.agent.prompt import Prompt
from vault_runner.agent.side_question import SideQuestion, ask_aside, ask_further
from vault_runner.errors import Invalid
from vault_runner.vault.paths import path_key

NO_CHOICE = "(none)"


class FurtherQuestions(NamedTuple):
    """How a field asks the model more than the form does. `label` names it in the run's log."""

    model: ModelChooser
    label: str
    prompt: Prompt | None

    async def ask(self, question: SideQuestion, text: str) -> str:
        return await ask_aside(self.model, self.label, question, text)

    async def about(self, material: Sequence[str], question: str, schema: dict[str, Any]) -> Any:
        """Under the job's own prompt, with `material` in place of what the form is shown."""
        assert self.prompt
        conversation = replace(self.prompt, own=material, images=()).conversation(question)
        return (await ask_further(self.model, self.label, conversation, schema)).answer


class FormField(NamedTuple):
    """One question of a form."""

    name: str
    schema: dict[str, Any]
    question: str
    apply: Callable[[Any], str]
    """Stages the answer's edit, if it has one, and says in a few words what was chosen. Blocks."""
    facts: str = ""
    """What code found that helps to answer. It comes from notes, so it is shown as data."""
    confirm: Callable[[Any, FurtherQuestions], Awaitable[Any]] | None = None
    """Takes the answer, and gives what is left of it after further questions to the model."""
    is_asked: bool = True
    """False if code or `confirm` has the answer. They are then given None."""
    value: Callable[[Any], Any] = lambda answer: None if answer == NO_CHOICE else answer
    """Checks the answer, and gives what `apply` takes. Blocks."""
    for_steps: Callable[[Any], Any] = lambda value: value
    """Gives what `answer.NAME` holds of that value."""


class Passage(NamedTuple):
    """A text that may be quoted."""

    link: str
    """What cites it."""
    text: str


class Subject(NamedTuple):
    """What a form is about: a note, another item, or all that a run has gathered."""

    label: str
    path: str
    """The file that ready-made fields edit, if there is one."""
    text: str = ""
    passages: Sequence[Passage] = ()


def object_of(properties: dict[str, Any]) -> dict[str, Any]:
    """The schema of an object that has all of these, in this order, and no others."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def listed(choices: Iterable[str]) -> str:
    return ", ".join(json.dumps(choice, ensure_ascii=False) for choice in choices)


def chosen(answer: Any, choices: Sequence[str], name: str) -> str | None:
    """The choice that `answer` names, or None if it declines. It may stray from them."""
    if answer in (None, "", NO_CHOICE):
        return None
    for spell in (str, _loosely):
        for choice in choices:
            if spell(choice) == spell(answer):
                return choice
    raise Invalid(f'The model answered "{str(answer)[:80]}" for {name}, which was not on offer.')


def _loosely(value: Any) -> str:
    return path_key(str(value).strip().strip("#/[]"))


def joined(parts: Sequence[str]) -> str:
    """What was said of one item: on one line if it can be, and else as paragraphs."""
    if any("\n" in part for part in parts):
        return "\n\n".join(parts)
    return "; ".join([*(part.removesuffix(".") for part in parts[:-1]), *parts[-1:]])
