"""The examples of docs/plugins.md, taken from the page and run as a reader would."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest

from tests.support.model import call, error
from tests.support.processes import start
from tests.support.site import Site
from tests.web.conftest import TOKEN
from vault_runner.web.api.remote_host import RemoteHost
from vault_runner.web.listener import on_port
from vault_runner.web.server import serve_http

PAGE = (Path(__file__).parents[2] / "docs/plugins.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def first_block(language):
    return next(text for kind, text in BLOCKS if kind == language)


def test_the_script_searches_and_chats(vault, model):
    vault.write("Inbox/Call.md", "Monday\nRing the printer.\n")
    model.script("The catalogue.")
    script = [sys.executable, "-c", first_block("python"), vault.root]
    assert subprocess.check_output(script, text=True) == "Inbox/Call.md 2\nThe catalogue.\n"
    assert vault.run_notes() == []


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder that the page's package is installed in."""
    folder = tmp_path_factory.mktemp("plugin")
    for _, text in BLOCKS:
        if named := re.match(r"# (\S+)\n", text):
            file = folder / "source" / named[1]
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    install = ["install", *offline, "--target", folder / "site", folder / "source"]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return folder / "site"


@pytest.fixture
def service(installed, monkeypatch):
    """A bookmark service, and the example plugin where this process finds it."""
    monkeypatch.syspath_prepend(installed)
    site = Site()
    site.url = site.put("/api", '[{"title": "Tea"}, {"title": "Clay"}]', "application/json")
    yield site
    site.close()


def test_the_plugin_installs_and_works(vault, model, installed):
    vault.configure(**json.loads(first_block("json")))
    vault.write("Long.md", "word " * 1000)
    vault.add_job(createdAt="2020-01-01T00:00")
    vault.add_job("Alarm", schedule={"kind": "event", "on": "signal", "name": "job-failed"})
    model.script(call("reading_time", path="Long.md"), error(400), "Brief needs a look.")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(installed), *sys.path])}
    output = start(vault, "tick", env=environment).communicate(timeout=60)[0]

    assert model.requests[1].results == ["4 minutes"], output
    assert "Brief" in model.requests[2].text
    statuses = {note["job"]: note["status"] for note in vault.run_notes()}
    assert statuses == {"Brief": "error", "Alarm": "ok"}


def test_its_kind_of_connection_has_commands_consent_and_doctor_lines(service, cli, vault, secrets):
    vault.configure(tools={"web": True}, plugins={"bookmarks": {"enabled": True}})
    lines = first_block("console").replace("https://marks.example/api", service.url).splitlines()
    said = [cli(*shlex.split(line, comments=True)[2:], input="hush\n") for line in lines]
    assert said[1:] == ["It has 2 bookmarks.\n", "Tea\n"]
    assert (list(secrets.values()), service.headers[0]["X-Token"]) == (["hush"], "hush")
    assert "hush" not in vault.file.read_text() + str(cli("bookmarks", "--json"))
    steps = [{"tool": "list_bookmarks", "arguments": {"account": "home"}}]
    vault.add_job(prompt="", steps=steps)
    assert "Clay" in cli("run", "brief")

    plugins = vault.settings["plugins"]
    plugins["bookmarks"]["accounts"]["home"]["address"] = service.put("/elsewhere", "[]")
    vault.sync(plugins=plugins)
    assert "no consent" in cli("run", "brief", status=1)
    assert 'Bookmark service "home" is sent a token' in cli("doctor", status=1)
    assert "/elsewhere" not in service.asked
    assert "/elsewhere" in cli("bookmarks", "consent", "home", "--yes")
    assert "0 bookmarks" in cli("bookmarks", "test", "home")
    cli("bookmarks", "delete", "home")
    assert secrets == {}


async def test_its_kind_gets_routes_and_a_form_when_it_is_switched_on(service, vault, host):
    synced = {"address": service.url, "tokenEnv": "PATH"}
    vault.sync(plugins={"bookmarks": {"accounts": {"synced": synced}}})
    with on_port("127.0.0.1", 0) as listener:
        headers = {"authorization": f"Bearer {TOKEN}"}
        async with (
            serve_http(host, listener, TOKEN, ()),
            httpx2.AsyncClient(base_url=listener.url, headers=headers, timeout=60) as api,
            RemoteHost(f"{listener.url}/?token={TOKEN}") as remote,
        ):
            assert (await api.get("/api/bookmarks")).status_code == 404
            await api.put("/api/plugins/bookmarks", json={"enabled": True})
            await api.put("/api/bookmarks/home", json={"address": service.url, "token": "hush"})
            states = {each["name"]: each["state"] for each in await remote.bookmarks.list()}
            assert states == {"synced": "needs_consent", "home": "ready"}
            assert await remote.bookmarks.newest("home") == "Tea"
            page = (await api.get("/connections")).text
    assert ("Bookmark services" in page, 'name="tokenEnv"' in page) == (True, True)
    assert "hush" not in page
