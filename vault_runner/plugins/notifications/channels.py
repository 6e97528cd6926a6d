"""Channels as they are saved. A channel's URL is a secret, and is never among the settings."""

from typing import Annotated, Any, Self

from pydantic import Field, PrivateAttr, model_validator

from vault_runner.plugins import Invalid, Job, NotFound
from vault_runner.plugins.kit import (
    BlankIsUnset,
    Model,
    Names,
    Options,
    Text,
    read_secret,
    validated,
)

ID = "notifications"


class Channel(Model):
    desktop: bool = False
    url_env: Annotated[Text | None, BlankIsUnset] = None
    """The name of the environment variable that holds the Apprise URL."""
    keyring_id: str = ""
    """Keeps two vaults' channels of one name apart in the keyring."""
    service: str = ""
    """What Apprise calls the URL's service, to show."""

    @model_validator(mode="after")
    def _holds_no_url(self) -> Self:
        if "url" in (self.model_extra or {}):
            raise ValueError(
                "Its URL is a secret, which does not belong in the vault. Remove it from "
                "data.json, and give it to `vault-runner channels add`"
            )
        if self.url_env and not self.url_env.isidentifier():
            raise ValueError("urlEnv is the name of an environment variable, not the URL itself")
        return self

    def account(self, name: str) -> str:
        return f"channel:{name}:{self.keyring_id}"

    def read_url(self, name: str) -> str:
        """Read the URL from the environment or the keyring. This can block."""
        if url := read_secret(self.account(name), self.url_env):
            return url
        way_out = (
            f"Set {self.url_env} in the host's environment"
            if self.url_env
            else f'Give it to `vault-runner channels add "{name}"`'
        )
        raise NotFound(f'Channel "{name}" has no URL on this machine. {way_out}.')


class Channels(Model):
    """The plugin's settings. Each channel is checked alone, so a broken one silences no other."""

    channels: dict[str, Any] = Field(default_factory=dict)
    default: Names = ()
    """For alerts about the whole vault, and for jobs that name no channel."""

    _options: Options = PrivateAttr()

    @classmethod
    def of(cls, options: Options) -> Self:
        found = validated(cls, options.plugins.get(ID, {}), f"The setting plugins.{ID}")
        found._options = options
        return found

    def named(self, name: str) -> Channel:
        if name not in self.channels:
            raise NotFound(f'There is no channel "{name}". `vault-runner channels` lists them.')
        saved = self.channels[name]
        return validated(
            Channel, {"url": saved} if isinstance(saved, str) else saved, f'Channel "{name}"'
        )

    def url_of(self, name: str) -> str:
        """This can block."""
        url = self.named(name).read_url(name)
        if refusal := self._options.withheld("channel", name):
            raise Invalid(refusal)
        return url

    def names_for(self, job: Job | None) -> list[str]:
        return list(dict.fromkeys((job and job.notify.channels) or self.default))

    def problem_with(self, name: str) -> str | None:
        """Why nothing can be sent to it, as far as that shows without sending. This can block."""
        try:
            if not self.named(name).desktop:
                self.url_of(name)
        except Invalid as error:
            return str(error)
        return None
