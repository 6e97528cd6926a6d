"""What a typed change does to a provider. A key never follows a changed address unasked."""

import json
from contextlib import suppress

from vault_runner.agent.models.providers import Endpoint, endpoint_from, endpoint_of
from vault_runner.errors import Invalid, NotFound, masked
from vault_runner.host.outside_access import provider_access
from vault_runner.settings.agents import VARIABLE, Provider
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.problems import validated
from vault_runner.settings.secrets import place_of
from vault_runner.settings.settings import Settings
from vault_runner.settings.store import merge_patch


class ProviderChange:
    def __init__(self, settings: Settings, id: str, typed: SavedJson) -> None:
        """Raises Invalid if the provider would not be valid."""
        self._id = id
        self._typed = typed
        self._saved = (settings.saved.get("providers") or {}).get(id)
        self._old: Endpoint | None = None
        with suppress(NotFound):
            self._old = endpoint_of(settings.options, id)
        self.patch = dict(typed)
        """What was typed, and the removal of a key's variable that was for another address."""
        self.endpoint = self._patched()
        if self._has_moved and "apiKeyEnv" not in typed:
            self.patch["apiKeyEnv"] = None
            self.endpoint = self._patched()

    @property
    def withheld(self) -> str | None:
        """Why the provider would still need consent: part of it is neither typed nor allowed."""
        named = {self._typed.get("apiKeyEnv"), *VARIABLE.findall(json.dumps(self._typed))}
        unnamed = set(self.endpoint.unusual_variables()) - named
        if self._old is None or ("baseUrl" in self._typed and not unnamed):
            return None
        if self._has_moved or self._old.withheld:
            return provider_access(self._id, self.endpoint).refusal
        return None

    def replaced(self) -> list[str]:
        """A sentence for each thing that the change takes the place of. This can block."""
        old, new, said = self._old, self.endpoint, []
        if old is None:
            return []
        if old.url and old.url != new.url:
            said.append(f"This replaces its address {masked(old.url)}.")
        if old.key_variable and not new.key_variable and self._has_moved:
            said.append(
                f"{old.key_variable} was for that address, and is not sent to the new one. "
                "To send it, name it again as the key's variable (--key-env)."
            )
        elif old.key_variable and old.key_variable != new.key_variable:
            said.append(f"This replaces its key's variable {old.key_variable}.")
        if self._has_moved and place_of(old.key_account).source:
            said.append(
                "Its saved key is not sent to the new address. "
                f"`vault-runner keys set {self._id}` saves one for it."
            )
        return said

    @property
    def _has_moved(self) -> bool:
        before = self._old and provider_access(self._id, self._old).origin
        return bool(before) and before != provider_access(self._id, self.endpoint).origin

    def _patched(self) -> Endpoint:
        subject = f'Provider "{self._id}"'
        provider = validated(Provider, merge_patch(self._saved, self.patch), subject)
        try:
            return endpoint_from(self._id, provider)
        except NotFound:
            raise Invalid(
                f"{subject} is not a preset, so it needs an address.", {"baseUrl": "is needed"}
            ) from None
