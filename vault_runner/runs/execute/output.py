"""A job's `output`: its answer, staged as a block in a note that people read."""

from typing import Any

from vault_runner.agent.faults import RunFailed
from vault_runner.errors import StorageFault, VaultRunnerError
from vault_runner.rows.names import Names
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.variables import PERIODIC_NOTES, heading_of
from vault_runner.runs.finish.run_note_text import as_report
from vault_runner.runs.outputs import Owner, known_lines
from vault_runner.settings.job_work import OutputSection, names_for_each_item, roots_in
from vault_runner.settings.jobs import Job
from vault_runner.tools.base import ToolContext
from vault_runner.tools.new_notes import todays_note


def is_for_each_item(job: Job) -> bool:
    """Whether each item has an output of its own, and not the run as a whole."""
    if job.output is None or job.for_each is None:
        return False
    used = roots_in([job.output.note, job.output.heading, job.output.template])
    return bool(used & {*names_for_each_item(job.steps), "answer"})


def write_output(
    run: ActiveRun,
    context: ToolContext,
    output: OutputSection,
    names: Names,
    answer: str | None,
    item: str = "",
) -> str:
    """Put `answer`, or the template, in place of the job's own lines. Returns the path. Blocks.

    None only takes those lines out. `item` says whose lines they are, with `forEach`.
    """
    if not run.allows("vault"):
        raise RunFailed(
            "The job has `output`, but its agent may not write in the vault.",
            "Switch the agent's vault tools on, or choose another agent.",
            partial=answer or "",
        )
    try:
        template = None if answer is None else output.template
        answer = (names.template(template) if template else as_report(answer or "")).strip("\n")
        path = _note_of(context, names, output, bool(answer.strip()))
        block: dict[str, Any] = {
            "heading": output.heading and heading_of(names, output.heading),
            "answer": answer,
            "owner": None,
        }
        block["goes_last"] = output.mode == "append" or bool(item)
        if output.mode == "replace" and run.job:
            block["owner"] = owner = Owner(job=run.job.id, item=item)
            on_disk = context.staging.on_disk(path)
            block |= known_lines(run.services, owner, on_disk, block["heading"], run.renames)
        if answer.strip() or (block.get("earlier") and (context.vault.root / path).is_file()):
            context.staging.apply("put_block", path, block, if_missing="")
        return path
    except StorageFault:
        raise
    except VaultRunnerError as error:
        cause = f"The answer could not be put in its note: {error}"
        raise RunFailed(cause, "Correct the job's `output`.", partial=answer or "") from error


def _note_of(context: ToolContext, names: Names, output: OutputSection, is_needed: bool) -> str:
    """A periodic note is where its settings say, and starts from its template if it is needed."""
    name = names.path(output.note, takes=lambda _: False)
    for variable in PERIODIC_NOTES.keys() & roots_in(output.note):
        if name == names.readers[variable]():
            if is_needed:
                todays_note(context, PERIODIC_NOTES[variable])
            return context.staging.locate_note(name)
    return context.staging.find(name, may_be_new=True)
