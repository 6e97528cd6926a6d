"""Every value that Vault Runner keeps in the ledger: its stored key, and its type.

The keys are part of the ledger's format, so none may be renamed. Plugins choose their own.
"""

from typing import Any

from typing_extensions import TypedDict

from vault_runner.runs.approval_requests import JobChange
from vault_runner.runs.ledger.values import HostKey, JobKey, RunKey, ValueKey
from vault_runner.settings.jobs import StoppedAs


class AskedQuestion(TypedDict):
    text: str
    options: list[str]


class OpenQuestion(AskedQuestion):
    id: str
    """That of the run that asked it."""


class Answer(TypedDict):
    number: int
    question: str
    text: str


class GoalProgress(TypedDict):
    condition: str
    started: float
    runs: int
    dollars: float


class AppliedRepair(JobChange):
    run_id: str


class TickRemarks(TypedDict):
    at: float
    texts: list[str]


class Burst(TypedDict):
    state: str
    """A digest of the changing files' sizes and times."""
    since: float
    """When that digest was first seen."""
    first: float
    """When the burst began."""


class Progress(TypedDict):
    text: str
    """Such as "12 of 30 notes, about 2 min left"."""
    done: int
    total: int
    """Items, or bytes of a model. It is 0 if that is not known."""
    seconds_left: int | None


class BeforeRun(TypedDict):
    memos: dict[str, tuple[Any, Any]]
    """The old and the new value of each job key that it set."""


# What a job's runs pass on to later ones.
LAST_SUCCESS = JobKey[str]("last_success")
THREAD = JobKey[list[str]]("thread")
CARRIED_QUOTES = JobKey[list[str]]("carried_quotes")
"""The privacy labels of the thread, what is kept in mind, the questions and the goal's feedback."""
KEPT_IN_MIND = JobKey[str]("kept_in_mind")
QUESTIONS = JobKey[list[OpenQuestion]]("questions")
QUESTION = JobKey[AskedQuestion]("question")
"""The one open question that version 0.1.0 kept. It is read, and never written."""
ANSWERS = JobKey[list[Answer]]("answers")
ANSWERS_READ = JobKey[int]("answers_read")
"""The number of the last answer that a successful run was given."""
FURTHER_RUN = JobKey[bool]("further_run")
"""The files that are left over are to get a run of their own."""
CUT_SHORT = JobKey[bool]("cut_short")
"""The last `forEach` did not reach all its items, so the next leaves out those that are done."""
SOURCES = JobKey[list[str]]("sources")
"""The steps and addresses of which the job remembers items, the one read last first."""
GOAL_PROGRESS = JobKey[GoalProgress]("goal_progress")
GOAL_FEEDBACK = JobKey[str]("goal_feedback")
WARNINGS = JobKey[list[str]]("warnings")
"""What a quiet job last told of rows that it could not read."""
FOUND_ON = JobKey[list[str]]("found_on")
"""The latest days on which a run had something to work on."""
HEALTH_FINDINGS = JobKey[list[str]]("finding")

# What the user has allowed a job.
ALLOWED_TOOLS = JobKey[list[str]]("allowed_tools")
CHANGES_ALWAYS_ALLOWED = JobKey[bool]("changes_always_allowed")

# Repairs to a job.
LAST_FIX = JobKey[AppliedRepair]("last_fix")
FIX_ON_TRIAL = JobKey[bool]("fix_on_trial")
"""Set from a repair until the next run shows whether it worked."""
FIXES_TRIED = JobKey[list[str]]("fixes_tried")
"""The errors that auto-fix has taken up since the last success."""

# The jobs note.
NOTE_BOXES = JobKey[dict[str, str]]("note_boxes")
"""The token of each box that is on offer."""
TICKS_READ = HostKey[list[str]]("ticks_read")
"""The tokens that were read as ticked, and may still stand so in the note or a copy of it."""
TICK_REMARKS = HostKey[TickRemarks]("tick_remarks")
"""Why the boxes that were last ticked did not act."""
JOBS_NOTE_PROBLEM = HostKey[str]("jobs_note_problem")

# A job's scheduling.
BASELINE_TAKEN = JobKey[bool]("baseline")
"""The files that were there before the job began to watch are marked as seen."""
BURST = JobKey[Burst]("unsettled")
HELD_UP_BY = JobKey[str]("held_up_by")
"""The run, or the fault, that a due run was last logged as waiting for."""
UNREAD_FILES = JobKey[str]("unread_files")
"""What was last logged about the files under the job's glob that cannot be read."""
UNSAVED_STOP = JobKey[tuple[StoppedAs, str]]("unsaved_stop")
"""How and why the job stopped, while data.json cannot be saved."""
PLUGIN_PROBLEMS = JobKey[dict[str, str]]("reported")

BEFORE_RUN = RunKey[BeforeRun]("before")
PROGRESS = RunKey[Progress]("progress")
STOP_ASKED = RunKey[bool]("stop_asked")
"""A `forEach` run is to end now, with the items that it has finished."""
REPLACED = RunKey[list[str]]("replaced")
"""The approvals of earlier runs that it has withdrawn, until their notes say so."""

JOBS_TO_UPGRADE = HostKey[list[str]]("jobs_to_upgrade")
"""Those whose values of an older format are still to be moved into the table of items."""

SCHEDULE_HERE = HostKey[str | bool]("schedule_here")
"""False on a machine that does not own the schedule. Otherwise `ownerSince`, or True."""
KNOWN_SERVERS = HostKey[dict[str, str]]("known_servers")
"""A digest of each MCP server's definition, to notice when another takes its name."""
LAST_TICK = HostKey[float]("ticked")
NOTES_READ_UNTIL = HostKey[int]("notes_read_until")
"""The file time, in nanoseconds, up to which changed run notes have been read."""
LAST_TIDY = HostKey[str]("tidied")
OVERDUE_JOBS = HostKey[list[str]]("overdue")
PING_PROBLEM = HostKey[str]("ping_problem")
WATCH_PROBLEM = HostKey[str]("watch_problem")
"""Why the serving host is not told of changes to files."""
BUDGET_ANNOUNCED = HostKey[list[str | float]]("budget_announced")
"""The period, its first day and its cap, for the spent budget that was last announced."""
COOL_DOWNS = HostKey[dict[str, str]]("resting")
"""Each model that has failed over, and when it is tried first again."""
AWAITING_REPAIR = HostKey[dict[str, str]]("awaiting_repair")
"""Each failed run that auto-fix must report on, and the process that took it up, if any."""


def transcript_of(digest: str) -> ValueKey[str]:
    """What is said in the recording that has this SHA-256."""
    return ValueKey("transcripts", digest)
