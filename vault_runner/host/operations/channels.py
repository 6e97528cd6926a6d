"""Operations on notification channels. None of them gives out a channel's URL."""

import asyncio
import builtins
from datetime import UTC, datetime
from secrets import token_hex

from typing_extensions import TypedDict

from vault_runner.errors import Invalid, NotFound, Refused
from vault_runner.host.plugin_threads import daemon_threads
from vault_runner.host.references import refuse_if_taken
from vault_runner.host.runtime import Operations
from vault_runner.plugins.notifications.addresses import checked_service_at
from vault_runner.plugins.notifications.channels import ID, Channel, Channels
from vault_runner.plugins.notifications.notices import notice
from vault_runner.plugins.notifications.outbox import Outbox
from vault_runner.plugins.notifications.send import send
from vault_runner.runs.json_views import iso
from vault_runner.settings import edits, secrets
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.problems import validated


class ChannelView(TypedDict):
    name: str
    service: str
    """Such as Slack or Desktop. Empty if it is not known."""
    desktop: bool
    secret: str | None
    """Where its URL is: `environment`, `keyring` or `file`."""
    secret_file: str | None
    url_variable: str | None
    default: bool
    jobs: list[str]
    """The ids of the jobs that name it."""
    problem: str | None


class SavedChannel(ChannelView):
    replaced: list[str]
    """A sentence for what the channel led to before, if it now leads elsewhere."""


class FailedDelivery(TypedDict):
    channel: str
    title: str
    text: str
    job_id: str | None
    run_id: str | None
    at: str
    tries: int
    retry_at: str | None
    """None once it has been given up."""
    error: str


class ChannelOperations(Operations):
    async def list(self) -> builtins.list[ChannelView]:
        channels = await self._channels()
        return await asyncio.to_thread(lambda: [self._view(channels, n) for n in channels.channels])

    async def save(
        self,
        name: str,
        url: str | None = None,
        url_env: str | None = None,
        desktop: bool = False,
        default: bool | None = None,
        new: bool = False,
    ) -> SavedChannel:
        """Add a channel, or change one. Give one of `url`, `url_env` and `desktop`, or none to
        keep where it leads. `url` goes to the keyring, or else to an owner-only file.
        With `new`, a name that is taken is refused."""
        name, channels = name.strip(), await self._channels()
        refuse_if_taken(name, channels.channels if new else ())
        if not (0 < len(name) <= 60 and name.isprintable()) or set(name) & set('/\\:"'):
            fault = 'is up to 60 characters, with none of / \\ : "'
            raise Invalid(f"A channel's name {fault}.", {"name": fault})
        url, url_env = (url or "").removeprefix("\ufeff").strip(), (url_env or "").strip()
        given = sum(map(bool, (url, url_env, desktop)))
        if given > 1 or not (given or name in channels.channels):
            raise Invalid(
                f'Channel "{name}" needs one of a URL, a variable that holds it, or the desktop.',
                {"url": "is needed, or else a variable or the desktop"},
            )
        patch: SavedJson = {}
        replaced = []
        if given and name in channels.channels:
            replaced = _replaced(await asyncio.to_thread(self._view, channels, name))
        if given:
            saved = await asyncio.to_thread(_lead_to, channels, name, url, url_env)
            patch["channels"] = {name: saved}
        if default is not None:
            patch["default"] = _defaults(channels, name, default)
        await self._change(patch)
        if given:
            await self._allow_as_typed(f"channel:{name}")
        view = await asyncio.to_thread(self._view, await self._channels(), name)
        return SavedChannel(**view, replaced=replaced)

    async def delete(self, name: str) -> None:
        """With its URL, and whatever was waiting to be sent to it."""
        channels = await self._channels()
        if name not in channels.channels:
            raise NotFound(f'There is no channel "{name}" to delete.')
        if jobs := self._jobs_naming(name):
            raise Refused(
                f'Channel "{name}" is used by {", ".join(jobs)}. Take it out of `notify` first.'
            )
        await self._change({"channels": {name: None}, "default": _defaults(channels, name, False)})
        await asyncio.to_thread(secrets.delete_secret, _as_saved(channels, name).account(name))
        await self._outbox.drop(lambda each: each["channel"] == name)

    async def test(self, name: str) -> None:
        """Send a test notice. Raises Refused if it does not arrive."""
        await self._runtime.start()
        channels = await self._channels()
        channels.named(name)
        text = f'Notices from the vault "{self._services.vault.name}" arrive here.'
        with daemon_threads():
            problem = await send(channels, name, notice("Vault Runner", text))
        if problem:
            raise Refused(f'The test did not reach channel "{name}". {problem}')

    async def failed(self) -> builtins.list[FailedDelivery]:
        """Notices that have not arrived, oldest first."""
        zone = (await self._runtime.refresh()).zone
        return [
            FailedDelivery(
                channel=each["channel"],
                title=each["notice"]["title"],
                text=each["notice"]["text"],
                job_id=each["job_id"],
                run_id=each["run_id"],
                at=iso(datetime.fromtimestamp(each["at"], UTC), zone),
                tries=each["tries"],
                retry_at=iso(datetime.fromtimestamp(each["due"], UTC), zone)
                if each["due"]
                else None,
                error=each["error"] or "",
            )
            for each in self._outbox.failed
        ]

    async def retry_failed(self) -> builtins.list[FailedDelivery]:
        """Try them again now. Returns those that have still not arrived."""
        await self._runtime.start()
        with daemon_threads():
            await self._outbox.retry_failed()
        return await self.failed()

    async def clear_failed(self) -> None:
        await self._outbox.drop(lambda each: each["error"])

    @property
    def _outbox(self) -> Outbox:
        return Outbox(self._runtime.plugins.api_of(ID))

    async def _channels(self) -> Channels:
        return Channels.of((await self._runtime.refresh()).options)

    async def _change(self, patch: SavedJson) -> Channels:
        await asyncio.to_thread(
            edits.change_options, self._services.store, {"plugins": {ID: patch}}
        )
        return await self._channels()

    def _jobs_naming(self, name: str) -> builtins.list[str]:
        return [
            job.id for job in self._services.settings.jobs.values() if name in job.notify.channels
        ]

    def _view(self, channels: Channels, name: str) -> ChannelView:
        problem = channels.problem_with(name)
        try:
            channel = channels.named(name)
        except Invalid:
            channel = Channel()
        url = secrets.SecretPlace()
        if not (problem or channel.desktop):
            url = secrets.place_of(channel.account(name), channel.url_env)
        return ChannelView(
            name=name,
            service="Desktop" if channel.desktop else channel.service,
            desktop=channel.desktop,
            secret=url.source,
            secret_file=url.file,
            url_variable=channel.url_env,
            default=name in channels.default,
            jobs=self._jobs_naming(name),
            problem=problem,
        )


def _replaced(old: ChannelView) -> list[str]:
    if old["desktop"]:
        return ["This replaces its notices on the desktop."]
    if old["url_variable"]:
        return [f"This replaces its URL from {old['url_variable']}."]
    return [f"This replaces its saved {old['service'] or 'Apprise'} URL."] if old["secret"] else []


def _as_saved(channels: Channels, name: str) -> Channel:
    """Enough of a channel, valid or not, to find its saved URL."""
    saved = channels.channels.get(name)
    return Channel(keyring_id=str(saved.get("keyringId") or "") if isinstance(saved, dict) else "")


def _lead_to(channels: Channels, name: str, url: str, url_env: str) -> SavedJson:
    """Save the URL, if any, as a secret. Returns the patch for the channel's settings."""
    kept = _as_saved(channels, name).keyring_id
    saved: SavedJson = {
        "url": None,
        "urlEnv": url_env or None,
        "desktop": None if url or url_env else True,
        "service": str(checked_service_at(url).service_name) if url else None,
        "keyringId": (kept or token_hex(4)) if url or url_env else None,
    }
    channel = validated(Channel, saved, f'Channel "{name}"')
    if url:
        secrets.save_secret(channel.account(name), url)
    elif kept:
        secrets.delete_secret(_as_saved(channels, name).account(name))
    return saved


def _defaults(channels: Channels, name: str, included: bool) -> list[str] | None:
    return [each for each in channels.default if each != name] + [name] * included or None
