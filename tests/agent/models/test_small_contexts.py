"""The task is never cut: not by us, and not by a server that drops what does not fit."""

import json

import pytest

from tests.support.model import ScriptedModel, call, error, say

LONG = "The plumber comes on Tuesday. " * 500


class Ollama(ScriptedModel):
    """It loads a model with 4,096 tokens unless the model's definition says otherwise."""

    def __init__(self):
        self.contexts, self.loaded, self.overfilled = {"small": 4096}, [], 0
        super().__init__()

    def listing(self, path):
        return {"models": self.loaded}

    def _answer(self, request):
        name = request["model"]
        if request.path == "/api/create":
            self.contexts[name] = request["parameters"]["num_ctx"]
            return {"status": "success"}
        self.loaded = [{"name": name, "context_length": self.contexts[name]}]
        if request.path == "/api/generate":
            return {"done": True}
        size = len(json.dumps([request["messages"], request.get("tools")])) / 4.5
        self.overfilled += size + request["max_tokens"] > self.contexts[name]
        return super()._answer(request) | {"system_fingerprint": "fp_ollama"}


@pytest.fixture
def ollama(vault):
    server = Ollama()
    providers = {id: {"baseUrl": server.url} for id in ("my-ollama", "box")}
    vault.configure(providers=providers, activeProvider="my-ollama", activeModel="small")
    vault.write("long.md", LONG)
    yield server
    server.close()


async def test_old_results_are_shortened_before_ollama_would_drop_the_task(ollama, run_job):
    ollama.script(*[call("read_note", path="long.md")] * 3)
    assert (await run_job(tools=["read_note"]))["status"] == "ok"
    assert ollama.overfilled == 0
    assert all("Do the chore." in request.text for request in ollama.requests)
    assert "plumber" in ollama.requests[-1].results[-1]


async def test_a_task_that_cannot_fit_is_refused_with_the_setting(ollama, run_job):
    run = await run_job(prompt=LONG * 2)
    assert ("4,096" in run["error"], "contextSize" in run["advice"]) == (True, True)
    assert not ollama.requests


async def test_ollama_is_asked_for_the_context_that_is_set(ollama, run_job):
    run = await run_job(prompt=LONG * 2, modelOptions={"contextSize": 32768})
    assert (run["status"], run["model"], ollama.overfilled) == ("ok", "small", 0)
    assert ollama.contexts[ollama.requests[0]["model"]] == 32768


async def test_an_answer_from_an_unannounced_ollama_that_lost_the_task_is_not_used(
    ollama, vault, run_job
):
    vault.configure(activeProvider="box")
    assert "4,096" in (await run_job(prompt=LONG * 2))["error"]


async def test_ollamas_reasoning_goes_back_in_its_own_field(ollama, run_job):
    thinking = call("list_notes")
    thinking["choices"][0]["message"]["reasoning"] = "First the list."
    ollama.script(thinking)
    await run_job(tools=["list_notes"])
    assert ollama.requests[1]["messages"][2]["reasoning"] == "First the list."


async def test_ollamas_error_for_a_dropped_task_is_not_called_passing(model, run_job):
    model.otherwise = error(500, "no user query found in messages")
    assert "context window" in (await run_job())["error"]
    assert len(model.requests) == 1


async def test_a_size_that_a_refusal_gives_is_kept_to(vault, model, run_job):
    vault.write("long.md", LONG)
    full = error(400, "This model's maximum context length is 2048 tokens.")
    model.script(call("read_note", path="long.md"), full, say("Fits."))
    assert (await run_job(tools=["read_note"]))["answer"] == "Fits."
    assert len(model.requests[-1].text) / 4 + model.requests[-1]["max_tokens"] < 2048
