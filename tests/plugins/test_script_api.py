"""`vault_runner.open_vault`, as a script uses it."""

import pytest

from tests.support.model import call, error
from vault_runner import open_vault
from vault_runner.errors import NotFound, VaultRunnerError
from vault_runner.plugins import RunFailed


async def test_a_script_reads_notes_and_memory(vault):
    vault.write("Inbox/Call.md", "Ring the printer.\n")
    vault.write("AI/Curtis Memory.md", "- Likes tea <!-- 2026 -->\n")
    before = vault.snapshot()
    async with open_vault(str(vault.root)) as opened:
        assert await opened.list_notes("Inbox") == ["Inbox/Call.md"]
        assert await opened.read_note("Inbox/Call.md") == "Ring the printer.\n"
        assert [hit["path"] for hit in await opened.search_notes("printer")] == ["Inbox/Call.md"]
        assert await opened.get_memory() == ["Likes tea"]
        with pytest.raises(NotFound):
            await opened.read_note("Missing.md")
        with pytest.raises(VaultRunnerError):
            await opened.read_note(".obsidian/plugins/vault-runner/data.json")
    assert vault.snapshot() == before


async def test_a_script_runs_jobs_and_passes_the_gate_for_agents(vault, model):
    vault.configure(agents=[{"name": "Open", "remote": True}, {"name": "Shut"}])
    vault.add_job()
    async with open_vault(vault.root) as opened:
        assert "Remote invocation off" in (await opened.run_agent("Shut", "Tidy."))["error"]
        assert model.requests == []
        assert (await opened.run_agent("Open", "Tidy."))["answer"] == "Done."

        model.script(*[call("create_note", path="New.md", content="Hi"), "Made."] * 2)
        assert "+Hi" in (await opened.run_job("Brief", dry_run=True))["diff"]
        assert vault.read("New.md") is None
        assert (await opened.run_job("brief"))["changed"] == ["New.md"]

        model.script(error(401))
        with pytest.raises(RunFailed):
            await opened.chat("Hello?")
