"""An approval as people are shown it."""

import json
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from vault_runner.runs.job_words import job_diff
from vault_runner.runs.json_views import ApprovalView, iso
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.approvals import Approval
from vault_runner.runs.stored_items import having, proposed_items
from vault_runner.vault.changes.items import Item, tally


def approval_detail(approval: Approval, items: Sequence[Item]) -> str:
    if approval.kind == "changes":
        return "".join(item["diff"] for item in having(items, "waiting") or items)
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
        detail=job_diff(approval.job_change, zone)
        if approval.kind == "job_change"
        else approval_detail(approval, items),
        items=items,
        tally=tally(items),
        state=approval.state,
        result=approval.result,
        failed=approval.failed,
        is_repair=approval.is_repair,
        created_at=iso(approval.created_at, zone),
    )
