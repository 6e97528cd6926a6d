"""Operations on what data.json may do beyond the vault on this machine."""

import asyncio
import builtins

from typing_extensions import TypedDict

from vault_runner.errors import Invalid, NotFound, Refused
from vault_runner.host.runtime import Operations
from vault_runner.settings.consent import Reach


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
        views = map(self._view, (await self._reaches()).values())
        return sorted(views, key=lambda view: view["allowed"])

    async def get(self, id: str) -> ConsentView:
        """The kind may be left off an id, where only one thing has that name."""
        return self._view(await self._reach(id))

    async def give(self, id: str, fingerprint: str) -> ConsentView:
        """Allow on this machine the definition that was shown with `fingerprint`."""
        reach = await self._reach(id)
        if reach.fingerprint != fingerprint:
            raise Refused(f"{reach.title} has changed since it was shown. Review it again.")
        return await self._set(reach, fingerprint)

    async def withdraw(self, id: str) -> ConsentView:
        return await self._set(await self._reach(id), None)

    async def _set(self, reach: Reach, fingerprint: str | None) -> ConsentView:
        await asyncio.to_thread(self._services.store.consents.set, {reach.id: fingerprint})
        return await self.get(reach.id)

    async def _reaches(self) -> dict[str, Reach]:
        return self._services.store.consents.reaches(await self._runtime.refresh())

    async def _reach(self, id: str) -> Reach:
        reaches = await self._reaches()
        if id in reaches:
            return reaches[id]
        named = [
            reach
            for reach in reaches.values()
            if id.casefold() in (reach.id.casefold(), reach.name.casefold())
        ]
        if len(named) > 1:
            ids = ", ".join(reach.id for reach in named)
            raise Invalid(f'Several things are named "{id}". Give one of {ids}.')
        if not named:
            raise NotFound(f'Nothing named "{id}" needs consent. `vault-runner consent` lists all.')
        return named[0]

    def _view(self, reach: Reach) -> ConsentView:
        return ConsentView(
            id=reach.id,
            title=reach.title,
            does=reach.does,
            definition=reach.definition,
            fingerprint=reach.fingerprint,
            allowed=not self._services.settings.options.withheld(reach.kind, reach.name),
        )
