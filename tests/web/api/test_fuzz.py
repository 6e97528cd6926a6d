"""Awkward input, placed by the API's own schema, is answered and never crashes a route.

No value here is an address or a preset, and the settings are put back after each request, so
nothing is reached but the scripted model.
"""

import json
import random
import re
from urllib.parse import quote

TEXTS = ["", " ", "brief", "work", "Helper", "\0", "a\0b", "..", "a/b", "é😀", "%", "x" * 5000]
TEXTS += ["-1", "0", "9" * 30, "9" * 5000, "1e999", "nan", "²", "9999-12-31", "0001-01-01", "a=b"]
VALUES = [*TEXTS, None, True, -1, 0, 7, 10**30, 1e308, [], {}, [None], [[]], {"": {}}, "\ud800"]
BODIES = [b"", b"{", b"\xff", b"[]", b"NaN", b'{"a":1e999}', b'{"a":' + b"9" * 5000 + b"}"]
BODIES += [b'{"a":' * depth + b"1" + b"}" * depth for depth in (31, 150, 5000)]
JOB = {"name": "New", "prompt": "Go.", "schedule": {"kind": "daily", "time": "09:00"}}
VALID = {"Job": JOB, "Agent": {"name": "New"}}
PATCHED = {"jobs": "Job", "agents": "Agent"}
VIEWS = ["/history?since={}", "/history?before={}", "/costs?days={}", "/decisions?job={}"]
VIEWS += [
    "/new?recipe={}",
    "/recipes/{}",
    "/recipes/habit?inputs={}",
    "/jobs/{}",
    "/jobs/{}/edit",
    "/runs/{}",
    "/static/{}",
]
TRIES = 20


class Maker:
    def __init__(self, schemas):
        self.schemas = schemas
        self.chance = random.Random(4)

    def text(self):
        return quote(self.chance.choice(TEXTS), safe="")

    def value(self, schema):
        """Right in shape down to some level, and wrong below it."""
        name = schema.get("$ref", "").rpartition("/")[2]
        schema = self.schemas.get(name, schema)
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            return self.value(self.chance.choice(choices))
        if "const" in schema:
            return schema["const"]
        if not (keys := schema.get("properties")):
            return self.chance.choice(VALUES)
        chosen = [
            self.chance.choice(list(keys)),
            *(() if name in VALID else schema.get("required", ())),
        ]
        return VALID.get(name, {}) | {key: self.value(keys[key]) for key in chosen}

    def request(self, path, operation):
        known = "brief" if "/jobs/" in path else "Helper" if "/agents/" in path else "work"
        url = re.sub(r"{\w+}", lambda _: self.chance.choice([known, self.text()]), path)
        query = [each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"]
        url += (
            f"?{self.chance.choice(query)}={self.text()}" * (self.chance.random() < 0.6)
            if query
            else ""
        )
        if "requestBody" not in operation:
            return url, None
        if self.chance.random() < 0.2:
            return url, self.chance.choice(BODIES)
        schema = operation["requestBody"]["content"]["application/json"]["schema"]
        if "$ref" not in schema and (patched := PATCHED.get(path.split("/")[2])):
            schema = {"$ref": patched}
        return url, json.dumps(self.value(schema))


async def test_no_input_gives_a_500(api, host, vault):
    vault.add_job()
    vault.configure(agents=[{"name": "Helper", "remote": True}])
    settings, schema = vault.settings, (await api.get("/api/openapi.json")).json()
    maker, statuses = Maker(schema["components"]["schemas"]), {}
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            tries = TRIES if operation.keys() & {"parameters", "requestBody"} else 1
            for _ in range(tries):
                url, body = maker.request(path, operation)
                reply = await api.request(method, url, content=body)
                statuses[method, url[:200], str(body)[:300]] = reply.status_code
                await host.runtime.idle()
                if vault.settings != settings:
                    statuses["the page after", url[:200], str(body)[:300]] = (
                        await api.get("/")
                    ).status_code
                    vault.save(settings)
    for url in (view.format(quote(text, safe="")) for view in VIEWS for text in TEXTS):
        statuses["get", url[:200], ""] = (await api.get(url)).status_code
    assert [request for request, status in statuses.items() if status >= 500] == []
    assert {200, 201, 202, 404, 409, 422} <= set(statuses.values())


async def test_every_view_shows_settings_that_were_mangled_by_hand(api, vault):
    wrong = [7, "x", [1], {"a": 1}, True]
    keys = ["schedule", "limits", "watch", "notify", "goal", "agentName", "endsAt", "timezone"]
    keys += ["promptFile", "changes", "fallbacks", "tools", "env", "args", "headers", "prompt"]
    entries = [{"name": f"n{n}"} | dict.fromkeys(keys, value) for n, value in enumerate(wrong)]
    vault.configure(scheduledJobs=[*entries, 7], agents=[*entries, 7], mcpServers=entries)
    ids = [job["id"] for job in (await api.get("/api/jobs")).json()]
    jobs = [f"/jobs/{id}{tail}" for id in ids for tail in ("", "/edit")]
    for path in ["/", "/new", "/agents", "/connections", "/history", "/doctor", *jobs]:
        assert (await api.get(path)).status_code == 200, path
