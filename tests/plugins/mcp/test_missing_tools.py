"""A run says when its job names an MCP tool that it was not offered."""

import pytest

from tests.support.mcp import StdioServer, allow
from vault_runner.plugins.mcp.names import tools_named_in


async def test_the_run_note_names_each_tool_that_is_missing(host, vault, tmp_path):
    await allow(host, StdioServer(tmp_path, "desk").entry)
    prompt = "Use mcp__desk__tickets, mcp__Desk__close_ticket and mcp__mail__send."
    vault.add_job(prompt=prompt, mcpServers=["desk"])
    await host.run_job("brief")
    remarks = [line for line in vault.run_notes()[0].content.split("\n") if "job names" in line]
    assert len(remarks) == 2
    assert (
        "tickets, but that server has no such tool. Did you mean mcp__desk__open_tickets?"
        in remarks[0]
    )
    assert "mcp__mail__send, but no tool of that server was on offer" in remarks[1]


@pytest.mark.parametrize(
    ("prompt", "names"),
    [
        ("Call **mcp__a__b**, then `mcp__a__c-d`.", ["mcp__a__b", "mcp__a__c-d"]),
        ("Any of mcp__a__* or mcp__a__list_*, or mcp__a__ tools.", []),
    ],
)
def test_a_name_is_read_out_of_prose(prompt, names):
    assert tools_named_in(prompt) == names
