"""What each of the editor's pick lists offers."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from vault_runner.host.previews.types import RowsPreview
from vault_runner.scheduling import describe
from vault_runner.settings.job_work import ITEM_NAMES, roots_in
from vault_runner.web.editor import labels
from vault_runner.web.editor.conditions import ConditionRow
from vault_runner.web.editor.edited_job import EditedJob, QuestionRow
from vault_runner.web.editor.labels import ArgumentLabels, Options, tool_labels
from vault_runner.web.editor.steps import KnownFields, StepCard, Tools

_FIRST_TO_ADD = 6
_FOR_A_MODEL = ("offset", "line", "page")
"""Unless a tool needs them, these only page through its result."""
_LIKE_STEP_KEYS = ("where", "group_by", "sum", "limit")
_RUN_NAMES = {
    "date": "Today's date",
    "time": "The time",
    "weekday": "The weekday",
    "year": "The year",
    "month": "The month",
    "since": "When it last ran",
}
_TEXTS = ("read_note", "daily_note", "transcribe_audio", "vault_overview", "read_project_file")
_LINK = re.compile(r"\[\[(?:[^\[\]|]*[/|])?([^\[\]]*)\]\]")


class FieldChoice(NamedTuple):
    name: str
    label: str
    kind: str = "text"
    values: Options = ()
    group: str = ""


class ArgumentField(NamedTuple):
    name: str
    labels: ArgumentLabels
    type: str
    """A JSON type, `choice` or `any`."""
    choices: Options
    default: Any
    is_first: bool


def fields_in(known: KnownFields) -> list[FieldChoice]:
    """Those that every note or task has come first."""
    own, is_task = labels.field_labels(known.fields), "happens" in known.fields
    hidden = {"file.tags", "note.file.tags", *labels.SAME_AS_ANOTHER * is_task} if own else set()
    rest = sorted(known.fields.keys() - own.keys(), key=str.casefold) if own else known.fields
    return [
        FieldChoice(
            name,
            own.get(name) or (name.replace("note.", "Its note: ", 1) if is_task else name),
            "date" if _is_always_a_date(name, is_task) else known.fields[name],
            tuple(
                (text, f"{without_brackets(text)} ({n:,})")
                for text, n in known.values.get(name, ())
            ),
            "Properties" if own and name not in own else "",
        )
        for name in (*own, *rest)
        if name in known.fields and name not in hidden
    ]


def _is_always_a_date(name: str, is_task: bool) -> bool:
    return name.endswith("file.day") or (is_task and name in labels.TASK_DAYS)


def without_brackets(text: str) -> str:
    """Each link as Obsidian shows it."""
    return _LINK.sub(r"\1", text)


def group_fields(known: KnownFields) -> list[FieldChoice]:
    """A date may also be taken by its week, month or year."""
    fields = fields_in(known)
    return fields + [
        FieldChoice(f"{period}({each.name})", f"{each.label}, by {period}", group="Periods")
        for each in fields
        if each.kind == "date"
        for period in ("week", "month", "year")
    ]


def column_fields(card: StepCard) -> list[FieldChoice]:
    count = [FieldChoice("count", "Size of the group")] * bool(card.groupBy or card.sum)
    return [*count, *(group_fields if card.groupBy else fields_in)(card.known)]


def sort_fields(card: StepCard) -> list[FieldChoice]:
    count = [FieldChoice("count", "Size of the group", "number")] * bool(card.groupBy)
    return [FieldChoice("random", "At random"), *count, *fields_in(card.known)]


def tests_for(row: ConditionRow, field: FieldChoice | None) -> Options:
    tests = labels.TESTS[field.kind if field else "text"]
    is_listed = row.test in dict(tests)
    return tests if is_listed else (*tests, (row.test, labels.ANY_TEST.get(row.test, row.test)))


def values_for(row: ConditionRow, field: FieldChoice | None) -> Options:
    """None where the value is typed."""
    if row.test == "returns":
        return (*labels.DAYS[::2], *labels.AHEAD)
    if row.test == "in" or (field and field.kind == "date"):
        if row.test in ("=", "!=", "in"):
            return (*labels.PERIODS, *labels.DAYS)
        return (*labels.DAYS, *labels.PAST, *labels.AHEAD)
    is_picked = field and (field.kind == "rank" or (field.kind == "text" and row.test[-1] == "="))
    return (
        field.values
        if field and is_picked and (row.test[0] in "=!" or field.kind == "rank")
        else ()
    )


def item_fields(edited: EditedJob) -> list[FieldChoice]:
    step = edited.item_step
    if step and (step.groupBy or step.sum):
        sums = (FieldChoice(name, f"Sum of {name}", "number") for name in step.sum)
        return [FieldChoice("group", "Group"), FieldChoice("count", "Count", "number"), *sums]
    return fields_in(step.known if step else edited.forEach.known) if edited.forEach.kind else []


def has_notes(edited: EditedJob) -> bool:
    """Whether there is a note in hand."""
    step = edited.item_step
    return tool_labels(step.tool).has_notes if step else bool(edited.forEach.kind)


def names_to_test(edited: EditedJob, part: str, place: int) -> list[FieldChoice]:
    """What an `if` can ask about, at that step."""
    counts = (
        FieldChoice(f"{card.called}.count", f"Number of {label}", "number", (), "Steps")
        for card, label in _steps_before(edited, part, place)
    )
    own = (
        each._replace(name=f"item.{each.name}", group="The item in hand")
        for each in item_fields(edited)
    )
    return [*(_answers(edited) if part != "steps" else ()), *own, *counts]


def names_to_insert(edited: EditedJob, part: str, place: int = 0) -> dict[str, Options]:
    """By group, each `{{name}}` that a text may hold there. `part` may be `prompt` or `output`."""
    fields = item_fields(edited)
    of_item = [("title", "The note's name")] * has_notes(edited)
    of_item += [(_in_braces("item", each.name), each.label) for each in fields]
    periods = [
        (f"{_in_braces('item', each.name)}|date('{tokens}')", f"{each.label}: {period}")
        for each in fields
        if each.kind == "date"
        for period, tokens in (("year", "YYYY"), ("month", "YYYY-MM"))
    ]
    answers = _answers(edited) if part in ("then", "output") else ()
    groups = {
        "The model's answer": [
            (_in_braces(*each.name.partition(".")[::2]), each.label) for each in answers
        ],
        "Steps": [
            pair
            for card, label in _steps_before(edited, part, place)
            for pair in (
                (card.called, f"The {label}"),
                (f"{card.called}.count", f"Number of {label}"),
            )
        ],
        "The run": list(_RUN_NAMES.items()),
        "The item in hand": of_item,
        "The year or month of its dates": periods,
    }
    return {
        title: tuple((f"{{{{{name}}}}}", label) for name, label in names)
        for title, names in groups.items()
        if names
    }


def _in_braces(root: str, field: str) -> str:
    """A field whose name is not one word stands in brackets."""
    is_plain = not field or all(part.isidentifier() for part in field.split("."))
    return f"{root}.{field}".rstrip(".") if is_plain else f"{root}[{field!r}]"


def _steps_before(edited: EditedJob, part: str, place: int) -> Iterator[tuple[StepCard, str]]:
    for card in edited.steps[: place if part == "steps" else None]:
        yield card, rows_of(edited, card)


def rows_of(edited: EditedJob, card: StepCard) -> str:
    """Such as "notes of step 2"."""
    noun = "groups" if card.groupBy else card.known.noun or "rows"
    return f"{noun} of step {edited.steps.index(card) + 1}" if edited.steps[1:] else noun


def _answers(edited: EditedJob) -> list[FieldChoice]:
    def answer(row: QuestionRow) -> FieldChoice:
        kind = row.type if row.type in ("number", "date") else "text"
        values: Options = (("true", "Yes"), ("false", "No")) if row.type == "boolean" else ()
        values += tuple((each, each) for each in row.choices if row.type == "choice")
        return FieldChoice(f"answer.{row.name}", row.name, kind, values, "The model's answer")

    if edited.judge == "text":
        return [FieldChoice("answer", "The model's answer")]
    return [answer(row) for row in edited.form.fields if row.name and edited.judge == "form"]


def arguments_of(card: StepCard, tools: Tools) -> list[ArgumentField]:
    """Those that the tool needs come first, then the usual ones."""
    parameters = tools[card.tool]["parameters"] if card.tool in tools else {}
    schemas = {name: {} for name in card.arguments} | parameters.get("properties", {})
    first = [*parameters.get("required", ()), *tool_labels(card.tool).first]
    if card.tool == "list_links" and card.arguments.get("kind") in ("backlinks", "outgoing"):
        first.append("path")
    names = dict.fromkeys([*(name for name in first if name in schemas), *schemas])
    in_use = {*first, *card.arguments, *["where"] * bool(card.matching)}
    return [
        _argument(card.tool, name, schemas[name], name in first)
        for name in names
        if name in in_use or not _is_spare(card.tool, name)
    ]


def _is_spare(tool: str, name: str) -> bool:
    is_cut_short = (tool, name) == ("search_notes", "limit")
    return tool in labels.TOOL_ORDER and name in _FOR_A_MODEL + _LIKE_STEP_KEYS and not is_cut_short


def _argument(tool: str, name: str, schema: dict[str, Any], is_first: bool) -> ArgumentField:
    kinds = [each for each in schema.get("anyOf", [schema]) if each.get("type") != "null"]
    kind = kinds[0] if len(kinds) == 1 else {}
    choices = tuple(
        (each, labels.choice_label(name, each)) for each in map(str, kind.get("enum", ()))
    )
    is_plain = kind.get("type") != "array" or kind.get("items", {}).get("type") == "string"
    type = "choice" if choices else kind.get("type", "any") if is_plain else "any"
    words = labels.argument_labels(tool, name)
    if words.pick in ("day", "past"):
        choices = labels.PAST if words.pick == "past" else (*labels.DAYS, *labels.AHEAD)
    return ArgumentField(name, words, type, choices, schema.get("default"), is_first)


def tools_to_add(part: str, tools: Tools) -> tuple[Sequence[str], Sequence[str]]:
    """The usual ones for that part, and all others."""
    ordered = [name for name in dict.fromkeys([*labels.TOOL_ORDER, *tools]) if name in tools]
    usual = [name for name in ordered if only_reads(name, tools) == (part == "steps")]
    rest = [name for name in ordered if name not in usual]
    return usual[:_FIRST_TO_ADD], [*usual[_FIRST_TO_ADD:], *rest]


def only_reads(tool: str, tools: Tools) -> bool:
    """One that is not known may."""
    acts = tool in ("finish", "send_notification")
    return not acts and (tool not in tools or tools[tool]["risk"] == "read")


def gives_rows(card: StepCard, tools: Tools) -> bool:
    """Whether there is anything to filter, sort or group."""
    is_one_text = card.tool in _TEXTS and card.known.fields.keys() <= {"text"}
    is_shaped = card.where or card.sort or card.new or card.changed or card.limit
    return bool(is_shaped) or (only_reads(card.tool, tools) and not is_one_text)


def is_for_an_item(edited: EditedJob, card: StepCard) -> bool:
    return bool(edited.forEach.kind and roots_in(card.arguments) & ITEM_NAMES)


def shows_watch(edited: EditedJob) -> bool:
    """Whether `watch` is what says which notes the job works on, and is short enough for a line."""
    watch = edited.plain.get("watch", [])
    is_short = isinstance(watch, list) and not watch[1:]
    return edited.forEach.kind == "started" and not edited.schedule.is_about_notes and is_short


def counted(rows: RowsPreview) -> str:
    noun = rows["noun"]
    if rows["is_grouped"]:
        return describe.counted(rows["kept"], "group") + " now"
    if rows["kept"] == rows["found"]:
        return f"{rows['found']:,} {noun.removesuffix('s') if rows['found'] == 1 else noun} now"
    return f"{rows['kept']:,} of {rows['found']:,} {noun} now"


def default_label(argument: ArgumentField) -> str:
    """What its pick list shows when nothing is chosen."""
    default = as_listed(argument, argument.default)
    return dict(argument.choices).get(default) or argument.labels.blank or default or "Any time"


def as_listed(argument: ArgumentField, day: Any) -> Any:
    """An age such as `7d` is the list's `-7d`."""
    return f"-{day}" if argument.labels.pick == "past" and f"-{day}" in dict(labels.PAST) else day


def as_typed(value: Any) -> str:
    """For a field that reads JSON where it can, and else text."""
    with suppress(ValueError, RecursionError):
        if isinstance(value, str):
            json.loads(value)
        return "" if value is None else json.dumps(value, ensure_ascii=False)
    return str(value)
