"""What changed is judged by content, and the answer says where the history does not reach."""

import random
import sqlite3
from contextlib import closing

import pytest

from tests.support.model import call
from tests.support.tool_calls import ToolCalls
from tests.support.vaults import MANUAL
from tests.vault.sample_files import run_note
from vault_runner.errors import Invalid, Refused
from vault_runner.vault.history import database

PLAN = "# Plan\n\nFire the kiln.\nMix the glaze.\nSweep the floor.\nOrder more clay.\n"
NOTES = {"Plan.md": PLAN, "Old.md": "Out of date.\n", "Inbox/Idea.md": "A blue teapot.\n"}
MANY = {f"Notes/{n}.md": f"Note {n}\n" for n in range(170)}


@pytest.fixture
def known(tmp_path):
    """A vault whose history began ten days ago. It is now 2026-10-22 at 08:00."""

    def start(files=NOTES, **rules):
        tools = ToolCalls(tmp_path, files, **rules)
        tools.index.keep_history()
        tools.clock.advance(days=10)
        tools.index.keep_history()
        return tools

    return start


def later(tools, files, **span):
    tools.clock.advance(**span or {"hours": 1})
    tools.save(files)
    tools.index.keep_history()


async def test_each_kind_of_change_comes_with_its_lines(known):
    tools = known()
    later(tools, {"Plan.md": PLAN.replace("Mix the", "Sieve the")})
    later(tools, {"New.md": "Fresh.\n\nThoughts.\n"})
    later(tools, {"Inbox/Idea.md": None, "Pots/Teapot.md": "A blue teapot.\n"})
    later(tools, {"Old.md": None})
    assert (await tools.call("list_changes", since="1d")).split("\n") == [
        "Changed since 2026-10-21 12:00: 1 deleted, 1 moved, 1 created, 1 edited",
        "Old.md: deleted 2026-10-22 12:00, +0 -1 lines",
        "  - Out of date.",
        "[[Pots/Teapot]]: moved from Inbox/Idea.md 2026-10-22 11:00",
        "[[New]]: created 2026-10-22 10:00, +2 -0 lines",
        "  + Fresh.",
        "  + Thoughts.",
        "[[Plan]]: edited 2026-10-22 09:00, +1 -1 lines",
        "  - Mix the glaze.",
        "  + Sieve the glaze.",
    ]
    assert await tools.lines("list_notes", changed_since="1d") == [
        "New.md | changed 2026-10-22 10:00",
        "Plan.md | changed 2026-10-22 09:00",
    ]


@pytest.mark.parametrize(
    "resave", [str, lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n")]
)
async def test_notes_that_a_sync_only_saved_again_have_not_changed(known, resave):
    tools = known(MANY)
    later(tools, {path: resave(text) for path, text in MANY.items()})
    result = await tools.call("list_changes")
    assert result == "No notes changed."
    assert await tools.call("list_notes", changed_since="7d") == "No notes."
    assert (await tools.call("list_notes", changed_before="7d")).startswith("Notes: 170\n")


async def test_with_no_history_a_fresh_clone_has_not_changed_and_the_result_says_why(tmp_path):
    tools = ToolCalls(tmp_path, MANY)
    tools.clock.advance(hours=1)
    tools.save({"Notes/7.md": "Typed since."})
    tools.clock.advance(hours=1)
    result = await tools.call("list_changes")
    assert result.split("\n")[1:3] == [
        "[[Notes/7]]: saved 2026-10-12 09:00, what changed is not known",
        "  It begins: Typed since.",
    ]
    assert "no history before 2026-10-12 10:00" in result
    assert "Left out: 169 notes" in result
    listed = await tools.call("list_notes", changed_since="7d")
    assert listed.startswith("Notes: 1\n")
    assert "There is no history before" in listed


async def test_a_period_gives_the_net_change_within_it(known):
    tools = known()
    for day in ("Friday", "Saturday", "Sunday"):
        later(tools, {"Old.md": f"{day}\n", "Plan.md": PLAN + "Oops\n" * (day == "Friday")}, days=1)
    later(tools, {"Scratch.md": "Gone soon."})
    later(tools, {"Scratch.md": None})
    assert await tools.lines("list_changes", since="2026-10-23") == [
        "[[Old]]: edited 2026-10-25 07:00, +1 -1 lines",
        "  - Out of date.",
        "  + Sunday",
        "The vault was not looked at for a time after 2026-10-22 08:00, so for 1 of these notes, "
        "some of the change may date from before the period.",
    ]
    saturday = await tools.lines("list_changes", since="2026-10-24", until="2026-10-24")
    assert saturday[:3] == [
        "[[Old]]: edited 2026-10-24 08:00, +1 -1 lines",
        "  - Friday",
        "  + Saturday",
    ]
    with pytest.raises(Invalid, match="period is empty"):
        await tools.call("list_changes", since="today", until="yesterday")


async def test_a_move_is_seen_through_an_edit_and_through_a_slow_sync(known):
    tools = known()
    later(tools, {"Plan.md": None, "Work/Schedule.md": PLAN + "Rest.\n", "Old.md": None})
    later(tools, {"Archive/Old.md": NOTES["Old.md"]})
    assert await tools.lines("list_changes") == [
        "[[Archive/Old]]: moved from Old.md 2026-10-22 10:00",
        "[[Work/Schedule]]: moved from Plan.md 2026-10-22 09:00, +1 -0 lines",
        "  + Rest.",
    ]


async def test_only_what_the_run_may_see_is_listed(known):
    settings = {".obsidian/app.json": '{"userIgnoreFilters": ["Inbox/Old/"]}'}
    tools = known(NOTES | settings, scope=("Inbox",))
    hidden = ["Plan.md", "Inbox/Old/A.md", "Inbox/B (Conflicted copy phone 202610120900).md"]
    later(tools, dict.fromkeys(hidden, "Secret") | {"Inbox/Run.md": run_note()})
    assert await tools.call("list_changes") == "No notes changed."
    assert "[[Inbox/Old/A]]: created" in await tools.call("list_changes", folder="Inbox/Old")


async def test_a_note_moved_across_the_scopes_edge_shows_nothing_of_the_outside(known):
    tools = known(scope=("Inbox",))
    later(tools, {"Plan.md": None, "Inbox/Shared.md": PLAN.replace("Mix the glaze.\n", "")})
    result = await tools.call("list_changes")
    assert "[[Inbox/Shared]]: created" in result
    assert "Plan.md" not in result
    assert "glaze" not in result
    later(tools, {"Inbox/Idea.md": None, "Private/Idea.md": "A blue teapot.\nFor Mum.\n"})
    assert await tools.lines("list_changes", since="30m") == [
        "Inbox/Idea.md: deleted 2026-10-22 10:00"
    ]


async def test_a_folders_changes_include_the_notes_that_left_it(known):
    tools = known()
    later(tools, {"Inbox/Idea.md": None, "Pots/Idea.md": "A blue teapot.\n", "Old.md": "New."})
    assert await tools.lines("list_changes", folder="Inbox") == [
        "[[Pots/Idea]]: moved from Inbox/Idea.md 2026-10-22 09:00"
    ]


async def test_a_note_that_cannot_be_read_is_named_and_not_taken_for_deleted(known):
    tools = known()
    later(tools, {"Plan.md": b"caf\xe9"})
    assert '"Plan.md" is not UTF-8' in (result := await tools.call("list_changes"))
    assert result.startswith("No notes changed.")
    later(tools, {"Plan.md": PLAN})
    assert await tools.call("list_changes") == "No notes changed."


async def test_long_changes_are_cut_and_paged(known):
    tools = known(MANY)
    later(tools, dict.fromkeys(MANY, "line\n" * 50))
    first = await tools.call("list_changes")
    assert "170 edited" in first
    assert "  … and 47 more" in first
    assert first.endswith("(70 more: call again with offset=100.)")
    assert len(await tools.lines("list_changes", offset=100, lines=0)) == 70


async def test_the_oldest_changes_are_dropped_and_the_result_says_so(known, monkeypatch):
    monkeypatch.setattr(database, "KEPT_BYTES", 3_000)
    tools = known()
    for day in range(6):
        later(tools, {"Old.md": str(day) * 1_000}, days=1)
    assert "no history before 2026-10-26 07:00" in await tools.call("list_changes")
    assert "no history" not in await tools.call("list_changes", since="1d")


async def test_a_damaged_history_begins_anew_and_a_newer_one_is_left_alone(known, tmp_path):
    tools, file = known(), tmp_path / "history.sqlite"
    file.write_bytes(b"not a database" * 100)
    assert "no history before 2026-10-22 08:00" in await tools.call("list_changes")
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 99")
    stored = file.read_bytes()
    with pytest.raises(Refused, match="newer Vault Runner"):
        await tools.call("list_changes")
    assert file.read_bytes() == stored


@pytest.mark.parametrize("seed", range(5))
def test_any_period_accounts_for_the_difference_between_its_two_ends(known, seed):
    chance, files = random.Random(seed), {f"{n}.md": f"first {n}\n" for n in range(4)}
    tools = known(files)
    states = [(tools.clock().timestamp() + 1, dict(files))]
    for step in range(25):
        path, other = chance.choice(list(files)), f"{chance.randrange(9)}.md"
        lines = files[path].splitlines(keepends=True)
        kept = "".join(line for line in lines if chance.random() < 0.8) + f"line {step}\n"
        edits = [{path: kept}, {other: f"new {step}\n"}, {path: None, other: files[path]}]
        later(tools, edit := chance.choice(edits + [{path: None}] * (len(files) > 1)))
        files = {path: text for path, text in (files | edit).items() if text}
        states.append((tools.clock().timestamp() + 1, files))
    for _ in range(15):
        (since, before), (until, after) = sorted(chance.sample(states, 2))
        changes = tools.index.history.period(since, until).changes
        made = {p: t.splitlines() for p, t in before.items()}
        taken = [made.pop(change.source) if change.source else [] for change in changes]
        for change, lines in zip(changes, taken, strict=True):
            if change.verb != "deleted":
                signed = {(line.sign, line.text) for line in change.lines}
                added = [text for sign, text in signed if sign == "+"]
                made[change.path] = [line for line in lines if ("-", line) not in signed] + added
        assert {p: set(lines) for p, lines in made.items()} == {
            p: set(text.splitlines()) for p, text in after.items()
        }


async def test_a_jobs_edits_are_marked_and_can_be_told_from_the_users(vault, model, host, clock):
    async def changes(**arguments):
        model.script(call("list_changes", since="30m", **arguments), "Done.")
        await host.run_job("review")
        return model.requests[-1].results[-1].split("\n")[1:]

    vault.write("Plan.md", PLAN)
    vault.add_job("Review", schedule=MANUAL)
    vault.add_job("Tidy", schedule=MANUAL)
    await changes()
    clock.advance(minutes=40)
    vault.write("Plan.md", PLAN + "Typed.\n")
    model.script(
        call("append_note", path="Plan", content="Added."),
        call("create_note", path="Log", content="Tidied."),
        "Done.",
    )
    run = await host.run_job("tidy")
    assert await changes() == [
        '[[Log]]: created 2026-10-12 08:40, by job "Tidy", +1 -0 lines',
        "  + Tidied.",
        '[[Plan]]: edited 2026-10-12 08:40, partly by job "Tidy", +2 -0 lines',
        "  + Typed.",
        "  + Added. (by job)",
    ]
    users = ["[[Plan]]: edited 2026-10-12 08:40, +1 -0 lines", "  + Typed."]
    assert await changes(by="user") == users
    await host.runs.undo(run["id"])
    assert await changes(by="user") == users
    assert await changes(by="jobs") == []
