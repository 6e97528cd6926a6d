"""What every conversation of a run starts from: the model, its tools, and what it is told."""

from collections.abc import Sequence
from dataclasses import dataclass

from vault_runner.agent.conversation import MAX_IMAGES, Conversation, images_in
from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import Persona
from vault_runner.agent.metered_model import MeteredModel
from vault_runner.agent.prompt import system_message, task_message
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.prompt_inputs import Briefing
from vault_runner.tools.base import Tool
from vault_runner.tools.toolbox import Toolbox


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
