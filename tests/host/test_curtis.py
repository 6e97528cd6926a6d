import json
from datetime import datetime

import pytest

from tests.support.vaults import DAILY
from vault_runner.errors import Invalid
from vault_runner.plugins.mcp.server import Server

PATH = ".obsidian/plugins/curtis-ai-chat/data.json"
JOB = {"id": "job_1", "name": "Brief", "enabled": True, "prompt": "Brief me.", "schedule": DAILY}
AGENT = {
    "id": "agent_1",
    "name": "Librarian",
    "emoji": "📚",
    "systemPrompt": "Keep it tidy.",
    "providerId": "lab",
    "modelId": "small",
    "tools": {"vault": True, "web": False, "mcp": False, "gcp": False},
    "temperature": 0.2,
    "memory": "off",
    "remote": True,
}
CURTIS = {
    "activeProvider": "google",
    "activeModel": "gemini-flash",
    "providerConfigs": {
        "google": {"enabled": True, "apiKey": "SECRET-1"},
        "lab": {"enabled": True, "apiKey": "SECRET-2"},
        "ollama": {"enabled": True, "customEndpoint": "http://127.0.0.1:9/api/chat"},
    },
    "customProviders": [
        {
            "id": "lab",
            "endpoint": "https://lab.example/v1/chat/completions",
            "authType": "bearer",
            "models": [{"id": "small", "inputPrice": 1, "outputPrice": 2}, {"id": "free"}],
        }
    ],
    "enableMcp": True,
    "mcpServers": [
        {
            "name": "Issue tracker",
            "url": "https://issues.example/v1/mcp",
            "enabled": True,
            "headers": [{"name": "Authorization", "value": "Bearer SECRET-3"}, {"name": ""}],
        }
    ],
    "mcpServerToken": "SECRET-4",
    "agents": [AGENT],
    "scheduledJobs": [JOB | {"agentName": "Librarian", "lastError": "Bad key SECRET-5"}],
    "scheduledOutputFolder": "Reports/",
    "enableMemory": False,
    "enableCommands": True,
}


@pytest.fixture
def bring(vault, host):
    async def over(theirs, dry_run=False):
        vault.write(PATH, json.dumps(theirs))
        return await host.curtis.bring_over(dry_run)

    return over


async def test_everything_comes_over_but_the_secrets(bring, vault, host):
    vault.save({"timezone": "Europe/Berlin"})
    report, ours = await bring(CURTIS), vault.settings
    assert (ours["activeProvider"], ours["activeModel"]) == ("gemini", "gemini-flash")
    assert ours["providers"] == {
        "lab": {
            "baseUrl": "https://lab.example/v1",
            "apiKeyEnv": "CURTIS_LAB_API_KEY",
            "prices": {"small": {"input": 1, "output": 2}},
        },
        "ollama": {"baseUrl": "http://127.0.0.1:9/v1"},
    }
    assert ours["scheduledJobs"] == [JOB | {"agentName": "Librarian"}]
    assert (ours["agents"][0]["memory"], ours["agents"][0]["tools"]["web"]) == ("off", False)
    assert (ours["scheduledOutputFolder"], ours["memoryEnabled"]) == ("Reports", False)
    header = "CURTIS_ISSUE_TRACKER_AUTHORIZATION"
    assert ours["mcpServers"] == [
        CURTIS["mcpServers"][0]
        | {"headers": [{"name": "Authorization", "value": f"${{{header}}}"}]}
    ]
    assert set(report["variables"]) == {"GEMINI_API_KEY", "CURTIS_LAB_API_KEY", header}
    assert "SECRET" not in json.dumps([ours, report])
    left = " ".join(report["left_behind"])
    assert all(word in left for word in ('key of provider "google"', "shell"))
    assert 'would run twice: "Brief"' in report["warnings"][0]
    assert vault.read(PATH) == json.dumps(CURTIS)
    assert (await host.config.status())["problems"] == []


async def test_a_second_import_adds_nothing_even_after_renames(bring, vault, host):
    theirs = CURTIS | {"scheduledJobs": [JOB, JOB | {"id": "job_2"}]}
    await bring(theirs)
    assert [job["name"] for job in vault.settings["scheduledJobs"]] == ["Brief", "Brief 2"]
    await host.jobs.change("job_1", {"name": "Morning"})
    await host.agents.change("Librarian", {"name": "Keeper"})
    before = vault.snapshot()
    assert (await bring(theirs))["imported"] == []
    assert vault.snapshot() == before


async def test_nothing_of_ours_is_overwritten(bring, vault):
    vault.add_job("brief", prompt="Mine.")
    vault.configure(
        agents=[{"name": "librarian", "providerId": "ollama"}],
        providers=vault.settings["providers"] | {"lab": {"baseUrl": "https://mine.example"}},
        mcpServers=[{"name": "Issue tracker", "url": "https://mine.example"}],
        scheduledOutputFolder="AI/Scheduled",
        memoryEnabled=True,
    )
    before = vault.settings
    report = await bring(CURTIS)
    assert (vault.settings, report["imported"], len(report["already_here"])) == (before, [], 3)


async def test_invalid_items_are_left_behind_while_the_rest_come_over(bring, vault):
    report = await bring(
        {
            "scheduledJobs": [
                JOB | {"id": "x", "name": "Hasty", "schedule": {"kind": "interval", "minutes": 1}},
                "a word",
                JOB | {"agentName": "Shy"},
                JOB | {"name": "Same id"},
            ],
            "agents": [{"name": ""}, {"name": "Shy"}, {"name": "Private", "providerId": "openai"}],
            "customProviders": [{"id": "odd", "endpoint": "https://x.example/generate"}],
            "providerConfigs": {"openai": {"customEndpoint": "https://x.example/v1?key=SECRET"}},
            "mcpServers": [{"name": "Broken", "url": "http://[SECRET"}],
            "scheduledOutputFolder": "../outside",
        }
    )
    assert report["imported"] == ['Agent "Shy"', 'Job "Brief"']
    assert len(report["left_behind"]) == 9
    assert "Remote invocation off" in report["warnings"][0]
    assert "SECRET" not in json.dumps([vault.settings, report])


@pytest.mark.parametrize(
    "url",
    [
        "https://x.example/mcp?api_key=SECRET",
        "https://me:SECRET@x.example/mcp",
        "https://SECRET@x.example/mcp",
        "https://x.example/s/9fSECRET41/mcp",
    ],
)
async def test_a_secret_in_an_address_stays_behind(bring, vault, url):
    report = await bring({"mcpServers": [{"name": "Desk", "url": url}]})
    assert "may hold a secret" in report["left_behind"][0]
    assert "SECRET" not in json.dumps([vault.settings, report])


async def test_the_mcp_client_sees_a_variable_for_each_secret(bring, vault):
    server = CURTIS["mcpServers"][0]
    await bring({"mcpServers": [server | {"name": "a b"}]})
    await bring({"mcpServers": [server | {"name": "a-b"}]})
    assert [Server.model_validate(each).variables for each in vault.settings["mcpServers"]] == [
        ["CURTIS_A_B_AUTHORIZATION"],
        ["CURTIS_A_B_AUTHORIZATION_2"],
    ]


async def test_servers_stay_off_when_mcp_was_off(bring, vault):
    await bring(CURTIS | {"enableMcp": False})
    assert vault.settings["mcpServers"][0]["enabled"] is False


async def test_the_schedule_goes_on_from_where_curtis_left_it(bring, vault, host, clock):
    def fired(name, when):
        last = datetime.fromisoformat(f"{when}T09:00:07+02:00").timestamp() * 1000
        return JOB | {"id": name, "name": name, "createdAt": 1780000000000, "lastFiredAt": last}

    clock.set("2026-10-12T10:00:00+02:00")
    await bring({"scheduledJobs": [fired("Done", "2026-10-12"), fired("Missed", "2026-10-09")]})
    await host.tick()
    assert [note["job"] for note in vault.run_notes()] == ["Missed"]


async def test_a_missing_or_broken_file_is_named(vault, host):
    with pytest.raises(Invalid, match="Curtis has no settings"):
        await host.curtis.bring_over()
    vault.write(PATH, '{"agents": [')
    with pytest.raises(Invalid, match=r"curtis-ai-chat.data\.json is not valid JSON"):
        await host.curtis.bring_over()


def test_a_dry_run_reports_the_same_and_changes_nothing(cli, vault):
    vault.write(PATH, "\ufeff" + json.dumps(CURTIS))
    before = vault.snapshot()
    assert "Would import:" in cli("import", "curtis", "--dry-run")
    planned = cli("import", "curtis", "--dry-run", "--json")
    assert vault.snapshot() == before
    assert cli("import", "curtis", "--json") == planned | {"dry_run": False}
    assert [job["id"] for job in cli("jobs", "--json")] == ["job_1"]


async def test_the_agent_modes_model_and_its_options_come_over(bring, vault):
    vault.save({})
    ollama = {
        "modelOverrides": {"numCtx": 32768, "temperature": 0.1},
        "perModelOverrides": {"big": {"reasoningEffort": "off", "numCtx": 8192}},
    }
    agent = {"name": "Keeper", "providerId": "ollama", "modelId": "big", "maxTokens": 500}
    report = await bring(
        {
            "activeProvider": "openai",
            "activeModel": "for-chat",
            "agentProviderId": "ollama",
            "agentModelId": "small",
            "temperature": 0.7,
            "maxTokens": 4096,
            "providerConfigs": {"ollama": ollama},
            "agents": [agent | {"temperature": 9}],
        }
    )
    ours = vault.settings
    assert (ours["activeProvider"], ours["activeModel"]) == ("ollama", "small")
    assert ours["modelOptions"] == {"temperature": 0.1, "maxOutputTokens": 4096}
    assert ours["providers"] == {"ollama": {"contextSize": 32768}}
    assert ours["agents"][0]["modelOptions"] == {
        "temperature": 0.1,
        "maxOutputTokens": 500,
        "reasoningEffort": "none",
        "contextSize": 8192,
    }
    [left] = report["left_behind"]
    assert "Keeper" in left
    assert "temperature" in left


async def test_a_provider_that_speaks_messages_comes_over(bring, vault):
    theirs = {"id": "lab", "endpoint": "https://lab.example/v1/messages", "authType": "anthropic"}
    await bring({"customProviders": [theirs]})
    assert vault.settings["providers"]["lab"] == {
        "baseUrl": "https://lab.example/v1",
        "api": "anthropic",
        "apiKeyEnv": "CURTIS_LAB_API_KEY",
    }
