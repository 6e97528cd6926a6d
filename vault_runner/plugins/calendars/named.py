"""Named calendars. An address is a secret: it is never among the settings, nor in an error."""

from __future__ import annotations

import asyncio
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, PrivateAttr, model_validator

from vault_runner.plugins import Invalid, NotFound, RunFailed
from vault_runner.plugins.download import DownloadLimits, download, is_web_address
from vault_runner.plugins.kit import BlankIsUnset, Model, Options, Text, read_secret, validated

if TYPE_CHECKING:
    from httpx2 import URL

ID = "calendars"
LIMITS = DownloadLimits(
    32 * 1024 * 1024,
    45,
    if_too_large="Publish a calendar with fewer years in it.",
    if_too_slow="It may work later.",
)


class NamedCalendar(Model):
    url_env: Annotated[Text | None, BlankIsUnset] = None
    """The name of the environment variable that holds its address."""
    keyring_id: str = ""
    """Keeps two vaults' calendars of one name apart in the keyring."""

    @model_validator(mode="after")
    def _holds_no_address(self) -> Self:
        if "url" in (self.model_extra or {}):
            raise ValueError(
                "Its address is a secret, which does not belong in the vault. Give it to "
                "`vault-runner calendars add`, which takes it out of data.json"
            )
        if self.url_env and not self.url_env.isidentifier():
            raise ValueError("urlEnv is the name of an environment variable, not the address")
        return self

    def account(self, name: str) -> str:
        return f"calendar:{name}:{self.keyring_id}"


class NamedCalendars(Model):
    """The plugin's settings. Each calendar is checked alone."""

    calendars: dict[str, Any] = Field(default_factory=dict)

    _options: Options = PrivateAttr()

    @classmethod
    def of(cls, options: Options) -> Self:
        found = validated(cls, options.plugins.get(ID, {}), f"The setting plugins.{ID}")
        found._options = options
        return found

    def spelling(self, name: str) -> str | None:
        """The name as it is saved, whatever its case."""
        alike = (each for each in self.calendars if each.casefold() == name.strip().casefold())
        return name if name in self.calendars else next(alike, None)

    def named(self, name: str) -> NamedCalendar:
        saved = self.calendars[name]
        return validated(
            NamedCalendar, {"url": saved} if isinstance(saved, str) else saved, f'Calendar "{name}"'
        )

    def address_of(self, name: str) -> URL:
        """Read it from the environment or the keyring. This can block."""
        calendar = self.named(name)
        if address := read_secret(calendar.account(name), calendar.url_env):
            if refusal := self._options.withheld("calendar", name):
                raise Invalid(refusal)
            return web_address(address, name)
        way_out = (
            f"Set {calendar.url_env} in the host's environment"
            if calendar.url_env
            else f'Give it to `vault-runner calendars add "{name}"`'
        )
        raise NotFound(f'Calendar "{name}" has no address on this machine. {way_out}.')

    def problem_with(self, name: str) -> str | None:
        """Why it cannot be read, as far as that shows without asking for it. This can block."""
        try:
            self.address_of(name)
        except Invalid as error:
            return str(error)
        return None

    async def fetch(self, name: str) -> bytes:
        """Raises RunFailed, with the fault `passing` when a later try may work."""
        subject = f'Calendar "{name}"'

        def check_redirect(to: URL) -> None:
            if not is_web_address(to):
                raise RunFailed(f"{subject} leads to no web address.", "Check it.")

        try:
            url = await asyncio.to_thread(self.address_of, name)
        except Invalid as error:
            raise RunFailed(str(error)) from error
        found = await download(url, subject, LIMITS, check_redirect)
        with suppress(UnicodeError):
            found.body.decode()
            return found.body
        return found.body.decode(found.charset or "utf-8", errors="replace").encode()


def web_address(typed: str, name: str) -> URL:
    """An address as it is pasted. `webcal://` stands for `https://`."""
    from httpx2 import URL, InvalidURL

    text = typed.removeprefix("\ufeff").strip().strip("<>\"'")
    with suppress(InvalidURL, UnicodeError):
        if is_web_address(url := URL(re.sub(r"(?i)^webcals?://", "https://", text))):
            return url
    fault = "starts with https://, webcal:// or http://"
    raise Invalid(
        f'The address of calendar "{name}" is not a web address, which {fault}. '
        "An .ics file in the vault needs no adding.",
        {"url": fault},
    )
