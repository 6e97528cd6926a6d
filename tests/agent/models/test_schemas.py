"""A provider that ignores, refuses or misplaces a schema gives a valid answer or a clear error."""

import json

import pytest

from tests.support.model import Http, completion, error
from tests.support.providers import stream
from vault_runner.agent.models.providers import ModelRef, endpoint_from
from vault_runner.agent.models.sent_schema import sent_schema
from vault_runner.settings.agents import Provider

MET = '{"achieved": true, "feedback": ""}'
MAX_ITEMS = "output_format.schema: For 'array' type, property 'maxItems' is not supported"
UNAVAILABLE = "This response_format type is unavailable now"


def passed_on(message):
    raw = json.dumps({"type": "error", "error": {"message": message}})
    return error(400, "Provider returned error", code=400, metadata={"raw": raw})


@pytest.fixture
def judge(vault, host, model):
    """Runs a job whose goal is judged by these replies. Gives the run, and which had a schema."""
    vault.add_job(goal={"condition": "It is done."})

    async def judge(*replies):
        before = len(model.requests) + 1
        model.script("Done.", *replies)
        run = await host.run_job("brief")
        return run, ["response_format" in request for request in model.requests[before:]]

    return judge


async def is_met(host):
    return (await host.jobs.get("brief"))["state"] == "completed"


@pytest.mark.parametrize(
    "refusal",
    [
        passed_on(MAX_ITEMS),
        Http(400, [{"error": {"code": 400, "message": "Request contains an invalid argument."}}]),
        error(400, UNAVAILABLE),
        error(404, "No endpoints found that can handle the requested parameters."),
        error(500, "Failed to parse grammar"),
        error(200, "ValueError: 'type' must be a string"),
        completion({"content": ""}),
    ],
    ids=range(7),
)
async def test_a_refused_schema_is_left_out_of_one_more_try(refusal, judge, host, model):
    _, had_schema = await judge(refusal, MET)
    assert (had_schema, await is_met(host)) == ([True, False], True)
    assert '"achieved"' in model.requests[-1].text


@pytest.mark.parametrize(("words", "is_sent_again"), [(MAX_ITEMS, True), (UNAVAILABLE, False)])
async def test_only_a_refusal_of_all_schemas_is_remembered(words, is_sent_again, judge):
    await judge(error(400, words), '{"achieved": false}')
    assert (await judge(MET))[1] == [is_sent_again]


async def test_a_refusal_in_a_stream_is_one_too(own_server, judge, host):
    server = own_server("chat")
    server.script("Done.", stream([{"error": {"message": "'type' must be a string"}}]), MET)
    await host.run_job("brief")
    assert ("response_format" in server.requests[-1], await is_met(host)) == (False, True)


async def test_the_cause_behind_a_gateway_is_shown(judge):
    run, had_schema = await judge(*[passed_on("Your region is not served")] * 2)
    assert had_schema == [True, False]
    assert "400: Your region is not served." in run["remarks"][0]


async def test_a_wrong_key_is_not_blamed_on_the_schema(judge):
    assert (await judge(error(400, "API key not valid")))[1] == [True]


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
async def test_an_answer_that_arrives_as_reasoning_fills_the_form(field, judge, host):
    _, had_schema = await judge(completion({"content": "", field: MET}))
    assert (had_schema, await is_met(host)) == ([True], True)


async def test_a_misfit_is_named_to_the_model_once_and_then_to_the_user(judge, host, model):
    run, had_schema = await judge(*['{"achieved": "partly"}'] * 2)
    assert (had_schema, await is_met(host)) == ([True, True], False)
    for told in (model.requests[-1].text, run["remarks"][0]):
        assert '"partly" for "achieved" does not fit' in told


def sent(provider, model, field):
    ref = ModelRef(endpoint_from(provider, Provider()), model)
    return sent_schema(ref, {"type": "object", "properties": {"x": field}})["properties"]["x"]


@pytest.mark.parametrize(
    ("provider", "model", "takes_it"),
    [
        ("anthropic", "any", False),
        ("openrouter", "anthropic/claude-sonnet-4.5", False),
        ("openrouter", "google/gemini-3-flash", False),
        ("gemini", "any", False),
        ("openai", "gpt-5.5", True),
        ("ollama", "smollm3", True),
    ],
)
def test_a_limit_that_a_provider_refuses_is_sent_in_words(provider, model, takes_it):
    plain = {"type": "array", "items": {"type": "string"}}
    limit = {"maxItems": 3} if takes_it else {"description": "maxItems: 3."}
    assert sent(provider, model, plain | {"maxItems": 3, "default": []}) == plain | limit


def test_no_provider_is_sent_a_list_of_types():
    field = {"type": ["string", "null"], "enum": ["bug", None], "description": "Kind?"}
    assert sent("lmstudio", "any", field) == {
        "anyOf": [{"type": "string", "enum": ["bug"]}, {"type": "null"}],
        "description": "Kind?",
    }
