"""A systemd user unit."""

import getpass
import os
from contextlib import suppress
from pathlib import Path

from vault_runner.errors import Refused
from vault_runner.host.service.launch import Manager, run_command

_UNIT = """\
[Unit]
Description={description}
StartLimitIntervalSec=0

[Service]
ExecStart={command}
{environment}
Restart=on-failure
RestartSec=30
# The host prints a link that holds its token. Its other lines are in its own log.
StandardOutput=null
StandardError=journal

[Install]
WantedBy=default.target
"""


class Systemd(Manager):
    @property
    def file(self) -> Path:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        return config / "systemd/user" / f"{self.launch.name}.service"

    def definition(self) -> str:
        program, *arguments = self.launch.command
        # $ is expanded in arguments, but not in the program's path or in Environment.
        words = [program, *(word.replace("$", "$$") for word in arguments)]
        pairs = (f"{name}={value}" for name, value in self.launch.environment.items())
        return _UNIT.format(
            description=self.launch.description.replace("%", "%%"),
            command=" ".join(map(_quoted, words)),
            environment="\n".join(f"Environment={_quoted(pair)}" for pair in pairs),
        )

    def start(self) -> None:
        run_command("systemctl", "--user", "daemon-reload")
        run_command("systemctl", "--user", "enable", self.file.name)
        run_command("systemctl", "--user", "restart", self.file.name)

    def remove(self) -> None:
        run_command("systemctl", "--user", "disable", "--now", self.file.name)
        self.file.unlink()
        run_command("systemctl", "--user", "daemon-reload")

    def state(self) -> str:
        done = run_command("systemctl", "--user", "is-active", self.file.name, check=False)
        return (done.stdout or done.stderr).strip()

    def advice(self) -> list[str]:
        user = getpass.getuser()
        with suppress(Refused):
            if (
                "Linger=yes"
                in run_command("loginctl", "show-user", user, "--property=Linger").stdout
            ):
                return []
        return [
            "The service stops when you log out. To have it run from boot, turn on lingering: "
            f"`loginctl enable-linger {user}`."
        ]


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'
