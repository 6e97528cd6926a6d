"""Landing a change set as a run does, but with no ledger."""

from vault_runner.vault.changes.checks import check_writable, recheck
from vault_runner.vault.changes.journal import Journal
from vault_runner.vault.changes.replay import Clash


def land(vault, changes, record, linking_to):
    """`record` is given the plan, before any note changes."""
    checked, clashes = recheck(vault, changes, linking_to)
    if clashes:
        raise Clash.joining(clashes.values())
    if not checked:
        return checked
    check_writable(vault, checked)
    journal = Journal.begin(vault, checked, changes.dumps())
    record(journal.plan)
    return journal.finish()


def resume(vault, plan):
    vault.check_present()
    return Journal(vault, plan).finish()
