"""A job's steps: tool calls that code makes, in order, before the model is asked."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.prompt import tagged
from vault_runner.errors import StorageFault, VaultRunnerError
from vault_runner.rows.text import for_note, for_prompt
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.variables import filled
from vault_runner.settings.job_work import JobStep
from vault_runner.settings.jobs import Job
from vault_runner.tools.base import Tool, ToolContext, with_image


class StepResult(NamedTuple):
    step: JobStep
    text: str
    is_empty: bool
    """The step found nothing, or had nothing to do."""


async def run_steps(
    run: ActiveRun, job: Job, tools: Sequence[Tool], context: ToolContext, note: str | None = None
) -> list[StepResult]:
    """Run the steps that are for each note if `note` is given, and the others if it is not."""
    results = []
    for number, step in enumerate(job.steps, 1):
        if step.is_for_each_note != bool(note):
            continue
        for_people = step.show or not job.calls_model
        toolbox = run.toolbox(tools, replace(context, for_people=for_people, is_step=True))
        arguments = await asyncio.to_thread(filled, run, step.arguments, note)
        shown = f"Step {number}: {step.tool} {json.dumps(arguments, ensure_ascii=False)}"
        try:
            result = await toolbox.run(step.tool, arguments)
        except StorageFault:
            raise
        except VaultRunnerError as error:
            run.call_log.log("step", shown, f"Error: {error}")
            raise _failure(f"Step {number} ({step.tool}) failed", error) from error
        text = (
            for_note(result)
            if for_people
            else with_image(for_prompt(result, 60_000).text, result.image)
        )
        for remark in result.remarks:
            run.remark(remark)
        results.append(StepResult(step, text, not result))
        run.call_log.log("step", shown, results[-1].text)
    return results


def for_the_model(results: Sequence[StepResult]) -> Sequence[StepResult]:
    """Those that are not shown, or all if all are. Given the rest too, a small model retells it."""
    return [each for each in results if not each.step.show] or results


def leave_nothing_to_say(results: Sequence[StepResult]) -> bool:
    """Whether some results are shown, and those meant for the model are all empty."""
    given = for_the_model(results)
    return len(given) < len(results) and all(each.is_empty for each in given)


def as_material(results: Sequence[StepResult]) -> list[str]:
    """The results, for a prompt."""
    return [
        tagged("data", each.text, about=each.step.title or each.step.tool)
        for each in for_the_model(results)
        if each.text.strip()
    ]


def with_shown(results: Sequence[StepResult], answer: str | None = None) -> str:
    """The results of the steps that are marked `show`, and then the model's answer.

    With no model's answer and no step marked, all are shown.
    """
    shown = [each for each in results if each.step.show] or (results if answer is None else [])
    parts = [_headed(each.step.title, each.text) for each in shown if each.text.strip()]
    if answer and parts and not answer.lstrip().startswith("#"):
        # Or the model's words would seem to belong to the last heading.
        titles = [each.step.title for each in results if not each.step.show]
        answer = (
            _headed(titles[0], answer) if len(titles) == 1 and titles[0] else f"---\n\n{answer}"
        )
    return "\n\n".join([*parts, answer] if answer else parts)


def _headed(title: str | None, text: str) -> str:
    return f"## {title}\n\n{text.strip()}" if title else text.strip()


def _failure(subject: str, error: VaultRunnerError) -> RunFailed:
    if isinstance(error, RunFailed):  # an outage stays a passing fault
        return RunFailed(f"{subject}: {error.cause}", error.advice, error.fault)
    return RunFailed(f"{subject}: {error}", "Correct the job's `steps`, or supply what they lack.")
