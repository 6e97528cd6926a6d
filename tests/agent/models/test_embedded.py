"""The real child process throughout. Its lifetime is tested around a scripted mistralrs."""

import asyncio
import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from vault_runner.agent.models.embedded import Embedded
from vault_runner.agent.models.embedded_files import download, download_size
from vault_runner.errors import Refused

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SCRIPTED_MISTRALRS = """
import ctypes, json, os, pathlib, sys, time
from types import SimpleNamespace as Fields

ChatCompletionRequest = Fields
Which = Fields(Plain=Fields)

class Runner:
    def __init__(self, which, **options):
        self.folder = pathlib.Path(which.model_id)
        print("loading")
        if (self.folder / "slow").exists():
            self.report_busy()
            ctypes.PyDLL(None).sleep(600)  # holds the GIL, as the real load does

    def report_busy(self):
        (self.folder / "busy").mkdir()
        (self.folder / "busy" / str(os.getpid())).touch()

    def send_chat_completion_request(self, request):
        order = request.messages[-1]["content"]
        if order == "hang":
            self.report_busy()
            time.sleep(600)
        if order.startswith("die: "):
            print(order, file=sys.stderr, flush=True)
            os._exit(3)
        answer = json.dumps({"pid": os.getpid(), "heard": order, "env": dict(os.environ),
                             "penalty": request.frequency_penalty})
        choice = Fields(message=Fields(content=answer), finish_reason="stop")
        if order == "loop" and not request.frequency_penalty:
            choice = Fields(message=Fields(content="and again " * 99), finish_reason="length")
        usage = Fields(prompt_tokens=1, completion_tokens=1, total_tokens=2)
        return Fields(id="1", created=0, choices=[choice], usage=usage)
"""
PARENT = """
import asyncio, sys
from vault_runner.agent.models.embedded import Embedded
asyncio.run(Embedded().complete(sys.argv[1], [{"role": "user", "content": "hang"}]))
"""


@pytest.fixture
async def embedded():
    embedded = Embedded()
    yield embedded
    await embedded.close()


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "my model"
    folder.mkdir()
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (folder / name).write_text("{}")
    return folder


@pytest.fixture
def scripted(folder, tmp_path, monkeypatch):
    """A model folder, with the scripted library on the child's path."""
    (tmp_path / "mistralrs.py").write_text(SCRIPTED_MISTRALRS)
    (tmp_path / "huggingface_hub.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    return folder


@pytest.fixture
def local_extra():
    for name in ("huggingface_hub", "mistralrs"):
        pytest.importorskip(name, reason='the "local" extra is not installed')


@pytest.fixture
def hub(local_extra, tmp_path, monkeypatch):
    """An empty cache, and a hub that answers every request with `hub.status`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(server.status)
            if server.status == 404:
                self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        yield server
        server.shutdown()


def user(text):
    return [{"role": "user", "content": text}]


async def ask(embedded, folder, text="hello"):
    reply = await embedded.complete(str(folder), user(text))
    return json.loads(reply["choices"][0]["message"]["content"])


async def until(condition):
    async with asyncio.timeout(30):
        while not (result := condition()):
            await asyncio.sleep(0.01)
    return result


async def busy_pid(folder):
    return int((await until(lambda: list(folder.glob("busy/*"))))[0].name)


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_a_real_model_answers_offline_once_cached(local_extra, embedded, monkeypatch):
    steps = [(0, 0)]
    try:
        size = download_size(SMALL_MODEL)
        download(SMALL_MODEL, lambda done, total: steps.append((done, total)))
    except Refused as why:
        pytest.skip(str(why))
    assert steps[-1] == (size, size)
    assert download_size(SMALL_MODEL) == 0
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")

    with pytest.raises(Refused, match="context length"):
        await embedded.complete(SMALL_MODEL, user("word " * 9000))

    reply = await embedded.complete(SMALL_MODEL, user("What is the capital of France?"))
    assert "Paris" in reply["choices"][0]["message"]["content"]
    assert reply["choices"][0]["finish_reason"] == "stop"

    reply = await embedded.complete(SMALL_MODEL, user("Tell a long story."), max_tokens=4)
    assert reply["choices"][0]["finish_reason"] == "length"
    assert reply["usage"]["completion_tokens"] == 4


async def test_calls_made_together_share_one_child_and_get_their_own_answers(embedded, scripted):
    texts = ["one", "zwei\n二 🍵", "x" * 500_000]
    answers = await asyncio.gather(*(ask(embedded, scripted, text) for text in texts))
    assert [answer["heard"] for answer in answers] == texts
    assert len({answer["pid"] for answer in answers}) == 1


async def test_only_an_answer_that_loops_is_made_again_with_a_penalty(embedded, scripted):
    assert (await ask(embedded, scripted))["penalty"] is None
    assert (await ask(embedded, scripted, "loop"))["penalty"] > 0


async def test_the_child_gets_no_keys_and_prints_nothing(embedded, scripted, monkeypatch, capfd):
    for name in ("OPENAI_API_KEY", "WORK", "HF_TOKEN", "VAULT_RUNNER_TOKEN"):
        monkeypatch.setenv(name, "secret")
    assert "secret" not in (await ask(embedded, scripted))["env"].values()
    assert capfd.readouterr() == ("", "")


async def test_an_idle_child_exits_and_the_next_call_starts_another(scripted):
    embedded = Embedded(idle_seconds=0)
    first = (await ask(embedded, scripted))["pid"]
    await until(lambda: gone(first))
    assert (await ask(embedded, scripted))["pid"] != first
    await embedded.close()


async def test_another_model_replaces_the_child(embedded, scripted):
    first = (await ask(embedded, scripted))["pid"]
    second = (await ask(embedded, scripted.rename(scripted.with_name("other"))))["pid"]
    assert second != first
    await until(lambda: gone(first))


async def test_cancelling_kills_the_child_and_the_waiting_call_is_served(embedded, scripted):
    call = asyncio.create_task(ask(embedded, scripted, "hang"))
    waiting = asyncio.create_task(ask(embedded, scripted, "next"))
    pid = await busy_pid(scripted)
    call.cancel()
    assert (await waiting)["heard"] == "next"
    assert call.cancelled()
    await until(lambda: gone(pid))


async def test_closing_kills_the_child_and_refuses_every_call(embedded, scripted):
    calls = [asyncio.create_task(ask(embedded, scripted, "hang")) for _ in range(2)]
    pid = await busy_pid(scripted)
    await embedded.close()
    for call in calls:
        with pytest.raises(Refused, match="was stopped"):
            await call
    await until(lambda: gone(pid))


@pytest.mark.parametrize("stage", ["generating", "loading"])
async def test_the_child_dies_with_a_killed_parent(scripted, stage):
    if stage == "loading":
        if sys.platform != "linux":
            pytest.skip("elsewhere the child ends as soon as the load does")
        (scripted / "slow").touch()
    parent = await asyncio.create_subprocess_exec(sys.executable, "-c", PARENT, str(scripted))
    try:
        pid = await busy_pid(scripted)
    finally:
        parent.kill()
        await parent.wait()
    await until(lambda: gone(pid))


@pytest.mark.parametrize(
    ("last_words", "why"),
    [("no such op", "status 3 .*no such op"), ("memory allocation failed", "out of memory")],
)
async def test_a_child_that_dies_is_explained_and_replaced(embedded, scripted, last_words, why):
    with pytest.raises(Refused, match=why):
        await ask(embedded, scripted, f"die: {last_words}")
    assert (await ask(embedded, scripted))["heard"] == "hello"


async def test_a_wrong_folder_is_refused(embedded, scripted):
    with pytest.raises(Refused, match="was not found"):
        await ask(embedded, scripted / "missing")
    (scripted / "model.safetensors").unlink()
    with pytest.raises(Refused, match="holds no model"):
        await ask(embedded, scripted)


async def test_damaged_model_files_are_refused(local_extra, embedded, folder):
    with pytest.raises(Refused, match="could not be loaded"):
        await ask(embedded, folder)


@pytest.mark.parametrize(("status", "why"), [(404, "not found"), (403, "could not be downloaded")])
async def test_a_model_that_the_hub_withholds_is_refused(embedded, hub, status, why):
    hub.status = status
    with pytest.raises(Refused, match=why):
        await embedded.complete("nobody/nothing", user("hello"))


def test_a_folder_needs_no_download(local_extra, folder):
    assert download_size(str(folder)) == 0
    assert download(str(folder)) == folder.resolve()


def test_without_the_extra_the_way_to_install_it_is_given(monkeypatch):
    monkeypatch.setitem(sys.modules, "mistralrs", None)
    with pytest.raises(Refused, match=r"pip install .*\[local\]"):
        download_size(SMALL_MODEL)
