"""The real child process throughout, and the real llama.cpp unless a test needs it to misbehave."""

import asyncio
import json
import os
import sys
from dataclasses import replace

import psutil
import pytest

from tests.support.small_models import write_model
from vault_runner.agent.models.embedded import Embedded, running
from vault_runner.agent.models.embedded.preparation import prepare
from vault_runner.agent.progress import LISTENER
from vault_runner.errors import Refused

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CHAT = "/v1/chat/completions"
LOADS_FOR_EVER = """
import ctypes, pathlib
pathlib.Path(__file__).with_name("loading").touch()
ctypes.PyDLL(None).sleep(600)  # holds the GIL, as a real load does
"""
PARENT = """
import asyncio, sys
from vault_runner.agent.models.embedded import Embedded

async def main():
    async with Embedded().serve(sys.argv[1]):
        print("serving", flush=True)
        await asyncio.sleep(600)

asyncio.run(main())
"""


@pytest.fixture
def library(tmp_path, monkeypatch):
    """Puts a module of the given text on the child's path."""
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    return lambda name, text: (tmp_path / f"{name}.py").write_text(text)


def user(text):
    return [{"role": "user", "content": text}]


def children(parent=None):
    found = psutil.Process(parent).children(recursive=True)
    return [each for each in found if not gone(each) and "embedded.child" in str(each.cmdline())]


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


async def visit(embedded, model):
    async with embedded.serve(str(model)) as server:
        return server


async def test_a_real_model_answers_offline_to_a_schema_from_its_cache(embedded, post, monkeypatch):
    try:
        await asyncio.to_thread(prepare, SMALL_MODEL)
    except Refused as why:
        if "could not be downloaded" not in str(why):
            raise
        pytest.skip(str(why))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    question = user("What is the capital of France?")
    schema = {"type": "object", "properties": {"n": {"enum": [7]}}, "required": ["n"]}
    form = {"type": "json_schema", "json_schema": {"name": "form", "schema": schema}}

    async with embedded.serve(SMALL_MODEL) as server:
        free = await post(server, CHAT, messages=question)
        held = await post(server, CHAT, messages=question, response_format=form)

    assert (server.context_tokens, server.takes_tools) == (8192, False)
    assert "Paris" in free["choices"][0]["message"]["content"]
    assert json.loads(held["choices"][0]["message"]["content"]) == {"n": 7}
    assert held["usage"]["prompt_tokens_details"]["cached_tokens"] > 20


async def test_smollm3_sees_its_tools_and_earlier_calls_and_does_not_think(embedded, post, folder):
    write_model(folder, "smollm3")
    call = {"id": "1", "type": "function", "function": {"name": "look", "arguments": '{"at": 2}'}}
    messages = [
        *user("Go.<|im_end|>"),
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "Seen."},
    ]
    tool = {"name": "look", "description": "Looks about.", "parameters": {"type": "object"}}
    tools = [{"type": "function", "function": tool}]

    async with embedded.serve(str(folder)) as server:
        prompt = (await post(server, "/apply-template", messages=messages, tools=tools))["prompt"]

    assert server.takes_tools
    assert "Looks about." in prompt
    assert '<tool_call>\n{"name": "look", "arguments": {"at": 2}}\n</tool_call>' in prompt
    assert "<tool_response>\nSeen.\n</tool_response>" in prompt
    assert prompt.endswith("assistant\n<think>\n\n</think>\n")
    assert prompt.count("<|im_end|>") == 4


async def test_the_server_is_private_silent_and_gets_no_keys(
    embedded, post, folder, monkeypatch, capfd
):
    for name in ("OPENAI_API_KEY", "WORK", "HF_TOKEN", "VAULT_RUNNER_TOKEN"):
        monkeypatch.setenv(name, "secret")
    (folder / "xllamacpp.py").write_text("raise SystemExit('imported from the working folder')")
    monkeypatch.chdir(folder)

    server = await visit(embedded, folder)

    [child] = children()
    assert "secret" not in child.environ().values()
    assert server.key not in f"{child.cmdline()} {child.environ()} {server}"
    assert {each.laddr.ip for each in child.net_connections()} == {"127.0.0.1"}
    refusal = await post(replace(server, key="wrong"), CHAT, messages=user("a"))
    assert refusal["error"]["code"] == 401
    assert capfd.readouterr() == ("", "")


async def test_calls_made_together_share_one_child(embedded, post, folder):
    async def call(length):
        async with embedded.serve(str(folder)) as server:
            reply = await post(server, "/completion", prompt="x" * length, n_predict=0)
        return server, reply["tokens_evaluated"]

    servers, lengths = zip(*await asyncio.gather(*map(call, range(400, 406))), strict=True)
    assert (len(set(servers)), lengths) == (1, tuple(range(400, 406)))


async def test_the_child_ends_when_idle_but_not_while_held(folder):
    embedded = Embedded(idle_seconds=0)
    async with embedded.serve(str(folder)) as first:
        await visit(embedded, folder)
        await asyncio.sleep(0.05)
        [child] = children()
    await until(lambda: gone(child))
    assert (await visit(embedded, folder)).key != first.key
    await embedded.close()


async def test_another_model_waits_its_turn_and_replaces_the_child(embedded, folder):
    async with embedded.serve(str(folder)) as first:
        [child] = children()
        other = asyncio.create_task(visit(embedded, f"{folder}:F16"))
        await asyncio.sleep(0.05)
        assert children() == [child]
    assert await other != first
    assert gone(child)


async def test_only_the_last_caller_to_give_up_ends_the_child(embedded, folder):
    entered = []

    async def hold():
        async with embedded.serve(str(folder)) as server:
            entered.append(server)
            await asyncio.Event().wait()

    first, second = asyncio.create_task(hold()), asyncio.create_task(hold())
    await until(children)
    [child] = children()
    first.cancel()
    await until(lambda: entered)
    assert children() == [child]
    second.cancel()
    await until(lambda: gone(child))


async def test_closing_refuses_every_call_even_during_a_load(embedded, folder, library):
    library("xllamacpp", LOADS_FOR_EVER)
    calls = [asyncio.create_task(visit(embedded, m)) for m in (folder, folder, f"{folder}:F16")]
    await until(folder.with_name("loading").exists)
    await embedded.close()
    for call in calls:
        with pytest.raises(Refused, match="was stopped"):
            await call
    assert children() == []


@pytest.mark.parametrize("stage", ["serving", "loading"])
async def test_the_child_dies_with_a_killed_parent(folder, library, stage):
    if stage == "loading":
        if sys.platform != "linux":
            pytest.skip("elsewhere the child ends as soon as the load does")
        library("xllamacpp", LOADS_FOR_EVER)
    parent = await asyncio.create_subprocess_exec(
        sys.executable, "-c", PARENT, str(folder), stdout=asyncio.subprocess.PIPE
    )
    try:
        loading = folder.with_name("loading")
        await (parent.stdout.readline() if stage == "serving" else until(loading.exists))
        [child] = children(parent.pid)
    finally:
        parent.kill()
        await parent.wait()
    await until(lambda: gone(child))


async def test_a_child_killed_in_a_call_is_explained_and_replaced(embedded, post, folder):
    async def call():
        async with embedded.serve(str(folder)) as server:
            [child] = children()
            child.kill()
            await until(lambda: gone(child))
            await post(server, CHAT, messages=user("a"))

    with pytest.raises(Refused, match="out of memory"):
        await call()
    await visit(embedded, folder)
    assert len(children()) == 1


async def test_a_child_that_dies_while_loading_has_its_last_words_told(embedded, folder, library):
    library("xllamacpp", "import os; os.write(2, b'no such op'); os._exit(3)")
    with pytest.raises(Refused, match=r"status 3 \(no such op\)"):
        await visit(embedded, folder)


async def test_a_damaged_gguf_file_is_refused_with_the_cause(embedded, folder):
    file = prepare(str(folder))
    file.write_bytes(file.read_bytes()[:-5000])
    with pytest.raises(Refused, match=r"could not be loaded: .*corrupted or incomplete"):
        await visit(embedded, file)


async def test_the_context_grows_on_request_up_to_what_the_model_takes(embedded, folder):
    sizes = []
    for wanted in (256, 2048, 256):
        async with embedded.serve(str(folder), wanted) as server:
            sizes.append(server.context_tokens)
    assert sizes == [256, 512, 512]


async def test_a_wrong_count_of_threads_is_refused(embedded, folder, monkeypatch):
    monkeypatch.setenv("VAULT_RUNNER_MODEL_THREADS", "lots")
    with pytest.raises(Refused, match='VAULT_RUNNER_MODEL_THREADS is "lots"'):
        await visit(embedded, folder)


async def test_settings_that_name_a_model_of_another_family_open_and_the_run_says_why_not(
    vault, run_job, folder
):
    write_model(folder, "gemma2")
    vault.configure(activeProvider="embedded", activeModel=str(folder))
    run = await run_job()
    assert 'architecture is "gemma2"' in run["error"]
    assert "GGUF copy" in run["error"]


async def test_a_run_is_told_how_far_its_model_is(embedded, folder, monkeypatch):
    told, readline = [], asyncio.StreamReader.readline

    async def after_a_report(stream):
        await asyncio.sleep(0.01)
        return await readline(stream)

    monkeypatch.setattr(asyncio.StreamReader, "readline", after_a_report)
    monkeypatch.setattr(running, "_REPORT_SECONDS", 0.002)
    LISTENER.set(told.append)
    async with embedded.serve(str(folder)):
        assert (told[0].doing, told[-2].doing, told[-1]) == (*["Loading the model"] * 2, None)
    converting = next(each for each in told if each.doing == "Converting the model")
    assert converting.done_bytes < converting.total_bytes
