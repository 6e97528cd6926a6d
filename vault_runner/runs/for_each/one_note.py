"""The work on one note of a `forEach` run: its steps, the model's part, and its output."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from vault_runner.agent.conversation import Conversation
from vault_runner.agent.loop import converse
from vault_runner.agent.prompt import tagged
from vault_runner.errors import Invalid, Refused
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.asking import Asking, refuse_failed_edits
from vault_runner.runs.execute.output import write_output
from vault_runner.runs.execute.steps import StepResult, as_material, run_steps, with_shown
from vault_runner.runs.execute.variables import filled
from vault_runner.runs.forms.form import CHOOSING_CHARS, ROLE, FormFiller
from vault_runner.settings.jobs import Job
from vault_runner.tools.base import Nothing, Tool, ToolContext, as_rows
from vault_runner.tools.read.text import read_note
from vault_runner.tools.toolbox import Toolbox, model_text
from vault_runner.vault.changes.staging import Staging
from vault_runner.vault.paths import is_note

NOTE_CHARS = 24_000


@dataclass(frozen=True)
class NoteWork:
    run: ActiveRun
    job: Job
    tools: Sequence[Tool]
    """Those that steps may call."""
    asking: Asking | None
    form: FormFiller | None

    async def do(self, path: str, staging: Staging) -> str:
        """Stage the edits for the file at `path` in `staging`, and say what came of it."""
        run, job, asking = self.run, self.job, self.asking
        context = replace(run.context, staging=staging, task_lines={})
        gathered = await run_steps(run, job, self.tools, context, path)
        if job.quiet and gathered and all(each.is_empty for each in gathered):
            return Nothing("nothing to do")
        if self.form:
            return await self._filled_in(self.form, context, path, gathered)
        if not asking:
            return await self._delivered(context, path, with_shown(gathered))
        toolbox = run.toolbox(asking.tools, context)
        material, task = await self._told(context, path, gathered)
        conversation = asking.conversation(bool(toolbox.offered), material, task)
        answer = await self._converse(asking, conversation, toolbox, path)
        return await self._delivered(context, path, with_shown(gathered, answer))

    async def _told(
        self, context: ToolContext, path: str, gathered: Sequence[StepResult]
    ) -> tuple[list[str], str]:
        """The material and the task for the model."""
        text = await self._text(context, path) if is_note(path) or not gathered else ""
        material = [*as_material(gathered), *([tagged("note", text, path=path)] if text else [])]
        return material, await asyncio.to_thread(filled, self.run, self.run.task, path)

    async def _filled_in(
        self, form: FormFiller, context: ToolContext, path: str, gathered: Sequence[StepResult]
    ) -> str:
        run, job, asking, staging = self.run, self.job, self.asking, context.staging

        async def told() -> Conversation:
            assert asking
            return asking.conversation(False, *await self._told(context, path, gathered), ROLE)

        target, said = path, ""
        if any(each.step.show for each in gathered):
            said = await self._delivered(context, path, with_shown(gathered))
        if job.output and job.output.is_for_each_note and not is_note(path):
            # A recording or a PDF has no room for tasks, so they go in the note made for it.
            target = staging.locate_note(
                await asyncio.to_thread(filled, run, job.output.note, path)
            )
        chosen = await form.fill(asking.model if asking else None, told, context, target)
        return ("\n\n" if "\n" in said else "; ").join([said, chosen]) if said else chosen

    async def _converse(
        self, asking: Asking, conversation: Conversation, toolbox: Toolbox, path: str
    ) -> str:
        answer = await converse(conversation, asking.model, toolbox, _Edits(toolbox), label=path)
        refuse_failed_edits(toolbox, answer)
        return answer or "edited"

    async def _text(self, context: ToolContext, path: str) -> str:
        only_chooses = bool(self.job.form and not self.job.form.tasks)
        if is_note(path):
            text = await asyncio.to_thread(context.staging.read_text, path)
        else:
            try:
                text = model_text(as_rows(await read_note.call({"path": path}, context)))
            except (Invalid, Refused) as error:
                if not only_chooses:
                    raise
                text = str(error)  # it says what kind of file this is, which is enough to file it
        most = CHOOSING_CHARS if only_chooses else NOTE_CHARS
        if len(text) <= most:
            return text or "(empty)"
        if not only_chooses:
            self.run.remark(f'The model was given the first {most:,} characters of "{path}".')
        return f"{text[:most]}\n[Cut off: there are {len(text):,} characters in all.]"

    async def _delivered(self, context: ToolContext, path: str, answer: str) -> str:
        """`answer`, or a link to it if the job's `output` gives each note a place of its own."""
        output = self.job.output
        if not (output and output.is_for_each_note):
            return answer
        answer = answer if is_note(path) else f"![[{path}]]\n\n{answer}"
        note = await asyncio.to_thread(write_output, self.run, context, output, answer, path)
        return f"for [[{note.removesuffix('.md')}]]"


@dataclass(frozen=True)
class _Edits:
    """A conversation's progress. It has no tool that ends the run."""

    toolbox: Toolbox
    final_answer: str | None = None

    @property
    def has_acted(self) -> bool:
        return self.toolbox.has_edited
