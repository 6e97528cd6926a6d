"""A run while it works: what it may do, and all that it gathers for its commit."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property, partial
from typing import Any, Literal, TypeVar, overload

from vault_runner.agent.gate import AgentSetup, agent_setup
from vault_runner.agent.instructions import steering_paths
from vault_runner.agent.limits import Meter, Usage
from vault_runner.agent.side_question import SideQuestion
from vault_runner.errors import Refused
from vault_runner.rows.rows import Rows
from vault_runner.runs.approval_requests import ApprovalRequest, HeldToolCall
from vault_runner.runs.execute.budget import LedgerCallLog
from vault_runner.runs.execute.progress import RunProgress
from vault_runner.runs.ledger.values import JobKey
from vault_runner.runs.memory.run_memory import RunMemory
from vault_runner.runs.request import CutShort, RunQuestion, RunRequest
from vault_runner.runs.services import Services
from vault_runner.runs.value_keys import ALLOWED_TOOLS
from vault_runner.runs.visibility import visibility_of
from vault_runner.settings.fields import fixed_part
from vault_runner.settings.job_work import JobStep
from vault_runner.settings.jobs import Job
from vault_runner.tools.base import Tool, ToolClass, ToolContext
from vault_runner.tools.items import SourceItem
from vault_runner.tools.toolbox import Toolbox
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.staging import Staging, WriteRules
from vault_runner.vault.privacy.visibility import Visibility

Verdict = Literal["done", "nothing_new", "failed", "stop_condition_met"]
MAX_WAITING = 20
T = TypeVar("T")


@dataclass(frozen=True)
class RunOverrides:
    """What a run is given besides its request. It is not stored, so such a run is never retried."""

    role: str = ""
    """Replaces the opening of the system prompt."""
    material: Sequence[str] = ()
    tools: Sequence[Tool] = ()
    question: SideQuestion | None = None
    """All that the model is asked about the task. No tools are offered."""
    parent_meter: Meter | None = None
    work: Callable[["ActiveRun"], str] | None = None
    """Makes the run's changes and gives its answer, with no model."""


@dataclass
class ActiveRun:
    services: Services
    request: RunRequest
    used_before: Usage = field(default_factory=Usage)
    """What earlier tries of the same run used."""
    task: str = ""
    classes: frozenset[ToolClass] = frozenset()
    meter: Meter | None = None
    takes_images: bool = False
    """Whether one of its models does."""
    verdict: Verdict = "done"
    final_answer: str | None = None
    question: RunQuestion | None = None
    completes: str = ""
    cut_short: CutShort | None = None
    had_outside_effect: bool = False
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """The remarks on rows that could not be read, which even a quiet job tells once."""
    approval_requests: list[ApprovalRequest] = field(default_factory=list)
    values: dict[str, Any] = field(default_factory=dict)
    to_land: ChangeSet = field(default_factory=ChangeSet)
    waited: frozenset[tuple[str, str]] = frozenset()
    """The places of the items whose changes waited for approval as the run began."""
    items: Sequence[SourceItem] = ()
    """All that its `forEach` has to do."""
    on_rows: Callable[[JobStep, Rows, Rows], object] | None = None
    """Is told what each step's tool gave, and what the step's keys left of that."""

    def __post_init__(self) -> None:
        self.settings = self.services.settings
        self.memory = RunMemory(self.services, self.request)
        self.call_log = LedgerCallLog(self.services, self.request, self.used_before)
        self.progress = RunProgress(self.services, self.id, self.call_log.entries)

    @property
    def id(self) -> str:
        return self.request.id

    @property
    def job(self) -> Job | None:
        return self.request.job

    @property
    def depth(self) -> int:
        return self.request.depth

    @property
    def is_dry_run(self) -> bool:
        return self.request.purpose == "dry_run"

    @property
    def has_acted(self) -> bool:
        is_staged = self.staging.staged() or self.staging.messages
        return bool(is_staged or self.approval_requests or self.had_outside_effect)

    @cached_property
    def now(self) -> datetime:
        """The instant that the run is for, so that a late run covers the intended period."""
        return (self.request.slot or self.services.clock()).astimezone(self.request.zone)

    @cached_property
    def setup(self) -> AgentSetup:
        """Raises RunFailed if the run's agent has no model."""
        return agent_setup(self.settings, self.request.agent_name)

    @cached_property
    def staging(self) -> Staging:
        options = self.settings.options
        projects = self.job.projects if self.job else ()
        rules = WriteRules(
            run_folders=(fixed_part(self.request.folder), *self.settings.run_folders),
            jobs_note=options.jobs_note,
            steering=cache(partial(steering_paths, self.settings, self.services.vault)),
            scope=tuple(name.strip("/") for name in projects if name not in options.projects),
            max_notes=options.max_changed_notes,
            review=bool(self.job and self.job.changes == "review"),
        )
        return Staging(
            self.services.vault, rules, self.services.index.link_lookup(), self.visibility
        )

    @cached_property
    def visibility(self) -> Visibility:
        return visibility_of(self.services, self.request)

    @cached_property
    def renames(self) -> Callable[[], list[tuple[str, str]]]:
        """`History.renamed`, asked at most once."""
        return cache(self.services.index.history.renamed)

    @cached_property
    def context(self) -> ToolContext:
        vault, index = self.services.vault, self.services.index
        return ToolContext(
            vault, index, self.staging, self.now, self, takes_images=self.takes_images
        )

    def toolbox(self, tools: Iterable[Tool], context: ToolContext | None = None) -> Toolbox:
        """Those of `tools` that this run may use."""
        may_write = self.request.rights.may_write and not (self.job and self.job.changes == "none")
        return Toolbox(tools, self.classes, may_write, context or self.context, self)

    def allows(self, tool_class: ToolClass) -> bool:
        return tool_class in self.classes

    def remark(self, text: str) -> None:
        if text not in self.remarks:
            self.remarks.append(text)

    def warn(self, text: str) -> None:
        self.remark(text)
        if text not in self.warnings:
            self.warnings.append(text)

    @overload
    def recall(self, key: JobKey[T]) -> T | None: ...
    @overload
    def recall(self, key: str) -> Any: ...
    def recall(self, key: str) -> Any:
        if key in self.values:
            return self.values[key]
        return (
            self.services.ledger.values.get(JobKey[Any](key).of(self.job.id)) if self.job else None
        )

    def remember(self, key: str, value: Any) -> None:
        self.values[key] = json.loads(
            json.dumps(value)
        )  # refuses what is not JSON, before the commit

    def intercept(self, tool: Tool, arguments: dict[str, Any]) -> str | None:
        if self.is_dry_run:
            self.remark(f"A real run would call {tool.name}.")
            return "This is a dry run, so the call was not made. Carry on as if it had worked."
        if tool.risk == "outside" or tool.name in (self.recall(ALLOWED_TOOLS) or ()):
            self.had_outside_effect = True
            return None
        ask = ApprovalRequest.for_tool(HeldToolCall(tool=tool.name, arguments=arguments))
        if ask not in self.approval_requests:
            if len(self.approval_requests) >= MAX_WAITING:
                raise Refused(
                    f"{MAX_WAITING} calls wait for approval already. Finish without this."
                )
            self.approval_requests.append(ask)
        return (
            "This call needs the user's approval. It is queued exactly as you made it, and has not "
            "run. Do not repeat it. Finish the rest of the task, and say that this part is waiting."
        )
