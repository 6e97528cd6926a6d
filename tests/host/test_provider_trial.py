"""Test connection says which part of a provider's set-up is wrong."""

import socket

import pytest

from tests.support.model import Http, call, error
from tests.support.providers import APIS, StrictServer

PING = call("ping", word="hello")


@pytest.mark.parametrize("api", APIS)
async def test_what_is_typed_is_tested_and_not_saved(api, host, vault, model, secrets):
    before, typed = vault.settings, StrictServer(api)
    typed.script(PING)
    report = await host.providers.test("work", None, {"baseUrl": typed.url, "api": api}, "new-key")
    typed.close()
    assert (report["ok"], report["models"]) == (True, ["other-model", "some-model"])
    assert typed.requests[0].headers["authorization"] == "Bearer new-key"
    assert (vault.settings, secrets, model.requests) == (before, {}, [])
    assert (await host.costs.get(1))["today_usd"] == 0.002


async def test_the_saved_key_does_not_go_to_a_typed_address(host):
    await host.providers.set_key("work", "saved-key")
    typed = StrictServer("chat")
    await host.providers.test("work", provider={"baseUrl": typed.url})
    typed.close()
    assert "saved-key" not in str(typed.requests[0].headers)


@pytest.mark.parametrize(
    ("reply", "part"),
    [
        (Http(200, "<html>Welcome</html>"), "address"),
        (error(401, "Incorrect API key"), "key"),
        (error(404, "The model does not exist"), "model"),
        (error(400, "small does not support tools"), "tools"),
        ("hello", "tools"),
        (error(400, "The maximum context length is 512 tokens"), "context"),
        (error(429), None),
    ],
)
async def test_the_part_that_failed_is_named(reply, part, host, model):
    model.otherwise = reply
    report = await host.providers.test("work")
    assert (report["ok"], report["failed"]) == (False, part)


async def test_an_address_where_nothing_listens_is_named(host):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{ours.getsockname()[1]}/v1"
        report = await host.providers.test("work", provider={"baseUrl": url})
    assert report["failed"] == "address"


async def test_a_context_too_small_for_a_job_is_named(host, model):
    model.script(PING)
    report = await host.providers.test("work", provider={"contextSize": 4096})
    assert (report["failed"], "contextSize" in report["message"]) == ("context", True)


async def test_a_spent_budget_allows_no_test(host, vault, model):
    vault.configure(budget={"dailyUsd": 0.00001})
    assert "budget" in (await host.providers.test("work"))["message"]
    assert not model.requests
