"""What every conversation of a run starts from: the model, its tools, and what it is told."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

from vault_runner.agent.chooser import ModelChooser
from vault_runner.agent.conversation import MAX_IMAGES, Conversation, images_in
from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import AgentSetup
from vault_runner.agent.prompt import Prompt, system_message, time_in_words
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.linked_notes import resolver_for
from vault_runner.runs.execute.prompt_inputs import Briefing
from vault_runner.runs.execute.unsourced import marked
from vault_runner.tools.base import Tool
from vault_runner.tools.toolbox import Toolbox

MATERIAL_CHARS = 24_000


@dataclass(frozen=True)
class Asking:
    run: ActiveRun
    model: ModelChooser
    setup: AgentSetup
    briefing: Briefing
    tools: Sequence[Tool]

    @property
    def room(self) -> int:
        """How many characters of rows, or of a note, one conversation is given."""
        tokens = self.model.options.context_size or self.model.choices[0].endpoint.context_size
        return min(MATERIAL_CHARS, int(tokens * 1.2)) if tokens else MATERIAL_CHARS

    @cached_property
    def _time(self) -> str:
        """Read once, so that a minute's passing does not change what the items' prompts share."""
        request = self.run.request
        slot = request.slot and request.slot.astimezone(request.zone)
        return time_in_words(self.run.services.clock().astimezone(request.zone), slot)

    def prompt(
        self,
        task: str,
        material: Sequence[str] = (),
        *,
        is_of_an_item: bool = False,
        has_tools: bool = False,
        role: str = "",
        is_form: bool = False,
    ) -> Prompt:
        """`material` is what this conversation is shown besides the run's own."""
        briefing = self.briefing
        if len(images := images_in([*briefing.material, *material])) > MAX_IMAGES:
            raise RunFailed(
                f"The task comes with {len(images)} images, and the limit is {MAX_IMAGES}.",
                "Embed fewer, or give each a conversation of its own with `forEach`.",
            )
        system = system_message(self.setup, has_tools, briefing.memory, role, is_form)
        names_item = task != self.run.task
        return Prompt(
            system, briefing.material, self._time, task, material, is_of_an_item, names_item, images
        )


def refuse_failed_edits(toolbox: Toolbox, answer: str) -> None:
    if toolbox.edit_errors and not toolbox.has_edited:
        raise RunFailed(
            f"Every edit that the model tried failed. The last: {toolbox.edit_errors[-1]}",
            "Correct the task, or try another model. The run's log has each call.",
            partial=answer,
        )


def checked_against_sources(
    run: ActiveRun, conversation: Conversation, answer: str, had_tools: bool
) -> str:
    """The answer, with a mark on each line that names what the model was not given. Blocks.

    A model with tools may link to any note that exists, and may have worked its figures out.
    """
    results = (result.text for turn in conversation.turns for result in turn.results)
    shown = "\n".join([conversation.system, conversation.task, *results, *run.staging.staged()])
    resolver = cache(partial(resolver_for, run.services.vault))
    is_a_summary = not had_tools and bool(re.search(r"^<(note|data)\b", conversation.task, re.M))

    def exists(target: str) -> bool:
        return not is_a_summary and bool(resolver().resolve(target, ""))

    answer, odd = marked(answer, shown, exists, is_a_summary and not conversation.has_images)
    if odd:
        run.remark(f"Check the marked lines. The model was given none of: {', '.join(odd[:10])}.")
    return answer
