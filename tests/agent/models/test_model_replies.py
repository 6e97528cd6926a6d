"""What providers really answer, through the real SDK, and what reaches the note."""

import socket

import pytest

from tests.support.model import Drip, Http, call, calls, completion, error, say, tool_call
from vault_runner.runs.finish.run_note_text import NO_CHANGE


@pytest.fixture
def run(vault, model, host):
    async def run(*steps, **job):
        vault.write("a.md", "alpha")
        vault.add_job(**job)
        model.script(*steps)
        await host.run_job("brief")
        [note] = vault.run_notes()
        note.content = note.content.removesuffix(f"\n\n{NO_CHANGE}")
        return note

    return run


async def test_an_answer_with_its_own_properties_is_body_text(run):
    note = await run("---\nstatus: error\njob: Other\n---\nHello")
    assert (note["status"], note["job"]) == ("ok", "Brief")
    assert note.content == "---\nstatus: error\njob: Other\n---\nHello"


@pytest.mark.parametrize(
    ("message", "answer"),
    [
        ({"content": "<think>hm</think>Answer"}, "Answer"),
        ({"content": "musing</think>\nAnswer"}, "Answer"),
        ({"content": "<think>an open ```\nfence</think>Answer"}, "Answer"),
        ({"content": "Answer", "reasoning_content": "hm"}, "Answer"),
        (
            {
                "content": [
                    {"type": "thinking", "thinking": "hm"},
                    {"type": "text", "text": "Answer"},
                ]
            },
            "Answer",
        ),
        ({"content": "Use `<think>` and `</think>`."}, "Use `<think>` and `</think>`."),
        ({"content": "<think>hm</think>```\n<think>x</think>\n```"}, "```\n<think>x</think>\n```"),
        ({"content": "Half a pair: \ud83d"}, "Half a pair: ?"),
    ],
)
async def test_only_the_answer_reaches_the_note(run, message, answer):
    assert (await run(completion(message))).content == answer


async def test_an_empty_answer_gets_one_nudge_and_then_is_an_error(run, model):
    note = await run("", "<think>only this")
    assert "empty answer" in note.content
    assert len(model.requests) == 2


async def test_an_answer_after_the_nudge_counts(run):
    assert (await run("", "Here.")).content == "Here."


async def test_an_empty_answer_after_edits_lists_them(run):
    note = await run(call("create_note", path="n.md", content="x"), "")
    assert note["status"] == "ok"
    assert "Created [[n]]" in note.content


async def test_a_cut_off_answer_is_an_error_that_keeps_the_text(run):
    note = await run(say("The first half", finish_reason="length"))
    assert note["status"] == "error"
    assert "cut off" in note.content
    assert "The first half" in note.content


@pytest.mark.parametrize(
    "bad",
    [
        calls(tool_call("create_note", '{"path": "n.md", "content": "hal'), finish_reason="length"),
        calls(tool_call("create_note", "{'path': 'n.md', 'content': 'x'}")),
        calls(tool_call("create_note", '["n.md"]')),
        calls(tool_call("list_notes", ""), finish_reason="length"),
        call("create_note", path="n.md"),
        call("shell", command="touch n.md"),
    ],
)
async def test_a_bad_call_is_not_run_and_the_model_may_try_again(run, bad, model, vault):
    again = call("create_note", path="again.md", content="x")
    assert (await run(bad, again, "Recovered."))["status"] == "ok"
    assert model.requests[1].results[0].startswith("Error")
    assert vault.read("n.md") is None


async def test_calls_with_missing_or_repeated_ids_each_run_once_in_order(run, model, vault):
    appends = [
        tool_call("append_note", {"path": "a.md", "content": n}, id)
        for n, id in zip("123", ("x", "x", None), strict=True)
    ]
    await run(calls(*appends), calls(appends[0]))
    messages = model.requests[2]["messages"]
    asked = [each["id"] for message in messages for each in message.get("tool_calls", [])]
    assert [m["tool_call_id"] for m in messages if m["role"] == "tool"] == asked
    assert len(set(asked)) == 4
    assert vault.read("a.md").split() == ["alpha", "1", "2", "3", "1"]


async def test_extra_fields_on_a_call_go_back_unchanged(run, model):
    signed = tool_call("read_note", {"path": "a.md"}) | {
        "extra_content": {"google": {"thought_signature": "c2ln"}}
    }
    await run(calls(signed))
    assert model.requests[1]["messages"][2] == {"role": "assistant", "tool_calls": [signed]}


async def test_calls_without_end_stop_at_the_turn_limit(run, model):
    model.otherwise = call("read_note", path="a.md")
    assert "agentMaxTurns" in (await run()).content
    assert len(model.requests) == 12


@pytest.mark.parametrize(
    "reply",
    [
        Http(200, "<html>Sign in</html>"),
        {"choices": []},
        {"choices": None},
        Http(200, []),
        {"error": {"message": "Nope"}},
        Http(302, "", {"location": "/elsewhere"}),
    ],
)
async def test_a_reply_that_is_no_completion_names_the_provider(run, model, reply):
    note = await run(reply)
    assert note["status"] == "error"
    assert f'provider "work" ({model.url})' in note.content


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (error(401, "Incorrect API key provided: hunter2-hunter2"), "keys set work"),
        (error(404, "No such model"), 'model name "some-model"'),
        (error(429, "You exceeded your quota", code="insufficient_quota"), "Add credit"),
    ],
)
async def test_a_lasting_refusal_is_not_retried_and_shows_no_key(run, host, model, reply, advice):
    await host.providers.set_key("work", "hunter2-hunter2\n")
    note = await run(reply)
    assert advice in note.content
    assert "Do the chore." in note.content
    assert "hunter2" not in note.content
    assert [request.headers["authorization"] for request in model.requests] == [
        "Bearer hunter2-hunter2"
    ]


async def test_a_passing_fault_gets_two_quick_retries(run, model):
    assert (await run(error(429), Http(502, "<html>"), "Through.")).content == "Through."


async def test_a_third_passing_fault_is_the_error(run, model):
    model.otherwise = error(500)
    assert (await run())["status"] == "error"
    assert len(model.requests) == 3


async def test_a_long_retry_after_is_not_waited_for_in_the_run(run, model):
    assert (await run(error(429, headers={"retry-after": "120"})))["status"] == "error"
    assert len(model.requests) == 1


async def test_a_refused_connection_never_pauses_the_job(run, vault):
    with socket.socket() as ours:  # bound and not listening
        ours.bind(("127.0.0.1", 0))
        vault.configure(
            providers={"work": {"baseUrl": f"http://127.0.0.1:{ours.getsockname()[1]}/v1"}}
        )
        note = await run(onFailure={"pauseAfter": 1})
    assert "Could not reach" in note.content
    assert vault.settings["scheduledJobs"][0].get("enabled", True)


@pytest.mark.parametrize("status", [400, 500])
async def test_an_overflow_drops_old_results_and_keeps_the_task(run, vault, model, status):
    vault.write("long.md", "alpha " * 100)
    full, read = (
        error(status, "the input length exceeds the context length"),
        call("read_note", path="long.md"),
    )
    assert (await run(read, read, full, "Fits.")).content.startswith("Fits.\n")
    older, newer = model.requests[-1].results
    assert "dropped" in older
    assert "alpha" in newer
    assert "Do the chore." in model.requests[-1].text


async def test_an_overflow_with_nothing_to_drop_names_the_cause(run, model):
    assert "context window" in (await run(error(400, code="context_length_exceeded"))).content
    assert len(model.requests) == 1


async def test_a_dripping_reply_is_ended_by_the_time_limit(run):
    assert (
        "limits.maxDurationSeconds"
        in (await run(Drip(), limits={"maxDurationSeconds": 0.3})).content
    )


async def test_with_no_usage_the_figures_are_left_out_and_the_cap_still_holds(run, model):
    model.otherwise = calls(tool_call("read_note", {"path": "a.md"}), usage=None)
    note = await run(limits={"maxTokens": 1000}, tools=["read_note"])
    assert "limits.maxTokens" in note.content
    assert not {"tokens_in", "tokens_out", "cost_usd"} & note.keys()
    assert 1 <= len(model.requests) <= 2
