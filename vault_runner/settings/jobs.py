"""A job as it is saved."""

import hashlib
import re
import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from vault_runner.settings.agents import ModelOptions
from vault_runner.settings.fields import (
    AnyCase,
    BlankIsUnset,
    Count,
    Dollars,
    Instant,
    IsGlob,
    Name,
    Names,
    OneOrMany,
    RunFolder,
    SettingsModel,
    Text,
    VaultPath,
    ZoneName,
)
from vault_runner.settings.job_work import (
    ITEM_NAMES,
    FalseIsUnset,
    Form,
    OutputSection,
    Steps,
    roots_in,
)
from vault_runner.settings.schedules import Schedule

StoppedAs = Literal["paused", "archived", "completed"]


class Limits(SettingsModel):
    """Caps on one run."""

    max_turns: Count | None = None
    """Model calls. Defaults to the agent's `maxTurns`, else `agentMaxTurns`."""
    max_duration_seconds: Annotated[float, Field(gt=0, le=86400)] | None = None
    """Defaults to 900."""
    max_tokens: Count | None = None
    """In and out together. Defaults to 1,000,000."""
    max_cost_usd: Dollars | None = None


class Goal(SettingsModel):
    """What ends the job, and the caps on all of its runs together."""

    condition: Text
    max_runs: Count = 50
    max_duration_seconds: Count | None = None
    max_cost_usd: Dollars | None = None


class OnFailure(SettingsModel):
    pause_after: Count = 5
    """Faults of the job's own in a row that stop it."""
    archive: bool = False
    """Archive the job then, instead of pausing it."""
    auto_fix: bool = False
    """Hand each new error to the job's agent, to repair the prompt."""


class Notify(SettingsModel):
    channels: Names = ()
    when: Annotated[Literal["always", "failure", "never"], AnyCase] = "always"


class Job(SettingsModel):
    id: Name
    """Defaults to a slug of the name."""
    name: Name
    description: str = ""
    prompt: Annotated[str, StringConstraints(max_length=200_000)] = ""
    """The task. A job with `steps` and no task calls no model."""
    prompt_file: VaultPath | bool = False
    """A note that is read at each fire. True means AI/loop.md, else loop.md."""
    schedule: Schedule
    enabled: bool = True
    agent_name: Annotated[Name | None, BlankIsUnset] = None
    """The named agent that runs it, instead of the default assistant."""
    timezone: Annotated[ZoneName | None, BlankIsUnset] = None
    """An IANA name. Defaults to the settings' zone."""
    missed_fire_policy: Annotated[Literal["fire_once", "skip"], AnyCase] = "fire_once"
    changes: Annotated[Literal["apply", "review", "none"], AnyCase] = "apply"
    limits: Limits = Field(default_factory=Limits)
    model_options: ModelOptions = Field(default_factory=ModelOptions)
    watch: Annotated[tuple[Annotated[Text, IsGlob], ...], OneOrMany] = ()
    """Globs and feeds. With no change in them since the last success, no model is called."""
    context: Annotated[Literal["fresh", "thread"], AnyCase] = "fresh"
    goal: Goal | None = None
    on_failure: OnFailure = Field(default_factory=OnFailure)
    output_folder: Annotated[RunFolder | None, BlankIsUnset] = None
    """Defaults to `scheduledOutputFolder`. It may end in `{{year}}/{{month}}`."""
    quiet: bool = False
    """Write no note and send no notice when the agent finds nothing new."""
    ends_at: Instant | None = None
    """The job is completed then. Epoch milliseconds or ISO 8601, like every instant."""
    projects: Names = ()
    """Vault folders that the job is confined to, and outside folders that it may read."""
    notify: Notify = Field(default_factory=Notify)
    agents: Names = ()
    """Named agents that the job may hand work to."""
    mcp_servers: Names | None = None
    """The MCP servers that the job needs, and the only ones that it is offered."""
    steps: Steps = ()
    """Tool calls that code makes first, in order. The model is given their results."""
    for_each: Annotated[Literal[True] | Name | dict[str, Any] | None, FalseIsUnset] = None
    """The items to work on one by one: a step's name, true for the run's notes, or a filter."""
    form: Form | None = None
    """The model answers in a fixed shape, and calls no tools."""
    then: Steps = ()
    """Tool calls that code makes after the answer, with `forEach` for each item."""
    output: OutputSection | None = None
    tools: Names | None = None
    """The only tools that the model is offered. `[]` for none. It never adds one."""
    created_at: Instant | None = None
    last_fired_at: Instant | None = None
    """Where Curtis left off. Read once, and never written."""
    stopped_as: StoppedAs | None = None
    """Written with `enabled: false` when a job stops, beside `stoppedReason`."""
    stopped_reason: str = ""

    @property
    def watched_addresses(self) -> list[str]:
        return [target for target in self.watch if target.startswith(("http://", "https://"))]

    @property
    def watched_globs(self) -> list[str]:
        return [target for target in self.watch if target not in self.watched_addresses]

    @property
    def is_heartbeat(self) -> bool:
        return self.schedule.kind == "heartbeat"

    @property
    def names_tools(self) -> bool:
        """Whether it has keys that only the tools themselves can check."""
        return bool(self.steps or self.then or self.tools or self.for_each or self.output)

    @property
    def may_make_notes(self) -> bool:
        has_tools = self.tools != () and not self.form
        return self.changes != "none" and bool(has_tools or self.then or self.output)

    @property
    def calls_model(self) -> bool:
        has_task = bool(self.prompt.strip() or self.prompt_file or self.form)
        return self.schedule.calls_model and has_task

    @model_validator(mode="before")
    @classmethod
    def _id_from_name(cls, data: Any) -> Any:
        return data | {"id": job_id(data)} if isinstance(data, dict) else data

    @field_validator("notify", mode="before")
    @classmethod
    def _channels_alone(cls, notify: Any) -> Any:
        return {"channels": notify} if isinstance(notify, str | list) else notify

    @field_validator("form", mode="before")
    @classmethod
    def _empty_form_is_none(cls, form: Any) -> Any:
        return None if isinstance(form, dict) and not any(form.values()) else form

    @field_validator("id")
    @classmethod
    def _fits_in_an_address(cls, id: str) -> str:
        if "/" in id or not id.strip("."):
            raise ValueError(f'"{id}" cannot be part of a web address. Leave out slashes')
        return id

    @model_validator(mode="after")
    def _has_a_task(self) -> Self:
        if self.schedule.calls_model and not (
            self.calls_model or self.steps or self.then or (self.output and self.output.template)
        ):
            raise ValueError("prompt: is needed. Say what the agent should do")
        return self

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.for_each is None and self.form and self.form.edits_notes:
            raise ValueError("forEach: is needed with a `form`, to say which notes it is for")
        used = roots_in(self.output and self.output.saved())
        used = used.union(*(step.names_used for step in (*self.steps, *self.then))) & ITEM_NAMES
        if self.for_each is None and used:
            raise ValueError(f"forEach: is needed when the job uses {{{{{min(used)}}}}}")
        if isinstance(self.for_each, str) and all(s.name != self.for_each for s in self.steps):
            raise ValueError(f'forEach: no step has `as` "{self.for_each}"')
        if self.changes == "none" and (self.output or (self.form and self.form.edits_notes)):
            key = "output" if self.output else "form"
            raise ValueError(f"changes: should be apply or review, because `{key}` edits notes")
        return self


def job_id(saved: dict[str, Any]) -> str:
    """The id of a job in data.json, valid or not."""
    return str(saved.get("id") or "").strip() or slug(str(saved.get("name") or ""))


def slug(name: str) -> str:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name).lower())
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()
    return "-".join(words)[:80] or f"job-{digest[:6]}"
