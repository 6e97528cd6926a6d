"""Limits and faults that hosted providers are reported to answer with."""

import pytest

from tests.support.model import Http, call, error, say
from vault_runner.agent.conversation import Conversation
from vault_runner.agent.faults import RunFailed
from vault_runner.agent.models.providers import ModelRef, endpoint_from
from vault_runner.agent.models.request import ModelRequest
from vault_runner.settings.agents import Provider
from vault_runner.tools.base import OfferedTool

READ = call("read_note", path="a.md")
WRITE = call("create_note", path="half.md", content="Half of the chore")
RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "25s"}
GEMINIS_429 = Http(429, [{"error": {"code": 429, "message": "Quota", "details": [RETRY_INFO]}}])


@pytest.mark.parametrize("limit", [error(429, headers={"retry-after": "25"}), GEMINIS_429])
async def test_a_rate_limit_in_mid_run_is_waited_out_and_the_same_turn_is_sent(
    limit, model, run_job, waits
):
    model.script(READ, READ, limit, "Done.")
    assert ((await run_job())["cost_usd"], waits) == (0.006, [25])
    assert model.requests[3] == model.requests[2]


async def test_a_wait_past_the_time_limit_is_not_begun(model, run_job, waits):
    model.script(READ, error(429, headers={"retry-after": "25"}))
    run = await run_job(limits={"maxDurationSeconds": 24})
    assert (run["status"], waits) == ("error", [])


SPOILT_TURNS = [
    say(None, finish_reason="function_call_filter: MALFORMED_FUNCTION_CALL"),
    say("Some text", finish_reason="a reason of next year"),
    error(400, "Failed to call a function.", code="tool_use_failed"),
    error(500, "The model produced output that does not match the expected peg-native format"),
]


@pytest.mark.parametrize("spoilt", SPOILT_TURNS)
async def test_a_spoilt_turn_is_tried_again(spoilt, preset, run_job):
    preset("groq").script(READ, spoilt, "Done.")
    assert (await run_job())["answer"] == "Done."


@pytest.mark.parametrize("spoilt", SPOILT_TURNS)
async def test_turns_that_stay_spoilt_fail_with_nothing_landed(spoilt, model, vault, run_job):
    model.script(WRITE)
    model.otherwise = spoilt
    run = await run_job(changes="apply")
    assert (run["status"], vault.read("half.md"), len(model.requests)) == ("error", None, 4)
    assert "Reword the task" in run["advice"]


SPENT = [
    (error(413, "Request too large on tokens per minute", code="rate_limit_exceeded"), "plan's"),
    (error(400, "You have reached your specified API usage limits."), "raise your limit"),
]


@pytest.mark.parametrize(("refusal", "advice"), SPENT)
async def test_a_limit_of_the_account_is_named(refusal, advice, model, run_job):
    model.otherwise = refusal
    assert advice in (await run_job())["advice"]
    assert len(model.requests) == 1


@pytest.mark.parametrize("refusal", [refusal for refusal, _ in SPENT])
async def test_a_limit_of_the_account_hands_over_to_a_fallback(refusal, preset, run_job):
    preset("groq").otherwise = refusal
    preset("anthropic")
    assert (await run_job())["status"] == "ok"


async def test_more_tools_than_openai_takes_are_refused_before_the_call(preset, host):
    preset("openai")
    ref = ModelRef(endpoint_from("openai", Provider()), "gpt-5.5")
    tools = [OfferedTool(f"tool_{number}", "", {"type": "object"}) for number in range(129)]
    await host.runtime.services.models.prepare(ref, ModelRequest(Conversation("", ""), tools[:128]))
    with pytest.raises(RunFailed, match=r"129 tools.*128 at most.*`tools`"):
        await host.runtime.services.models.prepare(ref, ModelRequest(Conversation("", ""), tools))


async def test_an_output_limit_past_the_models_own_is_lowered(model, run_job):
    model.script(error(400, "max_tokens: 8192 > 4096, which is the maximum for this model"))
    assert (await run_job())["status"] == "ok"
    assert [request["max_tokens"] for request in model.requests] == [8192, 4096]
