"""What a service starts, whatever the platform, and what each platform's manager must do."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from vault_runner.errors import Invalid, Refused


@dataclass(frozen=True)
class Launch:
    name: str
    """The service's name: ASCII, and always the same for one vault."""
    description: str
    python: str
    environment: dict[str, str]
    """Never a secret: those are in the keyring or `env_file`."""
    env_file: Path
    arguments: tuple[str, ...]
    vault: Path
    folder: Path
    """The folder that holds the ledger."""

    def __post_init__(self) -> None:
        for word in (*self.command, *self.environment.values()):
            if re.search(r"[\x00-\x1f\x7f]", word):
                raise Invalid(
                    f"A service cannot hold the control character in {word!r}. Rename it."
                )

    @property
    def launcher(self) -> tuple[str, ...]:
        # -P: a file in the folder that the service starts in must not stand in for a module.
        return "-P", "-m", "vault_runner", "service", "exec"

    @property
    def command(self) -> tuple[str, ...]:
        return self.python, *self.launcher, "--env-file", str(self.env_file), "--", *self.arguments


class Manager:
    """One platform's service manager. Its methods block."""

    encoding: ClassVar[str] = "utf-8"

    def __init__(self, launch: Launch) -> None:
        self.launch = launch

    @property
    def file(self) -> Path:
        raise NotImplementedError

    def definition(self) -> str:
        raise NotImplementedError

    def start(self) -> None:
        """Have `file` start at each login, and start or restart it now."""
        raise NotImplementedError

    def remove(self) -> None:
        """Stop the service, and delete `file`."""
        raise NotImplementedError

    def state(self) -> str:
        """The service's state, as the service manager words it."""
        raise NotImplementedError

    def advice(self) -> list[str]:
        return ["The service runs while you are logged in."]


def run_command(*command: str, check: bool = True) -> subprocess.CompletedProcess[str]:
    """Run one of a service manager's commands."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=120,
        )
    except FileNotFoundError:
        raise Refused(
            f"This machine has no `{command[0]}`. Run `vault-runner tick` from cron instead."
        ) from None
    except subprocess.TimeoutExpired:
        raise Refused(f"`{' '.join(command)}` did not answer in two minutes.") from None
    if check and done.returncode:
        raise Refused(f"`{' '.join(command)}` failed: {(done.stderr or done.stdout).strip()}")
    return done
