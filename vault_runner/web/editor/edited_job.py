"""A job as the editor holds it: in the shape of its controls, and perhaps not finished.

The page keeps it between requests. A key that the user has not touched is saved as it was read.
"""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any, Literal

from pydantic import BaseModel

from vault_runner.errors import Invalid
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.fields import SettingsModel
from vault_runner.settings.job_work import Form, OutputSection, Steps, example_of, roots_in
from vault_runner.settings.jobs import Job
from vault_runner.settings.problems import validated
from vault_runner.web.editor.conditions import ConditionRow, unfinished, written_conditions
from vault_runner.web.editor.labels import tool_labels
from vault_runner.web.editor.schedules import (
    ScheduleChoice,
    saved_schedule,
    schedule_choice,
    schedule_gaps,
)
from vault_runner.web.editor.steps import (
    KnownFields,
    StepCard,
    Tools,
    saved_step,
    split_where,
    step_card,
    step_gaps,
    unfinished_conditions,
)

_BUILT = ("schedule", "steps", "forEach", "form", "then", "output")
_PLAIN = [each.alias for each in Job.model_fields.values() if each.alias not in _BUILT]


class _Work(SettingsModel):
    """The keys that the builder can show only if they have the right shape."""

    steps: Steps = ()
    for_each: bool | str | dict[str, Any] | None = None
    form: Form | None = None
    then: Steps = ()
    output: OutputSection | None = None


class ForEachChoice(BaseModel):
    """A job's `forEach`."""

    kind: str = ""
    """Blank for none, `started`, `filter`, or the id of a step."""
    arguments: dict[str, Any] = {}
    where: list[ConditionRow] = []
    known: KnownFields = KnownFields()


class QuestionRow(BaseModel):
    name: str = ""
    type: str = "text"
    """A type, or `choice`."""
    choices: list[str] = []
    ask: str = ""
    examples: list[str] = []


class PropertyRow(BaseModel):
    name: str = ""
    choices: list[str] = []


class FormRows(BaseModel):
    fields: list[QuestionRow] = []
    properties: list[PropertyRow] = []
    moves: bool = False
    folders: list[str] = []
    tasks: str = ""


class OutputCard(BaseModel):
    note: str = ""
    heading: str = ""
    mode: str = "replace"
    template: str = ""


class EditedJob(BaseModel):
    opened: SavedJson = {}
    """The job as it was when the editor was opened."""
    base: SavedJson | None = None
    """What the controls were filled from, if that is JSON that the user typed."""
    text: str | None = None
    """The JSON view. While it is shown, it alone counts."""
    plain: dict[str, Any] = {}
    """The keys that need no more than a field."""
    schedule: ScheduleChoice = schedule_choice(None)
    steps: list[StepCard] = []
    forEach: ForEachChoice = ForEachChoice()
    judge: Literal["none", "text", "form"] = "none"
    form: FormRows = FormRows()
    then: list[StepCard] = []
    output: OutputCard | None = None

    @property
    def item_step(self) -> StepCard | None:
        return next((card for card in self.steps if str(card.id) == self.forEach.kind), None)

    def name_steps(self) -> None:
        """Give each step a name that the job's text does not use, so that it can be picked."""
        cards = [*self.steps, *self.then]
        taken = roots_in(self.opened) | {card.called for card in cards}
        for card in cards:
            if not card.called:
                word = tool_labels(card.tool).rows
                names = (f"{word}{number if number > 1 else ''}" for number in count(1))
                card.given_name = next(name for name in names if name not in taken)
                taken.add(card.given_name)


def opened_job(saved: SavedJson, tools: Tools) -> EditedJob:
    """One whose steps, form or output are not valid opens as JSON."""
    try:
        return filled_from(saved, saved, tools)
    except Invalid:
        return EditedJob(opened=saved, text=as_text(saved))


def filled_from(saved: SavedJson, opened: SavedJson, tools: Tools) -> EditedJob:
    given = {key: saved[key] for key in _BUILT[1:] if saved.get(key) or saved.get(key) == {}}
    is_formless = isinstance(given.get("form"), dict) and not any(given["form"].values())
    work = validated(_Work, given | ({"form": None} if is_formless else {}), "The job")
    cards = [step_card(id, step, tools) for id, step in enumerate((*work.steps, *work.then))]
    has_task = saved.get("prompt") or saved.get("promptFile")
    edited = EditedJob(
        opened=opened,
        base=None if saved == opened else saved,
        plain=_plain_keys(saved),
        schedule=schedule_choice(saved.get("schedule")),
        steps=cards[: len(work.steps)],
        forEach=_item_choice(work),
        judge="form" if work.form else "text" if has_task else "none",
        form=_form_rows(work.form) if work.form else FormRows(),
        then=cards[len(work.steps) :],
        output=work.output and OutputCard(**work.output.model_dump(exclude_none=True)),
    )
    edited.name_steps()
    return edited


def job_of(edited: EditedJob, tools: Tools) -> SavedJson:
    """The job as it would be saved. Raises Invalid if the JSON view holds no job."""
    if edited.text is not None:
        return _from_text(edited.text)
    base = edited.opened if edited.base is None else edited.base
    was, now = _as_built(filled_from(base, edited.opened, tools)), _as_built(edited)
    touched = {key for key in was | now if json.dumps(was.get(key)) != json.dumps(now.get(key))}
    touched |= {"schedule"} - base.keys()
    job = base | {key: value for key, value in now.items() if key in touched}
    return {key: value for key, value in job.items() if key in now or key not in touched}


def patch_between(before: SavedJson, after: SavedJson) -> SavedJson:
    """A merge patch of the keys that differ, each of them whole."""

    def whole(old: Any, new: Any) -> Any:
        if not (isinstance(old, dict) and isinstance(new, dict)):
            return new
        return {key: whole(old.get(key), new.get(key)) for key in new | old}

    keys = (k for k in before | after if json.dumps(before.get(k)) != json.dumps(after.get(k)))
    return {key: whole(before.get(key), after.get(key)) for key in keys}


def gaps_in(edited: EditedJob, tools: Tools) -> dict[str, str]:
    """What has yet to be filled in before a part can be tried, by the name of its control."""
    if edited.text is not None:
        return {}
    gaps = schedule_gaps(edited.schedule)
    for key, card in _keyed_cards(edited):
        gaps.update(step_gaps(key, card, tools))
    if edited.judge == "text" and not (
        edited.plain.get("prompt") or edited.plain.get("promptFile")
    ):
        gaps["prompt"] = "Say what the model should do."
    if edited.judge == "form":
        gaps.update(_form_gaps(edited.form))
    if edited.output and not edited.output.note:
        gaps["output.note"] = "Choose the note to write in."
    return gaps


def unfinished_in(edited: EditedJob) -> dict[str, str]:
    """The conditions that are not finished. A preview leaves them out, and saving refuses them."""
    if edited.text is not None:
        return {}
    rows = edited.forEach.where if edited.forEach.kind == "filter" else []
    found = dict(unfinished("forEach.where", rows))
    for key, card in _keyed_cards(edited):
        found.update(unfinished_conditions(key, card))
    return found


def as_text(saved: SavedJson) -> str:
    return json.dumps(saved, indent=2, ensure_ascii=False)


def _from_text(text: str) -> SavedJson:
    try:
        if isinstance(saved := json.loads(text), dict):
            return saved
        fault = "The job should be a JSON object, in { }."
    except (ValueError, RecursionError) as error:
        fault = f"This is not JSON: {error}."
    raise Invalid(fault, {"text": fault})


def _keyed_cards(edited: EditedJob) -> Iterator[tuple[str, StepCard]]:
    for part, cards in (("steps", edited.steps), ("then", edited.then)):
        yield from ((f"{part}.{place}", card) for place, card in enumerate(cards))


def _plain_keys(saved: SavedJson) -> dict[str, Any]:
    plain = {key: saved[key] for key in _PLAIN if key and key in saved}
    if isinstance(notify := plain.get("notify"), str | list):
        plain["notify"] = notify = {"channels": notify}
    if isinstance(notify, dict) and isinstance(notify.get("channels"), str):
        plain["notify"] = notify | {"channels": [notify["channels"]]}
    if isinstance(plain.get("watch"), str):
        plain["watch"] = [plain["watch"]]
    return plain


def _item_choice(work: _Work) -> ForEachChoice:
    if isinstance(given := work.for_each, dict):
        arguments, where = split_where(given)
        return ForEachChoice(kind="filter", arguments=arguments, where=where)
    if not isinstance(given, str):
        return ForEachChoice(kind="started" if given else "")
    places = [place for place, step in enumerate(work.steps) if step.name == given.strip()]
    if not places:
        fault = f'no step has `as` "{given}"'
        raise Invalid(f"The job is not valid. forEach: {fault}.", {"forEach": fault})
    return ForEachChoice(kind=str(places[-1]))


def _form_rows(form: Form) -> FormRows:
    def listed(choices: Any) -> list[str]:
        return list(choices) if isinstance(choices, tuple) else []

    return FormRows(
        fields=[
            QuestionRow(
                name=name,
                type=each.type if isinstance(each.type, str) else "choice",
                choices=listed(each.type),
                ask=each.ask,
                examples=list(each.examples),
            )
            for name, each in form.fields.items()
        ],
        properties=[PropertyRow(name=n, choices=listed(c)) for n, c in form.properties.items()],
        moves=bool(form.folder),
        folders=listed(form.folder),
        tasks=form.tasks or "",
    )


def _form_gaps(form: FormRows) -> Iterator[tuple[str, str]]:
    if not (form.fields or form.properties or form.moves or form.tasks):
        yield "form", "Add something for the model to fill in."
    for place, row in enumerate(form.fields):
        if not row.name or row.name in (each.name for each in form.fields[:place]):
            yield f"form.fields.{place}.name", "Give this answer a name of its own."
        if row.type == "choice" and not row.choices:
            yield f"form.fields.{place}.choices", "List the choices."
        for line in row.examples if row.type == "choice" else ():
            try:
                example_of(line, row.choices)
            except ValueError as error:
                yield f"form.fields.{place}.examples", f"T{str(error)[1:]}."
    for place, each in enumerate(form.properties):
        if not each.name:
            yield f"form.properties.{place}.name", "Choose the property."


def _saved_form(form: FormRows) -> SavedJson | None:
    def question(row: QuestionRow) -> Any:
        kind, examples = (row.choices, row.examples) if row.type == "choice" else (row.type, [])
        more = {key: value for key, value in (("ask", row.ask), ("examples", examples)) if value}
        return {"type": kind, **more} if more else kind

    saved = {
        "fields": {row.name: question(row) for row in form.fields if row.name},
        "properties": {row.name: row.choices or True for row in form.properties if row.name},
        "folder": form.moves and (form.folders or True),
        "tasks": form.tasks,
    }
    return {key: value for key, value in saved.items() if value} or None


def _saved_items(edited: EditedJob) -> Any:
    each = edited.forEach
    if each.kind == "filter":
        where = written_conditions(each.where)
        return each.arguments | ({"where": where} if where else {})
    return True if each.kind == "started" else edited.item_step and edited.item_step.called


def _as_built(edited: EditedJob) -> SavedJson:
    output = edited.output
    job = edited.plain | {
        "schedule": saved_schedule(edited.schedule),
        "steps": [saved_step(card) for card in edited.steps] or None,
        "forEach": _saved_items(edited),
        "form": _saved_form(edited.form) if edited.judge == "form" else None,
        "then": [saved_step(card) for card in edited.then] or None,
        "output": output.model_dump(exclude_defaults=True) if output and output.note else None,
    }
    if edited.judge == "none":
        job |= {"prompt": None, "promptFile": None}
    cards = [*edited.steps, *edited.then]
    tested = (re.findall(r"\w+", row.field) for card in cards for row in card.only_if)
    used = roots_in(job).union(*tested, [edited.item_step.called] if edited.item_step else [])
    for card, saved in zip(cards, [*(job["steps"] or ()), *(job["then"] or ())], strict=True):
        if card.called in used:
            saved["as"] = card.called
    return {key: value for key, value in job.items() if value is not None}
