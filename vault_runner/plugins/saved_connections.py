"""Connections as data.json holds them: reading them, their secrets, and what needs consent."""

import re
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from vault_runner.errors import Invalid, NotFound
from vault_runner.plugins.api import PluginApi
from vault_runner.plugins.inputs import Input, inputs_of
from vault_runner.settings.consent import OutsideAccess, definition_of
from vault_runner.settings.fields import SettingsModel
from vault_runner.settings.jobs import Job
from vault_runner.settings.problems import validated
from vault_runner.settings.secrets import read_secret
from vault_runner.settings.settings import Settings

Saved = dict[str, Any]
_VARIABLE_NAME = re.compile(r"[^\W\d]\w*")


class ConnectionSettings(SettingsModel):
    """Subclass it, and mark with `Input` each field that the user types."""

    name: str
    keyring_id: str = ""
    """Keeps two vaults' connections of one name apart in the keyring."""

    @property
    def needs_secrets(self) -> bool:
        return True


C = TypeVar("C", bound=ConnectionSettings)


class SavedConnection(NamedTuple, Generic[C]):
    name: str
    saved: Saved
    connection: C | None
    """Its secrets are not filled in."""
    error: str = ""
    """Why there is no `connection`."""

    @property
    def enabled(self) -> bool:
        return getattr(self.connection, "enabled", self.saved.get("enabled")) is not False


class SecretSource(NamedTuple):
    variable: str | None
    account: str
    """Its name in the keyring."""


class SavedConnections(Generic[C]):
    """The half of `ConnectionKind` that changes nothing. Each connection is checked alone."""

    id: ClassVar[str]
    """Such as `mcp-servers`: its command, its route and, with `_`, its group on an open vault."""
    noun: ClassVar[str]
    """What one is called in a sentence."""
    tag: ClassVar[str]
    """What the ids of its consents and keyring entries begin with. It is `id` unless it is set."""
    place: ClassVar[str]
    """The dotted key in data.json of the object that holds them by name."""
    model: type[C]
    does: ClassVar[str] = "reaches beyond the vault"
    """Why it needs consent, as the end of a sentence."""
    consent_to: ClassVar[tuple[str, ...] | None] = None
    """The fields that need consent again when they change, besides secrets. None is all inputs."""

    def __init_subclass__(cls) -> None:
        if "id" in vars(cls) and "tag" not in vars(cls):
            cls.tag = cls.id

    def __init__(self, api: PluginApi) -> None:
        self.api = api

    # A kind may replace these.

    @classmethod
    def read(cls, settings: Settings) -> Mapping[str, Any]:
        """The JSON of each, by name."""
        held: Any = reduce(_inside, cls.place.split("."), settings.saved)
        if not isinstance(held or {}, dict):
            raise Invalid(f"The setting {cls.place} should be an object, in {{ }}.")
        return held or {}

    @classmethod
    def fold(cls, name: str) -> str:
        """What all spellings of one name have in common."""
        return name.strip().casefold()

    @classmethod
    def subject(cls, name: str) -> str:
        return f'{cls.noun[0].upper()}{cls.noun[1:]} "{name}"'

    @classmethod
    def access(cls, connection: C) -> OutsideAccess | None:
        """What the user consents to on each machine. None if it needs no consent."""
        inputs = cls.inputs()
        fields = [each for each in inputs if not each.secret and each.name in cls._fields()]
        chosen = [e for e in fields if cls.consent_to is None or e.name in cls.consent_to]
        values = connection.model_dump(mode="json")
        where = definition_of(**{each.key: values[each.key] for each in chosen})
        secrets = cls.secret_sources(connection)
        lines = [
            definition_of(variable=each.variable)
            or definition_of(name=connection.name, keyringId=connection.keyring_id)
            for each in secrets
        ]
        return OutsideAccess(
            cls.tag,
            connection.name,
            cls.subject(connection.name),
            cls.does,
            "\n".join(dict.fromkeys(filter(None, [where, *lines]))),
            asked_since=1 if all(each.variable for each in secrets) else 2,
            origin=where,
            secrets=frozenset(each.variable or each.account for each in secrets),
        )

    @classmethod
    def secret_sources(cls, connection: C) -> list[SecretSource]:
        """Where each of its secrets is looked for."""
        sources = cls._sources(connection.name, connection.saved())
        return list(sources.values()) if connection.needs_secrets else []

    @classmethod
    def account(cls, name: str, keyring_id: str) -> str:
        return f"{cls.tag}:{name}:{keyring_id}"

    def check(self, connection: C) -> None:
        """Raise if it cannot be used, as far as that shows without connecting. It may block."""

    def is_named_by(self, job: Job, name: str) -> bool:
        """While a job names a connection, it is not deleted."""
        return False

    def is_used_by(self, job: Job, name: str) -> bool:
        """Such jobs are listed with the connection, and in the question before it is deleted."""
        return self.is_named_by(job, name)

    # What plugins and the host call.

    @classmethod
    def inputs(cls) -> list[Input]:
        return inputs_of(cls.model)

    @classmethod
    def entries_in(cls, settings: Settings) -> list[SavedConnection[C]]:
        return [cls._entry(name, saved) for name, saved in cls.read(settings).items()]

    @classmethod
    def accesses(cls, settings: Settings) -> Iterator[OutsideAccess]:
        for entry in cls.entries_in(settings):
            if entry.connection and (access := cls.access(entry.connection)):
                yield access

    @property
    def entries(self) -> list[SavedConnection[C]]:
        return self.entries_in(self.api.vault_settings)

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.entries]

    def find(self, name: str) -> SavedConnection[C] | None:
        alike = [each for each in self.entries if self.fold(each.name) == self.fold(name)]
        return next((each for each in alike if each.name == name), alike[0] if alike else None)

    def entry(self, name: str) -> SavedConnection[C]:
        if entry := self.find(name):
            return entry
        raise NotFound(f'There is no {self.noun} "{name}". `{self.command_line()}` lists them.')

    def use(self, name: str) -> C:
        """The connection with its secrets filled in, if this machine may use it. It can block."""
        entry = self.entry(name)
        if entry.connection is None:
            raise Invalid(entry.error)
        connection = self._with_secrets(entry.connection)
        if refusal := self.refusal(entry.connection):
            raise Invalid(refusal)
        return connection

    def refusal(self, connection: C) -> str | None:
        """Why it may not be used, while it lacks consent on this machine."""
        access = self.access(connection)
        return access.refusal if access and not self.api.store.consents.has(access) else None

    def jobs_using(self, name: str) -> list[str]:
        jobs = self.api.vault_settings.jobs.values()
        return [job.name for job in jobs if self.is_used_by(job, name)]

    @classmethod
    def command_line(cls, name: str | None = None) -> str:
        """The command that lists them or, with a name, that saves one."""
        return f"vault-runner {cls.id}" + (f' add "{name}"' if name else "")

    @classmethod
    def _fields(cls) -> Mapping[str, object]:
        return cls.model.model_fields

    @classmethod
    def _secrets(cls) -> list[tuple[Input, Input]]:
        """Each secret, with the input that names its variable."""
        inputs = {each.name: each for each in cls.inputs()}
        return [(each, inputs[each.variable]) for each in inputs.values() if each.secret]

    @classmethod
    def _sources(cls, name: str, saved: Saved) -> dict[Input, SecretSource]:
        account = cls.account(name, str(saved.get("keyringId") or saved.get("keyring_id") or ""))
        return {
            secret: SecretSource(
                str(saved.get(variable.key) or saved.get(variable.name) or "").strip() or None,
                f"{account}:{secret.name}" if place else account,
            )
            for place, (secret, variable) in enumerate(cls._secrets())
        }

    @classmethod
    def _entry(cls, name: str, saved: Any) -> SavedConnection[C]:
        """No secret that was put in the file by hand is used, shown or saved again."""
        if cls._secrets() and isinstance(saved, str):
            saved = {cls._secrets()[0][0].key: saved}
        if not isinstance(saved, dict):
            return SavedConnection(name, {}, None, f"{cls.subject(name)} should be an object.")
        safe, faults = dict(saved), {}
        for (secret, variable), source in zip(
            cls._secrets(), cls._sources(name, saved).values(), strict=True
        ):
            if safe.pop(secret.key, None) is not None:
                faults[secret.key] = (
                    f"Its {in_a_sentence(secret)} is a secret, which does not belong in the vault. "
                    f"Give it to `{cls.command_line(name)}`, which takes it out of data.json."
                )
            if source.variable and not _VARIABLE_NAME.fullmatch(source.variable):
                safe.pop(variable.key, None)
                what = f"the name of an environment variable, not the {in_a_sentence(secret)}"
                faults[variable.key] = f"{variable.key} is {what} itself."
        try:
            if faults:
                raise Invalid(f"{cls.subject(name)} is not valid. {' '.join(faults.values())}")
            return SavedConnection(name, safe, cls._checked(name, safe))
        except Invalid as error:
            return SavedConnection(name, safe, None, str(error))

    @classmethod
    def _checked(cls, name: str, saved: Saved) -> C:
        return validated(cls.model, saved | {"name": name}, cls.subject(name))

    def _with_secrets(self, connection: C, typed: Mapping[str, str] = {}) -> C:
        name, saved = connection.name, connection.saved()
        if not (connection.needs_secrets and self._secrets()):
            return connection
        for secret, (variable, account) in self._sources(name, saved).items():
            saved[secret.key] = typed.get(secret.key) or read_secret(account, variable)
            if not saved[secret.key]:
                way_out = (
                    f"Set {variable} in the host's environment"
                    if variable
                    else f"Give it to `{self.command_line(name)}`"
                )
                lacks = f"has no {in_a_sentence(secret)} on this machine"
                raise Invalid(f"{self.subject(name)} {lacks}. {way_out}.")
        return self._checked(name, saved)


def in_a_sentence(input: Input) -> str:
    return input.label if input.label[1:2].isupper() else input.label.lower()


def _inside(held: Any, key: str) -> Any:
    return held.get(key) if isinstance(held, dict) else None
