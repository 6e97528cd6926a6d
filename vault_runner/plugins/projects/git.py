"""Running git so that it only reads, and starts nothing that a repository names. Blocking."""

import os
import subprocess
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from vault_runner.plugins import Refused

MAX_BYTES = 16 * 1024 * 1024
MAX_OUTPUT_BYTES = 64 * 1024 * 1024
TOO_MUCH = "git's answer is over 64 MB. Name a path, or a shorter span."
_SECONDS = 60
_SETTINGS = ("core.fsmonitor=", f"core.hooksPath={os.devnull}", "core.quotePath=false")
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",  # a partial clone would fetch what it lacks, by its own ssh command
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}


class GitFailed(Refused):
    pass


class Git:
    def __init__(self, folder: Path) -> None:
        self._options = [
            "--no-pager",
            "-C",
            str(folder),
            *(f for s in _SETTINGS for f in ("-c", s)),
        ]
        self.has_history = True

    def run(self, *arguments: str, given: bytes = b"", fine: Collection[int] = (0,)) -> bytes:
        inherited = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
        with TemporaryFile() as output:
            try:
                ended = subprocess.run(
                    ["git", *self._options, *arguments],
                    input=given,
                    stdout=output,
                    stderr=subprocess.PIPE,
                    env=inherited | _ENVIRONMENT,
                    timeout=_SECONDS,
                )
            except FileNotFoundError:
                raise Refused("Projects need git, to tell what is ignored. Install it.") from None
            except subprocess.TimeoutExpired:
                raise Refused(f"git took over {_SECONDS} seconds. Ask for less.") from None
            if ended.returncode not in fine:
                raise GitFailed(f"git: {ended.stderr.decode(errors='replace').strip()[:500]}")
            output.seek(0)
            data = output.read(MAX_OUTPUT_BYTES + 1)
        if len(data) > MAX_OUTPUT_BYTES:
            raise Refused(TOO_MUCH)
        return data

    def line(self, *arguments: str, fine: Collection[int] = (0,)) -> str:
        return os.fsdecode(self.run(*arguments, fine=fine)).strip()

    def fields(
        self, *arguments: str, given: bytes = b"", fine: Collection[int] = (0,)
    ) -> list[str]:
        """Run a command that has -z, and split its output at the NULs."""
        data = self.run(*arguments, given=given, fine=fine)
        return [os.fsdecode(field) for field in data.split(b"\0") if field]

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Those of `paths` that match an ignore rule, whether or not they are tracked.

        The `./` keeps a name such as `:x` from being read as a pattern.
        """
        given = b"".join(os.fsencode(f"./{path}\0") for path in paths)
        command = ("check-ignore", "--no-index", "--stdin", "-z")
        found = self.fields(*command, given=given, fine=(0, 1)) if paths else []
        return {path.removeprefix("./") for path in found}

    def switch_off_filters(self) -> None:
        """Disable each of the repository's filter programs for later commands.

        Comparing with the files on disk would run them, and no single option prevents that.
        """
        command = ("config", "-z", "--name-only", "--get-regexp", r"^filter\.")
        for key in self.fields(*command, fine=(0, 1)):
            if "=" in key:
                raise Refused(f'The repository\'s setting "{key}" cannot be switched off.')
            self._options += ["-c", f"{key}="]

    def is_in_a_repository(self) -> bool:
        try:
            inside = self.line("rev-parse", "--is-inside-work-tree") == "true"
        except GitFailed as error:
            if "not a git repository" not in str(error):
                raise
            return False
        # A repository of dot-files in the home folder may ignore all else.
        return inside and not (self.line("rev-parse", "--show-prefix") and self.ignored([""]))

    def use_empty_repository(self, empty_folder: str) -> None:
        """Attach a temporary repository, since git reads .gitignore files only if it has one."""
        self.run("init", "--quiet", "--bare", "--template=", empty_folder)
        self._options += [f"--git-dir={empty_folder}", "--work-tree=."]
        self.has_history = False


@contextmanager
def git_in(folder: Path) -> Iterator[Git]:
    git = Git(folder)
    if git.is_in_a_repository():
        yield git
    else:
        with TemporaryDirectory() as empty_folder:
            git.use_empty_repository(empty_folder)
            yield git
