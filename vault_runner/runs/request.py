"""What a run starts from and what it ends with. Both are plain JSON in the ledger."""

import re
import secrets
from datetime import datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field

from vault_runner.agent.faults import Fault, RunFailed
from vault_runner.agent.gate import DEFAULT_ASSISTANT
from vault_runner.errors import WayOut, way_out_of
from vault_runner.runs.states import RIGHTS, EndStatus, Purpose, Rights, Trigger
from vault_runner.settings.jobs import Job
from vault_runner.settings.settings import Settings
from vault_runner.tools.base import ToolClass
from vault_runner.vault.changes.actions import Message

ABORTED = "Aborted (Vault Runner reloaded)"
GAVE_UP = "The agent could not do the task"
LEFT_OUT = "Left out: it quotes private or excluded notes. The run's note has it."
_NEXT_ITEM = re.compile(r"(?<=[^\s:])[ \t]*\n[ \t>]*[-*+] ")
_MARKUP = re.compile(r"^[ \t>]*(?:#+|[-*+]) |^[-|: ]+$|\[\[|\]\]|\*\*|`+", re.M)


def new_id() -> str:
    # It starts with a letter, so that no YAML reader or spreadsheet takes it for a number.
    return secrets.choice("abcdef") + secrets.token_hex(4)[1:]


def stopped_by_hand() -> RunFailed:
    return RunFailed("The run was stopped by hand.", "Its own edits were dropped.", "stopped")


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class RunRequest(Stored):
    id: str = Field(default_factory=new_id)
    purpose: Purpose = "job"
    job: Job | None = None
    """A snapshot. It also limits runs on the job's behalf, such as its chat."""
    agent_name: str | None = None
    task: str | None = None
    """What to do, when it is not the job's own prompt."""
    trigger: Trigger = "manual"
    slot: datetime | None = None
    slot_ahead: datetime | None = None
    """Today's slot, claimed early by a manual run. It is given back unless the run succeeds."""
    old_notes: bool = False
    """It is for the notes that were there before the job, and all its edits wait for approval."""
    starts_from_now: bool = False
    """It is a dry run that only gathers. All that it finds is passed over by later runs."""
    only_items: tuple[int, ...] | None = None
    """It is a dry run that takes only the items of its `forEach` at these places."""
    timezone: str
    folder: str
    event: dict[str, Any] = Field(default_factory=dict)
    """What started an event run, for the model to read."""
    depth: int = 0
    """How many runs led to this one."""
    caller_id: str | None = None
    ceiling: tuple[ToolClass, ...] | None = None
    """The caller's tool classes, when the task was delegated."""
    quotes: tuple[str, ...] = ()
    """The privacy labels of the notes that its task may quote."""
    asked_by_model: bool = False
    """Its task came from an MCP client, and its answer goes back there."""

    @classmethod
    def of(cls, settings: Settings, job: Job | None, **rest: Any) -> "RunRequest":
        folder = job and job.output_folder
        defaults = {
            "agent_name": job and job.agent_name,
            "timezone": settings.zone_of(job).key,
            "folder": folder or settings.options.scheduled_output_folder,
        }
        return cls(job=job, **defaults | rest)

    @property
    def as_worked(self) -> "RunRequest":
        """The request, of whose job only the gathering is left if it `starts_from_now`."""
        if not (self.job and self.starts_from_now):
            return self
        rest = dict.fromkeys(("prompt_file", "form", "for_each", "output", "goal"))
        job = self.job.model_copy(update={"prompt": "", "then": (), **rest})
        return self.model_copy(update={"job": job})

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def rights(self) -> Rights:
        return RIGHTS[self.purpose]

    @property
    def agent(self) -> str:
        return self.agent_name or DEFAULT_ASSISTANT

    @property
    def own_job(self) -> Job | None:
        """The job, if this run does the job's own task."""
        return self.job if self.task is None else None

    @property
    def is_talk(self) -> bool:
        """Whether the run is about its job, and does none of the job's work."""
        return self.purpose in ("chat", "fix")

    @property
    def title(self) -> str:
        return self.job.name if self.job and self.purpose != "agent" else self.agent


class RunQuestion(Stored):
    text: str
    options: tuple[str, ...] = ()


class CutShort(Stored):
    """Why a `forEach` run that succeeded left some of its items for the next."""

    text: str
    by: Literal["stop", "cap", "fault"]
    way_out: WayOut | None = None


class Outcome(Stored):
    status: EndStatus
    answer: str = ""
    """For an error, whatever text the model got as far as."""
    error: str = ""
    advice: str = ""
    way_out: WayOut | None = None
    fault: Fault | None = None
    task: str = ""
    quiet: bool = False
    """Nothing worth a note or a notice."""
    completes: str = ""
    """Why the job has nothing more to do."""
    question: RunQuestion | None = None
    cut_short: CutShort | None = None
    remarks: tuple[str, ...] = ()
    alerts: tuple[str, ...] = ()
    """What is announced whatever the job's `notify.when` says."""
    messages: tuple[Message, ...] = ()
    """What `send_notification` was given, which goes out once the run has ended."""
    repeated: bool = False
    """No notice is sent for the error: one was sent before, or auto-fix will send one."""
    diff: str = ""
    """What a dry run would have changed."""
    quotes: tuple[str, ...] = ()
    """The privacy labels of the notes that its texts and its log may quote."""
    diffs_quote: tuple[str, ...] = ()
    """Those of the notes that it changed, whose lines show in its diffs."""
    stays_here: bool = False
    """Its texts may not go to the job's channels."""

    @classmethod
    def failed(cls, failure: RunFailed, **rest: Any) -> "Outcome":
        return cls(
            status="error",
            answer=failure.partial,
            error=failure.cause,
            advice=failure.advice,
            way_out=way_out_of(failure),
            fault=failure.fault,
            **rest,
        )

    def succeeded(self) -> "Outcome":
        """Return this outcome if the run succeeded, and raise its error if not."""
        if self.status != "ok":
            raise RunFailed(self.error, self.advice, self.fault or "own")
        return self

    @property
    def was_stopped(self) -> bool:
        """The user ended it, with or without some items finished. That is no failure."""
        return self.fault == "stopped" or bool(self.cut_short and self.cut_short.by == "stop")

    @property
    def all_quotes(self) -> list[str]:
        return sorted({*self.quotes, *self.diffs_quote})

    def alerting(self, *alerts: str) -> "Outcome":
        return self.model_copy(update={"alerts": (*self.alerts, *alerts), "quiet": False})

    @property
    def error_key(self) -> str:
        """A key for noticing a repeated error. It ignores long numbers and the agent's words."""
        return GAVE_UP if self.error.startswith(GAVE_UP) else re.sub(r"\d{4,}", "", self.error)

    @property
    def summary(self) -> str:
        """The error, or the start of the answer, on one line."""
        said = self.answer or (self.question.text if self.question else "")
        text = self.error or " ".join(_MARKUP.sub("", _NEXT_ITEM.sub(" · ", said[:1000])).split())
        return text if self.error or len(text) <= 200 else text[:199] + "…"
