"""The work on one item of a `forEach` run: its steps, the model's part, `then` and its output."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

from vault_runner.agent.prompt import tagged
from vault_runner.errors import Invalid, Refused
from vault_runner.rows.names import Names
from vault_runner.rows.rows import KnownPath, Row, Rows
from vault_runner.rows.text import fields_text, for_prompt
from vault_runner.runs.execute.answers import as_material, with_shown
from vault_runner.runs.execute.asking import Asking
from vault_runner.runs.execute.judging import judge
from vault_runner.runs.execute.output import is_for_each_item, write_output
from vault_runner.runs.execute.steps import Steps
from vault_runner.runs.forms.fields import Passage, Subject, joined
from vault_runner.runs.forms.form import CHOOSING_CHARS, FormFiller
from vault_runner.runs.memory.run_memory import tie_of
from vault_runner.tools.base import Nothing, ToolContext, as_rows, with_image
from vault_runner.tools.items import SourceItem
from vault_runner.tools.read.note_rows import note_rows, path_of, records_of
from vault_runner.tools.read.shared import link_to, view_of
from vault_runner.tools.read.text import read_note
from vault_runner.vault.changes.staging import Staging
from vault_runner.vault.paths import is_note, note_title


@dataclass
class ItemWork:
    whole: Steps
    """The steps that ran once, before any item."""
    items: Sequence[SourceItem]
    source: Rows | None
    """The rows that the items are, unless they are notes that were only named."""
    asking: Asking | None
    form: FormFiller | None

    async def do(self, item: SourceItem, staging: Staging) -> str:
        """Stage the item's edits in `staging`, and say what came of it."""
        job, steps = self.whole.job, self._steps_for(item, staging)
        await steps.gather()
        if (is_bare := job.quiet and steps.found_nothing) and not job.then:
            return Nothing("nothing to do")
        # A recording or a PDF has no room for tasks, so they go in the note that is made for it.
        writes_first = bool(job.form and not job.form.fields)
        target, said, answer = item.path if item.is_note else "", list[str](), None
        if writes_first and any(each.step.show for each in steps.gathered):
            written = await self._output(steps, item, None)
            target = written if written and not is_note(target) else target
            said.append(f"for {link_to(written)}" if written else with_shown(steps.gathered))
        if (self.asking or self.form) and not is_bare:
            subject, material = Subject(item.name, target), partial(self._material, steps, item)
            answer = await judge(steps, self.asking, self.form, subject, material)
        await steps.apply()
        if said:
            said.append(answer or "")
        elif written := await self._output(steps, item, answer):
            said.append(f"for {link_to(written)}")
        else:
            said.append(with_shown(steps.gathered, answer))
        if any(each.remembered for each in (*steps.gathered, *steps.applied)):
            await asyncio.to_thread(steps.hand_on)
        said = list(filter(None, [*said, *(each.text for each in steps.applied)]))
        text = joined(said)
        is_idle = (job.then or isinstance(answer, Nothing)) and not (
            any(each.rows for each in steps.applied) or is_for_each_item(job) or staging.changes()
        )
        return Nothing(text or "nothing to do") if is_idle else text or "edited"

    def _steps_for(self, item: SourceItem, staging: Staging) -> Steps:
        whole = self.whole
        lines = {item.path: dict(whole.context.task_lines.get(item.path, {}))}
        context = replace(whole.context, staging=staging, task_lines=lines)
        return Steps(whole.run, whole.job, whole.tools, context, self._names_for(item), item)

    def _names_for(self, item: SourceItem) -> Names:
        @cache
        def alone() -> Rows:
            """The item as the only row of its source, which still settles how fields are spelt."""
            rows = self._notes if self.source is None else self.source
            row = self._by_path.get(item.path, {}) if self.source is None else item.row
            rows = replace(rows.keeping([row]), remarks=())
            return rows if rows.fields else replace(rows, source=())

        names = self.whole.names.adding(answer=None)
        names = replace(
            names, readers={**names.readers, "item": lambda: alone().rows[0]}, item=alone
        )
        if not item.path:
            return names
        return names.adding(note=KnownPath(item.path), title=note_title(item.path))

    @cached_property
    def _notes(self) -> Rows:
        context, paths = self.whole.context, [item.path for item in self.items]
        return note_rows(records_of(paths, view_of(context, hidden=True), context), context)

    @cached_property
    def _by_path(self) -> dict[str, Row]:
        return {path_of(row): row for row in self._notes}

    async def _material(
        self, steps: Steps, item: SourceItem, asking: Asking
    ) -> tuple[list[str], Subject]:
        run, form, room = steps.run, steps.job.form, asking.room
        material, passages = await as_material(run, steps.gathered, room, f"{item.name}: ")
        if item.is_note and not is_note(item.path) and steps.gathered:
            text = "\n\n".join(each.text for each in steps.gathered)
            return material, Subject(item.name, item.path, text, passages)
        only_chooses = bool(form and not (form.tasks or form.fields))
        rows = await self._content(steps.context, item, only_chooses)
        excerpt = for_prompt(rows, CHOOSING_CHARS if only_chooses else room)
        if excerpt.left_out and not only_chooses:
            run.remark(f'The model was not shown {excerpt.left_out} of "{item.name}".')
        text = with_image(excerpt.text or "(empty)", rows.image)
        about = {"path": item.path} if item.is_note else {"about": "the item"}
        material.append(tagged("note" if item.is_note else "data", text, **about))
        cited = link_to(item.path) if item.path else item.name
        return material, Subject(item.name, item.path, text, [Passage(cited, text), *passages])

    async def _content(self, context: ToolContext, item: SourceItem, only_chooses: bool) -> Rows:
        if not item.is_note:
            assert self.source is not None
            if self.source.part_of or self.source.noun == "groups":  # its line says it better
                return replace(self.source.keeping([item.row]), remarks=(), heading=None)
            steps = (each.step for each in self.whole.gathered if each.rows is self.source)
            columns = [name for step in steps for name in step.columns]
            return Rows.of_text(await asyncio.to_thread(fields_text, item.row, columns))
        if is_note(item.path):
            return Rows.of_text(await asyncio.to_thread(context.staging.read_text, item.path))
        try:
            return as_rows(
                await read_note.call({"path": item.path}, replace(context, is_step=True))
            )
        except (Invalid, Refused) as error:
            if not only_chooses:
                raise
            return Rows.of_text(str(error))  # what kind of file it is, which is enough to file it

    async def _output(self, steps: Steps, item: SourceItem, answer: str | None) -> str | None:
        """The note that was written, if the job's `output` gives each item a place of its own."""
        if not (steps.job.output and is_for_each_item(steps.job)):
            return None
        text = with_shown(steps.gathered, answer, chatter=False)
        if item.is_note and not is_note(item.path):
            text = f"![[{item.path}]]\n\n{text}"
        output = (steps.run, steps.context, steps.job.output, steps.names, text, tie_of(item))
        return await asyncio.to_thread(write_output, *output)
