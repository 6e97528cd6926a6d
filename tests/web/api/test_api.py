"""The API, over real HTTP."""

import asyncio
import json
import re

from tests.support.model import Hold
from tests.support.processes import until
from vault_runner.web.api.routes import ROUTES

JOB = {"name": "Brief", "prompt": "Go.", "schedule": "weekdays at 8:30", "colour": "red"}


async def test_a_job_is_added_changed_paused_and_deleted(api, host, vault):
    added = await api.post("/api/jobs", json=JOB)
    assert (added.status_code, added.json()["next_run"]) == (201, "2026-10-12T08:30:00+02:00")
    assert (await api.get("/api/jobs")).json() == await host.jobs.list()
    await api.patch("/api/jobs/brief", json={"prompt": "Stop."})
    [saved] = vault.settings["scheduledJobs"]
    assert (saved["prompt"], saved["colour"]) == ("Stop.", "red")
    assert (await api.post("/api/jobs/brief/pause")).json()["state"] == "paused"
    assert (await api.post("/api/jobs/brief/resume", json={})).json()["enabled"]
    assert (await api.post("/api/jobs/brief/stop")).status_code == 409
    assert (await api.delete("/api/jobs/brief")).status_code == 204
    assert (await api.get("/api/jobs/brief")).status_code == 404


async def test_errors_name_their_fields(api):
    reply = await api.post("/api/jobs", json=JOB | {"schedule": {"kind": "daily", "time": "25"}})
    assert (reply.status_code, list(reply.json()["fields"])) == (422, ["schedule.time"])
    reply = await api.get("/api/history", params={"limit": 10**30})
    assert (reply.status_code, list(reply.json()["fields"])) == (422, ["limit"])


async def test_a_run_is_started_or_waited_for(api, vault):
    vault.add_job()
    dry = await api.post("/api/jobs/brief/run?dry_run=true&wait=true")
    assert (dry.status_code, dry.json()["answer"], vault.run_notes()) == (200, "Done.", [])
    begun = await api.post("/api/jobs/brief/run")
    assert begun.status_code == 202
    assert (await api.get(f"/api/runs/{begun.json()['id']}/result")).json()["status"] == "ok"
    [note] = (await api.get("/api/runs?where=job_id=brief&status=ok")).json()
    assert note["path"] == vault.run_notes()[0].path
    assert (await api.get("/api/runs?where=job_id=other")).json() == []
    assert len((await api.get("/api/history")).json()) == 2


async def test_a_misplaced_dry_run_starts_no_real_run(api, host, vault):
    vault.add_job()
    assert (await api.post("/api/jobs/brief/run?dryRun=true")).status_code == 422
    assert (await api.post("/api/jobs/brief/run", json={"dry_run": True})).status_code == 422
    assert await host.runs.history() == []


async def test_run_notes_come_a_page_at_a_time(api, vault):
    for number in range(105):
        vault.write(f"AI/Scheduled/{number}.md", "---\ncurtis: scheduled-run\nstatus: ok\n---\n")
    assert len((await api.get("/api/runs")).json()) == 100
    assert len((await api.get("/api/runs?offset=100")).json()) == 5


async def test_a_signal_hands_on_its_payload(api, host, vault, model):
    vault.add_job(schedule={"kind": "event", "on": "signal", "name": "ci/done"})
    assert (await api.post("/api/signals/ci%2Fdone", json=["build 7"])).json() == ["brief"]
    await host.tick()
    assert "build 7" in model.requests[0].text


async def test_a_key_is_never_given_back(api, secrets):
    saved = await api.put("/api/providers/work/key", json={"key": "sk-hidden"})
    assert "sk-hidden" in secrets.values()
    for reply in (saved, *[await api.get(path) for path in ("/api/providers", "/providers")]):
        assert "keyring" in reply.text
        assert "sk-hidden" not in reply.text


async def test_changes_tell_of_another_processs_run_once(api, open_host, vault, model):
    async def changes(after, seconds=30):
        return (await api.get("/api/changes", params={"after": after, "seconds": seconds})).json()

    vault.add_job()
    model.script(hold := Hold())
    waiting = asyncio.create_task(changes((await changes(""))["cursor"]))
    async with open_host() as other:
        run = await other.jobs.run("brief")
        await until(hold.reached.is_set)
        during = await changes((await waiting)["cursor"], 0)
        hold.release()
        await other.runs.wait(run["id"])
    after = await changes(during["cursor"])
    assert (during["ended"], [each["id"] for each in after["ended"]]) == ([], [run["id"]])
    assert (await changes(after["cursor"], 0))["ended"] == []


async def test_the_schema_has_every_route_and_no_loose_reference(api):
    schema = (await api.get("/api/openapi.json")).json()
    operations = [each for path in schema["paths"].values() for each in path.values()]
    own = {"channels.save", "mcp_servers.set_secret", "web_hosts.allow_hosts", "projects.delete"}
    assert {each["operationId"] for each in operations} >= ROUTES.keys() | own
    named = set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(schema)))
    assert {"Job", "JobCard"} <= named <= schema["components"]["schemas"].keys()


async def test_first_requests_that_come_together_find_their_routes(api, vault):
    await api.get("/static/none")
    vault.add_job()
    asked = [*[("GET", "/api/calendars")] * 3, ("PUT", "/api/runs"), ("GET", "/api/jobs/a/b/c/d")]
    replies = await asyncio.gather(*(api.request(*each) for each in asked))
    assert [reply.status_code for reply in replies] == [200, 200, 200, 405, 404]
