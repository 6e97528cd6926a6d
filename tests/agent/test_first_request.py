"""What a model is offered, and how large that makes a run's first request."""

import json

import pytest

from tests.support.model import call
from vault_runner.tools.catalog import VAULT_TOOLS

LIMIT = 10_000
MANUAL = {"kind": "manual"}
PROMPT = "Review this week's notes, and list what is still open."
FOR_A_KIND_OF_FILE = {"read_table": "Data/Costs.CSV", "read_calendar": "Work.ics"}


@pytest.fixture
def first_request(vault, model, host):
    async def of_a_run(**job):
        vault.add_job(schedule=MANUAL, prompt=PROMPT, **job)
        assert (await host.run_job("brief"))["status"] == "ok"
        return model.requests[0]

    return of_a_run


async def test_it_is_under_the_limit_with_every_tool_of_the_vault(vault, first_request):
    for path in FOR_A_KIND_OF_FILE.values():
        vault.write(path, "")
    request = await first_request()
    assert {*request.tools} >= {*FOR_A_KIND_OF_FILE, *(tool.name for tool in VAULT_TOOLS)}
    sent = {name.lower(): value for name, value in request.headers.items()}
    assert int(sent["content-length"]) < LIMIT


async def test_a_vault_of_notes_alone_is_offered_fewer_tools(vault, first_request):
    vault.write("Plan.md", "")
    request = await first_request()
    assert not {*request.tools} & {*FOR_A_KIND_OF_FILE}
    assert len(json.dumps(request)) < LIMIT  # even with a space after each comma and colon


async def test_no_memory_is_proposed_where_it_is_off(vault, first_request):
    vault.configure(memoryEnabled=False)
    assert "propose_memory" not in (await first_request()).tools


async def test_a_tool_that_the_job_names_is_offered_in_any_vault(first_request):
    assert (await first_request(tools=["read_table"])).tools == ["read_table"]


async def test_a_tool_or_argument_that_is_not_offered_still_works(vault, model, first_request):
    vault.write("Plan.md", "Text.")
    model.script(call("read_table", path="Costs.csv"), call("list_changes", lines=0), "Done.")
    [offered] = [t for t in (await first_request())["tools"] if "list_changes" in json.dumps(t)]
    assert "lines" not in offered["function"]["parameters"]["properties"]
    no_table, changes = model.requests[-1].results
    assert 'no note "Costs.csv"' in no_table
    assert not changes.startswith("Error")


async def test_a_bound_that_the_model_was_not_told_of_is_stated_in_the_error(model, first_request):
    model.script(call("propose_memory", fact="x" * 501), call("propose_memory", fact="x"), "Done.")
    assert "maxLength" not in json.dumps(await first_request())
    assert "at most 500 characters" in model.requests[1].results[0]


async def test_a_table_that_arrives_later_is_noticed(vault, model, host, clock, first_request):
    await first_request()
    vault.write("Costs.xlsx", "")
    clock.advance(minutes=1)
    await host.run_job("brief")
    assert "read_table" in model.requests[-1].tools
