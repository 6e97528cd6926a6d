"""Importing from the Curtis AI plugin. Its file is only read, and ours is only added to."""

import asyncio
import copy
from pathlib import Path

from pydantic import BaseModel

from vault_runner.errors import Invalid, NotFound
from vault_runner.host.curtis.connections import (
    import_active_model,
    import_mcp_servers,
    import_providers,
    model_options,
    overrides,
    report_key_variable,
)
from vault_runner.host.curtis.import_plan import CurtisReport, ImportPlan, text
from vault_runner.host.runtime import Operations
from vault_runner.settings.agents import Agent
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.jobs import Job, job_id
from vault_runner.settings.options import Options
from vault_runner.settings.problems import validated
from vault_runner.settings.settings import AGENTS, JOBS, read_settings
from vault_runner.settings.store import MAX_BYTES, parse_json_object

_OPTIONS = {
    "scheduledOutputFolder": "scheduled_output_folder",
    "systemPrompt": "system_prompt",
    "enableMemory": "memory_enabled",
    "memoryFilePath": "memory_file",
}
_SWITCHES = {
    "enableWebSearch": "Web search. For pages and feeds, see `vault-runner web`.",
    "enableCommands": "The shell tool. Vault Runner has none.",
    "enableGcp": "The GCP connector.",
    "enableMcpServer": "Curtis's own MCP server and its token. See `vault-runner mcp`.",
}
_HANDLED_KEYS = {
    JOBS,
    AGENTS,
    "activeProvider",
    "activeModel",
    "agentProviderId",
    "agentModelId",
    "temperature",
    "maxTokens",
    "customProviders",
    "providerConfigs",
}
_HANDLED_KEYS |= {"mcpServers", "enableMcp", *_OPTIONS, *_SWITCHES}


class CurtisOperations(Operations):
    @property
    def file(self) -> Path:
        vault = self._services.vault
        return vault.root / vault.config_dir / "plugins" / "curtis-ai-chat" / "data.json"

    async def bring_over(self, dry_run: bool = False) -> CurtisReport:
        """Import, in one save, everything that is valid and not in our settings yet."""
        await self._runtime.refresh()
        report = await asyncio.to_thread(self._import_all, dry_run)
        await self._runtime.refresh()
        return report

    def _import_all(self, dry_run: bool) -> CurtisReport:
        try:
            with self.file.open("rb") as file:
                theirs = parse_json_object(file.read(MAX_BYTES + 1), str(self.file))
        except FileNotFoundError:
            raise NotFound(f"Curtis has no settings in this vault: no {self.file}.") from None
        report = CurtisReport(
            source=str(self.file),
            dry_run=dry_run,
            imported=[],
            already_here=[],
            left_behind=[],
            variables={},
            warnings=[],
        )
        store = self._services.store
        with store.edit(checked=False) as saved:  # a job's card says what it still lacks
            plan = ImportPlan(
                theirs, store.current, copy.deepcopy(saved) if dry_run else saved, report
            )
            for step in (
                import_providers,
                import_active_model,
                _import_options,
                _import_agents,
                _import_jobs,
            ):
                step(plan)
            import_mcp_servers(plan)
            _report_unsupported(plan)
        return report


def _import_options(plan: ImportPlan) -> None:
    here = plan.before.options
    for their_key, name in _OPTIONS.items():
        key, value = str(Options.model_fields[name].alias), plan.theirs.get(their_key)
        if value is None or (isinstance(value, str) and not value.strip()):
            continue
        try:
            value = getattr(validated(Options, {key: value}, f"`{their_key}`"), name)
        except Invalid as error:
            plan.skip(str(error))
            continue
        if value == getattr(here, name):
            continue
        if name in here.model_fields_set:
            plan.skip(f"`{their_key}`: Vault Runner has its own.")
        else:
            plan.ours[key] = value
            plan.report["imported"].append(f"The setting `{key}`")


def _import_agents(plan: ImportPlan) -> None:
    # Curtis's id is kept, so that an agent that is renamed here is still known the next time.
    ids = {text(agent, "id") for agent in plan.before.saved.get(AGENTS) or ()} - {""}
    options, added = read_settings(plan.ours).options, set()
    for item in plan.objects(AGENTS):
        name, provider = text(item, "name"), text(item, "providerId")
        subject, saved = f'Agent "{name}"', _known_keys(Agent, item, "id")
        try:
            if name.casefold() in plan.before.agents or text(item, "id") in ids:
                plan.report["already_here"].append(subject)
                continue
            validated(Agent, saved, subject)
            if name.casefold() in added:
                raise Invalid(f"{subject}: an earlier agent has the same name.")
            if (
                provider in plan.skipped_providers
            ):  # its notes would go to an address that nobody chose
                raise Invalid(f'{subject}: its provider "{provider}" did not come over.')
        except Invalid as error:
            plan.skip(str(error))
            continue
        added.add(name.casefold())
        layers = overrides(plan, provider, text(item, "modelId"))
        if asked := model_options(plan, subject, *layers, item):
            saved["modelOptions"] = asked
        plan.append(AGENTS, saved, subject)
        if item.get("claims"):
            plan.skip(f"{subject}: its claims.")
        try:
            if provider:
                report_key_variable(plan, options, provider)
        except NotFound as error:
            plan.report["warnings"].append(f"{subject} cannot run yet. {error}")


def _import_jobs(plan: ImportPlan) -> None:
    ours, agents = plan.before.entries, read_settings(plan.ours).agents
    our_names = {entry.name.casefold(): entry for entry in ours.values()}
    ids, names, twice = set(), set(our_names), []
    for item in plan.objects(JOBS):
        id, name = job_id(item), text(item, "name")
        subject, saved = f'Job "{name or id}"', _known_keys(Job, item) | {"id": id}
        if here := ours.get(id) or our_names.get(name.casefold()):
            plan.report["already_here"].append(subject)
        elif id in ids:
            plan.skip(f"{subject}: an earlier job has the same id.")
        else:
            number = 1
            while text(saved, "name").casefold() in names:  # Curtis lets jobs share a name
                saved["name"] = f"{name} {(number := number + 1)}"
            try:
                here = validated(Job, saved, subject)
            except Invalid as error:
                plan.skip(str(error))
                continue
            ids.add(id)
            names.add(here.name.casefold())
            plan.append(JOBS, saved, f'Job "{here.name}"')
            agent = agents.get((here.agent_name or "").casefold())
            if here.agent_name and not (isinstance(agent, Agent) and agent.remote):
                why = "has Remote invocation off" if isinstance(agent, Agent) else "is not here"
                plan.report["warnings"].append(
                    f'{subject} will fail while its agent "{here.agent_name}" {why}.'
                )
        if isinstance(here, Job) and here.enabled and item.get("enabled") is not False:
            twice.append(f'"{here.name}"')
    if twice:
        plan.report["warnings"].append(
            f"Jobs that are enabled in both would run twice: {', '.join(twice)}. Switch them off "
            "in Curtis, or pause them here."
        )


def _report_unsupported(plan: ImportPlan) -> None:
    """List Curtis's features and settings that have no counterpart here."""
    for key, what in _SWITCHES.items():
        if plan.theirs.get(key) is True:
            plan.skip(what)
    if others := [key for key in plan.theirs if key not in _HANDLED_KEYS]:
        more = f", and {len(others) - 8} more" * (len(others) > 8)
        plan.skip(f"Other settings: {', '.join(others[:8])}{more}.")


def _known_keys(model: type[BaseModel], item: SavedJson, *also: str) -> SavedJson:
    """`item` with only the keys that `model` has, and those in `also`.

    The rest is Curtis's own state, such as `lastError`, which may quote an API key.
    """
    known = {*(field.alias for field in model.model_fields.values()), *also}
    return {key: value for key, value in item.items() if key in known and value is not None}
