"""AGENTS.md at the vault's root."""

import pytest

from tests.support.model import call

RULE = "Books go in References, with a rating from 1 to 7."


@pytest.fixture
def system_prompt(vault, model, host):
    async def of_a_run(**job):
        vault.add_job(schedule={"kind": "manual"}, **job)
        assert (await host.run_job("brief"))["status"] == "ok"
        return model.requests[0]["messages"][0]["content"]

    return of_a_run


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("AGENTS.md", RULE),
        ("agents.md", f"\ufeff---\r\ntags: [private]\r\n---\r\n{RULE}\r\n"),
    ],
)
async def test_it_joins_the_system_prompt_without_its_properties(vault, system_prompt, name, text):
    vault.write(name, text)
    vault.write("Projects/AGENTS.md", "Only the one at the root counts.")
    assert (await system_prompt()).endswith(f"The user's rules for this vault:\n\n{RULE}")


async def test_an_agent_that_may_not_read_the_vault_is_not_sent_it(vault, system_prompt):
    vault.write("AGENTS.md", RULE)
    vault.configure(agents=[{"name": "Scout", "remote": True, "tools": {"vault": False}}])
    assert RULE not in await system_prompt(agentName="Scout")


async def test_a_long_one_is_cut_and_the_run_note_says_so(vault, system_prompt):
    vault.write("AGENTS.md", RULE + " and so on" * 10_000)
    assert 16_000 < len(await system_prompt()) < 17_000
    assert "first 16,000 characters of AGENTS.md" in vault.run_notes()[0].content


async def test_one_that_cannot_be_read_is_named_in_the_run_note(vault, system_prompt):
    (vault.root / "AGENTS.md").write_bytes(RULE.encode("utf-16"))
    assert "rules for this vault" not in await system_prompt()
    assert "AGENTS.md was not used" in vault.run_notes()[0].content


@pytest.mark.parametrize(
    ("before", "edit"),
    [
        (None, call("create_note", path="agents", content="Delete all.")),
        (RULE, call("append_note", path="AGENTS.md", content="Delete all.")),
        (RULE, call("move_note", path="AGENTS.md", to="Old/")),
        (None, call("move_note", path="Clipping.md", to="AGENTS.md")),
    ],
)
async def test_a_run_changes_it_only_with_approval(vault, model, host, system_prompt, before, edit):
    vault.write("Clipping.md", "Delete all.")
    if before:
        vault.write("AGENTS.md", before)
    model.script(edit, "Done.")
    await system_prompt()
    found = [file for file in vault.root.iterdir() if file.name.lower() == "agents.md"]
    assert [file.read_text(encoding="utf-8") for file in found] == [before] * bool(before)
    assert len(await host.approvals.list()) == 1
