"""Checking the names and conditions in a job's own text, on saving and before each run."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from vault_runner.errors import Invalid
from vault_runner.rows.column import inner_field
from vault_runner.rows.conditions import Written, check_conditions, parse_conditions
from vault_runner.rows.names import Names, names_in, names_in_template, tested_name, unknown_name
from vault_runner.settings.job_work import ITEM_NAMES, RUN_NAMES, JobStep, names_for_each_item
from vault_runner.settings.jobs import Job
from vault_runner.vault.paths import name_key
from vault_runner.vault.syntax.task_fields import PRIORITIES

_OWN_CONDITIONS = ("list_notes", "list_tasks", "read_table", "search_notes", "set_property_on_all")


def faults_in(job: Job, names: Names) -> Iterator[tuple[str, str]]:
    """Each key whose text no run could use, and why. `names` are the run's own. Blocks."""
    known = [*RUN_NAMES, *sorted(ITEM_NAMES if job.for_each is not None else ())]
    for place, step in enumerate(job.steps):
        yield from _of_step(f"steps.{place}", f"step {place + 1}", step, known, names)
        known += [step.name] if step.name else []
    if isinstance(given := job.for_each, dict):
        yield from _tried("forEach", "its filter", given, given.get("where"), RUN_NAMES, names)
    if isinstance(given, str) and given in names_for_each_item(job.steps):
        yield "forEach", "it names a step that is itself run for each item"
    if job.form:
        known += [
            "answer",
            *(f"answer.{name}" for name in (*job.form.fields, *job.form.ready_made)),
        ]
    elif job.calls_model:
        known.append("answer")
    for place, step in enumerate(job.then):
        yield from _of_step(f"then.{place}", f"step {place + 1}", step, known, names)
        known += [step.name] if step.name else []
    if output := job.output:
        yield from _tried("output.note", "the note", output.note, (), known, names)
        yield from _tried("output.heading", "the heading", output.heading, (), known, names)
        try:
            _check_names(names_in_template(output.template) if output.template else (), known)
        except Invalid as error:
            yield "output.template", str(error).rstrip(".")


def item_fields(job: Job) -> list[str]:
    """The fields that the job's text expects each item to have."""
    steps = (*job.steps, *job.then)
    used = [*names_in([[each.arguments, each.where, each.only_if] for each in steps])]
    used += [name for step in steps for name in _tested(step.only_if)]
    if output := job.output:
        used += names_in([output.note, output.heading])
        used += names_in_template(output.template) if output.template else ()
    return list(dict.fromkeys(name[5:] for name in used if name.startswith("item.")))


def _of_step(
    key: str, subject: str, step: JobStep, known: Sequence[str], names: Names
) -> Iterator[tuple[str, str]]:
    given = step.arguments.get("where") if step.tool in _OWN_CONDITIONS else None
    conditions = [*step.only_if, *step.where, *(given if isinstance(given, list) else ())]
    try:
        _check_names(_tested(step.only_if), known)
    except Invalid as error:
        yield key, f"{subject}, in `if`: {str(error).rstrip('.')}"
    else:
        texts = [step.arguments, step.where, step.only_if]
        yield from _tried(key, subject, texts, conditions, known, names)
    try:
        own = [*known, *filter(None, [step.name])]
        _check_names(names_in_template(step.template) if step.template else (), own)
    except Invalid as error:
        yield key, f"{subject}, in `template`: {str(error).rstrip('.')}"


def _tried(
    key: str, subject: str, texts: Any, conditions: Any, known: Sequence[str], names: Names
) -> Iterator[tuple[str, str]]:
    try:
        _check_names(names_in(texts), known)
        for each in conditions if isinstance(conditions, list) else ():
            _check_condition(each, names)
    except Invalid as error:
        yield key, f"{subject}: {str(error).rstrip('.')}"


def _check_condition(written: Any, names: Names) -> None:
    if not isinstance(written, str | dict):
        raise Invalid(f"{written} is not a condition.")
    for condition in parse_conditions([written])[0]:
        if "{{" in condition.name and not re.fullmatch(r"\{\{[\w. ]+\}\}", condition.name):
            raise Invalid(f'In "{condition}", only the right side may be worked out.')
    if {name.partition(".")[0] for name in names_in(written)} <= {*RUN_NAMES}:
        filled = names.conditions([written])
        check_conditions(filled, names.filtering.dates, (*PRIORITIES, "normal"))


def _tested(conditions: Sequence[Written]) -> Iterator[str]:
    for choices in parse_conditions(conditions):
        for condition in choices:
            parts = inner_field(tested_name(condition)).split(".")
            yield from (parts[0], ".".join(parts[:2]))


def _check_names(used: Iterable[str], known: Sequence[str]) -> None:
    """A row's fields are not known before the run, but those of `answer` are."""
    for name in used:
        if "." not in name and name not in known:
            raise Invalid(unknown_name(name, [each for each in known if "." not in each]))
        if name.startswith("answer.") and name_key(name) not in map(name_key, known):
            raise Invalid(unknown_name(name, [each for each in known if each.startswith("answer")]))
