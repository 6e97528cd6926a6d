"""An agent CLI as this machine has it: where it is, and whether its version can be confined."""

import asyncio
import os
import re
import shutil
import sys
from collections.abc import Mapping
from typing import NamedTuple

from vault_runner.agent.faults import ProviderRefusal
from vault_runner.agent.programs.description import Program, new_scratch
from vault_runner.agent.programs.process_tree import process_tree

_ANSWER_SECONDS = 60
_VERSION = re.compile(r"(\d+)\.(\d+)\.(\d+)")


class InstalledProgram(NamedTuple):
    path: str
    version: str
    answers: Mapping[str, str]


_known: dict[tuple[str, int, int], InstalledProgram] = {}


def path_of(program: Program) -> str | None:
    found = shutil.which(program.command)
    return found and os.path.abspath(found)


def unusable(cause: str, advice: str) -> ProviderRefusal:
    """Like a spent quota, it hands over to a fallback, and pauses a job that has none."""
    return ProviderRefusal(cause, advice, "quota").about("address")


def not_installed(program: Program) -> ProviderRefusal:
    return unusable(
        f"{program.label} is not installed: `{program.command}` is not on this host's PATH.",
        f"Install it with `npm install -g {program.package}`, and sign in.",
    )


async def installed(program: Program) -> InstalledProgram:
    """Raises ProviderRefusal if it cannot be used. It is asked again only once its file changes."""
    if sys.platform == "win32":
        raise unusable(
            f"{program.label} is refused on Windows, where it is not known to be confined.",
            "Run Vault Runner under WSL, or choose another provider.",
        )
    if not (path := path_of(program)):
        raise not_installed(program)
    status = os.stat(path)
    if (key := (path, status.st_ino, status.st_ctime_ns)) not in _known:
        version = _version(program, await _printed(program, path, "--version"))
        answers = {
            name: await _printed(program, path, *arguments)
            for name, arguments in program.questions.items()
        }
        _known[key] = InstalledProgram(path, version, answers)
    return _known[key]


def _version(program: Program, printed: str) -> str:
    oldest = ".".join(map(str, program.oldest))
    advice = f"Install a version from {oldest} on, and before {program.oldest[0] + 1}.0."
    if not (found := _VERSION.search(printed)):
        raise unusable(f"{program.label} is refused: it does not say its version.", advice)
    if not program.oldest <= tuple(map(int, found.groups())) < (program.oldest[0] + 1,):
        raise unusable(
            f"{program.label} {found[0]} is refused: it is not known that its own tools and the "
            "user's settings can be switched off in that version.",
            advice,
        )
    return found[0]


async def _printed(program: Program, path: str, *arguments: str) -> str:
    asked = f"`{program.command} {' '.join(arguments)}`"
    advice = f"Check that {asked} works in a terminal."
    with new_scratch() as scratch:
        environment = scratch.environment() | dict(program.quiet)
        try:
            async with (
                asyncio.timeout(_ANSWER_SECONDS),
                process_tree([path, *arguments], environment, scratch.work) as process,
            ):
                printed, errors = await process.communicate()
        except TimeoutError:
            raise unusable(
                f"{asked} gave no answer in {_ANSWER_SECONDS} seconds.", advice
            ) from None
    if not printed.strip():
        said = " ".join(errors.decode(errors="replace").split())[-300:]
        raise unusable(f"{asked} failed: {said.rstrip('.') or 'it printed nothing'}.", advice)
    return printed.decode(errors="replace")
