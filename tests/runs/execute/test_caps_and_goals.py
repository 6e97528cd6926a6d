import json

import pytest

from tests.support.model import call, error, say

HOURLY = {"kind": "interval", "minutes": 60}
ONE_TOOL = ["list_notes"]  # so that a request is no larger than the scripted model counts it


@pytest.fixture
def hours(host, clock):
    async def hours(count):
        runs = await host.tick()
        for _ in range(count):
            clock.advance(hours=1)
            runs += await host.tick()
        return runs

    return hours


@pytest.mark.parametrize(
    ("setting", "value", "calls"),
    [("maxTurns", 2, 2), ("maxTokens", 3000, 2), ("maxCostUsd", 0.005, 2)],
)
async def test_a_reached_cap_is_an_error_that_names_its_setting(
    setting, value, calls, vault, model, host
):
    vault.add_job(limits={setting: value}, tools=ONE_TOOL)
    model.otherwise = call("list_notes")
    assert f"limits.{setting}" in (await host.run_job("brief"))["advice"]
    assert len(model.requests) == calls


async def test_a_cost_cap_with_no_price_is_flagged(vault, host):
    vault.configure(activeModel="other-model")
    vault.add_job(limits={"maxCostUsd": 1})
    assert "No price is known" in (await host.previews.of_saved("brief"))["warnings"][0]
    assert "No price is known" in (await host.run_job("brief"))["remarks"][0]
    assert (await host.jobs.get("brief"))["month_cost_usd"] is None


@pytest.mark.parametrize("period", ["daily", "monthly"])
async def test_a_spent_budget_is_announced_once_pauses_nothing_and_ends(
    period, vault, model, host, hours, clock, said
):
    vault.configure(budget={f"{period}Usd": 0.0045})
    vault.add_job(schedule=HOURLY, onFailure={"pauseAfter": 1}, tools=ONE_TOOL)
    assert [run["status"] for run in await hours(5)] == ["ok", "ok", "error", "error", "error"]
    assert f"budget.{period}Usd" in vault.run_notes()[-1].content
    assert sum(f"! The {period} budget" in line for line in said) == 1
    assert "is spent" in str(await host.config.status())
    clock.advance(days=1 if period == "daily" else 30)
    assert [run["status"] for run in await hours(0)] == ["ok"]


async def test_the_budget_holds_with_runs_in_parallel(vault, model, hours):
    vault.configure(budget={"dailyUsd": 0.006}, maxConcurrentRuns=8)
    for number in range(8):
        vault.add_job(f"Job {number}", schedule=HOURLY, tools=ONE_TOOL)
    assert sorted(run["status"] for run in await hours(1)) == ["error"] * 5 + ["ok"] * 3
    assert len(model.requests) == 3


async def test_costs_are_by_job_and_day_with_the_month_projected(vault, host, clock):
    vault.add_job("One")
    vault.add_job("Two")
    await host.run_job("one")
    clock.advance(days=1)
    await host.run_job("one")
    await host.run_job("two", dry_run=True)
    costs = await host.costs.get(3)
    assert [day["cost_usd"] for day in costs["days"]] == [0, 0.002, 0.004]
    assert [(job["name"], job["cost_usd"]) for job in costs["jobs"]] == [
        ("One", 0.004),
        ("Two", 0.002),
    ]
    assert costs["projected_month_usd"] == pytest.approx(0.006 + 18 * 0.003)


def verdict(achieved, feedback=""):
    return json.dumps({"achieved": achieved, "feedback": feedback})


async def test_a_goal_is_met_on_its_third_run(vault, model, host, hours):
    vault.add_job(schedule=HOURLY, goal={"condition": "The inbox is empty."})
    model.script(
        "Filed some.",
        verdict(False, "Two are left."),
        "Filed more.",
        "achieved, I think",
        "Yes, achieved.",
        "Filed all.",
        f"```json\n{verdict(True)}\n```",
    )
    runs = await hours(5)
    assert [run["cost_usd"] for run in runs] == [0.004, 0.006, 0.004]
    assert "tools" not in model.requests[1]
    assert "Two are left." in model.requests[2].text
    assert "could not be judged" in vault.run_notes()[1].content
    assert (await host.jobs.get("brief"))["reason"] == "The goal was met."


@pytest.mark.parametrize(
    ("bound", "runs", "calls"),
    [
        ({"maxCostUsd": 0.01}, 3, 5),
        ({"maxCostUsd": 0.0085}, 3, 4),  # what is left pays for no call
        ({"maxRuns": 2}, 2, 4),
        ({"maxDurationSeconds": 5000}, 2, 4),
    ],
)
async def test_a_goal_is_bounded(bound, runs, calls, vault, model, host, hours):
    vault.add_job(schedule=HOURLY, goal={"condition": "Never."} | bound, tools=ONE_TOOL)
    model.otherwise = say('{"achieved": "no"}')
    assert (len(await hours(6)), len(model.requests)) == (runs, calls)
    card = await host.jobs.get("brief")
    assert (card["state"], f"goal.{next(iter(bound))}" in card["reason"]) == ("completed", True)


async def test_a_long_threads_prompt_is_no_larger_than_its_twentieth(vault, model, host, hours):
    vault.add_job(schedule=HOURLY, context="thread")
    model.script(call("keep_in_mind", text="Reported: the invoice."))
    model.otherwise = lambda _: f"Answer {len(model.requests):04} " + "word " * 1000
    await hours(60)
    first_of_run = [
        len(request["messages"][1]["content"].split("It is now")[0])
        for request in model.requests[1:]
    ]
    assert first_of_run[-1] <= first_of_run[19]
    assert "Answer 0060" in model.requests[-1].text
    assert "Reported: the invoice." in model.requests[-1].text


async def test_work_that_is_handed_on_counts_toward_a_goals_cost(vault, model, hours):
    vault.configure(agents=[{"name": "Helper", "remote": True}])
    goal = {"condition": "Never.", "maxCostUsd": 0.008}
    vault.add_job(schedule=HOURLY, agents=["Helper"], goal=goal, tools=["run_agent"])
    model.script(call("run_agent", name="Helper", task="Go."))
    await hours(3)
    assert len(model.requests) == 4


async def test_an_outage_does_not_use_up_a_goals_runs(vault, model, host):
    vault.add_job(goal={"condition": "Never.", "maxRuns": 1})
    model.otherwise = error(503)
    await host.run_job("brief")
    assert (await host.jobs.get("brief"))["enabled"]


async def test_doctor_says_that_the_budget_does_not_hold_a_paid_provider(
    vault, model, open_host, monkeypatch
):
    monkeypatch.setenv("WORK_KEY", "secret")
    vault.configure(providers={"work": {"baseUrl": model.url, "apiKeyEnv": "WORK_KEY"}})
    vault.add_job()
    async with open_host() as host:
        await host.run_job("brief")
        assert "the budget does not count it" in str(await host.doctor.examine())
        assert (await host.costs.get())["jobs"][0]["unpriced_calls"] == 1
