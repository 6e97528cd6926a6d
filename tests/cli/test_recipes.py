"""Adding a job from a recipe."""


def test_a_recipe_is_added_with_what_differs(cli, vault):
    assert "Inbox filing" in cli("recipes")
    cli("add", "Filing", "--recipe", "inbox-filing", "--on-created", "In/**", "--changes", "apply")
    [job] = vault.settings["scheduledJobs"]
    assert (job["name"], job["changes"], job["form"]) == ("Filing", "apply", {"folder": True})
    assert job["schedule"]["path"] == "In/**"
