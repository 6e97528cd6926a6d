"""Each provider on its own protocol, against servers that refuse what it refuses."""

import json
from itertools import permutations

import pytest

from tests.support.model import Http, call, completion, error, say, tool_call
from tests.support.providers import APIS
from tests.support.vaults import consent_to_all

HOSTED = ["openai", "anthropic", "gemini", "openrouter", "groq", "mistral", "deepseek"]
READ = completion(
    {
        "reasoning_content": "I should read it.",
        "tool_calls": [tool_call("read_note", {"path": "a.md"})],
    },
    "tool_calls",
)
THINKING = {"reasoningEffort": "low"}


@pytest.mark.parametrize("id", HOSTED)
async def test_a_two_turn_run_on_each_preset(id, preset, run_job):
    server = preset(id)
    server.script(READ, "It says alpha.")
    run = await run_job(modelOptions=THINKING | {"temperature": 0.2})
    assert (run["status"], run["answer"], server.refused) == ("ok", "It says alpha.", [])
    assert (run["tokens_in"], run["tokens_out"]) == (2000, 200)
    assert "alpha" in json.dumps(server.requests[1])
    assert f"key-of-{id}" in str(server.requests[0].headers)
    assert all(signature in str(server.requests[1]) for signature in sorted(server.signatures)[:1])


@pytest.mark.parametrize("streams", [True, False])
@pytest.mark.parametrize("api", APIS)
async def test_a_two_turn_run_at_an_address_of_ones_own(api, streams, own_server, run_job):
    server = own_server(api, stream=streams)
    server.script(READ, "It says alpha.")
    run = await run_job()
    assert not run["error"]
    assert (run["answer"], run["cost_usd"], server.refused) == ("It says alpha.", 0.004, [])
    assert [bool(request.get("stream")) for request in server.requests] == [streams] * 2


@pytest.mark.parametrize(
    ("first", "second"),
    [
        *permutations(["openai", "anthropic", "gemini"], 2),
        ("deepseek", "groq"),
        ("groq", "deepseek"),
        ("gemini", "mistral"),
        ("deepseek", "anthropic"),
    ],
)
async def test_a_fallback_accepts_the_turns_of_another_provider(first, second, preset, run_job):
    failing, fallback = preset(first), preset(second)
    failing.script(READ)
    failing.otherwise = error(503)
    fallback.script(READ, "It says alpha.")
    run = await run_job(modelOptions=THINKING)
    assert run["answer"] == "It says alpha."
    # Older Claude models cannot start thinking in mid-run, and are then asked without it.
    assert [rule for rule in fallback.refused if "Expected `thinking`" not in rule] == []
    assert "alpha" in json.dumps(fallback.requests[0])
    assert f"key-of-{first}" not in str([request.headers for request in fallback.requests])


async def test_openai_is_asked_to_store_nothing(preset, run_job):
    server = preset("openai")
    await run_job()
    assert server.requests[0]["store"] is False


async def test_openai_on_chat_completions_is_told_to_switch(own_server, run_job):
    own_server("chat", "openai")
    assert "--api responses" in (await run_job())["advice"]


@pytest.mark.parametrize("vendor", ["gemini", "deepseek", "groq"])
async def test_a_refusal_teaches_the_ways_of_an_unknown_address(
    vendor, own_server, model, vault, run_job
):
    server = own_server("chat", vendor)
    providers = vault.settings["providers"] | {"first": {"baseUrl": model.url}}
    fallbacks = [{"providerId": "work", "modelId": "some-model"}]
    vault.configure(providers=providers, activeProvider="first", fallbacks=fallbacks)
    model.script(READ)
    model.otherwise = error(503)
    assert (await run_job())["status"] == "ok"
    assert len(server.refused) <= 1


@pytest.mark.parametrize("id", ["anthropic", "openrouter"])
async def test_claudes_prompt_is_marked_for_caching_to_its_end(id, preset, run_job):
    server = preset(id)
    server.script(READ)
    await run_job()
    for request in server.requests:
        system = request.get("system") or request["messages"][0]["content"]
        assert "cache_control" in system[-1]
        assert "cache_control" in request["messages"][-1]["content"][-1]


async def test_reading_and_writing_the_cache_have_their_own_prices(preset, run_job):
    details = {"cached_tokens": 6000, "cache_write_tokens": 3000}
    usage = {"prompt_tokens": 10_000, "completion_tokens": 100, "prompt_tokens_details": details}
    preset("anthropic").script(say("Done.", usage=usage))
    by_hand = (1000 * 3 + 6000 * 0.3 + 3000 * 3.75 + 100 * 15) / 1e6
    assert (await run_job())["cost_usd"] == pytest.approx(by_hand)


@pytest.mark.parametrize("name", ["openrouter/auto", "meta-llama/llama-3.3-70b-instruct:nitro"])
async def test_a_reported_cost_is_the_cost(name, preset, run_job):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "cost": 0.0123}
    preset("openrouter", name).script(say("Done.", usage=usage))
    assert (await run_job())["cost_usd"] == 0.0123


@pytest.mark.parametrize(
    ("api", "sent"),
    [
        ("chat", {"max_tokens": 2000, "temperature": 0.5}),
        ("responses", {"max_output_tokens": 2000}),
        ("anthropic", {"max_tokens": 2000, "temperature": 0.5}),
    ],
)
async def test_a_jobs_options_win_over_its_agents_and_those_over_the_vaults(
    api, sent, own_server, vault, run_job
):
    server = own_server(api)
    agent = {"name": "Helper", "remote": True, "modelOptions": {"maxOutputTokens": 500}}
    vault.configure(agents=[agent], modelOptions={"temperature": 0.5, "maxOutputTokens": 100})
    await run_job(agent="Helper", modelOptions={"maxOutputTokens": 2000})
    assert {key: server.requests[0].get(key) for key in sent} == sent


@pytest.mark.parametrize("api", APIS)
async def test_extra_headers_and_fields_take_secrets_from_variables(
    api, own_server, run_job, host, monkeypatch
):
    monkeypatch.setenv("TEAM", "s3cret-team")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-for-this-address")
    server = own_server(api, headers={"X-Team": "${TEAM}"}, body={"route": {"by": ["${TEAM}"]}})
    await consent_to_all(host)
    server.script(error(400, "Team s3cret-team may not use this model"))
    run = await run_job()
    [request] = server.requests
    assert (request.headers["x-team"], request["route"]) == ("s3cret-team", {"by": ["s3cret-team"]})
    assert "s3cret" not in str(run)
    assert "not-for" not in str(request.headers)


@pytest.mark.parametrize("api", APIS)
async def test_no_redirect_is_followed(api, own_server, model, run_job):
    own_server(api).script(Http(307, "", {"location": f"{model.url}/chat/completions"}))
    assert "baseUrl" in (await run_job())["advice"]
    assert not model.requests


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    ("finish", "cause"), [("length", "cut off"), ("content_filter", "broke off")]
)
async def test_an_answer_that_did_not_end_is_an_error(api, finish, cause, own_server, run_job):
    own_server(api).script(say("Half an ans", finish_reason=finish))
    assert cause in (await run_job())["error"]


@pytest.mark.parametrize("api", APIS)
async def test_a_stream_that_breaks_off_is_booked_and_asked_for_again(api, own_server, run_job):
    server = own_server(api)
    answer = server._answer

    def first_breaks(request):
        whole = answer(request)
        if len(server.requests) == 1:
            whole.body = whole.body[: whole.body.rindex("\n\n", 0, whole.body.index("second")) + 2]
        return whole

    server._answer = first_breaks
    server.otherwise = "A first half, then a second"
    run = await run_job()
    assert (run["answer"], len(server.requests)) == ("A first half, then a second", 2)
    assert "booked at an estimate" in run["remarks"][0]


@pytest.mark.parametrize("api", APIS)
async def test_a_goals_verdict_is_held_to_its_schema(api, own_server, vault, host):
    server = own_server(api)
    vault.configure(activeModel="claude-sonnet-4-5")
    vault.add_job(goal={"condition": "It is done."})
    server.script(call("list_notes"), "Done.", '{"achieved": true, "feedback": ""}')
    await host.run_job("brief")
    assert '"type": "json_schema"' in json.dumps(server.requests[-1])
    assert (await host.jobs.get("brief"))["state"] == "completed"
