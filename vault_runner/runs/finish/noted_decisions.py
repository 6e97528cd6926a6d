"""Approvals on which a run note and the ledger disagree. It blocks."""

import re
from contextlib import suppress

from vault_runner.errors import Refused
from vault_runner.runs.finish.run_note import find_note
from vault_runner.runs.ledger.approvals import Approval, ApprovalState
from vault_runner.runs.services import Services
from vault_runner.runs.triggers.noted_runs import NotedRun

_ANSWERED = re.compile(r"\*\*Nothing (more )?was done:\*\*")
_TICKED = re.compile(r"^[-*+] \[[xX]\] .*%%vault-runner (?P<token>[0-9a-f]{16})[^\r\n]*", re.M)
_UNKNOWN = (
    "the ledger on this machine does not hold this approval. If another machine made this run, "
    "decide it there. If the ledger was lost, or this vault is a copy, run the job again."
)


def defer_to_note(services: Services, approval_id: str) -> None:
    """Before an approval is decided: its note may say that it has been, since the last backup."""
    ledger = services.ledger
    approval = ledger.approvals.get(approval_id)
    found = find_note(services, ledger.runs.get(approval.run_id))
    if found and (state := _noted_decision(found[1], approval)):
        _take_over(services, approval, state)


def reconcile_boxes(services: Services, noted: NotedRun) -> None:
    """Take over the decisions that the note records, and answer each tick that can do nothing."""
    with suppress(OSError, Refused, UnicodeDecodeError):
        text = (services.vault.read_bytes(noted.path) or b"").decode()
        if "\n## Approval " not in text and "%%vault-runner" not in text:
            return
        for approval in services.ledger.approvals.of_run(noted.id):
            if approval.state == "waiting" and (state := _noted_decision(text, approval)):
                _take_over(services, approval, state)
        # Of several machines that share the vault, one answers, or sync would meet a conflict.
        if services.owns_schedule and _answered(services, noted, text) != text:
            with services.landing_lock:
                if text := (services.vault.read_bytes(noted.path) or b"").decode():
                    services.vault.replace(noted.path, _answered(services, noted, text).encode())


def _noted_decision(text: str, approval: Approval) -> ApprovalState | None:
    if marked := re.search(rf"%%vault-runner-decided {approval.token} (approved|denied)%%", text):
        return "approved" if marked[1] == "approved" else "denied"
    # Version 0.1 left no mark, only these words.
    section = text.partition(f"\n## Approval {approval.id}")[2].partition("\n## ")[0]
    found = re.search(r"^> \[!\w+\] (Approved|Denied) on ", section, re.M)
    if not found or approval.token in section:
        return None
    return "approved" if found[1] == "Approved" else "denied"


def _take_over(services: Services, approval: Approval, state: ApprovalState) -> None:
    ledger = services.ledger
    with ledger.transaction(durable=True):
        if ledger.approvals.get(approval.id).state == "waiting":
            ledger.approvals.decide(approval.id, state)
            why = f"The run note says that this was {state}: {approval.summary}"
            ledger.events.step(approval.run_id, state, why)


def _answered(services: Services, noted: NotedRun, text: str) -> str:
    """The answer goes on the box's own line, so it leaves with the box if that is decided."""
    states = {each.token: each.state for each in services.ledger.approvals.of_run(noted.id)}

    def answer(box: re.Match[str]) -> str:
        state = states.get(box["token"])
        if state == "waiting" or _ANSWERED.search(box[0]):
            return box[0]
        if state:  # perhaps by this very tick, just before a crash
            return f"{box[0]} **Nothing more was done:** this was {state} already."
        return f"{box[0]} **Nothing was done:** {_UNKNOWN}"

    return _TICKED.sub(answer, text)
