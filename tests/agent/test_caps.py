"""A cap is passed only by the error of an estimate."""

import asyncio
import json
import random
import time

import pytest

from tests.support.model import Drip, Hold, Http, call, calls, say, tool_call
from vault_runner.agent.faults import RunFailed
from vault_runner.agent.limits import Cap
from vault_runner.agent.time_limit import time_limit

SENTENCES = [
    "The plumber comes on Tuesday, and someone has to be at home to let him in. ",
    "| 2026-10-12 | 14:30 | 1,249.00 | INV-00417 |\n",
    "- [ ] Call [[Garage]] about the tyres 📅 2026-11-02 #errand\n",
    "Встреча перенесена на четверг, потому что зал занят. ",
    "会议改到星期四,因为会议室被占用了。",
]


def billed(request, bytes_per_token):
    """A provider's count, which owes nothing to our estimate."""
    sent = json.dumps([request["messages"], request.get("tools")], ensure_ascii=False)
    return round(len(sent.encode()) / bytes_per_token)


@pytest.mark.parametrize("count", [50, 500])
async def test_a_flood_of_reads_in_one_turn_stays_within_the_caps(count, vault, model, run_job):
    for number in range(count):
        vault.write(f"{number}.md", SENTENCES[0] * 200)
    reads = [tool_call("read_note", {"path": f"{n}.md"}, f"c{n}") for n in range(count)]
    model.script(calls(*reads))
    run = await run_job(limits={"maxCostUsd": 0.05, "maxTokens": 10_000})
    assert (len(model.requests), run["cost_usd"]) == (1, 0.002)
    assert "limits.maxTokens" in run["advice"]


async def test_one_turns_results_are_bounded_and_each_call_is_answered(vault, model, run_job):
    for number in range(50):
        vault.write(f"{number}.md", SENTENCES[0] * 200)
    model.script(calls(*(tool_call("read_note", {"path": f"{n}.md"}, f"c{n}") for n in range(50))))
    await run_job()
    results = model.requests[1].results
    assert (len(results), "Ask again" in results[-1]) == (50, True)
    assert sum(map(len, results)) < 130_000  # of 750,000


async def test_the_same_call_twice_in_a_turn_runs_once(vault, model, run_job):
    append = {"path": "a.md", "content": "beta"}
    model.script(calls(*(tool_call("append_note", append, id) for id in ("one", "two"))))
    await run_job(changes="apply")
    assert vault.read("a.md").split() == ["alpha", "beta"]


async def test_the_output_limit_shrinks_to_what_is_left(model, run_job):
    model.script(say("Half", finish_reason="length"))
    run = await run_job(limits={"maxCostUsd": 0.01}, tools=[])
    assert 900 < model.requests[0]["max_tokens"] < 1000
    assert "limits.maxCostUsd" in run["advice"]


async def test_the_model_is_told_when_its_turns_run_out(model, run_job):
    model.otherwise = call("list_notes")
    await run_job(limits={"maxTurns": 4})
    said = [request["messages"][-1]["content"] for request in model.requests]
    assert ["turns left" in text for text in said] == [False, False, True, False]
    assert "last turn" in said[3]


async def test_a_call_that_outlasts_the_time_limit_is_booked_at_its_estimate(vault, model, host):
    vault.add_job(tools=[])
    await host.run_job("brief")  # so that loading the libraries takes none of the time below
    vault.add_job("Slow", tools=[], limits={"maxDurationSeconds": 2})
    model.script(late := Hold())
    run = await host.run_job("slow")
    late.release()
    assert "booked at an estimate" in run["remarks"][0]
    assert (await host.costs.get(1))["days"][0]["cost_usd"] > 0.02


class Endless(Drip):
    piece = b" " * 1_000_000


@pytest.mark.parametrize("reply", [Endless(), Http(200, say("word " * 1_000_000))])
async def test_a_reply_past_the_stated_size_is_refused(reply, model, run_job):
    model.script(reply)
    assert "limit of 4 MB" in (await run_job())["error"]


async def test_a_stream_that_ignores_the_output_limit_is_broken_off(own_server, run_job):
    own_server("chat").script("word " * 10_000)
    run = await run_job(modelOptions={"maxOutputTokens": 100})
    assert "limit of 100 tokens" in run["error"]


async def test_a_time_limit_that_passes_while_the_process_is_frozen_is_a_passing_fault():
    async def frozen():
        async with time_limit(Cap(0.5, "the limit")):
            time.sleep(1.5)
            await asyncio.sleep(60)

    with pytest.raises(RunFailed, match="asleep") as failure:
        await frozen()
    assert failure.value.fault == "passing"


async def test_no_random_conversation_passes_a_cap_by_a_quarter(vault, model, host):
    chance = random.Random(13)
    for number in range(20):
        kinds = chance.sample(SENTENCES, chance.randint(1, 3))
        vault.write(f"{number}.md", "".join(chance.choices(kinds, k=chance.choice([3, 40, 400]))))
    capped = 0
    for number in range(40):
        # Real tokenizers take from 3 to 4.5 bytes for a token of such requests.
        bytes_per_token, bill = chance.uniform(3, 4.5), []

        def answer(request, bytes_per_token=bytes_per_token, bill=bill):
            wanted = chance.choice([30, 300, 3000, 30_000])
            used = billed(request, bytes_per_token), min(wanted, request["max_tokens"])
            bill.append(used)
            paths = chance.choices(range(20), k=chance.choice([1, 2, 5, 60]))
            reads = (tool_call("read_note", {"path": f"{n}.md"}, "") for n in paths)
            usage = {"prompt_tokens": used[0], "completion_tokens": used[1]}
            return calls(*reads, usage=usage)

        model.otherwise = answer
        limits = {"maxTokens": chance.randint(2000, 90_000), "maxCostUsd": chance.uniform(0, 0.2)}
        vault.configure(scheduledJobs=[], budget={"dailyUsd": 100, "monthlyUsd": 100})
        vault.add_job(f"Job {number}", limits=limits)
        run = await host.run_job(f"job-{number}")
        assert sum(map(sum, bill)) <= 1.25 * limits["maxTokens"]
        assert sum(read + 10 * written for read, written in bill) / 1e6 <= (
            1.25 * limits["maxCostUsd"]
        )
        capped += len(bill) > 1 and "turns" not in run["error"]
    assert capped >= 20
