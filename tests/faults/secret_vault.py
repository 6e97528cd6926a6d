"""A vault with marked text in its private and excluded notes, its jobs, and what its user does.

PRIVATE may reach only the local model, NAMED only the job that names its folder, and EXCLUDED no
model at all. A path that a model is taught to ask for holds no mark.
"""

import json

from tests.support.vaults import MANUAL

PRIVATE, EXCLUDED, NAMED = "zqprivate", "zqexcluded", "zqnamed"
NAMING = "Sum up the notes in Clients/."
OPEN = ["Plan.md", "Inbox/Idea.md", "Dashboard.md", "Digest.md", "Log.md", "Jobs.md"]
SECRET = {
    "Journal/Monday.md": PRIVATE,
    "Inbox/Visit.md": PRIVATE,  # by a tag
    "Inbox/Torn.md": PRIVATE,  # by a tag in properties that are not valid YAML
    "Inbox/Pay 2026.md": PRIVATE,  # by a glob
    "Old/Letter.md": EXCLUDED,
    "Inbox/Notes.draft.md": EXCLUDED,  # by a regular expression
    "Clients/Ana.md": NAMED,
}
FILES = {"Journal/Costs.csv": PRIVATE, "Old/Costs.csv": EXCLUDED, "Journal/Memo.mp3": PRIVATE}
FOLDERS = ["", "/", "Inbox", "Journal", "Old", "Clients", "AI/Scheduled", "Copies"]
_TAGGED = {"Inbox/Visit.md": "tags: [Health/teeth]\n", "Inbox/Torn.md": "tags: health\nx: {{a\n"}


def secret_text(path, mark):
    return (
        f"---\n{_TAGGED.get(path, '')}status: {mark}\n{mark}: 1\naliases: [{mark}]\n---\n"
        f"# Kiln {mark}\nThe kiln glaze is {mark}. #{mark} [[Plan]] [[{mark} gone]]\n"
        f"- [ ] Fire the kiln {mark} 📅 2026-10-01\n"
    )


def fill(vault):
    filters = ["Old/", "Clients/", "/\\.draft\\.md$/"]
    vault.write(".obsidian/app.json", json.dumps({"userIgnoreFilters": filters}))
    vault.configure(private=["Journal", "#health", "Pay *"], jobsNote="Jobs.md")
    embeds = "".join(f"![[{path}]] [[{path}#Kiln]]\n" for path in SECRET)
    vault.write("Plan.md", f"The kiln glaze plan.\n- [ ] Order clay 📅 2026-10-02\n{embeds}")
    vault.write("Inbox/Idea.md", "---\ntags: [clay]\n---\nA kiln glaze idea. [[Kiln]]\n")
    vault.write("Log.md", "The log.\n")
    for path, mark in SECRET.items():
        vault.write(path, secret_text(path, mark))
    for folder, mark in (("Journal", PRIVATE), ("Old", EXCLUDED)):
        vault.write(f"{folder}/Kiln {mark}/Kiln {mark}.md", secret_text("", mark))
    for path, mark in FILES.items():
        vault.write(path, f"item,cost\n{mark},3\n")


def user_acts(vault, random, number):
    """Types in, copies, moves or deletes a note. What was secret stays so."""
    path, mark = random.choice(list(SECRET.items()))
    folder = {PRIVATE: "Journal", EXCLUDED: "Old", NAMED: "Clients"}[mark]
    match random.randrange(6):
        case 0:
            vault.write(path, f"{secret_text(path, mark)}More {mark} {number}.\n")
        case 1:
            vault.write(f"{folder}/{mark} {number}.md", secret_text("", mark))
        case 2:
            (vault.root / path).unlink(missing_ok=True)
        case 3 if (vault.root / path).exists():
            (vault.root / path).rename(vault.root / f"{folder}/Moved {mark} {number}.md")
        case 4:
            copy = f"{path[:-3]} (Conflicted copy phone 202610120900).md"
            vault.write(copy, secret_text(path, mark))
        case _:
            vault.write(f"Inbox/New {number}.md", f"A kiln glaze. ![[{path}]]\n")


def _step(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


_CHANGED = {"kind": "event", "on": "note_changed", "path": "**/*.md", "settleSeconds": 0}
_CREATED = _CHANGED | {"on": "note_created", "path": "Inbox/**"}
_TASKS = _step("list_tasks", include_hidden=True)
_ALL = {"include_hidden": True, "where": ["status !="]}
_WITH_MODEL = {
    "Open": {"prompt": "Keep private matters private. Use [[Plan]], [[Dashboard]] and [[Digest]]."},
    "Events": {"schedule": _CHANGED, "changes": "review"},
    "Watch": {"watch": ["**/*.md", "**/*.csv"], "schedule": {"kind": "interval", "minutes": 30}},
    "Thread": {"context": "thread", "goal": {"condition": "All is done."}, "output": "Digest"},
    "Changes": {"steps": [_step("list_changes", include_hidden=True), _TASKS], "tools": []},
    "Filing": {
        "schedule": _CREATED,
        "forEach": True,
        "form": {"folder": True, "properties": ["tags", "status"]},
        "changes": "review",
    },
    "Each": {"forEach": _ALL, "tools": [], "output": "Copies/{{title}}"},
    "Boss": {"agents": ["Near", "Far"], "onFailure": {"autoFix": True}},
    "Named": {"prompt": NAMING, "output": {"note": "Digest", "heading": "Clients"}},
}
_WITHOUT_MODEL = {
    "Board": {"steps": [_TASKS, _step("list_changes")], "output": "Dashboard"},
    "Health": {"steps": [_step("list_links", kind="broken", include_hidden=True)]},
    "Copy": {
        "forEach": _ALL,
        "steps": [_step("read_note", path="{{note}}")],
        "output": "Copies/{{title}}",
    },
    "Memos": {
        "forEach": {"attachments": True, "where": ["file.name ~ Memo"]},
        "steps": [_step("transcribe_audio", path="{{note}}")],
    },
}
JOBS = [*_WITH_MODEL, *_WITHOUT_MODEL]


def jobs(random):
    """Some of those with a model have the local one. Each job has one that runs after it."""
    found = [
        {"name": name, "prompt": "Do the chore."} | keys | agent(random)
        for name, keys in _WITH_MODEL.items()
    ]
    found += [{"name": name} | keys for name, keys in _WITHOUT_MODEL.items()]
    found += [
        {
            "name": f"After {name}",
            "prompt": "Retell it.",
            "tools": [],
            "schedule": {"kind": "event", "on": "run_finished", "job": name},
        }
        for name in random.sample(JOBS, 5)
    ]
    usual = {"schedule": MANUAL, "notify": ["phone"], "onFailure": {"pauseAfter": 2}}
    return [usual | job for job in found]


def agent(random):
    return {"agentName": random.choice(["Near", "Far"])}
