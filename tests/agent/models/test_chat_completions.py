"""Chat Completions as the servers that imitate it speak it, and what speaking it loads."""

import json
import os
from collections import Counter

import pytest

from tests.support.model import call, say
from tests.support.processes import start
from tests.support.providers import stream
from vault_runner.agent.conversation import Tokens
from vault_runner.agent.models import chat_completions
from vault_runner.agent.models.chat_reply import ChatReply
from vault_runner.agent.models.sent_schema import sent_parameters


def event(finish_reason=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish_reason}]}


def piece(arguments, name=None, **rest):
    return event(tool_calls=[{"function": {"name": name, "arguments": arguments}, **rest}])


def read(*events):
    reply = ChatReply()
    for each in events:
        reply.add_event(each)
    return reply


A, B = '{"n": 1}', '{"n": 2}'
TWO_CALLS = {
    "interleaved": [
        piece(A[:3], "a", index=0, id="x"),
        piece(B[:3], "b", index=1, id="y"),
        piece(A[3:], index=0),
        piece(B[3:], index=1),
    ],
    "one index": [piece(A, "a", index=0, id="x"), piece(B, "b", index=0, id="y")],
    "no index and no id": [piece(A, "a"), piece(B[:3], "b"), piece(B[3:])],
    "the name each time": [piece(A[:3], "a", id="x"), piece(A[3:], "a", id="x"), piece(B, "b")],
    "arguments as objects": [piece({"n": 1}, "a", index=0), piece({"n": 2}, "b", index=1)],
}


@pytest.mark.parametrize("way", TWO_CALLS)
def test_two_calls_in_a_stream_are_told_apart(way):
    calls = read(*TWO_CALLS[way]).calls
    assert [(each.name, each.arguments) for each in calls] == [("a", A), ("b", B)]


def test_a_block_of_reasoning_goes_back_whole_with_its_signature():
    block = {"type": "reasoning.text", "index": 0}
    reply = read(
        event(reasoning="I sh", reasoning_details=[block | {"text": "I sh"}]),
        event(reasoning="ould", reasoning_details=[block | {"text": "ould", "signature": "s"}]),
    )
    assert reply.fields_to_send_back == {
        "reasoning": "I should",
        "reasoning_details": [block | {"text": "I should", "signature": "s"}],
    }


@pytest.mark.parametrize(
    ("more", "tokens"),
    [
        ({"total_tokens": 150}, Tokens(100, 50)),
        ({"prompt_tokens_details": {"cached_tokens": 60}}, Tokens(100, 10, 60)),
        ({"prompt_tokens_details": None, "prompt_cache_hit_tokens": 600}, Tokens(100, 10, 100)),
        ({"prompt_tokens": "many"}, None),
        ({"prompt_tokens": float("nan")}, None),
    ],
)
def test_the_last_usage_counts_if_it_can_be_true(more, tokens):
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    assert read({"usage": usage}, {"usage": usage | more}, {"usage": None}).tokens == tokens


def test_with_a_key_of_ones_own_the_fee_and_the_vendors_charge_are_added():
    usage = {"cost": 0.25, "cost_details": {"upstream_inference_cost": 5}}
    assert read({"usage": usage}).dollars == 0.25
    assert read({"usage": usage | {"is_byok": True}}).dollars == 5.25


@pytest.mark.parametrize(
    ("events", "cause"),
    [
        ([event(refusal="I will not."), event("stop")], "broke off the answer (refusal)"),
        ([event(content=7), event("stop")], "no answer that can be read"),
        ([event(content="word " * 2000)], "past its limit of 100 tokens"),
    ],
)
async def test_a_stream_that_holds_no_answer_is_a_clear_error(events, cause, model, run_job):
    model.otherwise = stream(events)
    assert cause in (await run_job(modelOptions={"maxOutputTokens": 100}))["error"]


def test_a_tools_schema_loses_what_is_refused_and_keeps_fields_of_those_names():
    fields = {
        "title": {"type": "string", "title": "Title"},
        "more": {"anyOf": [{"type": "object"}]},
    }
    assert sent_parameters({"$schema": "x", "type": "object", "properties": fields}) == {
        "type": "object",
        "properties": {
            "title": {"type": "string"},
            "more": {"anyOf": [{"type": "object", "properties": {}}]},
        },
    }


async def test_a_tools_definition_is_built_once_for_all_turns_and_runs(
    model, host, run_job, monkeypatch
):
    built, build = Counter(), chat_completions._definition
    monkeypatch.setattr(
        chat_completions, "_definition", lambda tool: built.update([tool.name]) or build(tool)
    )
    model.script(call("read_note", path="a.md"), say("Done."))
    await run_job()
    await host.run_job("brief")
    assert len(model.requests) == 3
    assert built == Counter(model.requests[0].tools)


def test_a_run_on_a_local_server_loads_openai_and_no_other_model_library(vault, tmp_path):
    vault.add_job()
    with (tmp_path / "imports").open("w+") as imports:
        environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        said, _ = start(
            vault, "run", "brief", "--json", env=environment, stderr=imports
        ).communicate()
        imports.seek(0)
        loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in imports}
    assert json.loads(said)["status"] == "ok"
    assert loaded & {"openai", "pydantic_ai", "anthropic", "genai_prices", "tiktoken"} == {"openai"}
