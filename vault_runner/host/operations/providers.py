"""Operations on providers and their keys."""

import asyncio
import builtins
from contextlib import suppress
from dataclasses import replace

from typing_extensions import TypedDict

from vault_runner.agent.models.embedded import DEFAULT_MODEL
from vault_runner.agent.models.providers import PRESETS, Endpoint, endpoint_of
from vault_runner.agent.programs.installed import path_of
from vault_runner.errors import Invalid, NotFound
from vault_runner.host.operations.provider_change import ProviderChange
from vault_runner.host.operations.provider_trial import (
    ConnectionReport,
    model_names,
    try_connection,
)
from vault_runner.host.references import refuse_if_taken, refuse_if_used
from vault_runner.host.runtime import Operations
from vault_runner.settings import edits, secrets
from vault_runner.settings.edits import SavedJson


class ProgramView(TypedDict):
    command: str
    path: str | None
    """Null if it is not on the host's PATH."""
    package: str
    sign_in: str
    usual_model: str | None


class ProviderView(TypedDict):
    id: str
    label: str
    url: str
    program: ProgramView | None
    """For an agent CLI."""
    preset: bool
    active: bool
    model: str | None
    """The active model, on the active provider."""
    needs_key: bool
    takes_images: bool
    key: str | None
    """Where its key is: `environment`, `keyring` or `file`. The key itself is never given out."""
    key_file: str | None
    key_variable: str | None
    withheld: str | None
    """Why it may not be used, while it lacks consent on this machine."""
    local: bool
    """Whether it may be sent private notes: it is embedded, or marked so on this machine."""
    can_be_local: bool
    saved: SavedJson


class SavedProvider(ProviderView):
    replaced: list[str]
    """A sentence for each thing that the save took the place of."""


class ProviderOperations(Operations):
    async def list(self) -> builtins.list[ProviderView]:
        options = (await self._runtime.refresh()).options
        ids = dict.fromkeys([*options.providers, *PRESETS])
        return await asyncio.to_thread(lambda: [self._view(id) for id in ids])

    async def save(self, id: str, provider: SavedJson, new: bool = False) -> SavedProvider:
        """Add a provider, or, unless `new`, merge `provider` into the one that is there."""
        settings = await self._runtime.refresh()
        refuse_if_taken(id, [*settings.options.providers, *PRESETS] if new else (), "id")
        if not id.strip() or "/" in id:
            raise Invalid(
                "A provider's id is a word with no slash.", {"id": "is needed, with no slash"}
            )
        change = ProviderChange(settings, id, provider)
        replaced = await asyncio.to_thread(change.replaced)
        await self._change({"providers": {id: change.patch}})
        if not change.withheld:
            await self._allow_as_typed(f"provider:{id}")
        view = await asyncio.to_thread(self._view, id)
        return SavedProvider(**view, replaced=replaced)

    async def delete(self, id: str) -> None:
        """With its saved key."""
        settings = await self._runtime.refresh()
        if id not in settings.options.providers:
            raise NotFound(f'There is no provider "{id}" in the settings.')
        if id not in PRESETS:
            refuse_if_used(settings, "provider", id)
        await self._change({"providers": {id: None}})
        with suppress(NotFound):  # it has no address, and so no key
            endpoint = endpoint_of(settings.options, id)
            await asyncio.to_thread(secrets.delete_secret, endpoint.key_account)
            self._services.models.forget_key(endpoint)

    async def use(self, id: str, model: str | None = None) -> ProviderView:
        """Make it the default assistant's provider."""
        endpoint = await self._endpoint(id)
        model = model or endpoint.usual_model
        if not endpoint.is_embedded and not model:
            lists = f"`vault-runner providers models {id}`"
            lists = f"`{endpoint.program.command} models`" if endpoint.program else lists
            raise Invalid(f"Name a model too. {lists} lists them.", {"model": "is needed"})
        await self._change({"activeProvider": id, "activeModel": model or DEFAULT_MODEL})
        if endpoint.is_embedded:
            await self._allow_as_typed(f"model:{model or DEFAULT_MODEL}")
        elif id in PRESETS and endpoint.url == PRESETS[id].url and not endpoint.unusual_variables():
            await self._allow_as_typed(f"provider:{id}")
        return await asyncio.to_thread(self._view, id)

    async def mark_local(self, id: str, local: bool = True) -> ProviderView:
        """Let it be sent private notes, or no longer. The mark is for this machine and address."""
        endpoint, store = await self._endpoint(id), self._services.store
        if endpoint.is_embedded:
            raise Invalid("The embedded model always runs on this machine.")
        if local and not endpoint.can_be_local:
            raise Invalid(f"The {endpoint} is a hosted service, so it cannot be marked as local.")
        await asyncio.to_thread(store.consents.mark_local, store.current, id, local)
        await self._runtime.refresh()
        return await asyncio.to_thread(self._view, id)

    async def set_key(self, id: str, key: str) -> ProviderView:
        """Keep the key in the OS keyring, or else in an owner-only file."""
        endpoint = await self._endpoint(id)
        if program := endpoint.program:
            raise Invalid(f"{program.label} takes no key here. Sign in with `{program.sign_in}`.")
        await asyncio.to_thread(secrets.save_secret, endpoint.key_account, key)
        self._services.models.forget_key(endpoint)
        return await asyncio.to_thread(self._view, id)

    async def delete_key(self, id: str) -> None:
        endpoint = await self._endpoint(id)
        if not await asyncio.to_thread(secrets.delete_secret, endpoint.key_account):
            raise NotFound(f"No key is saved for {endpoint}.")
        self._services.models.forget_key(endpoint)

    async def models(self, id: str) -> builtins.list[str]:
        """Ask the provider for its models, which also tests the address and the key."""
        return await model_names(self._services, await self._endpoint(id))

    async def test(
        self,
        id: str,
        model: str | None = None,
        provider: SavedJson | None = None,
        key: str | None = None,
    ) -> ConnectionReport:
        """Try what a job needs, with one tiny tool-calling turn.

        `provider` is merged into its settings and `key` replaces its key, for this test alone.
        """
        settings = await self._runtime.refresh()
        if not provider:
            endpoint_of(settings.options, id)  # it says how to add one that is not there
        change = ProviderChange(settings, id, provider or {})
        if not model and id == settings.options.active_provider:
            model = settings.options.active_model
        model = model or change.endpoint.usual_model
        unsaved_key = (key or "").strip() or None
        endpoint = replace(change.endpoint, unsaved_key=unsaved_key, withheld=change.withheld)
        self._services.models.forget_key(endpoint)
        try:
            return await try_connection(self._services, endpoint, model)
        finally:
            self._services.models.forget_key(endpoint)

    async def _endpoint(self, id: str) -> Endpoint:
        return endpoint_of((await self._runtime.refresh()).options, id)

    async def _change(self, patch: SavedJson) -> None:
        await asyncio.to_thread(edits.change_options, self._services.store, patch)
        await self._runtime.refresh()

    def _view(self, id: str) -> ProviderView:
        options = self._services.settings.options
        try:
            endpoint = endpoint_of(options, id)
        except NotFound:  # saved by hand with no address
            endpoint = Endpoint(id, id, "")
        active = id == options.active_provider
        key = secrets.place_of(endpoint.key_account, endpoint.key_variable)
        return ProviderView(
            id=id,
            label=endpoint.label,
            url=endpoint.url,
            program=_program_view(endpoint),
            preset=id in PRESETS,
            active=active,
            model=options.active_model if active else None,
            needs_key=endpoint.needs_key,
            takes_images=endpoint.takes_images,
            key=key.source,
            key_file=key.file,
            key_variable=endpoint.key_variable,
            withheld=endpoint.withheld,
            local=endpoint.is_local,
            can_be_local=endpoint.can_be_local,
            saved=options.providers[id].saved() if id in options.providers else {},
        )


def _program_view(endpoint: Endpoint) -> ProgramView | None:
    if not (program := endpoint.program):
        return None
    return ProgramView(
        command=program.command,
        path=path_of(program),
        package=program.package,
        sign_in=program.sign_in,
        usual_model=endpoint.usual_model,
    )
