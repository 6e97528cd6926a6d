import json
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.staged_vault import StagedVault
from vault_runner.errors import Invalid, VaultRunnerError
from vault_runner.tools.toolbox import model_text
from vault_runner.tools.write import WRITE_TOOLS
from vault_runner.vault.changes.replay import Clash

CASES = json.loads((Path(__file__).parents[1] / "cases" / "edits.json").read_text("utf-8"))
TOOLS = {tool.name: tool for tool in WRITE_TOOLS}


async def call(staged_vault, tool, /, **arguments):
    return model_text(
        await TOOLS[tool].call(
            arguments, SimpleNamespace(staging=staged_vault.staging, is_step=False)
        )
    )


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
async def test_edit_case(case, tmp_path):
    staged_vault = StagedVault(tmp_path / "vault", case["before"])
    for name, arguments in case["calls"]:
        with suppress(VaultRunnerError):
            if name == "read_note":
                staged_vault.staging.read_text(staged_vault.staging.locate_note(arguments["path"]))
            else:
                await call(staged_vault, name, **arguments)
    assert staged_vault.files() == case["before"]
    staged_vault.save(case.get("meanwhile", {}))

    split = staged_vault.staging.split()
    waiting = len(split.held)
    try:
        staged_vault.land(split.safe)
    except Clash:
        waiting += 1

    expected = {**case["before"], **case["after"]}
    assert staged_vault.files() == {
        path: text for path, text in expected.items() if text is not None
    }
    assert waiting == case.get("approvals", 0)
    assert [path.name for path in tmp_path.iterdir()] == ["vault"]


async def test_a_property_keeps_the_type_it_was_given_and_can_be_removed(tmp_path):
    staged_vault = StagedVault(tmp_path, {"a.md": "---\nold: 1\n---\n"})
    for name, value in {"n": 1, "yes": True, "text": "1", "sizes": ["a", 2.5]}.items():
        await call(staged_vault, "set_property", path="a", name=name, value=value)
    await call(staged_vault, "set_property", path="a", name="old", value=None, remove=True)
    assert staged_vault.staging.read_text("a.md") == (
        '---\nn: 1\n"yes": true\ntext: "1"\nsizes:\n  - a\n  - 2.5\n---\n'
    )


async def test_a_nested_property_is_refused(tmp_path):
    with pytest.raises(Invalid, match="value"):
        await call(
            StagedVault(tmp_path, {"a.md": ""}), "set_property", path="a", name="n", value={"a": 1}
        )


async def test_a_section_is_replaced_with_its_subsections(tmp_path):
    staged_vault = StagedVault(tmp_path, {"a.md": "# A\n\nold\n## Sub\nold\n\n# B\nkept\n"})
    await call(staged_vault, "replace_section", path="a", heading="a", content="# A\nnew")
    assert staged_vault.staging.read_text("a.md") == "# A\n\nnew\n\n# B\nkept\n"


async def test_a_move_says_which_links_it_could_not_repair(tmp_path):
    files = {"a.md": "", "b.md": "[[a]]", "AI/Scheduled/r.md": "[[a]]", "old.md": "[[a]] \udce9"}
    reply = await call(StagedVault(tmp_path, files), "move_note", path="a", to="c")
    assert "repaired in: b.md." in reply
    assert "unreadable notes: AI/Scheduled/r.md, old.md." in reply
