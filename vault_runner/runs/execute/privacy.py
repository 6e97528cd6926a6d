"""Text that passes from one run to another keeps its privacy labels. It blocks."""

from collections.abc import Iterable
from contextlib import suppress

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.models.providers import ModelRef
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.request import LEFT_OUT, Outcome
from vault_runner.scheduling.describe import counted
from vault_runner.vault.changes.actions import Message
from vault_runner.vault.changes.diffs import unified
from vault_runner.vault.privacy.rule import NONE, PRIVATE
from vault_runner.vault.privacy.visibility import Withheld


def is_given(run: ActiveRun, labels: Iterable[str], what: str) -> bool:
    """Whether the run may have text with these labels. If not, its note says so."""
    if run.visibility.allows(labels := run.visibility.privacy.in_force(labels)):
        run.visibility.take(labels)
        return True
    run.remark(f"The model was not shown {what}, which {run.visibility.why_not(labels)}")
    return False


def may_be_asked(run: ActiveRun, ref: ModelRef) -> bool:
    """Once a run has been handed a private note, only local models are. It does not block."""
    return ref.is_local or PRIVATE not in run.visibility.may_hold


def check_request(run: ActiveRun) -> None:
    """Take in the labels of the run's task, and of the event that started it."""
    request, labels = run.request, run.visibility.privacy.in_force(run.request.quotes)
    if not run.visibility.allows(labels):
        raise RunFailed(
            f"The task was written from a note that {run.visibility.why_not(labels)}",
            "Give this agent a local provider, or hand it nothing from such notes.",
        )
    run.visibility.take(labels)
    if "quotes" in request.event:
        event = {key: value for key, value in request.event.items() if key != "quotes"}
        if not is_given(run, request.event["quotes"], "the result of the run before it"):
            event |= dict.fromkeys(event.keys() & {"answer", "error"}, LEFT_OUT)
        run.request = request.model_copy(update={"event": event})


def readable(run: ActiveRun, paths: Iterable[str]) -> list[str]:
    """Those that the run may be told of."""
    return [path for path in paths if run.visibility.may_see(path)]


def readable_diff(run: ActiveRun) -> str:
    """The run's changes, but for those that code made in notes that the run may not see."""
    shown = []
    for change in run.staging.changes():
        with suppress(Withheld):
            if change.source:
                run.visibility.read(change.source, change.before)
            shown.append(unified(change))
    return "".join(shown)


def labelled(run: ActiveRun, outcome: Outcome) -> Outcome:
    """The outcome with the labels of all that it may quote, and a remark on what was withheld."""
    visibility, remarks = run.visibility, outcome.remarks
    visibility.take_mentioned("\n".join([outcome.answer, *remarks]), visibility.listed)
    if outcome.status != "ok":
        visibility.take(visibility.may_hold)
    if visibility.withheld:  # a name would be a quote too
        files = counted(len(visibility.withheld), "private or excluded file")
        remarks = (*remarks, f"Kept from the model: {files}.")
    stays_here, messages = not visibility.may_send(visibility.quoted), outcome.messages
    if stays_here and messages:
        remarks = (*remarks, *(f"Kept on this machine: {each.text}" for each in messages))
        channels = dict.fromkeys(name for each in messages for name in each.channels)
        messages = (Message(LEFT_OUT, tuple(channels)),)
    changed = (
        visibility.privacy.labels(c.source, c.before) for c in run.staging.changes() if c.source
    )
    return outcome.model_copy(
        update={
            "quotes": tuple(sorted(visibility.quoted)),
            "diffs_quote": tuple(sorted(visibility.shortened(NONE.union(*changed)))),
            "stays_here": stays_here,
            "messages": messages,
            "remarks": remarks,
        }
    )
