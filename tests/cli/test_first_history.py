"""The history of changes begins with the first command, whichever that is."""

import pytest


@pytest.mark.parametrize("first", [["jobs"], ["search", "kiln"], ["run", "tasks"]])
def test_what_is_typed_after_the_first_command_is_listed_by_line(first, vault, cli):
    vault.write("Plan.md", "Fire the kiln.\n")
    vault.add_job(name="Tasks", id="tasks", prompt="", steps=[{"tool": "list_tasks"}])
    vault.add_job(name="Changes", id="changes", prompt="", steps=[{"tool": "list_changes"}])
    cli(*first)
    vault.write("Plan.md", "Fire the kiln.\nOrder more clay.\n")
    assert "+1 -0 lines" in cli("run", "changes", "--json")["answer"]
