"""The top-level keys of data.json, other than its jobs and agents."""

from typing import Annotated, Any

from pydantic import Field, PrivateAttr

from vault_runner.errors import WayOut, way_out
from vault_runner.settings.agents import Ceiling, ModelChoice, ModelOptions, Provider, Transcription
from vault_runner.settings.fields import (
    BlankIsUnset,
    Count,
    Dollars,
    IsGlob,
    NotePath,
    OneOrMany,
    RunFolder,
    SettingsModel,
    Text,
    VaultPath,
    WebAddress,
    ZoneName,
)
from vault_runner.settings.jobs import Limits

FORMAT_VERSION = 2
"""The newest that can be read. `versions.py` says which is written."""


class AllowedTools(Ceiling):
    """Tool classes that any run may use. The web is off until it is switched on."""

    web: bool = False


class Budget(SettingsModel):
    """Caps on what all runs in the vault spend together."""

    daily_usd: Dollars = 10
    monthly_usd: Dollars = 100


class OwnMcpServer(SettingsModel):
    """Vault Runner as an MCP server."""

    http: bool = False
    """Serve it at /mcp, beside the API."""
    writes: bool = False
    """Offer write_note."""


class Options(SettingsModel):
    version: int = 1
    timezone: Annotated[ZoneName | None, BlankIsUnset] = None
    """An IANA name. Defaults to the machine's zone."""
    active_provider: Annotated[Text | None, BlankIsUnset] = None
    active_model: Annotated[Text | None, BlankIsUnset] = None
    fallbacks: tuple[ModelChoice, ...] = ()
    """Models that take over for the default assistant, in order."""
    providers: dict[str, Provider] = Field(default_factory=dict)
    model_options: ModelOptions = Field(default_factory=ModelOptions)
    transcription: Transcription | None = None
    """Unset, no recording is transcribed."""
    system_prompt: str = ""
    """For every run. An agent's own comes after it."""
    agent_max_turns: Count = 12
    tools: AllowedTools = Field(default_factory=AllowedTools)
    limits: Limits = Field(default_factory=Limits)
    """Caps for runs whose job sets none."""
    budget: Budget = Field(default_factory=Budget)
    max_concurrent_runs: Annotated[int, Field(ge=1, le=64)] = 4
    max_changed_notes: Count = 50
    """A change set that touches more notes waits for approval."""
    scheduled_output_folder: RunFolder = "AI/Scheduled"
    """Where run notes go. It may end in `{{year}}/{{month}}`."""
    trash_run_notes_after_days: Count | None = None
    """Run notes older than this go to the vault's trash. Unset, they are kept."""
    jobs_note: Annotated[NotePath | None, BlankIsUnset] = None
    """The path of the note that shows the job cards in Obsidian. Unset, there is none."""
    private: Annotated[tuple[Annotated[Text, IsGlob], ...], OneOrMany] = ()
    """Folders, globs and `#tags` whose notes reach only the embedded model and local providers."""
    memory_enabled: bool = True
    memory_file: VaultPath = "AI/Curtis Memory.md"
    skills_folder: VaultPath = "AI/Skills"
    projects: dict[str, Text] = Field(default_factory=dict)
    """Folders outside the vault that jobs may read, by name."""
    owner: Annotated[Text | None, BlankIsUnset] = None
    """The machine that runs the schedule, when the vault is synced to several."""
    owner_since: str = ""
    """Written by `take-over`, so that a machine notices that another has run the schedule."""
    ping_url: Annotated[WebAddress | None, BlankIsUnset] = None
    """Fetched while the host is alive, for an outside monitor."""
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """For the page and the API: 8765 if unset. If it cannot be had, a free one is used."""
    retention_days: Count = 90
    """How long the ledger keeps run logs and undo data."""
    mcp_servers: tuple[dict[str, Any], ...] = ()
    """The servers whose tools runs may use."""
    serve_mcp: OwnMcpServer = Field(default_factory=OwnMcpServer)
    plugins: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Each plugin's own settings by its id, with `enabled` to switch it."""

    _refusals: dict[str, str] = PrivateAttr(default_factory=dict)
    _local: frozenset[str] = PrivateAttr(frozenset())

    def mark_local(self, provider_ids: frozenset[str]) -> None:
        """Set the providers that the user has marked as local on this machine."""
        self._local = provider_ids

    def is_marked_local(self, provider_id: str) -> bool:
        return provider_id in self._local

    def withhold(self, refusals: dict[str, str]) -> None:
        """Mark what lacks consent on this machine, by `kind:name`, before the options are used."""
        self._refusals = refusals

    @property
    def ways_to_consent(self) -> list[WayOut]:
        return [*map(giving_consent, self._refusals)]

    def withheld(self, kind: str, name: str) -> str | None:
        """Why this machine may not use that provider, project, channel, calendar or server."""
        return self._refusals.get(f"{kind}:{name}")


def giving_consent(id: str) -> WayOut:
    return way_out("Review it", f'consent give "{id}"', "consent")
