"""Operations on what runs may read beyond the vault: web hosts and outside folders."""

import asyncio
from collections.abc import Callable, Sequence

from typing_extensions import TypedDict

from vault_runner.errors import Invalid, NotFound, Refused
from vault_runner.host.operations import web_headers
from vault_runner.host.plugin_manager import is_enabled
from vault_runner.host.references import refuse_if_taken
from vault_runner.host.runtime import Operations
from vault_runner.plugins.projects.folder import project_root
from vault_runner.plugins.web.hosts import WebSettings, host_rule, hosts_in
from vault_runner.settings import edits
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.store import merge_patch
from vault_runner.vault.paths import path_key


class WebView(TypedDict):
    enabled: bool
    hosts: list[str]
    headers: list[web_headers.HeaderView]
    max_bytes: int
    timeout_seconds: float
    problems: list[str]


class SavedHeader(web_headers.HeaderView):
    replaced: list[str]
    """A sentence, if the host had a header of this name."""


class ProjectView(TypedDict):
    name: str
    folder: str
    jobs: list[str]
    """The names of the jobs that read it."""
    problem: str | None


class SourceOperations(Operations):
    """A host may be given as any address on it, and one string may hold several."""

    async def web(self) -> WebView:
        options = (await self._runtime.refresh()).options
        settings = WebSettings.of(options)
        rules, _ = settings.rules_and_problems()
        headers, _ = settings.headers_and_problems()
        return WebView(
            enabled=options.tools.web and is_enabled(options, "web"),
            hosts=list(map(str, rules)),
            headers=await asyncio.to_thread(lambda: list(map(web_headers.header_view, headers))),
            max_bytes=settings.max_bytes,
            timeout_seconds=settings.timeout_seconds,
            problems=await asyncio.to_thread(settings.problems),
        )

    async def switch_web(self, enabled: bool) -> WebView:
        patch: SavedJson = {"tools": {"web": enabled}}
        if enabled and "enabled" in (await self._runtime.refresh()).options.plugins.get("web", {}):
            patch["plugins"] = {"web": {"enabled": True}}
        await asyncio.to_thread(edits.change_options, self._services.store, patch)
        return await self.web()

    async def allow_hosts(self, hosts: Sequence[str], switch_on: bool = False) -> WebView:
        """The web stays off, if it is, unless `switch_on` is given."""
        new = [str(host_rule(host)) for host in hosts_in(" ".join(hosts)) or [""]]
        await self._change_hosts(lambda old: [*old, *new])
        await self._allow_as_typed(*(f"web:{host}" for host in new))
        return await (self.switch_web(True) if switch_on else self.web())

    async def remove_hosts(self, hosts: Sequence[str]) -> WebView:
        unwanted = [_tidy(host) for host in hosts_in(" ".join(hosts))]

        def without(old: list[str]) -> list[str]:
            if unknown := [host for host in unwanted if host not in old]:
                raise NotFound(f'"{unknown[0]}" is not listed. `vault-runner web` shows the hosts.')
            return [host for host in old if host not in unwanted]

        return await self._change_hosts(without)

    async def save_header(
        self, host: str, name: str, value: str | None = None, variable: str | None = None
    ) -> SavedHeader:
        """Send a secret header to an allowed host. Give `value`, which goes to the keyring or
        else to an owner-only file, or the `variable` that holds it."""
        given = (host, name, (value or "").strip(), (variable or "").strip())
        header, existed = await asyncio.to_thread(
            web_headers.save_header, self._services.store, *given
        )
        await self._allow_as_typed(f"header:{header.id}")
        view = await asyncio.to_thread(web_headers.header_view, header)
        return SavedHeader(**view, replaced=[f"This replaces its {header.name} header."] * existed)

    async def delete_header(self, host: str, name: str) -> WebView:
        """With its saved value."""
        await asyncio.to_thread(web_headers.delete_header, self._services.store, host, name)
        return await self.web()

    async def projects(self) -> list[ProjectView]:
        names = (await self._runtime.refresh()).options.projects
        return await asyncio.to_thread(lambda: [self._project(name) for name in names])

    async def save_project(self, name: str, folder: str, new: bool = False) -> ProjectView:
        """Register a folder by its full path, or, unless `new`, move the project of this name."""
        name, folder = name.strip(), folder.strip().strip('"')  # Windows copies paths in quotes
        settings = await self._runtime.refresh()
        refuse_if_taken(name, settings.options.projects if new else ())
        if not name.strip(".") or "/" in name or "\\" in name:
            raise Invalid("A project's name is a word with no slash.", {"name": "is needed"})
        # A job that is confined to a vault folder of this name would be set free.
        if name not in settings.options.projects and self._is_in_the_vault(name):
            raise Invalid(f'"{name}" is in the vault. Choose another name.', {"name": "is taken"})
        root = await asyncio.to_thread(project_root, name, folder)
        if root.is_relative_to(self._services.vault.root):
            raise Invalid(
                f"{folder} is in the vault. Name it in the job's `projects`, by its path there.",
                {"folder": "is in the vault"},
            )
        patch = {"projects": {name: folder}}
        await asyncio.to_thread(edits.change_options, self._services.store, patch)
        await self._allow_as_typed(f"project:{name}")
        return await asyncio.to_thread(self._project, name)

    async def delete_project(self, name: str) -> None:
        """The folder itself is not touched."""
        if name not in (await self._runtime.refresh()).options.projects:
            raise NotFound(f'There is no project "{name}". `vault-runner projects` lists them.')
        if jobs := self._jobs_of(name):
            raise Refused(
                f'Project "{name}" is read by {", ".join(jobs)}. Take it out there first.'
            )
        await asyncio.to_thread(
            edits.change_options, self._services.store, {"projects": {name: None}}
        )

    async def _change_hosts(self, change: Callable[[list[str]], list[str]]) -> WebView:
        def save() -> None:
            store = self._services.store
            with store.edit() as saved:
                typed = WebSettings.of(store.current.options).allowed_hosts
                hosts = change([_tidy(host) for host in hosts_in(" ".join(typed))])
                patch = {"web": {"allowedHosts": list(dict.fromkeys(hosts))}}
                saved["plugins"] = merge_patch(saved.get("plugins"), patch)

        await asyncio.to_thread(save)
        return await self.web()

    def _is_in_the_vault(self, name: str) -> bool:
        return any(
            path_key(item.name) == path_key(name) for item in self._services.vault.root.iterdir()
        )

    def _jobs_of(self, name: str) -> list[str]:
        return [job.name for job in self._services.settings.jobs.values() if name in job.projects]

    def _project(self, name: str) -> ProjectView:
        options = self._services.settings.options
        folder, problem = options.projects[name], options.withheld("project", name)
        try:
            project_root(name, folder)
        except Invalid as error:
            problem = str(error)
        return ProjectView(name=name, folder=folder, jobs=self._jobs_of(name), problem=problem)


def _tidy(host: str) -> str:
    """A faulty entry stays as it was typed, until the user removes it."""
    try:
        return str(host_rule(host))
    except Invalid:
        return host
