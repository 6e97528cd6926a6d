"""Operations on named agents."""

import asyncio
import builtins

from typing_extensions import TypedDict

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import pass_gate
from vault_runner.errors import Invalid
from vault_runner.host.references import jobs_using, refuse_if_used
from vault_runner.host.runtime import Operations
from vault_runner.runs.json_views import RunView
from vault_runner.runs.request import RunRequest
from vault_runner.settings import edits
from vault_runner.settings.agents import Agent
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.settings import AGENTS, Settings


class AgentView(TypedDict):
    name: str
    remote: bool
    warning: str | None
    """Why it cannot be run."""
    model: str
    tools: list[str]
    """The tool classes that its ceiling leaves on."""
    jobs: list[str]
    saved: SavedJson


class AgentOperations(Operations):
    async def list(self) -> builtins.list[AgentView]:
        settings, views = await self._runtime.refresh(), []
        for agent, saved in zip(
            settings.agents.values(), settings.saved.get(AGENTS) or (), strict=True
        ):
            valid = agent if isinstance(agent, Agent) else Agent(name="invalid")
            views.append(
                AgentView(
                    name=agent.name,
                    remote=valid.remote,
                    warning=_gate_warning(settings, agent.name)
                    if agent is valid
                    else getattr(agent, "error", None),
                    model="/".join(filter(None, (valid.provider_id, valid.model_id)))
                    or "inherited",
                    tools=[name for name in ("vault", "web", "mcp") if getattr(valid.tools, name)],
                    jobs=[job.name for job in jobs_using(settings, "agent", agent.name)],
                    saved=saved if isinstance(saved, dict) else {},
                )
            )
        return views

    async def add(self, agent: SavedJson) -> AgentView:
        return await self._view(
            await asyncio.to_thread(edits.add_agent, self._services.store, agent)
        )

    async def change(self, name: str, patch: SavedJson) -> AgentView:
        """`patch` is merged in, and null removes a key."""
        return await self._view(
            await asyncio.to_thread(edits.change_agent, self._services.store, name, patch)
        )

    async def delete(self, name: str) -> None:
        refuse_if_used(await self._runtime.refresh(), "agent", name)
        await asyncio.to_thread(edits.delete_agent, self._services.store, name)

    async def run(self, name: str, task: str, by_model: bool = False) -> RunView:
        """Start a run, which passes the gate or fails. `runs.wait` gives its result.

        A task that is set `by_model` opens no excluded or private note.
        """
        settings = await self._runtime.start()
        if not (name.strip() and task.strip()):
            raise Invalid("Name an agent, and say what it should do.")
        agent = settings.agents.get(name.strip().casefold())
        request = RunRequest.of(
            settings,
            None,
            purpose="agent",
            agent_name=agent.name if agent else name,
            task=task,
            asked_by_model=by_model,
            depth=self._runtime.plugins.depth.get(),
        )
        return self._runtime.view(await self._runtime.runner.submit(request))

    async def _view(self, agent: Agent) -> AgentView:
        return next(view for view in await self.list() if view["name"] == agent.name)


def _gate_warning(settings: Settings, name: str) -> str | None:
    try:
        pass_gate(settings, name)
    except RunFailed as failure:
        return str(failure)
    return None
