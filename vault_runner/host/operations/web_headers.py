"""Saving and showing the secret headers of web hosts. No value is ever given out. Blocking."""

from secrets import token_hex

from typing_extensions import TypedDict

from vault_runner.errors import Invalid, NotFound
from vault_runner.plugins.web.headers import SecretHeader, fits_a_header
from vault_runner.plugins.web.hosts import HostHeader, WebSettings, host_header
from vault_runner.settings import secrets
from vault_runner.settings.store import SettingsStore, merge_patch


class HeaderView(TypedDict):
    host: str
    name: str
    secret: str | None
    """Where its value is: `environment`, `keyring` or `file`."""
    secret_file: str | None
    variable: str | None


def header_view(header: HostHeader) -> HeaderView:
    place = secrets.place_of(header.account, header.secret.env)
    return HeaderView(
        host=str(header.rule),
        name=header.name,
        secret=place.source,
        secret_file=place.file,
        variable=header.secret.env,
    )


def save_header(
    store: SettingsStore, host: str, name: str, value: str, variable: str
) -> tuple[HostHeader, bool]:
    """Returns it, and whether it replaces one."""
    if bool(value) == bool(variable):
        raise Invalid(
            "A header needs either its value or a variable that holds it.",
            {"value": "is needed, or else a variable"},
        )
    if value and not fits_a_header(value := secrets.cleaned(value)):
        raise Invalid("A header's value is one line of ASCII.", {"value": "is one line of ASCII"})
    new = host_header(host, name, {"env": variable} if variable else {"keyringId": token_hex(4)})
    with store.edit() as saved:
        settings = WebSettings.of(store.current.options)
        if not any(rule.covers(new.rule) for rule in settings.rules_and_problems()[0]):
            raise Invalid(
                f"{new.rule} is not an allowed host. Run `vault-runner web allow {new.rule}`.",
                {"host": "is not an allowed host"},
            )
        old = _like(new, settings)
        if old and value and old[0].secret.keyring_id:  # other machines keep theirs under this id
            new = new._replace(secret=SecretHeader(keyring_id=old[0].secret.keyring_id))
        if value:
            secrets.save_secret(new.account, value)
        own = {str(new.rule): {new.name: new.secret.saved()}}
        saved["plugins"]["web"]["headers"] = merge_patch(_without(new, settings), own)
    for each in old:
        if each.account != new.account or variable:
            secrets.delete_secret(each.account)
    return new, bool(old)


def delete_header(store: SettingsStore, host: str, name: str) -> None:
    unwanted = host_header(host, name, {})
    with store.edit() as saved:
        settings = WebSettings.of(store.current.options)
        if (rest := _without(unwanted, settings)) == settings.headers:
            raise NotFound(f"{unwanted.rule} has no {name} header. `vault-runner web` lists them.")
        saved["plugins"]["web"] = merge_patch(
            saved["plugins"]["web"] | {"headers": None}, {"headers": rest or None}
        )
    for each in _like(unwanted, settings):
        secrets.delete_secret(each.account)


def _like(header: HostHeader, settings: WebSettings) -> list[HostHeader]:
    return [each for each in settings.headers_and_problems()[0] if each.id == header.id]


def _without(header: HostHeader, settings: WebSettings) -> dict[str, object]:
    """The saved headers less this one, however it is spelt there and whatever it holds."""

    def is_another(host: str, name: str) -> bool:
        try:
            return host_header(host, name, {}).id != header.id
        except Invalid:
            return True

    kept = {
        host: {name: each for name, each in named.items() if is_another(host, name)}
        for host, named in settings.headers.items()
    }
    return {host: named for host, named in kept.items() if named}
