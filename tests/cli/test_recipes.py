"""Recipes from the command line."""

import codecs


def test_a_recipe_is_added_with_what_differs(cli, vault):
    assert "Inbox filing" in cli("recipes")
    for folder in ("In", "Tea", "Clay"):
        vault.write(f"{folder}/Note.md", "")
    cli("add", "Filing", "--recipe", "inbox-filing", "--on-created", "In/**", "--changes", "apply")
    [job] = vault.settings["scheduledJobs"]
    assert (job["name"], job["changes"], job["form"]) == ("Filing", "apply", {"folder": True})
    assert job["schedule"]["path"] == "In/**"


def test_its_inputs_are_options_and_what_it_lacks_comes_first(cli, vault):
    vault.write("Work/Kiln.md", "- [ ] Fire 📅 2020-01-01\n")
    assert "1 task is overdue (Fire)" in cli("init")
    assert '--days "30"' in cli("recipes", "show", "stale projects")
    add = ("add", "--recipe", "Stale projects", "--days=7", "--when", "sundays")
    assert 'There is no folder "Projects"' in cli(*add, status=2)
    assert 'no input "folder". Its inputs: projects,' in cli(*add, "--folder", "Work", status=2)
    assert "Give --feed" in cli("add", "--recipe", "Feed digest", status=2)
    cli(*add, "--projects", "Work")
    [job] = vault.settings["scheduledJobs"]
    assert (job["steps"][0]["where"], job["schedule"]["expression"]) == (
        ["file.mtime < -7d"],
        "0 9 * * 0",
    )
    cli("add", "--recipe", "Tag new clippings", "--anyway")


def test_a_job_is_passed_on_as_a_file(cli, vault, tmp_path):
    vault.add_job("Tâches", prompt="", steps=[{"tool": "list_notes"}], output="Board")
    cli("recipes", "save", "Tâches", "--to", str(file := tmp_path / "mine.yaml"))
    file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))
    add = ("add", "Again", "--recipe", str(file), "--note", "Wall")
    assert "Writes: Its result in Wall" in cli(*add, status=2)
    assert len(vault.settings["scheduledJobs"]) == 1
    cli(*add, "--yes")
    assert vault.settings["scheduledJobs"][1]["output"] == "Wall"
