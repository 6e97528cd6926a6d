"""Other plugins' settings, as each version saves them."""

import json

import pytest

from tests.vault.sample_files import vault_with
from vault_runner.errors import Invalid
from vault_runner.vault.plugin_shapes import settings_not_understood
from vault_runner.vault.templates.locations import template_paths, templater_default

TEMPLATER = "templater-obsidian"
MODE = "trigger_on_file_creation_mode"
NEW = {"data_version": 2, MODE: "folder"}
RULES = {
    "folder_templates": [{"folder": "Daily", "template": "ByFolder.md"}],
    "file_templates": [{"regex": r"(?<year>\d{4})-", "template": "ByName.md"}],
}


def saved(tmp_path, plugin, settings):
    return vault_with(tmp_path, {f".obsidian/plugins/{plugin}/data.json": json.dumps(settings)})


@pytest.mark.parametrize(
    ("settings", "template"),
    [
        (NEW, "ByFolder.md"),
        ({MODE: "folder"}, "ByFolder.md"),
        (NEW | {MODE: "regex"}, "ByName.md"),
        (NEW | {MODE: "none"}, ""),
        (NEW | {"ignore_folders_on_creation": [{"folder": "Daily/"}]}, ""),
        (NEW | {"ignore_folders_on_creation": [{"folder": ""}]}, "ByFolder.md"),
        ({"trigger_on_file_creation": True}, "ByFolder.md"),
        ({"trigger_on_file_creation": False, "enable_folder_templates": True}, ""),
        (
            {
                "trigger_on_file_creation": True,
                "enable_folder_templates": False,
                "enable_file_templates": True,
            },
            "ByName.md",
        ),
    ],
)
def test_templaters_rules_old_and_new(tmp_path, settings, template):
    vault = saved(tmp_path, TEMPLATER, RULES | settings)
    assert templater_default(vault, "Daily/2026-10-12.md") == template
    assert settings_not_understood(vault) == []


def test_an_unknown_mode_makes_no_empty_note(tmp_path):
    with pytest.raises(Invalid, match='by "tag", which is not understood'):
        templater_default(saved(tmp_path, TEMPLATER, NEW | {MODE: "tag"}), "a.md")


def test_a_template_with_a_hotkey_is_a_template(tmp_path):
    hotkeys = {"enabled_templates_hotkeys": ["A.md", {"template": "B.md"}]}
    assert set(template_paths(saved(tmp_path, TEMPLATER, NEW | hotkeys))) == {"A.md", "B.md"}


@pytest.mark.parametrize(
    ("plugin", "settings", "fault"),
    [
        (TEMPLATER, NEW | {"data_version": 3}, "`data_version` is 3"),
        (TEMPLATER, {"on_create": "folder"}, f"there is no `{MODE}`"),
        (TEMPLATER, NEW | {"folder_templates": {"Daily": "T"}}, "`folder_templates` is not a list"),
        (TEMPLATER, NEW | {"folder_templates": [{"in": "Daily"}]}, "has no `folder`"),
        ("periodic-notes", {"periods": {}}, "there is no `calendarSets`"),
        ("periodic-notes", {"calendarSets": [{"day": {"folder": []}}]}, "day.folder` is not text"),
        ("obsidian-tasks-plugin", {"globalFilter": "", "taskFormat": "todo.txt"}, "is todo.txt"),
        ("calendar", {"weekStart": 1}, "`weekStart` is 1"),
        ("calendar", [], "does not hold a JSON object"),
    ],
)
def test_a_shape_that_is_not_understood_is_named(tmp_path, plugin, settings, fault):
    [message] = settings_not_understood(saved(tmp_path, plugin, settings))
    assert (fault in message, f"{plugin}/data.json" in message) == (True, True)


async def test_doctor_says_so_while_the_plugin_is_on(vault, host):
    async def warnings():
        return [each["level"] for each in await host.doctor.examine() if "Calendar" in str(each)]

    vault.write(".obsidian/plugins/calendar/data.json", '{"weekStart": 1}')
    assert await warnings() == ["warning"]
    vault.write(".obsidian/community-plugins.json", "[]")
    assert await warnings() == []
