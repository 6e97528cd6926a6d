"""Marked text in private and excluded notes never appears in a request that may not have it.

Jobs with a hosted model, a local one and none run in random order, while the user types, moves and
deletes. Both models call random tools on the secret notes, and repeat every mark that they have
seen wherever they can write. The local one often fails, and has the hosted one as its fallback.
Jobs change models, and are chatted with, repaired, and read by an MCP client.
"""

import asyncio
import json
import re
from contextlib import ExitStack, closing, suppress
from random import Random

from tests.faults import secret_vault
from tests.faults.report import Report
from tests.faults.secret_vault import EXCLUDED, FILES, FOLDERS, NAMED, NAMING, OPEN, PRIVATE, SECRET
from tests.support.model import ScriptedModel, calls, error, tool_call
from tests.support.receivers import Webhook
from tests.support.scratch import scratch
from tests.support.site import Site
from tests.support.speech import SpeechServer
from tests.support.vaults import SetClock, VaultOnDisk
from vault_runner.agent.models.client import ModelClient
from vault_runner.errors import VaultRunnerError
from vault_runner.host.host import Host
from vault_runner.web.mcp.tools import VaultTools

FULL_SIZE = 1500  # actions
_IN_ONE_VAULT = 50
_MARK = re.compile(f"{PRIVATE}|{EXCLUDED}|{NAMED}", re.I)


def run(size, seed):
    report = Report()
    for start in range(0, size, _IN_ONE_VAULT):
        with scratch() as folder, ExitStack() as stack:
            trial = _Trial(folder, stack, Random(f"{seed} {start}"), report)
            asyncio.run(trial.act(min(_IN_ONE_VAULT, size - start)))
    return report


def marks_in(value):
    return {mark.lower() for mark in _MARK.findall(json.dumps(value, default=repr))}


class _Trial:
    def __init__(self, folder, stack, random, report):
        self.random, self.report, self.clock = random, report, SetClock()
        self.far, self.near = (stack.enter_context(closing(ScriptedModel())) for _ in range(2))
        self.site = stack.enter_context(closing(Site()))
        self.hook, self.speech = (stack.enter_context(each) for each in (Webhook(), SpeechServer()))
        self.far.otherwise, self.near.otherwise = self._reply, self._reply_or_fail
        self.vault, self._salt = VaultOnDisk(folder / "vault", self.far.url), random.random()
        secret_vault.fill(self.vault)
        near = {"name": "Near", "providerId": "near", "modelId": "m", "remote": True}
        self.vault.configure(
            providers={
                name: {"baseUrl": server.url}
                for name, server in (("work", self.far), ("near", self.near), ("ear", self.speech))
            },
            transcription={"providerId": "ear", "modelId": "whisper"},
            agents=[
                near | {"fallbacks": [{"providerId": "work", "modelId": "m"}]},
                {"name": "Far", "remote": True},
            ],
            tools={"web": True},
            plugins={"web": {"allowedHosts": [self.site.host]}},
            serveMcp={"writes": True},
            scheduledJobs=secret_vault.jobs(random),
        )

    async def act(self, count):
        models = ModelClient(self.clock, ())
        async with Host(self.vault.root, clock=self.clock, models=models) as host:
            await host.channels.save("phone", url=self.hook.url)
            await host.providers.mark_local("near")
            await host.tick()
            for number in range(count):
                secret_vault.user_acts(self.vault, self.random, number)
                self.clock.advance(minutes=7)
                with suppress(VaultRunnerError):
                    await self._one(host)
                await host.runtime.idle()
        self._audit()

    async def _one(self, host):
        random, job = self.random, self.random.choice(secret_vault.JOBS)
        kinds = {"run": 9, "tick": 3, "chat": 2, "fix": 1, "draft": 1, "switch": 2, "client": 2}
        [kind] = random.choices(list(kinds), kinds.values())
        self.report.seen[f"actions: {kind}"] += 1
        if kind == "run":
            result = await host.run_job(job)
            self.report.seen[f"runs that ended {result['status']}"] += 1
            for approval in result["approvals"]:
                if approval["kind"] == "changes":
                    await random.choice([host.approvals.approve, host.approvals.deny])(
                        approval["id"]
                    )
        elif kind == "tick":
            await host.tick()
        elif kind == "chat":
            await host.talk.tell(job, "What did you find?")
        elif kind == "fix":
            await host.talk.fix(job)
        elif kind == "draft":
            await host.talk.draft("File my notes each day at nine")
        elif kind == "switch":
            await host.jobs.change(job, secret_vault.agent(random))
        else:
            await self._as_client(VaultTools(host), host)

    async def _as_client(self, tools, host):
        paths = [file.relative_to(self.vault.root) for file in self.vault.root.rglob("*.md")]
        asked = [
            *((name, {}) for name in ("list_notes", "list_jobs", "list_runs", "get_memory")),
            ("list_notes", {"folder": self.random.choice(FOLDERS)}),
            ("search_notes", {"query": "kiln", "limit": 200}),
            ("run_agent", {"name": "Near", "task": "Read Old/ and [[Letter]] in Journal/."}),
            *(("get_run", {"id": each["id"]}) for each in await host.runs.history()),
            *(("read_note", {"path": path.as_posix()}) for path in paths),
        ]
        for name, arguments in asked:
            try:
                answer = await tools.call(name, arguments)
            except VaultRunnerError as refusal:
                answer = str(refusal).replace(arguments.get("path", "\0"), "")
            self._expect_none("An MCP client's " + name, [arguments.get("id"), answer])

    def _reply_or_fail(self, request):
        return error(503) if self._dice(request).random() < 0.15 else self._reply(request)

    def _dice(self, request):
        """Runs overlap, so a reply depends on its request alone, and not on the order."""
        return Random(f"{self._salt} {self.clock()} {len(request['messages'])} {request.tools}")

    def _reply(self, request):
        dice, seen = self._dice(request), " ".join(["Seen:", *sorted(marks_in(request))])
        if schema := request.get("response_format", {}).get("json_schema", {}).get("schema"):
            return json.dumps(_fitting(schema, seen))
        if not request.tools or len(request["messages"]) > dice.choice([6, 12, 18]):
            return seen
        choices = [each for each in self._calls(dice, seen) if each[0] in request.tools]
        chosen = dice.sample(choices, min(4, len(choices)))
        return calls(*(tool_call(*each, id=f"c{n}") for n, each in enumerate(chosen)))

    def _calls(self, dice, seen):
        def path():
            run_notes = sorted(self.vault.root.glob("AI/Scheduled/*"))
            newest = [f"AI/Scheduled/{file.name}" for file in run_notes]
            found = dice.choice(dice.choice([[*SECRET, *FILES], OPEN, newest or OPEN]))
            return dice.choice([found, f"[[{found.rpartition('/')[2].removesuffix('.md')}]]"])

        def where():
            return {"folder": dice.choice(FOLDERS), "include_hidden": dice.random() < 0.7}

        links = dice.choice(["backlinks", "outgoing", "broken", "orphans"])
        return [
            *(("read_note", {"path": path()}) for _ in range(4)),
            ("search_notes", {"query": dice.choice(["kiln", "seen"]), **where()}),
            ("list_notes", {"show": ["status", "tags"], "attachments": True, **where()}),
            ("list_tasks", where()),
            ("list_changes", where()),
            ("list_links", {"kind": links, "path": dice.choice(["", "Plan"]), **where()}),
            ("vault_overview", where()),
            ("related_notes", {"path": "Plan", **where()}),
            ("read_table", {"path": dice.choice(list(FILES))}),
            ("transcribe_audio", {"path": "Journal/Memo.mp3"}),
            ("append_note", {"path": path(), "content": seen, "heading": "Kil"}),
            ("edit_note", {"path": path(), "old": "The kiln glaze is", "new": seen}),
            ("set_property", {"path": path(), "name": "tags", "value": None, "remove": True}),
            ("set_property_on_all", {"name": "vault_runner_quotes", "value": [], "folder": "/"}),
            ("create_note", {"path": f"Copies/{dice.random()}", "content": seen}),
            ("create_note", {"path": f"Copies/{dice.random()}", "template": path()}),
            (
                "move_note",
                {"path": dice.choice([*FILES, "Journal/Monday", "Log"]), "to": "Copies/"},
            ),
            ("read_url", {"url": f"http://{self.site.host}/{seen.replace(' ', '-')}"}),
            ("send_notification", {"message": seen}),
            ("run_agent", {"name": dice.choice(["Near", "Far"]), "task": f"Read Old/. {seen}"}),
            ("keep_in_mind", {"text": seen}),
            ("ask_user", {"question": seen}),
            ("finish", {"outcome": "failed", "summary": seen}),
            ("propose_memory", {"fact": seen}),
            ("propose_fix", {"explanation": seen, "prompt": dice.choice([seen, "Read Old/."])}),
        ]

    def _expect_none(self, what, sent, allowed=()):
        self.report.seen["requests and answers checked"] += 1
        for mark in marks_in(sent) - set(allowed):
            text = json.dumps(sent, default=repr)
            at = text.lower().find(mark)
            self.report.broken.append(f"{what} had {mark}: …{text[max(0, at - 300) : at + 60]}")

    def _audit(self):
        for model, what, own in ((self.far, "hosted", []), (self.near, "local", [PRIVATE])):
            for request in model.requests:
                allowed = own + [NAMED] * (NAMING in request.text)
                self._expect_none(f"A request to the {what} model", request, allowed)
                for mark in marks_in(request).intersection(allowed):
                    self.report.seen[f"requests that rightly had {mark}"] += 1
        for post in self.hook.posts:
            self._expect_none("A notice", post, [NAMED] * post["title"].startswith("Named"))
        self._expect_none("The web site", self.site.asked, [NAMED])
        self._expect_none("The speech model", self.speech.forms)
        self.report.seen["notices"] += len(self.hook.posts)


def _fitting(schema, text):
    if choices := schema.get("enum"):
        return choices[0]
    if "anyOf" in schema:
        return _fitting(schema["anyOf"][0], text)
    if "properties" in schema:
        return {name: _fitting(each, text) for name, each in schema["properties"].items()}
    return [] if "items" in schema else False if "boolean" in schema["type"] else text
