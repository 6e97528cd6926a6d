"""What describes an agent CLI: how it is started, and what its events mean."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from vault_runner.agent.conversation import Attachment, Tokens

SERVER = "vault"
"""The name of our MCP endpoint, which each program puts before our tools' names."""
OWN_CHOICE = "default"
"""As a model's name, it leaves the choice to the program."""
TOOL_SECONDS = 86_400
"""How long a program is told to wait for a tool. The run's own time limit comes first."""
TOKEN_VARIABLE = "VAULT_RUNNER_RUN_TOKEN"
"""It holds the endpoint's token. Other users of the machine could read an argument."""

_PASSED_ON = (
    *("PATH", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ"),
    *("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
    *("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"),  # the way to the keyring
    *("ASDF_DATA_DIR", "MISE_DATA_DIR", "VOLTA_HOME"),  # a version manager's way to the program
)


@dataclass(frozen=True)
class Scratch:
    """A private temporary folder. It is the program's home, so the user's settings are not seen."""

    home: Path

    @property
    def work(self) -> Path:
        """The empty folder that the program starts in."""
        return self.home / "work"

    def environment(self) -> dict[str, str]:
        """Make the folders, and give the variables that every program gets."""
        for folder in (self.work, self.home / "tmp"):
            folder.mkdir(exist_ok=True)
        direct = ",".join(filter(None, ["127.0.0.1", *map(os.getenv, ("NO_PROXY", "no_proxy"))]))
        own = {"HOME": str(self.home), "TMPDIR": str(self.home / "tmp"), "NO_COLOR": "1"}
        return variables(*_PASSED_ON) | own | {"NO_PROXY": direct, "no_proxy": direct}

    def write(self, name: str, content: str | bytes | Mapping[str, Any]) -> str:
        """Gives the file's path."""
        if not isinstance(content, bytes):
            text = content if isinstance(content, str) else json.dumps(content)
            content = text.encode(errors="replace")
        (file := self.home / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        return str(file)

    def link(self, name: str, target: Path) -> bool:
        """Let the program reach its sign-in, and renew it in place, without our reading it."""
        if exists := target.exists():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).symlink_to(target.absolute())
        return exists


@contextmanager
def new_scratch() -> Iterator[Scratch]:
    with TemporaryDirectory(prefix="vault-runner-", ignore_cleanup_errors=True) as folder:
        yield Scratch(Path(folder))


def variables(*names: str) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


def users_folder(variable: str, usual: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual)


@dataclass(frozen=True)
class Assignment:
    """What one start of a program is to do."""

    scratch: Scratch
    system: str
    prompt: str
    images: tuple[Attachment, ...]
    model: str | None
    effort: str | None
    url: str | None
    """The MCP endpoint, if there are tools."""
    answers: Mapping[str, str]
    """What the program printed for each of its description's `questions`."""


class CommandLine(NamedTuple):
    arguments: list[str]
    environment: dict[str, str]
    input: str


class Said(NamedTuple):
    """Text of the model's."""

    text: str
    continues: bool = False


class Calling(NamedTuple):
    """The model asks for tools. A key that differs from the last begins a turn, unless empty."""

    key: str


class Counted(NamedTuple):
    """Tokens, to add to those counted so far."""

    tokens: Tokens


class Finished(NamedTuple):
    """The answer is whole."""


class Failed(NamedTuple):
    message: str
    status: int | None = None


class Denied(NamedTuple):
    """The program refused a call by itself, such as one to a tool that the model does not have."""

    why: str


class Unconfined(NamedTuple):
    """The program has, or has used, something that we switched off."""

    what: str


ProgramEvent = Said | Calling | Counted | Finished | Failed | Denied | Unconfined


@dataclass(frozen=True, eq=False)
class Program:
    label: str
    command: str
    package: str
    """Its name on npm."""
    sign_in: str
    """The command that signs in."""
    oldest: tuple[int, int, int]
    """The oldest version known to be confined. Those with a later first number are not known."""
    quiet: Mapping[str, str]
    """Variables that switch off updates and telemetry."""
    command_line: Callable[[Assignment], CommandLine]
    """It also writes the files that the command needs, so it blocks."""
    read: Callable[[Any], Iterator[ProgramEvent]]
    """It is given each line that the program prints: as JSON, or else as text."""
    models: Callable[[Mapping[str, str]], list[str]]
    questions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Arguments that make it print what it has. Each is asked once for an installed version."""
    takes_images: bool = True
    has_own_choice: bool = True
