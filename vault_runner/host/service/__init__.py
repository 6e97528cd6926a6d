"""Operations on the vault's service: a host that the operating system keeps running."""

import asyncio
import os
import re
import sys
import tempfile

from typing_extensions import TypedDict

from vault_runner.errors import Invalid, Refused
from vault_runner.files import home, replace_file
from vault_runner.host.runtime import Operations, Runtime
from vault_runner.host.service.keys import KeyPlace, KeysOnlyInShell, provide_keys
from vault_runner.host.service.launch import Launch, Manager
from vault_runner.host.service.launchd import Launchd
from vault_runner.host.service.systemd import Systemd
from vault_runner.host.service.windows import TaskScheduler
from vault_runner.host.state_paths import serving_host
from vault_runner.settings import edits

__all__ = ["KeyPlace", "KeysOnlyInShell", "ServiceOperations", "ServiceView"]

_MANAGERS: dict[str, type[Manager]] = {
    "systemd": Systemd,
    "launchd": Launchd,
    "windows": TaskScheduler,
}
_INHERITED_VARIABLES = ("PATH", "TZ", "VAULT_RUNNER_MACHINE", "PYTHON_KEYRING_BACKEND")


class ServiceView(TypedDict):
    platform: str
    name: str
    file: str
    installed: bool
    state: str
    """In the service manager's own words."""
    serving: bool
    """Whether any host is serving the vault."""
    log: str
    advice: list[str]


class ServiceOperations(Operations):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self.platform = {"darwin": "launchd", "win32": "windows"}.get(sys.platform, "systemd")

    def definition(self, platform: str | None = None, port: int | None = None) -> str:
        """The unit, property list or task that `install` writes. It changes nothing."""
        return self._manager(platform, port).definition()

    async def install(self, port: int | None = None, keys: KeyPlace | None = None) -> ServiceView:
        """Install the service, or replace it, and start it. `keys` is where the keys in this
        process's environment are to be kept for it."""
        await self._runtime.refresh()
        warnings = await asyncio.to_thread(self._install, self._manager(port=port), keys)
        await self._runtime.refresh()
        view = await self.status()
        view["advice"] += warnings
        return view

    async def status(self) -> ServiceView:
        await self._runtime.refresh()
        return await asyncio.to_thread(self._view, self._manager())

    async def uninstall(self) -> ServiceView:
        manager = self._manager()
        if not manager.file.exists():
            raise Refused(f'The vault "{self._services.vault.name}" has no service to remove.')
        await asyncio.to_thread(manager.remove)
        view = await self.status()
        if manager.launch.env_file.exists():
            view["advice"].append(f"Its keys are still in {manager.launch.env_file}.")
        return view

    def _install(self, manager: Manager, keys: KeyPlace | None) -> list[str]:
        services, file = self._services, manager.file
        if services.store.problem:
            raise Invalid(services.store.problem)
        self._check_vault()
        warnings = provide_keys(services.settings, manager.launch.env_file, keys)
        is_new = not file.exists()
        if is_new and serving_host(self._runtime.paths) is not None:
            warnings.append("Another host is serving. The service takes over when that one quits.")
        file.parent.mkdir(parents=True, exist_ok=True)
        replace_file(file, manager.definition().encode(manager.encoding))
        try:
            manager.start()
        except Refused:
            if is_new:
                file.unlink()
            raise
        if not services.settings.options.owner:
            edits.change_options(services.store, {"owner": services.machine})
        return warnings

    def _check_vault(self) -> None:
        root = self._services.vault.root
        folders = [root / folder for folder in self._services.settings.run_folders]
        for folder in filter(os.path.exists, (root, self._services.store.file.parent, *folders)):
            try:
                with os.scandir(folder), tempfile.TemporaryFile(dir=folder, prefix="."):
                    pass
            except OSError as error:
                raise Refused(
                    f"The service could not read and write in {folder}: {error.strerror}. "
                    "Put that right, and install again."
                ) from error

    def _view(self, manager: Manager) -> ServiceView:
        installed = manager.file.exists()
        return ServiceView(
            platform=self.platform,
            name=manager.launch.name,
            file=str(manager.file),
            installed=installed,
            state=manager.state() if installed else "not installed",
            serving=serving_host(self._runtime.paths) is not None,
            log=str(self._runtime.paths.log),
            advice=[*filter(None, [self._services.owner_warning]), *manager.advice()]
            if installed
            else [],
        )

    def _manager(self, platform: str | None = None, port: int | None = None) -> Manager:
        vault, folder = self._services.vault, self._runtime.paths.folder
        if (platform := platform or self.platform) not in _MANAGERS:
            raise Invalid(f'There is no platform "{platform}". Use {", ".join(_MANAGERS)}.')
        arguments = ["serve", "--vault", str(vault.root)]
        if vault.config_dir != ".obsidian":
            arguments += ["--config-dir", vault.config_dir]
        if port is not None:
            arguments += ["--port", str(port)]
        inherited = {
            name: os.environ[name] for name in _INHERITED_VARIABLES if os.environ.get(name)
        }
        launch = Launch(
            name="-".join(["vault-runner", *re.findall(r"[a-z0-9]+", folder.name)]),
            description=f"Vault Runner ({vault.name})",
            python=sys.executable,
            environment={"VAULT_RUNNER_HOME": str(home()), **inherited},
            env_file=folder / "service.env",
            arguments=tuple(arguments),
            vault=vault.root,
            folder=folder,
        )
        return _MANAGERS[platform](launch)
