"""Judge: the model's part, for a whole run or for one of its items."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from vault_runner.agent.loop import ToolEffects, converse
from vault_runner.agent.prompt import Prompt, without_our_tags
from vault_runner.agent.side_question import ask_aside
from vault_runner.rows.escaping import shown
from vault_runner.runs.execute.active_run import RunOverrides
from vault_runner.runs.execute.asking import Asking, checked_against_sources, refuse_failed_edits
from vault_runner.runs.execute.steps import Steps
from vault_runner.runs.forms.fields import Subject
from vault_runner.runs.forms.form import ROLE, FormFiller
from vault_runner.tools.toolbox import Toolbox

Material = Callable[[Asking], Awaitable[tuple[list[str], Subject]]]
"""Gives what the model is shown. It is not called for a form that code can fill in."""


async def judge(
    steps: Steps,
    asking: Asking | None,
    form: FormFiller | None,
    subject: Subject,
    material: Material,
) -> str:
    """Answer the job's one question. From here on, its steps can name `answer`."""

    async def task_of(asking: Asking) -> str:
        prompt, written = steps.names.prompt, asking.briefing.task
        if "{{" not in written:
            return written
        return await asyncio.to_thread(prompt, written, lambda v: without_our_tags(shown(v)))

    async def told() -> tuple[Prompt, Subject]:
        assert asking
        (parts, whole), task = await material(asking), await task_of(asking)
        prompt = asking.prompt(task, parts, is_of_an_item=bool(steps.item), role=ROLE, is_form=True)
        return prompt, whole._replace(path=subject.path)

    if form:
        answers, text = await form.fill(
            asking.model if asking else None, told, steps.context, subject
        )
        steps.names = steps.names.adding(answer=answers)
        return text
    assert asking
    toolbox, (parts, _) = steps.run.toolbox(asking.tools, steps.context), await material(asking)
    effects: ToolEffects = _Edits(toolbox) if steps.item else steps.run
    label = subject.label if steps.item else ""
    task, has_tools = await task_of(asking), bool(toolbox.offered)
    prompt = asking.prompt(task, parts, is_of_an_item=bool(steps.item), has_tools=has_tools)
    text = await _conversed(asking, toolbox, prompt, effects, label)
    steps.names = steps.names.adding(answer=text)
    return text


async def ask_freely(asking: Asking, overrides: RunOverrides) -> str:
    """For a run that does no job's own work: a named agent's, a chat turn, a draft."""
    run, role = asking.run, overrides.role
    if overrides.question:
        return await ask_aside(asking.model, "The request", overrides.question, run.task)
    toolbox = run.toolbox(asking.tools)
    prompt = asking.prompt(run.task, has_tools=bool(toolbox.offered), role=role)
    return await _conversed(asking, toolbox, prompt, run)


async def _conversed(
    asking: Asking, toolbox: Toolbox, prompt: Prompt, effects: ToolEffects, label: str = ""
) -> str:
    run, conversation = asking.run, prompt.conversation()
    answer = await converse(conversation, asking.model, toolbox, effects, label=label)
    if conversation.was_shortened:
        about = f' of "{label}"' if label else ""
        run.remark(f"The model's context was full, so part of what it had read{about} was dropped.")
    if not run.request.rights.gets_run_tools or run.question or run.verdict == "failed":
        return answer
    refuse_failed_edits(toolbox, answer)
    had_tools = any(tool.name != "finish" for tool in toolbox.offered)
    if run.allows("vault") and ("[[" in answer or not had_tools):
        return await asyncio.to_thread(
            checked_against_sources, run, conversation, answer, had_tools
        )
    return answer


@dataclass(frozen=True)
class _Edits:
    """What the tools did in one item's conversation. It has no tool that ends the run."""

    toolbox: Toolbox
    final_answer: str | None = None

    @property
    def has_acted(self) -> bool:
        return self.toolbox.has_edited
