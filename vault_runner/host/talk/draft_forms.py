"""Drafting with a model that calls no tools: code does what it can, and asks short questions."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vault_runner.agent.instructions import skills_named
from vault_runner.agent.side_question import AskAside, SideQuestion
from vault_runner.host.recipes.plans import FilledRecipe, fill
from vault_runner.host.recipes.proposals import choices_for, table_of
from vault_runner.host.recipes.recipe import Recipe, RecipeInput, every_recipe
from vault_runner.host.recipes.survey import Survey
from vault_runner.host.talk.draft_inputs import is_taken_from, values_for, without_span
from vault_runner.host.talk.draft_timing import timing_said, without_timing
from vault_runner.host.talk.draft_words import Wording
from vault_runner.host.talk.job_fields import WHEN_FORMS, schedule_of
from vault_runner.settings.edits import SavedJson

NO_RECIPE = "write or work out something else"
_ASKING_WHEN = f"When should it run? {WHEN_FORMS}"
_COPYING = "Reply with a few words from each request. Do not do the request."
_NOT_SAID = "not said"
_OPTIONS = 6
_IN_DOUBT = 0.1
"""The model chooses among the recipes whose scores are this near to the best."""
_LIKE_NONE = 0.15
_NAMING = SideQuestion(
    "Reply with a title of two to four words for each chore. Do not do the chore.",
    (
        ("Write me a limerick about cats", "Cat limerick"),
        ("I keep losing track, so check which of my tasks depend on others", "Task dependencies"),
    ),
)
_SOURCES: dict[str, SavedJson] = {
    r"\b(my|open|our) (\w+ )?(tasks?|to-?dos?)\b": {"tool": "list_tasks"},
    r"\b(calendar|appointments)\b": {"tool": "read_calendar"},
    r"\b(I('ve| have)? (wrote|written|changed|edited)|(recent|week's|today's) notes)\b": {
        "tool": "list_changes",
        "arguments": {"since": "{{since}}", "by": "user"},
    },
}
_NO_REPEATS = re.compile(r"\b(never|not|don['’]t|without)\b.*\b(twice|repeat\w*|again)\b", re.I)
_REMIND_ME = re.compile(
    r"\b(?:(?:rem\w+d|nudge) me\b(?! about| of| who)[^.?]*?\b(?:to|that)"
    r"|(?:tell|ping|text) me to) (?!my phone)",
    re.I,
)
_STOPS = re.compile(r"\b(then|and) stop\b|\buntil\b", re.I)


class NeedsAnswer(Exception):
    """The user must say something more."""

    def __init__(self, question: str, options: Sequence[str] = ()) -> None:
        self.question, self.options = question, list(options)


def question_for(kind: RecipeInput) -> str:
    return _ASKING_WHEN if kind.type == "time" else f"{kind.label}?"


@dataclass
class FormDrafter:
    survey: Survey
    ask: AskAside
    texts: Sequence[str]
    """The request, and each later wish to have the draft changed."""
    answers: Mapping[str, str]
    """By the question that the user was asked."""

    def __post_init__(self) -> None:
        self._wordings = [Wording(self.survey, text) for text in self.texts]
        self._whole = Wording(self.survey, "\n".join(self.texts))

    async def draft(self) -> FilledRecipe | SavedJson:
        """Raises NeedsAnswer."""
        recipe = await self._chosen_recipe()
        return await (self._from_recipe(recipe) if recipe else self._own_job())

    async def _chosen_recipe(self) -> Recipe | None:
        from vault_runner.host.talk.draft_recipes import ranked  # it loads numpy

        if skills_named(self._whole.text):  # no recipe uses one
            return None
        found = await asyncio.to_thread(
            lambda: ranked(every_recipe(self.survey.vault), self._whole)
        )
        if _REMIND_ME.search(self._whole.task):  # whatever follows is for the user to do
            found = [
                each for each in found if each.recipe and each.recipe.name == "Reminder"
            ] or found
        elif found[0].score < _LIKE_NONE:
            return None
        near = {
            (each.recipe.does or each.recipe.name) if each.recipe else NO_RECIPE: each
            for each in found[:3]
            if each.score > found[0].score - _IN_DOUBT
        }
        if len(near) == 1:
            return found[0].recipe
        rounds = zip(
            *([(text, does) for text in each.samples] for does, each in near.items()), strict=False
        )
        examples = [example for each in rounds for example in each][::-1]
        question = SideQuestion("Classify each request by what it asks for.", examples, list(near))
        return near[await self.ask(question, self._whole.task)].recipe

    async def _from_recipe(self, recipe: Recipe) -> FilledRecipe:
        given, unsure = await asyncio.to_thread(self._read_inputs, recipe)
        usual = next((each for each in recipe.inputs.items() if each[1].type == "time"), None)
        has_span = any(each.type == "days" for each in recipe.inputs.values())
        default = usual[1].default if usual else "every day at 09:00"
        timing = await self._timing(default, bool(default), has_span)
        changes: SavedJson = {"name": self._whole.name} if self._whole.name else {}
        if timing and usual and isinstance(schedule_of(timing), str):
            given[usual[0]] = timing
        elif timing:
            changes["schedule"] = schedule_of(timing)
        if self._whole.channels and not any(e.type == "channel" for e in recipe.inputs.values()):
            changes["notify"] = {"channels": self._whole.channels}
        for name in filter(unsure.__contains__, recipe.inputs):
            left = [each for each in unsure[name] if each not in given.values()]
            if (left or not unsure[name]) and (
                answer := await self._asked_input(recipe, name, left)
            ):
                given[name] = answer
        made = await asyncio.to_thread(fill, self.survey, recipe, given, changes)
        for name in [*made.missing, *(name for name in made.not_there if name not in given)]:
            kind, table = recipe.inputs[name], table_of(recipe, made.values)
            options = await asyncio.to_thread(choices_for, self.survey, kind, table)
            raise NeedsAnswer(question_for(kind), options[:_OPTIONS])
        return made

    def _read_inputs(self, recipe: Recipe) -> tuple[dict[str, str], dict[str, list[str]]]:
        """The values that code is sure of, and for the rest those that the model may choose."""
        given, unsure = dict[str, str](), dict[str, list[str]]()
        # The destination comes first, so that it is not taken for the source too.
        for name, kind in sorted(recipe.inputs.items(), key=lambda each: not each[1].new):
            if kind.type == "time":
                continue
            table = table_of(recipe, given) or next(iter(self.survey.tables), "")
            said = (values_for(each, kind, table) for each in reversed(self._wordings))
            found = [each for each in next(filter(None, said), []) if each not in given.values()]
            if answer := self.answers.get(question_for(kind)):
                given[name] = answer
            elif len(found) == 1 and self._is_only_for(kind, recipe, found[0]):
                given[name] = found[0]
            elif found or (kind.type in ("text", "list") and not (kind.default or kind.optional)):
                unsure[name] = found
        return given, unsure

    def _is_only_for(self, kind: RecipeInput, recipe: Recipe, value: str) -> bool:
        def role(each: RecipeInput) -> object:
            is_free = each.type == "text" or (each.type == "property" and each.new)
            return is_free or (each.type, each.new)

        rivals = (e for e in recipe.inputs.values() if e is not kind and role(e) == role(kind))
        return not any(value in values_for(self._whole, each, "") for each in rivals)

    async def _asked_input(self, recipe: Recipe, name: str, found: list[str]) -> str:
        """One of `found`, or with none some of the request's words. "" if it does not say."""
        label = recipe.inputs[name].label

        def asked(request: str) -> str:
            return f'Request: "{request}"\nCopy from it: {label}.'

        # Shown that it may leave a text out, a small model does so too often.
        shown = [e for e in recipe.requests if name in e.inputs or (found and e.inputs)]
        examples = [(asked(each.say), each.inputs.get(name, _NOT_SAID)) for each in shown]
        question = SideQuestion(_COPYING, examples, found and [*found, _NOT_SAID])
        answer = (await self.ask(question, asked(self._whole.task))).strip().strip('"')
        is_said = answer in found if found else is_taken_from(answer, self.texts, recipe)
        return answer if is_said else ""

    async def _timing(self, usual: str, repeats: bool, has_span: bool = False) -> str:
        texts = [without_span(each.text) if has_span else each.text for each in self._wordings]
        texts += [self.answers[_ASKING_WHEN]] if _ASKING_WHEN in self.answers else []
        timing = await asyncio.to_thread(timing_said, texts, self.survey.now, usual, repeats)
        if timing is None:
            raise NeedsAnswer(_ASKING_WHEN)
        return timing

    async def _own_job(self) -> SavedJson:
        """The task is in the user's own words, and code gathers what they name."""
        job = await asyncio.to_thread(self._own_work)
        if timing := await self._timing("", repeats=False):
            job["schedule"] = schedule_of(timing)
            if job.get("forEach") is True:
                del job["forEach"]
        elif "schedule" not in job:
            raise NeedsAnswer(_ASKING_WHEN)
        name = self._whole.name or await self.ask(_NAMING, self._whole.task)
        return {"name": " ".join(name.split()[:6]).strip('".') or "New job"} | job

    def _own_work(self) -> SavedJson:
        whole = self._whole
        tasks = [whole.with_links(without_timing(text, self.survey.now)) for text in self.texts]
        job: SavedJson = {"changes": "none", "prompt": "\n\n".join(filter(None, tasks))}
        job |= {"schedule": whole.event, "forEach": True} if whole.event else {}
        folder = next(iter(whole.folders), "")
        steps = [{"tool": "read_url", "arguments": {"url": url}} for url in whole.addresses]
        steps += [{"tool": "read_table", "arguments": {"path": path}} for path in whole.tables]
        for words, step in _SOURCES.items():
            if re.search(words, job["prompt"], re.I):
                narrowed = {"folder": folder} if folder and step["tool"] != "read_calendar" else {}
                steps.append(step | {"arguments": step.get("arguments", {}) | narrowed})
        if folder and not (steps or "forEach" in job or skills_named(whole.text)):
            job["forEach"] = {"folder": folder}
        job |= {"steps": steps, "tools": []} if steps else {}
        if note := whole.place(is_folder=False, must_be_clear=True):
            job |= {"output": {"note": note}, "changes": "apply"}
        job |= {"notify": {"channels": whole.channels}} if whole.channels else {}
        job |= {"context": "thread"} if _NO_REPEATS.search(whole.text) else {}
        return job | (
            {"goal": {"condition": job["prompt"]}} if _STOPS.search(job["prompt"]) else {}
        )
