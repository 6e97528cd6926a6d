"""What a job's steps give the model, and how they stand in its answer."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from vault_runner.agent.prompt import tagged
from vault_runner.rows.rows import Row, text_of
from vault_runner.rows.text import for_prompt
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.steps import StepResult
from vault_runner.runs.forms.fields import Passage
from vault_runner.tools.base import with_image


class Material(NamedTuple):
    parts: list[str]
    """As a prompt has them."""
    passages: list[Passage]
    """The same rows, one by one. Only a form with `findings` has them."""


def for_the_model(results: Sequence[StepResult]) -> Sequence[StepResult]:
    """Those that are not shown, or all if all are. Given the rest too, a small model retells it."""
    return [each for each in results if not each.step.show] or results


def leave_nothing_to_say(results: Sequence[StepResult]) -> bool:
    """Whether some results are shown, and those meant for the model are all empty."""
    given = for_the_model(results)
    return len(given) < len(results) and not any(each.rows for each in given)


async def as_material(
    run: ActiveRun, results: Sequence[StepResult], room: int, of: str = ""
) -> Material:
    """The results in `room` characters. Rows that do not fit are said so, and stay new."""
    return await asyncio.to_thread(_fitted, run, results, room, of) if results else Material([], [])


def _fitted(run: ActiveRun, results: Sequence[StepResult], room: int, of: str) -> Material:
    given, material = for_the_model(results), dict[int, str]()
    passages, form = dict[int, list[Passage]](), run.job.form if run.job else None
    quotes = form and any(each.type == "findings" for each in form.fields.values())
    sizes = [len(for_prompt(each.rows, room).text) for each in given]
    # The short ones go first, and leave the room that they do not need to the long ones.
    for done, at in enumerate(sorted(range(len(given)), key=sizes.__getitem__)):
        result, title = given[at], given[at].step.title or given[at].step.tool
        excerpt = for_prompt(result.rows, share := max(room // (len(given) - done), 200))
        room -= len(excerpt.text)
        if excerpt.left_out:
            said = f"{of}The model was not shown {excerpt.left_out} of {title}."
            if len(result.remembered) == len(result.rows) > excerpt.rows and not result.step.show:
                result.remembered = result.remembered[: excerpt.rows]
                said += " They wait for the next run."
            run.remark(said)
        if excerpt.text.strip():
            material[at] = tagged("data", with_image(excerpt.text, result.rows.image), about=title)
            passages[at] = _passages(result, excerpt.rows, share) if quotes else []
    order = sorted(material)
    return Material([material[at] for at in order], [each for at in order for each in passages[at]])


def _passages(result: StepResult, count: int, room: int) -> list[Passage]:
    """None has more of its row than a prompt would, such as a column that the step leaves out."""
    rows = replace(result.rows, remarks=(), heading=None)

    def words(row: Row) -> str:
        passage = "" if rows.columns else text_of(row.get("passage"))
        return passage[:room] or for_prompt(rows.keeping([row]), room).text

    return [
        Passage(result.step.title or "" if rows.is_text else rows.label_of(row), words(row))
        for row in rows.rows[:count]
    ]


def with_shown(
    results: Sequence[StepResult], answer: str | None = None, chatter: bool = True
) -> str:
    """The results of the steps that are marked `show`, and then the model's answer.

    With no model's answer and no step marked, all are shown. `chatter` is what tools say they did.
    """
    shown = [each for each in results if each.step.show] or (results if answer is None else [])
    texts = ((each.step.title, each.text) for each in shown if chatter or not each.rows.is_chatter)
    parts = [_headed(title, text) for title, text in texts if text]
    if answer and parts and not answer.lstrip().startswith("#"):
        # Or the model's words would seem to belong to the last heading.
        titles = [each.step.title for each in results if not each.step.show]
        answer = (
            _headed(titles[0], answer) if len(titles) == 1 and titles[0] else f"---\n\n{answer}"
        )
    return "\n\n".join([*parts, answer] if answer else parts)


def _headed(title: str | None, text: str) -> str:
    return f"## {title}\n\n{text.strip()}" if title else text.strip()
