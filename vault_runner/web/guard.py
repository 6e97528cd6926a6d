"""Middleware that checks every request's Host, Origin and token."""

import hmac
from collections.abc import Collection
from urllib.parse import unquote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vault_runner.web.api.responses import failure_reply
from vault_runner.web.sign_in import forwarding_page, own_path, token_form

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_COOKIE_SECONDS = 365 * 86400
_HEADERS = {
    # Only the script sends forms. A browser would put their fields, keys too, into the address.
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str, vault_mark: str, names: Collection[str]) -> None:
        self._app = app
        self._token = token
        self._names = {*_LOOPBACK, *(name.lower().strip("[]") for name in names)}
        # A browser shares cookies between ports, so each vault has its own, and none is the token.
        self._cookie = f"vault-runner-{vault_mark}"
        self._cookie_value = hmac.new(token.encode(), self._cookie.encode(), "sha256").hexdigest()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        # Routes match the path as it was sent, so that a name may hold a slash.
        scope = {**scope, "path": scope["raw_path"].decode("latin-1")}
        answer = self._answer(HTTPConnection(scope)) or self._app
        await answer(scope, receive, send_with_headers)

    def _answer(self, request: HTTPConnection) -> Response | None:
        """The refusal or sign-in redirect for a request, or None to let it through."""
        headers, path = request.headers, request.scope["path"]
        if not self._is_ours(request):
            return _refusal(
                request, 403, "That Host is not this server's. `serve --allow-host NAME` adds one."
            )
        host, origin = headers["host"].lower(), headers.get("origin")
        is_foreign = origin is not None and origin.lower() not in (
            f"http://{host}",
            f"https://{host}",
        )
        # An image or a script on another port's page is fetched with the cookie and no Origin.
        is_embedded = headers.get("sec-fetch-site") in ("same-site", "cross-site") and (
            headers.get("sec-fetch-mode") != "navigate" or path.startswith("/api/")
        )
        if is_foreign or is_embedded:
            return _refusal(request, 403, "Requests from other sites are refused.")
        given = request.query_params.get("token", "").strip() if path == "/" else ""
        from_pasted_link = unquote(given.partition("/?token=")[2])
        if _same(given, self._token) or _same(from_pasted_link, self._token):
            return self._welcome(request)
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and _same(bearer.strip(), self._token):
            return None
        if _same(request.cookies.get(self._cookie, ""), self._cookie_value):
            return RedirectResponse("/", 303) if path == "/" and request.query_params else None
        refusal = _ask_for_token(request, was_wrong=bool(given))
        refusal.headers["www-authenticate"] = "Bearer"
        return refusal

    def _welcome(self, request: HTTPConnection) -> Response:
        path = own_path(request.query_params.get("next", ""))
        # Over plain HTTP, a browser says where a request comes from only to loopback.
        site = request.headers.get("sec-fetch-site")
        may_be_foreign = site == "cross-site" or (site is None and _wants_html(request))
        welcome = forwarding_page(path) if may_be_foreign else RedirectResponse(path, 303)
        welcome.set_cookie(
            self._cookie, self._cookie_value, _COOKIE_SECONDS, httponly=True, samesite="strict"
        )
        return welcome

    def _is_ours(self, request: HTTPConnection) -> bool:
        """Whether the Host header names this server. The port is ignored: a tunnel changes it."""
        try:
            name = urlsplit(f"//{request.headers.get('host', '')}").hostname
        except ValueError:
            return False
        reached_at = (request.scope.get("server") or ("",))[0]
        return name in self._names or name == reached_at


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _wants_html(request: HTTPConnection) -> bool:
    return "text/html" in request.headers.get("accept", "")


def _ask_for_token(request: HTTPConnection, *, was_wrong: bool) -> Response:
    if not _wants_html(request):
        return failure_reply(
            401,
            "This needs the vault's token. In a browser, load the page again to sign in. "
            "From a program, send `Authorization: Bearer TOKEN`.",
        )
    path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
    if path == "/":
        return token_form(request.query_params.get("next", "/"), was_wrong=was_wrong)
    return token_form(f"{path}?{query}" if query else path, was_wrong=False)


def _refusal(request: HTTPConnection, status: int, message: str) -> Response:
    if _wants_html(request):
        return PlainTextResponse(message, status)
    return failure_reply(status, message)
