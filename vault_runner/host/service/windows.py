"""A task in Windows Task Scheduler."""

import csv
import getpass
import os
import re
import subprocess
from pathlib import Path
from xml.sax.saxutils import escape

from vault_runner.host.service.launch import Manager, run_command

# RestartOnFailure covers only a task that cannot be started. The repeating trigger brings back
# a host that has died, and is ignored while one lives. Priority 4 is that of a program that the
# user starts; the default, 7, is below normal.
_TASK = """\
<?xml version="1.0"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>{description}</Description></RegistrationInfo>
  <Triggers>
    <LogonTrigger><UserId>{user}</UserId></LogonTrigger>
    <TimeTrigger>
      <Repetition><Interval>PT1M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author">
      <UserId>{user}</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>4</Priority>
    <RestartOnFailure><Interval>PT1M</Interval><Count>255</Count></RestartOnFailure>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>{program}</Command>
      <Arguments>{arguments}</Arguments>
    </Exec>
  </Actions>
</Task>
"""


def escaped(word: str) -> str:
    """Encode the characters that would be expanded on the way to `service exec`.

    Task Scheduler expands %NAME% and $(NAME), and has no escape.
    """
    return re.sub(r"[%$|]", lambda found: f"|{ord(found[0]):02X}", word)


def unescaped(word: str) -> str:
    return re.sub(r"\|([0-9A-F]{2})", lambda found: chr(int(found[1], 16)), word)


class TaskScheduler(Manager):
    encoding = "utf-16"

    @property
    def file(self) -> Path:
        return self.launch.folder / "task.xml"

    def definition(self) -> str:
        launch = self.launch
        # A task has no environment of its own. It gets the user's, PATH included.
        pairs = [f"--env={name}={v}" for name, v in launch.environment.items() if name != "PATH"]
        words = [*pairs, "--env-file", str(launch.env_file), "--", *launch.arguments]
        windowless = re.sub(r"(?i)python\.exe$", "pythonw.exe", launch.python)
        user = "\\".join(filter(None, [os.environ.get("USERDOMAIN"), getpass.getuser()]))
        return _TASK.format(
            description=escape(launch.description),
            user=escape(user),
            program=escape(subprocess.list2cmdline([windowless])),
            arguments=escape(
                subprocess.list2cmdline([*launch.launcher, "--escaped", *map(escaped, words)])
            ),
        )

    def start(self) -> None:
        self._schtasks("/End", check=False)
        self._schtasks("/Create", "/XML", str(self.file), "/F")
        self._schtasks("/Run")

    def remove(self) -> None:
        if self._schtasks("/Query", check=False).returncode == 0:
            self._schtasks("/End", check=False)
            self._schtasks("/Delete", "/F")
        self.file.unlink()

    def state(self) -> str:
        listed = self._schtasks("/Query", "/FO", "CSV", "/NH", check=False).stdout
        return next((row[-1] for row in csv.reader(listed.splitlines()) if row), "not registered")

    def _schtasks(
        self, verb: str, *rest: str, check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        return run_command("schtasks", verb, "/TN", self.launch.name, *rest, check=check)
