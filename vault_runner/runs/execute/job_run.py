"""A job's own run, in the order that every job has: Gather, Judge, Apply."""

import asyncio
from collections.abc import Sequence
from contextlib import nullcontext

from vault_runner.agent.time_limit import Deadline
from vault_runner.rows.column import no_such_field, raw_values
from vault_runner.runs.execute.answers import (
    as_material,
    for_the_model,
    leave_nothing_to_say,
    with_shown,
)
from vault_runner.runs.execute.asking import Asking
from vault_runner.runs.execute.job_names import item_fields
from vault_runner.runs.execute.judging import judge
from vault_runner.runs.execute.linked_notes import require_a_linked_note
from vault_runner.runs.execute.output import is_for_each_item, write_output
from vault_runner.runs.execute.step_rows import items_of_rows
from vault_runner.runs.execute.steps import StepResult, Steps
from vault_runner.runs.for_each.all_notes import at_once_for, work_through
from vault_runner.runs.for_each.choosing import notes_to_do, waiting_items
from vault_runner.runs.for_each.one_item import ItemWork
from vault_runner.runs.forms.fields import Subject
from vault_runner.runs.forms.form import form_filler
from vault_runner.runs.job_state.finds import days_after
from vault_runner.runs.value_keys import FOUND_ON
from vault_runner.tools.items import SourceItem


async def run_job(steps: Steps, asking: Asking | None, has_news: bool, deadline: Deadline) -> str:
    """The run's answer. `has_news` if something besides the steps gives it work to do."""
    run, job = steps.run, steps.job
    if job.for_each is not None:
        run.waited = await asyncio.to_thread(waiting_items, run, job)
    await steps.gather()
    task = asking.briefing.task if asking and "[[" in asking.briefing.task else ""
    if task and not job.may_make_notes:  # before anything is paid for
        await asyncio.to_thread(require_a_linked_note, run, task)
    answer: str | None
    if job.for_each is not None:
        answer = await _for_each(steps, asking, deadline)
    else:
        answer = await _judge_once(steps, asking, has_news)
        if run.verdict != "failed" and not run.question:
            await steps.apply()
    if run.verdict == "failed":
        return run.final_answer or answer or ""
    has_found = run.verdict != "nothing_new" and (has_news or not steps.found_nothing)
    if (days := days_after(known := run.recall(FOUND_ON), run.now.date(), has_found)) != known:
        run.remember(FOUND_ON, days)
    if task and job.may_make_notes and not (run.question or job.output):
        await asyncio.to_thread(require_a_linked_note, run, task)
    if any(each.remembered for each in (*steps.gathered, *steps.applied)):
        await asyncio.to_thread(steps.hand_on)
    if job.output and not is_for_each_item(job):
        await asyncio.to_thread(write_whole_output, steps, answer)
    if not steps.gathered and not steps.applied:
        return answer or ""
    shown = await asyncio.to_thread(with_shown, steps.gathered, answer)
    return "\n\n".join(filter(None, [shown, *(each.text for each in steps.applied)]))


async def _judge_once(steps: Steps, asking: Asking | None, has_news: bool) -> str | None:
    """The model's answer, or None if there is no model or nothing to ask it about."""
    run, job, gathered = steps.run, steps.job, steps.gathered
    steps.names = steps.names.adding(answer=None)
    asks_what_is_new = any(
        each.step.new or each.step.changed or each.rows.item for each in gathered
    )
    if steps.found_nothing and (job.quiet or asks_what_is_new) and not has_news:
        run.verdict = "nothing_new"
        return None
    if not asking:
        return None
    if leave_nothing_to_say(gathered) and not has_news:
        return "\n\n".join(each.text for each in for_the_model(gathered))

    async def material(asking: Asking) -> tuple[list[str], Subject]:
        parts, passages = await as_material(run, gathered, asking.room)
        text = "\n\n".join([*asking.briefing.material, *parts])
        return parts, Subject(job.name, "", text, passages)

    async with form_filler(run, job) if job.form else nullcontext() as form:
        return await judge(steps, asking, form, Subject(job.name, ""), material)


async def _for_each(steps: Steps, asking: Asking | None, deadline: Deadline) -> str:
    run, job, source = steps.run, steps.job, None
    if isinstance(job.for_each, str):
        source = next(each for each in reversed(steps.gathered) if each.step.name == job.for_each)
        items = await asyncio.to_thread(_items_of, source, steps)
    else:
        items = await asyncio.to_thread(notes_to_do, run, job)
    if items and asking:
        shared = [each for each in steps.gathered if each is not source]
        asking.briefing.material.extend((await as_material(run, shared, asking.room)).parts)
    async with form_filler(run, job) if job.form and items else nullcontext() as form:
        work = ItemWork(steps, items, None if source is None else source.rows, asking, form)
        return await work_through(run, items, work.do, deadline, at_once_for(asking))


def _items_of(source: StepResult, steps: Steps) -> Sequence[SourceItem]:
    """The loop hands each on as it reaches it. Groups stand for their rows only as a whole."""
    rows, is_grouped = source.rows, bool(source.step.group_by or source.step.sum)
    for name in item_fields(steps.job) if rows else ():
        if not raw_values(rows.keeping(rows.rows[:1]), name)[1]:
            steps.run.warn(no_such_field(rows, name))
    if source.remembered and not is_grouped:
        pairs, source.remembered = zip(source.remembered, rows, strict=True), ()
        return [item._replace(row=row) for item, row in pairs]
    items = items_of_rows(rows, () if is_grouped else source.step.key)
    return [item._replace(label=rows.label_of(item.row)) for item in items]


def write_whole_output(steps: Steps, answer: str | None) -> None:
    """With nothing new, a block that the steps fill is emptied, and a model's is left as it is."""
    run, output = steps.run, steps.job.output
    assert output
    is_idle = run.verdict == "nothing_new"
    if steps.found_nothing and steps.job.for_each is None and (is_idle or output.mode == "append"):
        write_output(run, run.context, output, steps.names, None)
    elif not is_idle:
        text = with_shown(steps.gathered, answer, chatter=False)
        if text or output.template:
            write_output(run, run.context, output, steps.names, text)
