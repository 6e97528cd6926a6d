"""What a tool is, and what it is handed when it is called."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from vault_runner.errors import Invalid
from vault_runner.rows.dates import Dates
from vault_runner.rows.rows import Rows
from vault_runner.tools.items import ItemMemory
from vault_runner.tools.schemas import brief_schema, whole_schema
from vault_runner.vault.periodic.notes import PeriodicNotes, vault_locale

if TYPE_CHECKING:
    from vault_runner.settings.jobs import Job
    from vault_runner.vault.changes.staging import Staging
    from vault_runner.vault.index import Index
    from vault_runner.vault.vault import Vault

ToolClass = Literal["vault", "web", "mcp", "job"]
"""What an agent's ceiling switches. `job` tools serve the run itself and have no switch."""

Risk = Literal["read", "write", "message", "outside", "approval"]
"""`read` changes nothing. `write` is staged in the run's change set. `message` is staged too,
and sent if the run commits. `outside` acts beyond the vault and cannot be undone. `approval` does
too, and waits until the user allows the exact call."""


class RunHandle(Protocol):
    """The run that is calling a tool."""

    @property
    def id(self) -> str: ...

    @property
    def job(self) -> Job | None:
        """None when an agent was invoked directly."""

    @property
    def task(self) -> str:
        """What the agent was asked to do."""

    @property
    def depth(self) -> int:
        """How many runs led to this one."""

    @property
    def memory(self) -> ItemMemory:
        """Which notes, rows or entries the job has finished with."""

    def allows(self, tool_class: ToolClass) -> bool:
        """Whether the settings and the agent's ceiling let this run use such tools."""

    def remark(self, text: str) -> None:
        """Add a line to the run note, under the answer."""

    def recall(self, key: str) -> Any:
        """What the job last remembered under `key`, or None."""

    def remember(self, key: str, value: Any) -> None:
        """Keep a JSON value for the job's later runs, if this one succeeds."""


@dataclass(frozen=True)
class ToolContext:
    vault: Vault
    index: Index
    staging: Staging
    now: datetime
    """The instant that the run is for (its slot, else its start), in the job's zone."""
    run: RunHandle
    task_lines: dict[str, dict[int, tuple[int, str]]] = field(default_factory=dict)
    """By note and by the line that a task was last listed at: its line now, and its text."""
    for_people: bool = False
    """The result goes into a note as it is, so it should be Markdown that reads well."""
    is_step: bool = False
    """The result goes to code, which takes all of it and never asks for a next page."""
    takes_images: bool = False
    """The result goes to a model that can be shown an image."""

    @cached_property
    def dates(self) -> Dates:
        return Dates(self.now, partial(vault_locale, self.vault))

    @cached_property
    def daily_notes(self) -> dict[str, date]:
        """The day of each daily note, by its path."""
        return PeriodicNotes(self.vault, "day").days()


@dataclass(frozen=True)
class Tool:
    """A call returns rows, or text, which is one row. It raises a VaultRunnerError if it fails."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    call: Callable[[dict[str, Any], ToolContext], Awaitable[Rows | str]]
    tool_class: ToolClass
    risk: Risk
    check: Callable[[dict[str, Any]], object] | None = None
    """Raises Invalid for arguments that no call would take. It checks a job's steps on save."""
    brief_parameters: Mapping[str, Any] | None = None
    """What a model is told of `parameters`, if less than all."""
    needs: Callable[[ToolContext], bool] | None = None
    """Whether the run has a use for the tool. If not, it can be called but is not offered.

    It must not block.
    """


class OfferedTool(NamedTuple):
    """A tool as the model is told of it."""

    name: str
    description: str
    parameters: Mapping[str, Any]


class Nothing(str):
    """The result of a call that found nothing, or had nothing to do."""


class WithImage(str):
    """Text that a model is given together with an image."""

    jpeg: bytes


def with_image(text: str, jpeg: bytes | None) -> str:
    if jpeg is None:
        return text
    both = WithImage(text)
    both.jpeg = jpeg
    return both


def image_of(text: str) -> bytes | None:
    return text.jpeg if isinstance(text, WithImage) else None


class Arguments(BaseModel):
    """Base of a tool's arguments. Field descriptions are shown to the model."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


A = TypeVar("A", bound=BaseModel)


def tool(
    arguments: type[A],
    tool_class: ToolClass,
    risk: Risk,
    *,
    needs: Callable[[ToolContext], bool] | None = None,
) -> Callable[[Callable[[A, ToolContext], Rows | str | Awaitable[Rows | str]]], Tool]:
    """Make a tool of a function, by its name and docstring. A plain one runs in a thread."""

    def build(function: Callable[[A, ToolContext], Any]) -> Tool:
        async def call(given: dict[str, Any], context: ToolContext) -> Rows:
            parsed = parse_arguments(arguments, given)
            if inspect.iscoroutinefunction(function):
                return as_rows(await function(parsed, context))
            return as_rows(await asyncio.to_thread(function, parsed, context))

        description = " ".join((function.__doc__ or "").split())
        schema, check = whole_schema(arguments), partial(parse_arguments, arguments)
        name, brief = function.__name__, brief_schema(schema, arguments)
        return Tool(name, description, schema, call, tool_class, risk, check, brief, needs)

    return build


def as_rows(result: object) -> Rows:
    """Text is one row, and `Nothing` is none."""
    if isinstance(result, Rows):
        return result
    if isinstance(result, Nothing):
        return Rows([], empty=str(result))
    return Rows.of_text(str(result))


def parse_arguments(arguments: type[A], given: dict[str, Any]) -> A:
    try:
        return arguments.model_validate(given)
    except ValidationError as error:
        faults = {".".join(map(str, item["loc"])): item["msg"] for item in error.errors()}
        listed = "; ".join(f"{key}: {text}" for key, text in faults.items())
        raise Invalid(f"Wrong arguments. {listed}", faults) from error
