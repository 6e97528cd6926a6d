"""Errors meant for people. Each message names the thing, the cause and the way out."""

from collections.abc import Mapping


class VaultRunnerError(Exception):
    """Something that the user can put right. Commands print it with no traceback."""


class Refused(VaultRunnerError):
    """The request makes sense, but cannot be carried out now (exit status 1, HTTP 409)."""


class StorageFault(Refused):
    """The vault or its index cannot be used for now. It ends a run, as a passing fault."""


class Invalid(VaultRunnerError):
    """Wrong usage or settings (exit status 2, HTTP 422).

    `fields` maps dotted settings keys to what is wrong with each, for forms.
    """

    def __init__(self, message: str, fields: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.fields = dict(fields or {})


class NotFound(Invalid):
    """No job, run, agent, approval or note has that name (exit status 2, HTTP 404)."""
