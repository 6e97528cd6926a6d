"""A step as the editor holds it, and back."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from vault_runner.host.previews.types import FieldKind, ToolView
from vault_runner.settings.job_work import JobStep
from vault_runner.web.editor.conditions import (
    ConditionRow,
    condition_rows,
    unfinished,
    written_conditions,
)
from vault_runner.web.editor.labels import argument_label

Tools = Mapping[str, ToolView]
_AS_THEY_ARE = {
    *("key", "changed", "new", "limit", "groupBy", "sum", "columns"),
    *("title", "show", "template"),
}


class KnownFields(BaseModel):
    """What the last preview found in some rows. The pick lists are made from it."""

    noun: str = ""
    fields: dict[str, FieldKind] = {}
    values: dict[str, list[tuple[str, int]]] = {}


class SortRow(BaseModel):
    field: str = ""
    direction: str = "up"


class StepCard(BaseModel):
    id: int
    """It stays the same when steps are moved."""
    tool: str = ""
    arguments: dict[str, Any] = {}
    arguments_json: str | None = None
    """In place of `arguments`, for a tool whose own are not known, such as an MCP server's."""
    matching: list[ConditionRow] = []
    """The argument `where`."""
    only_if: list[ConditionRow] = []
    where: list[ConditionRow] = []
    sort: list[SortRow] = []
    key: list[str] = []
    changed: list[str] = []
    new: bool = False
    limit: Any = None
    groupBy: list[str] = []
    sum: list[str] = []
    columns: list[str] = []
    title: str = ""
    show: bool = False
    template: str = ""
    name: str = ""
    """Its `as`."""
    given_name: str = ""
    """A name that the editor gave it, which is saved only if something uses it."""
    known: KnownFields = KnownFields()

    @property
    def called(self) -> str:
        return self.name or self.given_name

    @property
    def conditions(self) -> list[ConditionRow]:
        return [*self.matching, *self.only_if, *self.where]


def step_card(id: int, step: JobStep, tools: Tools) -> StepCard:
    saved = step.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    card = StepCard(
        id=id,
        tool=step.tool,
        arguments=step.arguments,
        only_if=condition_rows(step.only_if),
        where=condition_rows(step.where),
        sort=[
            SortRow(field=name.removeprefix("-"), direction="down" if name[:1] == "-" else "up")
            for name in step.sort
        ],
        name=step.name or "",
        **{key: saved[key] for key in _AS_THEY_ARE if saved.get(key)},
    )
    if step.tool not in tools:
        card.arguments_json = json.dumps(step.arguments, ensure_ascii=False)
    else:
        card.arguments, card.matching = split_where(step.arguments)
    return card


def split_where(arguments: Mapping[str, Any]) -> tuple[dict[str, Any], list[ConditionRow]]:
    """The other arguments, and the conditions in `where`."""
    try:
        given = JobStep.model_validate({"tool": "-", "where": arguments.get("where", [])}).where
    except ValueError:  # the tool will say what is wrong with it
        return dict(arguments), []
    return {k: v for k, v in arguments.items() if k != "where"}, condition_rows(given)


def saved_step(card: StepCard) -> dict[str, Any]:
    saved = {
        "if": written_conditions(card.only_if),
        "tool": card.tool,
        "arguments": _arguments(card),
        "where": written_conditions(card.where),
        "sort": ["-" * (by.direction == "down") + by.field for by in card.sort if by.field],
        **card.model_dump(include=_AS_THEY_ARE),
        "as": card.name,
    }
    return {key: value for key, value in saved.items() if value or (key, value) == ("limit", 0)}


def step_gaps(key: str, card: StepCard, tools: Tools) -> Iterator[tuple[str, str]]:
    """What keeps the step from being run at all."""
    if not card.tool:
        yield f"{key}.tool", "Give the tool's name."
    if not isinstance(given := _arguments(card), dict):
        yield f"{key}.arguments_json", "The arguments should be a JSON object, in { }."
    elif card.arguments_json is None and card.tool in tools:
        for name in tools[card.tool]["parameters"].get("required", ()):
            if name not in given:
                yield f"{key}.arguments.{name}", f"Fill in “{argument_label(card.tool, name)}”."


def unfinished_conditions(key: str, card: StepCard) -> Iterator[tuple[str, str]]:
    for name in ("matching", "only_if", "where"):
        yield from unfinished(f"{key}.{name}", getattr(card, name))


def _arguments(card: StepCard) -> Any:
    if card.arguments_json is not None:
        try:
            return json.loads(card.arguments_json or "{}")
        except (ValueError, RecursionError):
            return card.arguments_json
    given = dict(card.arguments)
    # A blank field says nothing, but for these a blank is an answer.
    if card.tool == "edit_note":
        given.setdefault("new", "")
    if card.tool == "set_property" and given.get("remove"):
        given.setdefault("value", None)
    return given | ({"where": where} if (where := written_conditions(card.matching)) else {})
