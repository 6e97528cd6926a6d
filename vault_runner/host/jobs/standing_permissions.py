"""An "Always allow" holds for the MCP server that it was given to, and for no successor."""

import hashlib
import json

from vault_runner.runs.ledger import Ledger
from vault_runner.runs.value_keys import ALLOWED_TOOLS, KNOWN_SERVERS
from vault_runner.settings.settings import Settings

_WHAT_IT_IS = ("command", "args", "cwd", "env", "url", "headers")


def revoke_for_replaced_servers(ledger: Ledger, settings: Settings) -> None:
    """Call it whenever the settings have changed, by whatever means. Blocks."""
    now = {
        str(server.get("name")): hashlib.sha256(
            json.dumps([server.get(key) or None for key in _WHAT_IT_IS], sort_keys=True).encode()
        ).hexdigest()
        for server in settings.options.mcp_servers
    }
    if (before := ledger.values.get(KNOWN_SERVERS) or {}) == now:
        return
    with ledger.transaction():
        ledger.values.set(KNOWN_SERVERS, now or None)
        for name in (name for name in before if before[name] != now.get(name)):
            for job_id in settings.entries:
                _revoke(ledger, job_id, name)


def _revoke(ledger: Ledger, job_id: str, server: str) -> None:
    from vault_runner.plugins.mcp.names import key_of, servers_named_in  # it loads that plugin

    allowed = ledger.values.get(ALLOWED_TOOLS.of(job_id)) or []
    lost = [tool for tool in allowed if key_of(server) in map(key_of, servers_named_in(tool))]
    if lost:
        ledger.values.set(ALLOWED_TOOLS.of(job_id), [tool for tool in allowed if tool not in lost])
        why = f'MCP server "{server}" was changed or removed, so these need approval again'
        ledger.events.decided(job_id, "revoked", f"{why}: {', '.join(lost)}.")
