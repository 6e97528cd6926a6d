"""An approval as people are shown it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any
from zoneinfo import ZoneInfo

from vault_runner.runs.json_views import ApprovalView, iso
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.approvals import Approval
from vault_runner.runs.stored_items import having, proposed_items
from vault_runner.vault.changes.items import Item, tally


def job_diff(sides: Mapping[str, Any]) -> str:
    """The `before` and `after` of a job's keys, as a diff."""
    lines = []
    for key in sides["after"]:
        lines.append(f"@@ {key}")
        for sign, value in (("-", sides["before"].get(key)), ("+", sides["after"][key])):
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            lines += [f"{sign} {line}" for line in text.splitlines() if value is not None]
    return "\n".join(lines)


def approval_detail(approval: Approval, items: Sequence[Item]) -> str:
    if approval.kind == "changes":
        return "".join(item["diff"] for item in having(items, "waiting") or items)
    if approval.kind == "job_change":
        return job_diff(approval.job_change)
    return json.dumps(json.loads(approval.payload), indent=2, ensure_ascii=False)


def approval_view(ledger: Ledger, approval: Approval, zone: ZoneInfo) -> ApprovalView:
    items = proposed_items(ledger, approval)
    return ApprovalView(
        id=approval.id,
        run_id=approval.run_id,
        job_id=approval.job_id,
        kind=approval.kind,
        summary=approval.summary,
        reason=approval.reason,
        detail=approval_detail(approval, items),
        items=items,
        tally=tally(items),
        state=approval.state,
        result=approval.result,
        failed=approval.failed,
        is_repair=approval.is_repair,
        created_at=iso(approval.created_at, zone),
    )
