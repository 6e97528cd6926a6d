"""The two pages that a browser sees before it is signed in. They load no other file."""

import base64
import hashlib
import re
from html import escape

from starlette.responses import HTMLResponse

_STYLE = """
body { max-width: 26rem; margin: 15vh auto; padding: 0 1rem; font: 15px/1.5 system-ui, sans-serif; }
label, input, button { display: block; margin: 0.5rem 0; font: inherit; }
input { box-sizing: border-box; width: 100%; padding: 0.4rem; }
button { padding: 0.3rem 1rem; }
[role=alert] { font-weight: 600; }
"""
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_POLICY = (
    f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">{head}
<title>Sign in · Vault Runner</title><link rel="icon" href="data:,"><style>{style}</style></head>
<body><main><h1>Vault Runner</h1>{body}</main></body></html>"""
_FORM = """{alert}<form action="/">
<label for="token">Sign in with the vault's token, or its sign-in link</label>
<input id="token" name="token" type="password" autocomplete="off" required autofocus>
<input name="next" type="hidden" value="{next}"><button>Sign in</button></form>
<p>The host prints the link when it starts. On its machine, <code>vault-runner open</code> signs
you in.</p><p><a href="{next}">I have signed in before</a></p>"""


def own_path(given: str) -> str:
    """`given` if it is a path on this server, and else the first page."""
    return given if re.fullmatch(r"/(?![/\\])[!-~]*", given) else "/"


def token_form(next_path: str, *, was_wrong: bool) -> HTMLResponse:
    alert = '<p role="alert">That is not this vault\'s token.</p>' if was_wrong else ""
    return _page(_FORM.format(alert=alert, next=escape(own_path(next_path))), status=401)


def forwarding_page(next_path: str) -> HTMLResponse:
    """A browser withholds a strict cookie all along redirects that began on another site.

    A step that a page of ours takes counts as a new start.
    """
    path = escape(own_path(next_path))
    head = f'<meta http-equiv="refresh" content="0; url={path}">'
    return _page(f'<p>You are signed in. <a href="{path}">Continue</a></p>', head)


def _page(body: str, head: str = "", status: int = 200) -> HTMLResponse:
    html = _PAGE.format(head=head, style=_STYLE, body=body)
    return HTMLResponse(html, status, {"content-security-policy": _POLICY})
