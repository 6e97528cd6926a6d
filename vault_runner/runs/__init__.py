"""One attempt from claim to note: runner, ledger, run notes and approvals."""
