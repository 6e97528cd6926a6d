"""Arguments and pipes, as the shells of Windows pass them. `.ci/wine` runs these there."""

import os
import subprocess

import pytest

from tests.support.model import call
from tests.support.processes import COMMAND

WORDS = "Café → 窯 ✓"


@pytest.fixture
def shell(vault):
    def run(*arguments, input=b"", status=0):
        home = dict.fromkeys(("HOME", "USERPROFILE"), str(vault.root.parent))
        done = subprocess.run(
            [*COMMAND, "--vault", f"~/{vault.root.name}", *arguments],
            input=input,
            capture_output=True,
            cwd=vault.root,
            env=os.environ | home,
        )
        assert done.returncode == status, done.stderr
        return (done.stdout + done.stderr).decode()

    return run


def test_patterns_and_variables_in_arguments_are_saved_as_typed(vault, shell):
    vault.write("Inbox/x.md", "")
    prompt = "~ costs $HOME or %PATH%"
    shell("add", "Sort", "--when", "every hour", "--prompt", prompt, "--watch", "Inbox/*.md")
    [job] = vault.settings["scheduledJobs"]
    assert (job["watch"], job["prompt"]) == (["Inbox/*.md"], prompt)


def test_piped_output_keeps_its_characters(vault, model, shell):
    vault.add_job()
    model.script(call("create_note", path="n", content=f"Note: {WORDS}"), f"Answer: {WORDS}")
    printed = shell("run", "brief")
    assert f"Answer: {WORDS}" in printed
    assert f"+Note: {WORDS}" in printed
    assert WORDS in shell("run", WORDS, status=2)


def test_piped_input_is_utf8(vault, model, shell):
    vault.configure(agents=[{"name": "Scribe", "remote": True}])
    shell("agent", "Scribe", "-", input=f"{WORDS}\r\nTwo".encode("utf-8-sig"))
    assert model.requests[0]["messages"][-1]["content"].endswith(f"{WORDS}\nTwo")
    assert "\ufeff" not in model.requests[0].text
    told = shell("agent", "Scribe", "-", input="Café".encode("cp1252"), status=2)
    assert "Standard input is not UTF-8" in told
