"""A job's `output`: its answer, staged as a block in a note that people read."""

from typing import Any

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.prompt import variables_in
from vault_runner.errors import StorageFault, VaultRunnerError
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.variables import PERIODIC_NOTES, filled
from vault_runner.runs.finish.run_note_text import as_report
from vault_runner.runs.outputs import Owner, known_lines
from vault_runner.settings.job_work import OutputSection
from vault_runner.tools.base import ToolContext
from vault_runner.tools.new_notes import todays_note


def write_output(
    run: ActiveRun,
    context: ToolContext,
    output: OutputSection,
    answer: str,
    note: str | None = None,
) -> str:
    """Put `answer` in place of the job's own lines, and return the note's path. Blocks.

    An empty answer only takes those lines out. `note` is the one in hand, with `forEach`.
    """
    if not run.allows("vault"):
        raise RunFailed(
            "The job has `output`, but its agent may not write in the vault.",
            "Switch the agent's vault tools on, or choose another agent.",
            partial=answer,
        )
    try:
        answer = as_report(answer).strip("\n")
        path = _note_of(run, context, filled(run, output.note, note), output, bool(answer.strip()))
        block: dict[str, Any] = {
            "heading": filled(run, output.heading, note),
            "answer": answer,
            "owner": None,
        }
        block["goes_last"] = output.mode == "append" or note is not None
        if output.mode == "replace" and run.job:
            block["owner"] = owner = Owner(job=run.job.id, item=note or "")
            on_disk = context.staging.on_disk(path)
            block |= known_lines(run.services, owner, on_disk, block["heading"], run.renames)
        if answer.strip() or (block.get("earlier") and (context.vault.root / path).is_file()):
            context.staging.apply("put_block", path, block, if_missing="")
        return path
    except StorageFault:
        raise
    except VaultRunnerError as error:
        cause = f"The answer could not be put in its note: {error}"
        raise RunFailed(cause, "Correct the job's `output`.", partial=answer) from error


def _note_of(
    run: ActiveRun, context: ToolContext, name: str, output: OutputSection, is_needed: bool
) -> str:
    """A periodic note is where its settings say, and starts from its template if it is needed."""
    for variable in PERIODIC_NOTES.keys() & variables_in(output.note):
        if name == filled(run, f"{{{{{variable}}}}}"):
            if is_needed:
                todays_note(context, PERIODIC_NOTES[variable])
            return context.staging.locate_note(name)
    return context.staging.find(name, may_be_new=True)
