"""The access token of a vault's page and API."""

import os
import re
import secrets
from contextlib import suppress

from vault_runner.errors import Invalid
from vault_runner.files import create_file
from vault_runner.host.state_paths import StatePaths

VARIABLE = "VAULT_RUNNER_TOKEN"


def access_token(paths: StatePaths) -> str:
    """The environment's, or else the one in an owner-only file, which is made on first use."""
    if given := os.environ.get(VARIABLE, "").strip():
        return checked_token(given, VARIABLE)
    if not paths.token.exists():
        with suppress(FileExistsError):  # another process got there first
            create_file(paths.token, secrets.token_urlsafe(32).encode(), 0o600)
    kept = paths.token.read_text(encoding="utf-8-sig", errors="replace")
    return checked_token(kept.strip(), str(paths.token))


def checked_token(token: str, source: str) -> str:
    if not re.fullmatch(r"[!-~]+", token):
        raise Invalid(
            f"{source} does not hold a token, which is ASCII with no spaces. Correct or remove it."
        )
    return token
