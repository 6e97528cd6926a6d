"""The examples of docs/plugins.md, taken from the page and run as a reader would."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.model import call, error
from tests.support.processes import start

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


def test_the_plugin_installs_and_works(vault, model, tmp_path):
    for _, text in BLOCKS:
        if named := re.match(r"# (\S+)\n", text):
            file = tmp_path / "source" / named[1]
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    install = ["install", *offline, "--target", tmp_path / "site", tmp_path / "source"]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)

    vault.configure(**json.loads(first_block("json")))
    vault.write("Long.md", "word " * 1000)
    vault.add_job(createdAt="2020-01-01T00:00")
    vault.add_job("Alarm", schedule={"kind": "event", "on": "signal", "name": "job-failed"})
    model.script(call("reading_time", path="Long.md"), error(400), "Brief needs a look.")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    output = start(vault, "tick", env=environment).communicate(timeout=60)[0]

    assert model.requests[1].results == ["4 minutes"], output
    assert "Brief" in model.requests[2].text
    statuses = {note["job"]: note["status"] for note in vault.run_notes()}
    assert statuses == {"Brief": "error", "Alarm": "ok"}
