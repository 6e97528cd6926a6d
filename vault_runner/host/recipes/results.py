"""What a recipe would find in the vault today, by the tools that its job calls. It only reads."""

import asyncio
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, cast

from typing_extensions import TypedDict

from vault_runner.errors import Invalid, VaultRunnerError
from vault_runner.host.recipes.filling import filled
from vault_runner.host.recipes.recipe import Recipe
from vault_runner.host.recipes.survey import Survey
from vault_runner.rows.conditions import where
from vault_runner.rows.rows import Rows, text_of
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.variables import filled_arguments, names_of
from vault_runner.runs.request import RunRequest
from vault_runner.settings.job_work import JobStep
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import OnEvent
from vault_runner.tools.base import ToolContext, as_rows
from vault_runner.tools.catalog import VAULT_TOOLS
from vault_runner.vault.globs import matcher_for
from vault_runner.vault.index import Index, Record, View
from vault_runner.vault.paths import note_title

_EXAMPLES = 3
_READERS = {tool.name: tool for tool in VAULT_TOOLS if tool.risk == "read"}


class Found(TypedDict):
    count: int
    text: str
    """Such as "14 tasks are overdue"."""
    examples: list[str]


class _SurveyedIndex:
    """The index, which answers from the survey where it can, and so scans the vault only once."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey

    def files(self, view: View, **narrowed: Any) -> list[Record]:
        if narrowed or view.hidden or view.excluded:
            return self._survey.services.index.files(view, **narrowed)
        if not all(view.folders or [""]):
            return self._survey.files
        starts = tuple(f"{folder}/" for folder in view.folders)  # as they are spelt on disk
        return [file for file in self._survey.files if f"{file.path}/".startswith(starts)]

    def paths(self) -> list[str]:
        return self._survey.services.index.paths(reconcile=not self._survey.files)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._survey.services.index, name)


class Finder:
    """Recipes that make the same call share its rows."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._called: dict[str, Rows] = {}

    async def found(self, recipe: Recipe, values: Mapping[str, str], job: Job) -> Found | None:
        """None if the recipe does not say what to count, or if it cannot be counted."""
        if not (suggest := recipe.suggest):
            return None
        if suggest.step:
            step = JobStep.model_validate(filled(suggest.step.saved(), recipe, values, "step"))
        elif isinstance(job.schedule, OnEvent):
            paths = await asyncio.to_thread(self._matching, job.schedule.subject)
            return _found(recipe, values, len(paths), list(map(note_title, paths[:_EXAMPLES])))
        elif job.steps:
            step = job.steps[0]
        else:
            return None
        try:
            rows = await self._rows(step)
        except VaultRunnerError:  # the check of the job says why
            return None
        return _found(recipe, values, len(rows), _examples(rows))

    def _matching(self, glob: str) -> list[str]:
        fixed, matches = re.split(r"[*?\[{]", glob)[0].casefold(), matcher_for(glob)
        paths = (file.path for file in self._survey.files)
        return [path for path in paths if path.casefold().startswith(fixed) and matches(path)]

    @cached_property
    def _run(self) -> ActiveRun:
        services = self._survey.services
        request = RunRequest.of(services.settings, None, purpose="dry_run")
        return ActiveRun(services, request, classes=frozenset(("vault",)))

    @cached_property
    def _context(self) -> ToolContext:
        index = cast(Index, _SurveyedIndex(self._survey))
        return replace(self._run.context, index=index, is_step=True, for_people=True)

    async def _rows(self, step: JobStep) -> Rows:
        if not (tool := _READERS.get(step.tool)):
            raise Invalid(f"{step.tool} does not read the vault.")
        names, context = names_of(self._run), self._context
        arguments = await asyncio.to_thread(filled_arguments, names, step.arguments, tool)
        if (call := json.dumps([tool.name, arguments])) not in self._called:
            self._called[call] = as_rows(await tool.call(arguments, context))
        conditions = names.conditions(step.where)
        return await asyncio.to_thread(where, self._called[call], conditions, context.dates)


def _examples(rows: Rows) -> list[str]:
    if rows.note:
        return [note_title(rows.note(row)) for row in rows.rows[:_EXAMPLES]]
    field = next((name for name in ("text", "target") if name in rows.fields), None)
    return [text_of(row[field])[:80] for row in rows.rows[:_EXAMPLES]] if field else []


def _found(recipe: Recipe, values: Mapping[str, str], count: int, examples: Sequence[str]) -> Found:
    assert recipe.suggest
    said = re.sub(r"\{([^{}|]*)\|([^{}|]*)\}", lambda m: m[1 + (count != 1)], recipe.suggest.say)
    said = said.replace("{count}", f"{count:,}")
    shown = {name: "the top folder" if value == "/" else value for name, value in values.items()}
    text = filled(said, recipe, {name: value or "the vault" for name, value in shown.items()})
    return Found(count=count, text=text, examples=list(dict.fromkeys(examples)))
