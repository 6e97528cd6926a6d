"""Channels: where notices go. A channel's URL is a secret, and is never among the settings."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any

from typing_extensions import TypedDict

from vault_runner.plugins import (
    Button,
    ConnectionKind,
    ConnectionSettings,
    Input,
    Invalid,
    Job,
    Panel,
    Refused,
    action,
)
from vault_runner.plugins.kit import (
    ConnectionView,
    Names,
    OutsideAccess,
    Saved,
    Settings,
    SettingsModel,
    iso,
    validated,
)
from vault_runner.plugins.notifications.addresses import checked_service_at
from vault_runner.plugins.notifications.notices import Notice, notice
from vault_runner.plugins.notifications.outbox import Outbox, problem_of
from vault_runner.plugins.notifications.send import send

_URL = "An Apprise URL, such as ntfy://topic, or a webhook's address."


class Channel(ConnectionSettings):
    url: Annotated[str, Input("URL", _URL, secret=True)] = ""
    desktop: Annotated[bool, Input("Or this machine's desktop", "It needs no URL.")] = False
    default: Annotated[bool, Input("Default", "For alerts, and jobs that name no channel.")] = False
    service: str = ""
    """What Apprise calls the URL's service, to show."""

    @property
    def needs_secrets(self) -> bool:
        return not self.desktop


class _Defaults(SettingsModel):
    default: Names = ()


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


def _failures(failed: list[FailedDelivery]) -> list[str]:
    def minute(instant: str) -> str:
        return f"{datetime.fromisoformat(instant):%a %Y-%m-%d %H:%M}"

    return [
        f'{minute(each["at"])}: "{each["title"]}" has not reached {each["channel"]}. '
        + each["error"]
        + (f" Next try: {minute(each['retry_at'])}." if each["retry_at"] else " It is given up.")
        for each in failed
    ] or ["None have failed."]


def defaults_in(settings: Settings) -> tuple[str, ...]:
    own = settings.options.plugins.get("notifications", {})
    return validated(_Defaults, own, "The setting plugins.notifications").default


class Channels(ConnectionKind[Channel]):
    """Where notices go. A job names its own, or else uses the defaults."""

    id, tag, noun, title = "channels", "channel", "channel", "Notification channels"
    place, model = "plugins.notifications.channels", Channel
    does, consent_to = "takes its address from a variable or a saved secret", ()

    @classmethod
    def read(cls, settings: Settings) -> Mapping[str, Any]:
        defaults = defaults_in(settings)
        return {
            name: saved | {"default": name in defaults} if isinstance(saved, dict) else saved
            for name, saved in super().read(settings).items()
        }

    def write(self, file: Saved, name: str, saved: Saved | None) -> None:
        """The defaults are a list beside the channels."""
        defaults = [each for each in defaults_in(self.api.vault_settings) if each != name]
        defaults += [name] * bool(saved and saved.pop("default", False))
        super().write(file, name, saved)
        own = file["plugins"]["notifications"]
        own["default"] = defaults
        if not defaults:
            del own["default"]

    @classmethod
    def access(cls, connection: Channel) -> OutsideAccess | None:
        return None if connection.desktop else super().access(connection)

    def merged(self, saved: Saved, patch: Saved) -> Saved:
        if patch.get("url") or patch.get("urlEnv"):
            if patch.get("desktop"):
                fault = {"desktop": "takes no URL"}
                raise Invalid("A channel leads to a URL or to the desktop, and not both.", fault)
            patch = patch | {"desktop": None, "service": None}
        elif patch.get("desktop"):
            patch = patch | dict.fromkeys(("urlEnv", "keyringId", "service"))
        return super().merged(saved, patch)

    def before_saving(self, connection: Channel) -> Saved:
        url = connection.url
        return {"service": str(checked_service_at(url).service_name)} if url else {}

    def summary(self, connection: Channel) -> str:
        service = "Desktop" if connection.desktop else connection.service or "From a variable"
        return service + ", default" * connection.default

    def is_named_by(self, job: Job, name: str) -> bool:
        return self.fold(name) in map(self.fold, job.notify.channels)

    def is_used_by(self, job: Job, name: str) -> bool:
        tools = (step.tool for step in (*job.steps, *job.then))
        sends = job.notify.when != "never" or "send_notification" in tools
        return self.is_named_by(job, name) or (sends and name in self.names_for(job))

    def names_for(self, job: Job | None) -> list[str]:
        named = (job and job.notify.channels) or defaults_in(self.api.vault_settings)
        return list(dict.fromkeys(named))

    def problems(self) -> list[str]:
        # A job's failed deliveries reach `doctor` through its card.
        jobs = self.api.vault_settings.jobs
        failed = [problem_of(each) for each in self.outbox.failed if each["job_id"] not in jobs]
        named = [name for job in jobs.values() if job.enabled for name in job.notify.channels]
        names = dict.fromkeys([*self.names, *self.names_for(None), *named])
        return [*filter(None, map(self.problem, names)), *dict.fromkeys(failed)]

    @property
    def outbox(self) -> Outbox:
        async def deliver(name: str, notice: Notice) -> str | None:
            return await send(lambda: self.use(name).url, notice)

        return Outbox(self.api, deliver)

    async def try_out(self, connection: Channel) -> str:
        text = f'Notices from the vault "{self.api.vault.name}" arrive here.'
        if problem := await send(lambda: connection.url, notice("Vault Runner", text)):
            raise Refused(f'The test did not reach channel "{connection.name}". {problem}')
        return "The test notice was delivered."

    async def delete(self, name: str) -> None:
        """With its URL, and whatever was waiting to be sent to it."""
        await super().delete(name)
        await self.outbox.drop(lambda each: self.fold(each["channel"]) == self.fold(name))

    def panels(self, name: str | None) -> Iterable[Panel]:
        if name is None and (failed := self._failed()):
            buttons = [Button("Try again", "retry_failed"), Button("Clear", "clear_failed")]
            yield Panel(_failures(failed), buttons)

    @action(says=lambda saved: [f"{saved['name']}: {saved['summary']}."])
    async def default(
        self, name: str, off: Annotated[bool, Input("Off", "Stop using it by default.")] = False
    ) -> ConnectionView:
        """Use a channel for alerts, and for jobs that name none."""
        return await self.change(name, {"default": not off})

    @action("GET /failed-deliveries", says=_failures)
    async def failed(self) -> list[FailedDelivery]:
        """List the notices that have not arrived."""
        await self.api.refresh()
        return self._failed()

    @action("POST /failed-deliveries/retry", "failed --retry", _failures, fails_if=bool)
    async def retry_failed(self) -> list[FailedDelivery]:
        """Try them again now."""
        await self.api.refresh(start=True)
        await self.outbox.retry_failed()
        return await self.failed()

    @action("DELETE /failed-deliveries", "failed --clear", "They are given up.", 204)
    async def clear_failed(self) -> None:
        """Give them up, and take them off the jobs' cards."""
        await self.outbox.drop(lambda each: each["error"])

    def _failed(self) -> list[FailedDelivery]:
        def instant(seconds: float) -> str:
            return iso(datetime.fromtimestamp(seconds, UTC), self.api.vault_settings.zone)

        return [
            FailedDelivery(
                channel=each["channel"],
                title=each["notice"]["title"],
                text=each["notice"]["text"],
                job_id=each["job_id"],
                run_id=each["run_id"],
                at=instant(each["at"]),
                tries=each["tries"],
                retry_at=instant(each["due"]) if each["due"] else None,
                error=each["error"] or "",
            )
            for each in self.outbox.failed
        ]
