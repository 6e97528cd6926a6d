"""Operations on what data.json may do beyond the vault on this machine."""

import asyncio
import builtins

from typing_extensions import TypedDict

from vault_runner.errors import Invalid, NotFound
from vault_runner.host.runtime import Operations
from vault_runner.settings.consent import OutsideAccess


class ConsentView(TypedDict):
    id: str
    """Its kind and name, such as `provider:work`."""
    title: str
    does: str
    definition: str
    """What the user must be shown before they consent."""
    fingerprint: str
    """Of `definition`, for `give`."""
    allowed: bool


class ConsentOperations(Operations):
    async def list(self) -> builtins.list[ConsentView]:
        """All that needs consent, with what lacks it first."""
        views = map(self._view, (await self._accesses()).values())
        return sorted(views, key=lambda view: view["allowed"])

    async def get(self, id: str) -> ConsentView:
        """The kind may be left off an id, where only one thing has that name."""
        return self._view(await self._access(id))

    async def give(self, id: str, fingerprint: str) -> ConsentView:
        """Allow on this machine the definition that was shown with `fingerprint`."""
        access = await self._access(id)
        await asyncio.to_thread(self._services.store.consents.give, access, fingerprint)
        return await self.get(access.id)

    async def withdraw(self, id: str) -> ConsentView:
        access = await self._access(id)
        await asyncio.to_thread(self._services.store.consents.set, {access.id: None})
        return await self.get(access.id)

    async def _accesses(self) -> dict[str, OutsideAccess]:
        return self._services.store.consents.accesses(await self._runtime.refresh())

    async def _access(self, id: str) -> OutsideAccess:
        accesses = await self._accesses()
        if id in accesses:
            return accesses[id]
        named = [
            access
            for access in accesses.values()
            if id.casefold() in (access.id.casefold(), access.name.casefold())
        ]
        if len(named) > 1:
            ids = ", ".join(access.id for access in named)
            raise Invalid(f'Several things are named "{id}". Give one of {ids}.')
        if not named:
            raise NotFound(f'Nothing named "{id}" needs consent. `vault-runner consent` lists all.')
        return named[0]

    def _view(self, access: OutsideAccess) -> ConsentView:
        return ConsentView(
            id=access.id,
            title=access.title,
            does=access.does,
            definition=access.definition,
            fingerprint=access.fingerprint,
            allowed=not self._services.settings.options.withheld(access.kind, access.name),
        )
