"""The owner-only file of NAME=value lines, for a service that has no keyring. `sh` reads it too."""

import re
import shlex
from pathlib import Path

from vault_runner.errors import Invalid
from vault_runner.files import create_file, replace_file


def read_variables(file: Path) -> dict[str, str]:
    if not file.exists():
        return {}
    variables = {}
    for number, line in enumerate(file.read_text("utf-8-sig", "replace").splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        name, equals, value = line.strip().removeprefix("export ").partition("=")
        name, value = name.strip(), value.strip()
        try:
            if not (equals and name.isidentifier()) or "\0" in value:
                raise ValueError
            if value.startswith(("'", '"')):
                variables[name] = " ".join(shlex.split(value, comments=True))
            else:  # shlex would take a # inside a key for a comment
                variables[name] = re.split(r"\s#", value)[0].rstrip()
        except ValueError:  # the line may hold a key, so it is not shown
            raise Invalid(
                f"Line {number} of {file} is not NAME=value in UTF-8. Correct it, or remove it."
            ) from None
    return variables


def write_variables(file: Path, variables: dict[str, str]) -> None:
    if not file.exists():
        create_file(file, b"", 0o600)
    file.chmod(0o600)
    lines = (f"{name}={shlex.quote(value)}\n" for name, value in variables.items())
    replace_file(file, "".join(lines).encode())
