"""A job's `output`: its answer, staged as a section of a note that people read."""

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.prompt import variables_in
from vault_runner.errors import StorageFault, VaultRunnerError
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.variables import PERIODIC_NOTES, filled
from vault_runner.runs.finish.run_note_text import as_report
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
    """Returns the note's path. `note` is the one in hand, with `forEach`. Blocks."""
    if not run.allows("vault"):
        raise RunFailed(
            "The job has `output`, but its agent may not write in the vault.",
            "Switch the agent's vault tools on, or choose another agent.",
            partial=answer,
        )
    try:
        path = context.staging.locate_note(filled(run, output.note, note))
        for name in PERIODIC_NOTES.keys() & variables_in(output.note):
            if path == filled(run, f"{{{{{name}}}}}"):
                todays_note(context, PERIODIC_NOTES[name])
        section = {"heading": filled(run, output.heading, note), "answer": as_report(answer)}
        return context.staging.apply("put_section", path, section, if_missing="")
    except StorageFault:
        raise
    except VaultRunnerError as error:
        cause = f"The answer could not be put in its note: {error}"
        raise RunFailed(cause, "Correct the job's `output`.", partial=answer) from error
