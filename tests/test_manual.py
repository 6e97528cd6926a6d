"""The manual, checked against the code."""

import json
import re
import shlex

import jsonschema
import pytest

from tests import reference
from vault_runner.cli import main
from vault_runner.host.jobs.recipes import recipes

PAGES = [reference.ROOT / "README.md", *sorted((reference.ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("path", reference.FILES)
def test_generated_files_are_current(path):
    current = (reference.ROOT / path).read_text(encoding="utf-8") == reference.FILES[path]()
    assert current, "run `python -m tests.reference`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_commands_and_options_exist(page):
    text = page.read_text(encoding="utf-8")
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.S)
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
        assert (page.parent / link).exists(), link
    known = {" ".join(words): command for words, command in reference.commands(main, [])}
    for line in re.findall(r"(?:^|`|bin/)vault-runner ([a-z][^`\n#|]*)", text, re.M):
        words = shlex.split(line.rstrip("\\ ").partition(" -- ")[0])
        command = known.get(" ".join(words[:2])) or known[words[0]]
        flags = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= {*flags, "--help"}, line


async def test_each_recipe_loads_and_previews_with_no_warning(host, vault):
    for folder in ("Meetings", "Inbox", "Clippings"):
        vault.write(f"{folder}/Note.md", "")
    vault.configure(transcription={"providerId": "work", "modelId": "whisper"})
    page = (reference.ROOT / "docs/recipes.md").read_text(encoding="utf-8")
    for block in re.findall(r"```json\n(.*?)```", page, re.S):
        added = await host.jobs.add(json.loads(block))
        assert (await host.jobs.outlook(added["id"]))["warnings"] == []
    assert [card["state"] for card in await host.jobs.list()] == ["waiting"] * len(recipes())


def test_the_schema_takes_the_sample_and_refuses_a_wrong_job():
    validator = jsonschema.Draft202012Validator(reference.schema())
    sample = reference.ROOT / "sample_vault/.obsidian/plugins/vault-runner/data.json"
    validator.validate(json.loads(sample.read_bytes()))
    job = {"name": "Job", "prompt": "Go.", "createdAt": 1790000000000}
    for minutes, is_valid in ((5, True), (4, False)):
        schedule = {"kind": "interval", "minutes": minutes}
        assert validator.is_valid({"scheduledJobs": [job | {"schedule": schedule}]}) == is_valid
