"""A kind of connection, and the operations that every kind has. None of them gives out a secret."""

import asyncio
import builtins
from collections.abc import Iterable
from functools import partial
from secrets import token_hex
from typing import Any, ClassVar, Literal, NamedTuple, NotRequired, cast

from typing_extensions import TypedDict

from vault_runner.errors import Invalid, Refused, VaultRunnerError
from vault_runner.plugins.inputs import Button, Panel
from vault_runner.plugins.saved_connections import (
    C,
    Saved,
    SavedConnection,
    SavedConnections,
    in_a_sentence,
)
from vault_runner.plugins.threads import daemon_threads
from vault_runner.settings import secrets
from vault_runner.settings.store import merge_patch

State = Literal["ready", "off", "invalid", "needs_consent", "problem"]


class ConnectionView(TypedDict):
    """It also has each field that is no secret, and NAME_variable for each that is."""

    name: str
    summary: str
    state: State
    """As far as can be told without connecting."""
    problem: str | None
    jobs: list[str]
    """The names of the jobs that use it."""
    definition: str
    """What the user must be shown before they consent."""
    fingerprint: str
    """Of `definition`, for `consent`."""
    secret: str | None
    """Where its secret is: `environment`, `keyring` or `file`."""
    secret_file: str | None
    saved: Saved
    replaced: NotRequired[list[str]]
    """After a save, a sentence for each secret that it took the place of."""


class _Typed(NamedTuple):
    """A connection as it would be with what the user has typed."""

    connection: Any
    saved: Saved
    secrets: dict[str, str]
    """Those that were typed, by key."""
    is_whole: bool
    """Whether all that needs consent was typed."""


class ConnectionKind(SavedConnections[C]):
    """Subclass it, and list the class in the plugin's `connections`. Its docstring is its help."""

    title: ClassVar[str]
    """Its heading on the page."""
    name_hint: ClassVar[str] = "What jobs call it."
    command: ClassVar[str] = ""
    """Set it to have, under this command, only the kind's own actions."""
    add_button: ClassVar[Button | None] = None
    """The page's form for a new one, if it is one of the kind's own actions."""
    add_replaces: ClassVar[bool] = True
    """Whether the command `add` changes one that is there already."""

    # A kind may replace these, besides those of `SavedConnections`.

    async def try_out(self, connection: C) -> Any:
        """Connect, and return a sentence, or JSON for `tried`. Raise if that fails."""
        raise Invalid(f"A {self.noun} has no test.")

    @classmethod
    def tried(cls, result: Any) -> Iterable[str]:
        """What to tell the user of `try_out`'s result."""
        return [str(result)]

    def summary(self, connection: C) -> str:
        """A few words, to show beside its name."""
        return ""

    def panels(self, name: str | None) -> Iterable[Panel]:
        """More to show on a connection's card or, for None, under the heading. It may block."""
        return ()

    def checked_name(self, name: str) -> str:
        """The name to save a new one under."""
        if not (0 < len(name) <= 60 and name.isprintable()) or set(name) & set('/\\:"'):
            fault = 'is up to 60 characters, with none of / \\ : "'
            raise Invalid(f"A {self.noun}'s name {fault}.", {"name": fault})
        return name

    def merged(self, saved: Saved, patch: Saved) -> Saved:
        """What a change makes of the JSON. `patch` still holds the secrets that were typed."""
        return dict(merge_patch(saved, patch))

    def before_saving(self, connection: C) -> Saved:
        """Raise Invalid to refuse it, or return more keys to save. Only typed secrets are in it."""
        return {}

    def write(self, file: Saved, name: str, saved: Saved | None) -> None:
        """Put one into data.json's JSON or, with None, take it out."""
        *parents, last = self.place.split(".")
        for key in parents:
            file[key] = file = dict(file.get(key) or {})
        held = {**(file.get(last) or {}), name: saved}
        file[last] = {key: each for key, each in held.items() if key != name or saved is not None}

    def own_accounts(self, entry: SavedConnection[C]) -> set[str]:
        """The keyring entries that go when it no longer needs them."""
        return {each.account for each in self._sources(entry.name, entry.saved).values()}

    def view(self, entry: SavedConnection[C]) -> ConnectionView:
        """It can block."""
        name, connection = entry.name, entry.connection
        problem, access = self.problem(name), connection and self.access(connection)
        state: State = "problem" if problem else "ready"
        if connection is None:
            state = "invalid"
        elif not entry.enabled:
            state, problem = "off", None
        elif not self.api.is_enabled:
            state, problem = "off", f"The `{self.api.id}` plugin is switched off."
        elif self.refusal(connection):
            state = "needs_consent"
        sources = self._sources(name, entry.saved)
        place = secrets.SecretPlace()
        if sources and connection and connection.needs_secrets:
            variable, account = next(iter(sources.values()))
            place = secrets.place_of(account, variable)
        values = connection.model_dump(mode="json", by_alias=False) if connection else {}
        hidden = {"keyring_id", *(each.name for each in sources)}
        own = {key: values.get(key) for key in self._fields() if key not in hidden}
        own |= {f"{each.name}_variable": source.variable for each, source in sources.items()}
        shared = ConnectionView(
            name=name,
            summary=self.summary(connection) if connection else "",
            state=state,
            problem=problem,
            jobs=self.jobs_using(name),
            definition=access.definition if access else "",
            fingerprint=access.fingerprint if access else "",
            secret=place.source,
            secret_file=place.file,
            saved=entry.saved,
        )
        return cast(ConnectionView, own | dict(shared))

    def problem(self, name: str) -> str | None:
        """Why it cannot be used, as far as that shows without connecting. It can block."""
        try:
            self.check(self.use(name))
        except VaultRunnerError as error:
            return str(error)
        return None

    def problems(self) -> builtins.list[str]:
        """Its lines in `doctor`. It can block."""
        names = [entry.name for entry in self.entries if entry.enabled]
        return [*filter(None, map(self.problem, names))]

    @classmethod
    def has_test(cls) -> bool:
        return cls.try_out is not ConnectionKind.try_out

    # The operations.

    async def list(self) -> builtins.list[ConnectionView]:
        await self.api.refresh()
        return await asyncio.to_thread(lambda: [*map(self.view, self.entries)])

    async def get(self, name: str) -> ConnectionView:
        await self.api.refresh()
        return await asyncio.to_thread(self.view, self.entry(name))

    async def add(self, connection: Saved) -> ConnectionView:
        """`connection` has its `name`, its keys as in data.json, and its secrets."""
        patch = {key: value for key, value in connection.items() if key != "name"}
        return await self._save(str(connection.get("name") or ""), patch, must_be="new")

    async def change(self, name: str, patch: Saved) -> ConnectionView:
        """`patch` is merged in, and null removes a key."""
        if self.fold(str(patch.get("name") or name)) != self.fold(name):
            fault = "cannot change: jobs and approvals go by it"
            raise Invalid(f"The name of {self.subject(name)} {fault}.", {"name": "cannot change"})
        return await self._save(name, patch, must_be="there")

    async def save(self, name: str, *given: Any, new: bool = False, **named: Any) -> ConnectionView:
        """Add one, or change one. What is left out stays. With `new`, a taken name is refused."""
        keys = {each.name: each.key for each in self.inputs()}
        values = dict(zip(keys, given, strict=False)) | named
        patch = {keys[each]: value for each, value in values.items() if value is not None}
        return await self._save(name, patch, must_be="new" if new else None)

    async def delete(self, name: str) -> None:
        """With its secrets on this machine."""

        def delete() -> None:
            with self.api.store.edit() as file:
                entry, jobs = self.entry(name), self.api.vault_settings.jobs.values()
                if named := [job.name for job in jobs if self.is_named_by(job, entry.name)]:
                    used = f"is used by {', '.join(named)}. Take it out there first."
                    raise Refused(f"{self.subject(entry.name)} {used}")
                self.write(file, entry.name, None)
            self._forget_secrets(entry)

        await asyncio.to_thread(delete)
        await self.api.refresh()

    async def consent(self, name: str, fingerprint: str) -> ConnectionView:
        """Allow on this machine the definition that was shown with `fingerprint`."""
        await self.api.refresh()
        if (connection := (entry := self.entry(name)).connection) is None:
            raise Invalid(entry.error)
        if access := self.access(connection):
            await asyncio.to_thread(self.api.store.consents.give, access, fingerprint)
        return await self.get(name)

    async def test(self, name: str, patch: Any = None) -> Any:
        """Connect, and save nothing. `patch` is a change to try with it, or all of a new one."""
        if not isinstance(patch or {}, dict):
            raise Invalid("What is to be tested should be one JSON object, in { }.")
        await self.api.refresh(start=True)
        with daemon_threads():
            find = partial(self._to_test, name, patch) if patch else partial(self.use, name)
            return await self.try_out(await asyncio.to_thread(find))

    def _to_test(self, name: str, patch: Saved) -> C:
        """Typing one part of it gives no consent to the rest, and sends no secret elsewhere."""
        before = self.find(name)
        typed = self._typed(before.name if before else self.checked_name(name), before, patch)
        access, old = self.access(typed.connection), before and before.connection
        if access and old and not typed.is_whole:
            if refusal := self.refusal(old):
                raise Invalid(refusal)
            if (earlier := self.access(old)) and access.secrets_moved_from(earlier):
                raise Refused(
                    f"{self.subject(name)} would send its saved secret to a new address. "
                    "Type the secret again, or save the change and give it your consent."
                )
        elif access and before and not typed.is_whole:
            raise Invalid(before.error)
        return self._with_secrets(typed.connection, typed.secrets)

    async def _save(
        self, name: str, patch: Saved, must_be: Literal["new", "there"] | None
    ) -> ConnectionView:
        def save() -> tuple[str, builtins.list[str]]:
            store = self.api.store
            with store.edit() as file:
                before = self.entry(name) if must_be == "there" else self.find(name)
                if before and must_be == "new":
                    taken = f"{self.subject(before.name)} is there already."
                    raise Invalid(taken, {"name": "is taken"})
                own = before.name if before else self.checked_name(name.strip())
                typed = self._typed(own, before, patch)
                more = self.before_saving(self._checked(own, typed.saved | typed.secrets))
                saved = merge_patch(typed.saved, more)
                replaced = self._replace_secrets(own, before, saved, typed, patch)
                self.write(file, own, saved)
            if typed.is_whole and (access := self.access(self._checked(own, saved))):
                store.consents.allow(store.current, [access.id])
            if before:
                self._forget_secrets(before)
            return own, replaced

        own, replaced = await asyncio.to_thread(save)
        view = await self.get(own)
        view["replaced"] = replaced
        return view

    def _typed(self, name: str, before: SavedConnection[C] | None, patch: Saved) -> _Typed:
        patch, found = dict(patch), {}
        is_given = {}
        for secret, variable in self._secrets():
            value, source = (_text(patch.pop(each.key, None)) for each in (secret, variable))
            if value and source:
                either = f"its {in_a_sentence(secret)} or a variable that holds it, and not both"
                raise Invalid(f"{self.subject(name)} needs {either}.", {secret.key: "is too much"})
            if value:
                found[secret.key] = secrets.cleaned(value)
            if value or source:
                patch |= {secret.key: value or None, variable.key: source or None}
            is_given[secret] = bool(value or source)

        def applied_to(old: Saved) -> Saved:
            saved = self.merged(old, patch)
            for key in found:
                del saved[key]
            if any(is_given.values()):  # other machines keep their secrets under the old id
                saved["keyringId"] = keyring_id
            return saved

        keyring_id = (before and before.saved.get("keyringId")) or token_hex(4)
        saved = applied_to(before.saved if before else {})
        self._checked(name, saved | found)  # it names the fields that are at fault
        if (connection := (entry := self._entry(name, saved)).connection) is None:
            raise Invalid(entry.error)
        had_secrets = before and before.connection and before.connection.needs_secrets
        missing = [each for each in is_given if connection.needs_secrets and not is_given[each]]
        if missing and not had_secrets:
            needs = f"needs its {in_a_sentence(missing[0])} or a variable that holds it"
            fault = {missing[0].key: "is needed, or else a variable"}
            raise Invalid(f"{self.subject(name)} {needs}.", fault)
        alone = self._entry(name, applied_to({})).connection
        is_whole = bool(alone and not missing and self.access(alone) == self.access(connection))
        return _Typed(connection, saved, found, is_whole)

    def _replace_secrets(
        self,
        name: str,
        before: SavedConnection[C] | None,
        saved: Saved,
        typed: _Typed,
        patch: Saved,
    ) -> builtins.list[str]:
        """Keep the typed secrets. Returns a sentence for each that had another source before."""
        old, replaced = self._sources(name, before.saved) if before else {}, []
        for (secret, variable), source in zip(
            self._secrets(), self._sources(name, saved).values(), strict=True
        ):
            value = typed.secrets.get(secret.key)
            if not (value or _text(patch.get(variable.key))):
                continue
            if was := old.get(secret):
                if was.variable:
                    replaced.append(f"its {in_a_sentence(secret)} from {was.variable}")
                elif secrets.read_secret(was.account):
                    replaced.append(f"its saved {in_a_sentence(secret)}")
            if value:
                secrets.save_secret(source.account, value)
            elif before:
                secrets.delete_secret(source.account)
        return [f"This replaces {each}." for each in replaced]

    def _forget_secrets(self, before: SavedConnection[C]) -> None:
        for account in self.own_accounts(before).difference(*map(self.own_accounts, self.entries)):
            secrets.delete_secret(account)


def _text(typed: object) -> str:
    return str(typed or "").removeprefix("\ufeff").strip()
