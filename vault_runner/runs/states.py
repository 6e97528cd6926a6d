"""The kinds of run, what each may do, and the states that a run passes through.

queued → running → ok, error or aborted. After a passing fault, a scheduled run goes from running
to waiting, and is queued again for its retry. `ledger.runs.Runs` has a method for each transition.
"""

from typing import Literal, NamedTuple

Trigger = Literal["schedule", "manual", "event"]
EndStatus = Literal["ok", "error", "aborted"]
Status = Literal["queued", "running", "waiting", "ok", "error", "aborted"]
Aftermath = Literal["waiting", "failed", "undone", "denied", "asks", "stopped"]
"""What its status does not tell of a run. `failed` is of an approved call, `asks` of a question
that is still open, and `stopped` of a run that the user ended, whatever its status."""
Purpose = Literal["job", "agent", "dry_run", "chat", "draft", "fix", "write"]


class Rights(NamedTuple):
    moves_job: bool
    """It is the job's own run: it moves the schedule, counts toward health, and is retried."""
    leaves_note: bool
    """It gets a run note, people are told when it ends, and what it remembers is kept."""
    gets_run_tools: bool
    """It is offered `finish`, `ask_user` and the other tools that act on the run itself."""
    gets_plugin_tools: bool
    may_write: bool
    """It may stage edits. Those of a dry run are shown, and never land."""
    announces_approvals: bool
    """Nobody is in conversation with it, so what it leaves waiting is sent as an alert."""


# fmt: off
RIGHTS: dict[Purpose, Rights] = {
    #                  job    note   run    plugin write  announce
    "job":     Rights(True,  True,  True,  True,  True,  True),
    "agent":   Rights(False, True,  True,  True,  True,  True),
    "dry_run": Rights(False, False, True,  True,  True,  False),
    "chat":    Rights(False, False, False, True,  True,  False),
    "draft":   Rights(False, False, False, False, False, False),
    "fix":     Rights(False, False, False, False, False, False),
    "write":   Rights(False, False, False, False, True,  True),
}
# fmt: on
