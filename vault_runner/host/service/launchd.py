"""A launchd agent."""

import os
import plistlib
import re
import time
from pathlib import Path

from vault_runner.host.service.launch import Manager, run_command

_PROTECTED = (
    "Desktop",
    "Documents",
    "Downloads",
    "Library/Mobile Documents",
    "Library/CloudStorage",
)


class Launchd(Manager):
    @property
    def file(self) -> Path:
        return Path.home() / "Library/LaunchAgents" / f"{self.launch.name}.plist"

    def definition(self) -> str:
        agent = {
            "Label": self.launch.name,
            "ProgramArguments": list(self.launch.command),
            "EnvironmentVariables": self.launch.environment,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": 30,
            # Any other type has its processor and disk throttled, which a local model feels.
            "ProcessType": "Interactive",
            # Without it, reading a note that iCloud keeps only online fails.
            "MaterializeDatalessFiles": True,
            # Not standard output, where the host prints a link that holds its token.
            "StandardErrorPath": str(self.launch.folder / "service-errors.log"),
        }
        return plistlib.dumps(agent).decode()

    def start(self) -> None:
        self._unload()
        run_command("launchctl", "enable", self._target)
        run_command("launchctl", "bootstrap", self._domain, str(self.file))

    def remove(self) -> None:
        self._unload()
        self.file.unlink()

    def state(self) -> str:
        printed = run_command("launchctl", "print", self._target, check=False).stdout
        return found[1] if (found := re.search(r"\bstate = (.+)", printed)) else "not loaded"

    def advice(self) -> list[str]:
        vault, home = self.launch.vault, Path.home().resolve()
        protected = [*(home / name for name in _PROTECTED), Path("/Volumes")]
        return super().advice() + [
            f"macOS keeps services out of {folder}, where the vault is. Give Full Disk Access to "
            f"{Path(self.launch.python).resolve()} in System Settings, under Privacy & Security."
            for folder in protected
            if vault.is_relative_to(folder)
        ]

    @property
    def _domain(self) -> str:
        return f"gui/{os.getuid()}"

    @property
    def _target(self) -> str:
        return f"{self._domain}/{self.launch.name}"

    def _unload(self) -> None:
        run_command("launchctl", "bootout", self._target, check=False)
        for _ in range(100):  # it returns early, and until the agent is gone `bootstrap` fails
            if self.state() == "not loaded":
                return
            time.sleep(0.2)
