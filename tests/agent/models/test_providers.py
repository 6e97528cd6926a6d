import pytest

from tests.support.vaults import consent_to_all
from vault_runner.agent.conversation import Tokens
from vault_runner.agent.models.pricing import cost_of
from vault_runner.agent.models.providers import PRESETS, ModelRef, endpoint_of
from vault_runner.errors import Refused
from vault_runner.settings.options import Options


async def test_openai_variables_never_reach_another_address(vault, model, host, monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", "leak")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer leak\nX-Extra: leak")
    monkeypatch.setenv("WORK_KEY", "right")
    providers = {
        "work": {"baseUrl": model.url, "apiKeyEnv": "WORK_KEY"},
        "openai": {"baseUrl": model.url},
    }
    for provider in providers:
        vault.configure(providers=providers, activeProvider=provider)
        await consent_to_all(host)
        await host.chat("Hello")
    assert [request.headers.get("authorization") for request in model.requests] == [
        "Bearer right",
        None,
    ]
    assert "leak" not in str([request.headers for request in model.requests])


async def test_a_saved_key_does_not_follow_a_changed_address(vault, model, host):
    await host.providers.set_key("work", "secret")
    vault.configure(providers={"work": {"baseUrl": model.url.replace("127.0.0.1", "localhost")}})
    await host.chat("Hello")
    assert "authorization" not in model.requests[0].headers
    assert "secret" not in str(vault.snapshot())


async def test_a_preset_with_no_key_fails_before_any_request(vault, host):
    vault.configure(activeProvider="groq")
    with pytest.raises(Refused, match="keys set groq`, or set GROQ_API_KEY"):
        await host.chat("Hello")


async def test_a_provider_without_tools_is_sent_none_and_the_note_says_so(vault, model, host):
    vault.configure(providers={"work": {"baseUrl": model.url, "tools": False}})
    vault.add_job()
    await host.run_job("brief")
    assert "tools" not in model.requests[0]
    assert "offered no tools" in vault.run_notes()[0].content
    assert "cost_usd" not in vault.run_notes()[0].metadata


def test_each_hosted_preset_has_a_key_of_its_own():
    endpoints = [endpoint_of(Options(), id) for id in PRESETS]
    hosted = [endpoint for endpoint in endpoints if endpoint.url.startswith("https://")]
    assert (
        len({endpoint.key_variable for endpoint in hosted if endpoint.needs_key})
        == len(hosted)
        == 7
    )
    assert endpoint_of(Options(), "google") == endpoint_of(Options(), "gemini")


def test_prices_come_from_the_settings_and_else_the_bundled_table(clock):
    def cost(provider, model, **providers):
        endpoint = endpoint_of(Options.model_validate({"providers": providers}), provider)
        return cost_of(ModelRef(endpoint, model), Tokens(1_000_000, 0), clock())

    assert cost("openai", "gpt-4o") == 2.5
    assert cost("openai", "gpt-4o", openai={"prices": {"gpt-4o": {"input": 1, "output": 1}}}) == 1
    assert cost("openai", "no-such-model") is None
    assert cost("ollama", "gpt-4o") is None
    assert cost("own", "gpt-4o", own={"baseUrl": "https://models.example.org/v1"}) is None
