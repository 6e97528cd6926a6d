"""What every conversation of a run starts from: the model, its tools, and what it is told."""

from collections.abc import Sequence
from dataclasses import dataclass

from vault_runner.agent.conversation import MAX_IMAGES, Conversation, images_in
from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import Persona
from vault_runner.agent.metered_model import MeteredModel
from vault_runner.agent.prompt import system_message, task_message
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.linked_notes import resolver_for
from vault_runner.runs.execute.prompt_inputs import Briefing
from vault_runner.tools.base import Tool
from vault_runner.tools.toolbox import Toolbox
from vault_runner.vault.syntax.links import wikilinks


@dataclass(frozen=True)
class Asking:
    run: ActiveRun
    model: MeteredModel
    persona: Persona
    briefing: Briefing
    tools: Sequence[Tool]

    def conversation(
        self, has_tools: bool, material: Sequence[str], task: str, role: str = ""
    ) -> Conversation:
        request, briefing = self.run.request, self.briefing
        now = self.run.services.clock().astimezone(request.zone)
        slot = request.slot and request.slot.astimezone(request.zone)
        material = [*briefing.material, *material]
        if len(images := images_in(material)) > MAX_IMAGES:
            raise RunFailed(
                f"The task comes with {len(images)} images, and the limit is {MAX_IMAGES}.",
                "Embed fewer, or give each a conversation of its own with `forEach`.",
            )
        return Conversation(
            system_message(self.persona, has_tools, briefing.memory, role),
            task_message(material, now, slot, task),
            images,
        )


def refuse_failed_edits(toolbox: Toolbox, answer: str) -> None:
    if toolbox.edit_errors and not toolbox.has_edited:
        raise RunFailed(
            f"Every edit that the model tried failed. The last: {toolbox.edit_errors[-1]}",
            "Correct the task, or try another model. The run's log has each call.",
            partial=answer,
        )


def remark_on_made_up_links(run: ActiveRun, conversation: Conversation, answer: str) -> None:
    """Name the answer's links that lead nowhere, and that nothing had shown the model. Blocking."""
    results = (result.text for turn in conversation.turns for result in turn.results)
    shown = "\n".join([conversation.system, conversation.task, *results, *run.staging.staged()])
    if unseen := {link.target for link in wikilinks(answer) if link.target not in shown}:
        resolver = resolver_for(run.services.vault)
        if made_up := sorted(each for each in unseen if not resolver.resolve(each, "")):
            names = ", ".join(f'"{each}"' for each in made_up[:10])
            run.remark(f"Check this answer. It links to notes that do not exist: {names}.")
