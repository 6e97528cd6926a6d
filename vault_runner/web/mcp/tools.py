"""What an MCP client can ask of the vault. Each class is a tool, and its fields the arguments."""

import asyncio
from abc import abstractmethod
from typing import Any, ClassVar

from pydantic import Field
from pydantic.alias_generators import to_snake

from vault_runner.errors import NotFound, Refused
from vault_runner.host.host import Host
from vault_runner.host.operations.for_models import ForModels
from vault_runner.plugins import Arguments, RunResult
from vault_runner.settings.problems import validated

MAX_AGENT_RUNS = 2


class Call(Arguments):
    read_only: ClassVar[bool] = True

    @abstractmethod
    async def answer(self, tools: "VaultTools") -> object:
        """Run the tool, and return text or a JSON value."""


class ListNotes(Call):
    """The paths of the notes in a folder and below it, a page at a time."""

    folder: str = Field("", description="The whole vault, if left out.")
    offset: int = Field(0, ge=0)
    limit: int = Field(1000, ge=1, le=10_000)

    async def answer(self, tools: "VaultTools") -> object:
        paths = await tools.shown.list(self.folder)
        return {"total": len(paths), "paths": paths[self.offset : self.offset + self.limit]}


class ReadNote(Call):
    """A note's whole text."""

    path: str

    async def answer(self, tools: "VaultTools") -> object:
        return await tools.shown.read(self.path)


class SearchNotes(Call):
    """Search the text of all notes. Each hit has a path, a line and an excerpt."""

    query: str
    limit: int = Field(20, ge=1, le=200)

    async def answer(self, tools: "VaultTools") -> object:
        return await tools.shown.search(self.query, self.limit)


class GetMemory(Call):
    """The lasting facts about the user that agents are told."""

    async def answer(self, tools: "VaultTools") -> object:
        return await tools.shown.memory()


class ListAgents(Call):
    """The named agents. run_agent takes only those whose `remote` is true."""

    async def answer(self, tools: "VaultTools") -> object:
        agents = await tools.host.agents.list()
        return [{key: value for key, value in each.items() if key != "saved"} for each in agents]


class RunAgent(Call):
    """Give a named agent a task, and wait for its answer. It may change notes, and it leaves a
    run note."""

    read_only = False
    name: str
    task: str = Field(description="All that it needs: it sees nothing of this conversation.")

    async def answer(self, tools: "VaultTools") -> object:
        run = await tools.host.runs.wait(await tools.start_agent(self.name, self.task))
        return _outcome(run)


class ListJobs(Call):
    """The saved jobs, each with its state, next run and last outcome."""

    async def answer(self, tools: "VaultTools") -> object:
        return await tools.shown.cards(await tools.host.jobs.list())


class ListRuns(Call):
    """Runs, newest first."""

    job: str | None = Field(None, description="A job's id or name.")
    status: str | None = Field(None, description="Such as ok or error.")
    since: str | None = Field(None, description="Such as 7d or 2026-10-12.")
    limit: int = Field(20, ge=1, le=200)

    async def answer(self, tools: "VaultTools") -> object:
        return await tools.shown.runs(await tools.host.runs.history(**self.model_dump()))


class GetRun(Call):
    """One run: its answer or error, what it changed, and what waits for approval."""

    id: str

    async def answer(self, tools: "VaultTools") -> object:
        [run] = await tools.shown.runs([await tools.host.runs.get(self.id)])
        return run


class WriteNote(Call):
    """Create a note, or add to the end of one. Nothing is overwritten, and the user can undo it."""

    read_only = False
    path: str
    content: str
    append: bool = Field(False, description="Add to a note that exists.")

    async def answer(self, tools: "VaultTools") -> object:
        return _outcome(await tools.shown.write(self.path, self.content, self.append))


class VaultTools:
    def __init__(self, host: Host) -> None:
        self.host = host
        self._agent_runs: list[str] = []
        self._starting = asyncio.Lock()

    @property
    def shown(self) -> ForModels:
        return ForModels(self.host.runtime)

    async def offered(self) -> dict[str, type[Call]]:
        writes = (await self.host.config.get())["serveMcp"]["writes"]
        tools = (tool for tool in Call.__subclasses__() if writes or tool is not WriteNote)
        return {to_snake(tool.__name__): tool for tool in tools}

    async def call(self, name: str, arguments: dict[str, Any]) -> object:
        offered = await self.offered()
        if name not in offered:
            raise NotFound(f'There is no tool "{name}". The tools: {", ".join(offered)}.')
        return await validated(offered[name], arguments, f"The call of {name}").answer(self)

    async def start_agent(self, name: str, task: str) -> str:
        """Start an agent's run and return its id, unless too many are under way.

        The limit counts runs, not requests, since a run goes on when its client has gone.
        """
        async with self._starting:
            runs = [await self.host.runs.get(id) for id in self._agent_runs]
            self._agent_runs = [run["id"] for run in runs if run["status"] in ("queued", "running")]
            if len(self._agent_runs) >= MAX_AGENT_RUNS:
                raise Refused(f"{MAX_AGENT_RUNS} agents are running already. Wait for one to end.")
            self._agent_runs.append((await self.host.agents.run(name, task, by_model=True))["id"])
            return self._agent_runs[-1]


def _outcome(run: RunResult) -> str:
    if run["status"] != "ok":
        raise Refused(f"{run['error']} {run['advice'] or ''}".strip())
    waiting = [
        f"Not done until the user approves: {approval['summary']}. {approval['reason']}"
        for approval in run["approvals"]
    ]
    return "\n\n".join(filter(None, [run["answer"], run["trouble"], *waiting, *run["remarks"]]))
