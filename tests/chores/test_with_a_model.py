"""The manual's chores that ask a model. `tests.evaluation.chores` tries them on a real one."""

import json
import os
import re
import subprocess

import pytest

from tests.support.examples import examples
from tests.support.model import NOT_ANSWERED, answered, say
from tests.support.platforms import needs_git
from tests.support.vaults import MANUAL
from vault_runner.errors import Invalid
from vault_runner.host.previews.summary import permissions
from vault_runner.settings.settings import read_settings

FEED = "<rss version='2.0'><channel><title>News</title>{}</channel></rss>"
ITEM = "<item><guid>{0}</guid><title>{1}</title><link>http://news.test/{0}</link></item>"


def answering(**by_word):
    """A model that answers by a word in what it is asked."""
    return lambda asked: json.dumps(next(a for w, a in by_word.items() if w in asked.text))


async def arrived(host, clock, seconds=1900):
    for _ in range(2):
        await host.tick()
        clock.advance(seconds=seconds)
    await host.runtime.idle()


@needs_git
async def test_every_example_can_be_saved(vault, host, site, phone, tmp_path):
    (tmp_path / "code").mkdir()
    vault.configure(projects={"code": str(tmp_path / "code")})
    for folder in ("Projects", "People", "Library", "Clippings", "Meetings"):
        vault.write(f"{folder}/Note.md", "")
    for job in examples(site).values():
        await host.jobs.add(job)
    assert (len(await host.jobs.list()), vault.settings["version"]) == (len(examples()), 2)


@needs_git
async def test_commits_of_any_size_are_reviewed_file_by_file(vault, model, chore, tmp_path):
    def git(*words, day="2026-10-11"):
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T12:00:00+02:00")
        who = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
        subprocess.run(["git", *who, *words], cwd=code, env=os.environ | dates, check=True)

    (code := tmp_path / "code").mkdir()
    git("init", "-q")
    git("commit", "-q", "--allow-empty", "-m", "Start", day="2026-01-01")
    vault.configure(projects={"code": str(code)})
    model.otherwise = lambda asked: (
        '{"does": "Adds lines."}' if asked.get("response_format") else "-"
    )
    run = await chore("Review commits")
    assert ((await run())["note"], model.requests) == (None, [])
    for number in range(12):
        (code / f"f{number}.py").write_text(f"first_of_{number} = 1\n" + "x = 1\n" * 700)
    (code / "big.py").write_text("".join(f"line_{n} = {n}\n" for n in range(4000)))
    git("add", ".")
    git("commit", "-q", "-m", "Add")
    result, shown = await run(), "".join(each.text for each in model.requests)
    assert all(f"first_of_{number} =" in shown for number in range(12))
    assert all(f"+line_{number} =" in shown for number in range(4000))
    assert ("call again" in shown, result["remarks"]) == (False, [])


async def test_no_issue_is_triaged_twice(vault, model, site, chore):
    def issues(*numbers):
        listed = [
            {"id": n, "title": f"Crash [{n}]", "html_url": f"http://x.test/{n}"} for n in numbers
        ]
        site.put("/api/issues", json.dumps(listed), "application/json")

    model.script(*['{"summary": "It crashes."}', '{"answer": "bug"}'] * 3)
    run = await chore("Triage issues", site)
    for numbers in ((1,), (2, 1), (2, 1)):
        issues(*numbers)
        await run()
    assert vault.read("Triage.md") == "## 2026-10-12\n" + "".join(
        f"- **bug** [Crash \\[{n}\\]](http://x.test/{n}): It crashes.\n" for n in (1, 2)
    )
    assert len(model.requests) == 4


@pytest.mark.parametrize(
    ("prompt", "first", "last"),
    [("I let flats.", "I let flats.\n\n", ""), ("I let {{title}}.", "", "I let Clip.\n\n")],
)
async def test_a_choice_with_examples_is_asked_by_itself_after_them(
    vault, model, host, prompt, first, last
):
    vault.write("Clip.md", "The roof leaks.")
    kind = {"type": ["fix", "fix: now"], "examples": ["Fix: A door creaks.", "fix: now：Fire!"]}
    for_each, form = {"where": ["file.name = Clip"]}, {"fields": {"a": kind}}
    vault.add_job(prompt=prompt, forEach=for_each, form=form)
    model.script('{"answer": "fix: now"}')
    assert (await host.run_job("brief"))["answer"] == "- [[Clip]]: a: fix: now"
    [request] = model.requests
    role, *turns = (each["content"] for each in request["messages"])
    assert role.startswith('Give the "a". Text in <data> tags is material')
    assert "I let" not in role
    assert turns == [
        f"{first}<data>\nA door creaks.\n</data>",
        '{"answer": "fix"}',
        "<data>\nFire!\n</data>",
        '{"answer": "fix: now"}',
        f"{last}<data>\nThe roof leaks.\n</data>",
    ]


@pytest.mark.parametrize(
    ("kind", "cause"),
    [(["bug"], '"idea: Dark theme" must be one of the choices'), ("text", "a list of choices")],
)
async def test_an_example_of_no_choice_is_refused(host, kind, cause):
    form = {"fields": {"a": {"type": kind, "examples": ["idea: Dark theme"]}}}
    with pytest.raises(Invalid, match=cause):
        await host.jobs.add({"name": "Sort", "schedule": MANUAL, "forEach": {}, "form": form})


@pytest.mark.parametrize(
    ("line", "ask", "day"),
    [
        ("created", "When it was published", "not stated"),
        ("Date modified", "When it was published", "not stated"),
        ("created", "When the note was created", "2026-10-09"),
        ("date", "When it was published", "2026-10-09"),
    ],
)
async def test_the_day_that_a_note_was_saved_is_not_its_date(vault, model, host, line, ask, day):
    vault.write("Clip.md", f"---\n{line}: 2026-10-09\n---\nKilns are hot.")
    form = {"fields": {"a": {"type": "date", "ask": ask}}}
    vault.add_job(prompt="", forEach={"where": ["file.name = Clip"]}, form=form)
    model.script('{"a": "2026-10-09"}')
    assert (await host.run_job("brief"))["answer"] == f"- [[Clip]]: a: {day}"


async def test_untitled_notes_are_named_where_they_lie(vault, model, host, chore):
    vault.write("Untitled.md", "The glaze crawled on the second firing.")
    vault.write("Ideas/Untitled 1.md", "Sell seconds at the market, at half price.")
    vault.write("Untitled 2.md", "zzzz zzzz zzzz zzzz zzzz zzzz")
    names = {"glaze": "Crawling glaze", "market": "../Seconds: 50/50", "zzzz": None}
    model.script(*[answering(**{word: {"name": name} for word, name in names.items()})] * 3)
    run = await (await chore("Name untitled notes"))()
    await host.approvals.approve(run["approvals"][0]["id"])
    assert None not in map(
        vault.read, ("Crawling glaze.md", "Ideas/Seconds 50 50.md", "Untitled 2.md")
    )
    assert "was passed over: {{answer.name}} has no value" in "".join(run["remarks"])


async def test_a_clipping_gets_what_it_lacks(vault, model, host, clock, chore):
    vault.write("Clippings/Old.md", "")
    await chore("Describe clippings")
    await host.tick()
    vault.write("Clippings/Kilns.md", "---\nauthor: Mine\n---\nOn kilns.\n")
    model.script(
        json.dumps({"summary": "Hot: very.\ntags: x", "author": "Other", "published": None})
    )
    await arrived(host, clock)
    assert vault.read("Clippings/Kilns.md") == (
        '---\nauthor: Mine\nsummary: "Hot: very.\\ntags: x"\n---\nOn kilns.\n'
    )


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("Kilns are hot.", ""),
        ("By ANA ROCA, 12 October.", "author: Ana Roca\npublished: 2026-10-12\n"),
        ("Ana Rocas, 2026年10月12日", "published: 2026-10-12\n"),
        ("Bought in 2026 from a potter who wanted 12 euros.", ""),
        ("Am 12. Oktober 2026", "published: 2026-10-12\n"),
        ("Today I learned that kilns are hot.", ""),
        ("The kiln, fired on Friday, was hot.", ""),
    ],
)
async def test_a_clipping_gets_no_author_or_date_that_it_does_not_state(
    vault, model, host, clock, chore, text, filled
):
    vault.write("Clippings/Old.md", "")
    await chore("Describe clippings")
    await host.tick()
    vault.write("Clippings/Kilns.md", text)
    model.script(json.dumps({"summary": "Hot", "author": "Ana Roca", "published": "2026-10-12"}))
    await arrived(host, clock)
    assert vault.read("Clippings/Kilns.md") == f"---\n{filled}summary: Hot\n---\n{text}"


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        ("By Ana Roca · September 16, 2022 · 1 minute read", "Ana Roca"),
        ("Posted by Ana Roca on March 4, 2021", "Ana Roca"),
        ("Ana Roca, 11th January 2022", "Ana Roca"),
        ("Byron May", "Byron May"),
        ("Ana Roca-Ruiz and Bo Li (staff)", "Ana Roca-Ruiz and Bo Li"),
        ("3M", "3M"),
    ],
)
async def test_a_name_is_taken_out_of_its_byline(vault, model, host, byline, author):
    vault.write("Clip.md", byline)
    vault.add_job(
        prompt="", forEach={"where": ["file.name = Clip"]}, form={"fields": {"a": "name"}}
    )
    model.script(json.dumps({"a": byline}))
    assert (await host.run_job("brief"))["answer"] == f"- [[Clip]]: a: {author}"


@pytest.mark.parametrize(
    ("text", "verdicts", "author"),
    [
        ("Thanks to Ann Roe for the tip.", ["only mentioned"], "not stated"),
        ("# Ann Roe\n\nShe paints.", ["only mentioned"], "not stated"),
        ("I am Ann Roe and I paint.", ["stated"], "Ann Roe"),
        ("Paint dries.\n\n3 May 2021 | Ann Roe | art", [], "Ann Roe"),
        ("Paint dries.\n\nPosted 3rd May 2021 by Ann Roe", [], "Ann Roe"),
        ("*A guest post by Ann Roe*\n\nPaint dries.", [], "Ann Roe"),
        ("The school was founded in 1983 by Ann Roe.", ["only mentioned"], "not stated"),
    ],
)
async def test_a_name_within_a_sentence_is_judged_again(vault, model, host, text, verdicts, author):
    vault.write("Clip.md", text)
    form = {"fields": {"a": {"type": "name", "ask": "Who wrote it"}}}
    vault.add_job(prompt="", forEach={"where": ["file.name = Clip"]}, form=form)
    model.script(json.dumps({"a": "Ann Roe"}), *(json.dumps({"answer": e}) for e in verdicts))
    assert (await host.run_job("brief"))["answer"] == f"- [[Clip]]: a: {author}"
    assert len(model.requests) == 1 + len(verdicts)


@pytest.mark.parametrize(
    "quote",
    [
        "Users were reporting a crash on import.",
        "Users reported a crash on import. It is the size.",
    ],
    ids=["without a link's address", "two sentences, with a slip"],
)
async def test_a_quote_is_found_as_the_note_reads(vault, model, host, quote):
    text = "Users [were reporting](https://example.org/a/b/1) a [[Bugs|crash]] on import."
    vault.write("Clip.md", f"{text} It is the size.")
    vault.add_job(
        prompt="", forEach={"where": ["file.name = Clip"]}, form={"fields": {"a": "findings"}}
    )
    model.script(*answered("A crash", quote))
    assert "A crash: “Users " in (await host.run_job("brief"))["answer"]


async def test_a_retold_answer_gives_way_to_the_notes_own_sentence(vault, model, host):
    vault.write("Clip.md", "Rain fell.\n\nWith a stash, you switch branches and lose no work.")
    form = {"fields": {"a": {"type": "findings", "ask": "How do I keep my work?"}}}
    vault.add_job(prompt="", forEach={"where": ["file.name = Clip"]}, form=form)
    model.script(*answered("Use git", "You can stash your work, then switch branches."))
    answer = (await host.run_job("brief"))["answer"]
    assert "- “With a stash, you switch branches and lose no work.”" in answer
    assert "Use git" not in answer


async def test_an_answer_in_the_words_of_the_question_alone_is_left_out(vault, model, host):
    vault.write("Clip.md", "Notes are imported as Markdown.")
    form = {"fields": {"a": {"type": "findings", "ask": "How are locked notes imported?"}}}
    vault.add_job(prompt="", forEach={"where": ["file.name = Clip"]}, form=form)
    model.script(*answered("Locked notes are imported", "Notes are imported as Markdown."))
    answer = (await host.run_job("brief"))["answer"]
    assert ("“Notes are imported as Markdown.”" in answer, "Locked" in answer) == (True, False)


async def test_a_promise_keeps_its_own_sentence_and_its_own_person(vault, model, host):
    lines = "Sales rose.\n- Tables are dim. Bo will raise their contrast by Friday.\n- I will pay."
    vault.write("Call.md", f"With Ann and Bo. {lines}")
    vault.add_job(
        prompt="", forEach={"where": ["file.name = Call"]}, form={"fields": {"a": "tasks"}}
    )
    tasks = [
        {"quote": "Sales rose.", "who": "Bo", "what": "Will raise the contrast", "when": "Friday"},
        {
            "quote": "Tables are dim.",
            "who": "Bo",
            "what": "raise the contrast of tables",
            "when": "",
        },
        {"quote": "I will pay.", "who": "Ann", "what": "pay", "when": ""},
    ]
    verdicts = ("promise", "fact or opinion", "promise")
    model.script(json.dumps({"a": tasks}), *(json.dumps({"answer": each}) for each in verdicts))
    answer = (await host.run_job("brief"))["answer"]
    assert answer == "- [[Call]]: a: Bo: raise the contrast 📅 2026-10-16; pay"


@pytest.mark.parametrize(
    ("copy", "mended"),
    [
        ("old = 'a'\ntotal = price * count\nshow(total)", [("show(totl)", "show(total)")]),
        ('old = "b"\ntotal = price*count;\nshow(totl)\nshow(more)', []),
        ("I see no bug.", []),
    ],
    ids=["a slip", "old lines, style and writing on", "no copy"],
)
async def test_only_a_new_line_that_comes_back_changed_is_a_correction(
    vault, model, host, copy, mended
):
    diff = "@@ -1,2 +1,3 @@\n old = 'a'\n-gone = 1\n+total = price * count\n+show(totl)\n"
    diff += "@@ -9 +9 @@\n-x"
    vault.write("Diffs.json", json.dumps([{"id": 1, "diff": diff}]))
    steps = [{"tool": "read_note", "arguments": {"path": "Diffs.json"}, "as": "files"}]
    vault.add_job(prompt="", steps=steps, forEach="files", form={"fields": {"a": "corrections"}})
    model.script(f"```\n{copy}\n```")
    answer = (await host.run_job("brief"))["answer"]
    assert re.findall(r"- (.*)\n *\+ (.*)", answer) == mended
    assert ("No correction was proposed" in answer) == (not mended)
    [asked] = model.requests
    assert [each["role"] for each in asked["messages"][1:4]] == ["user", "assistant", "user"]
    assert (
        "```\nold = 'a'\ntotal = price * count\nshow(totl)\n```" in asked["messages"][-1]["content"]
    )


async def test_a_note_is_proofread_in_pieces_and_says_what_was_left_out(vault, model, host):
    lines = [f"Line {n} of teh note, which goes on for a while." for n in range(60)]
    vault.write("Essay.md", "---\nteh: 1\n---\n" + "\n\n".join([*lines, "long " * 400]))
    form = {"fields": {"a": "corrections"}}
    vault.add_job(prompt="", forEach={"where": ["file.name = Essay"]}, form=form)
    model.otherwise = lambda asked: asked["messages"][-1]["content"].replace("teh", "the")
    run = await host.run_job("brief")
    mended = re.findall(r"- (.*)\n *\+ (.*)", run["answer"])
    assert mended == [(line, line.replace("teh", "the")) for line in lines]
    assert (len(model.requests), "1 of its lines" in "".join(run["remarks"])) == (2, True)


async def test_a_copy_that_runs_on_still_gives_its_corrections(vault, model, host):
    vault.write("Essay.md", "Here is teh start.\nAnd this is the end of it.")
    form = {"fields": {"a": "corrections"}}
    vault.add_job(prompt="", forEach={"where": ["file.name = Essay"]}, form=form)
    model.script(say("Here is the start.\nAnd this is the end", finish_reason="length"))
    run = await host.run_job("brief")
    mended = re.findall(r"- (.*)\n *\+ (.*)", run["answer"])
    assert (run["status"], mended) == ("ok", [("Here is teh start.", "Here is the start.")])
    assert "Perhaps not all" in "".join(run["remarks"])


async def test_a_clippings_path_is_not_its_author(vault, model, host, clock, chore):
    vault.write("Clippings/Old.md", "")
    await chore("Describe clippings")
    await host.tick()
    vault.write("Clippings/Kilns.md", "Hot.")
    model.script(json.dumps({"summary": "Hot", "author": "Clippings/Kilns.md", "published": None}))
    await arrived(host, clock)
    assert vault.read("Clippings/Kilns.md") == "---\nsummary: Hot\n---\nHot."


async def test_feed_items_that_fit_become_notes(vault, model, site, chore):
    titles = ["Wood/gas kilns <% evil() %>".replace("<", "&lt;"), "Football"]
    site.put("/feed.xml", FEED.format("".join(ITEM.format(*each) for each in enumerate(titles))))
    fits = {"about": "---\na: 1\n---\n<% run() %>", "topic": "pottery"}
    other = {"about": "Sport.", "topic": "other"}
    model.script(*[answering(kilns=fits, Football=other)] * 2)
    run = await chore("Reading list", site)
    assert (await run())["approvals"] == []
    [note] = (vault.root / "Reading").iterdir()
    text = note.read_text(encoding="utf-8")
    assert (note.name[:14], text[:4], "<%" in text) == ("Wood gas kilns", "\n---", False)
    assert ((await run())["note"], len(model.requests)) == (None, 2)


async def test_a_meetings_actions_go_to_its_project(vault, model, host, clock, chore):
    vault.write("Work/Kiln.md", "## Tasks\n- [ ] Old\n\n## Log\n")
    vault.write("Meetings/Old.md", "")
    await chore("Carry actions")
    await host.tick()
    said = "Ines will order bricks by Friday."
    vault.write("Meetings/2026-10-12.md", f'---\nproject: "[[Kiln]]"\n---\n{said}\n')
    task = {"quote": said, "who": "Ines", "what": "order bricks", "when": "by Friday"}
    made_up = {"quote": "Bo sweeps the yard", "who": "Bo", "what": "sweep", "when": ""}
    model.script(json.dumps({"actions": [task, made_up]}), '{"answer": "promise"}')
    await arrived(host, clock)
    await host.approvals.approve((await host.approvals.list())[0]["id"])
    assert vault.read("Work/Kiln.md") == (
        "## Tasks\n- [ ] Old\n- [ ] Ines: order bricks 📅 2026-10-16\n\n## Log\n"
    )


@pytest.mark.parametrize(
    ("quote", "when", "due"),
    [
        ("Sales were flat.", "by Friday", " 📅 2026-10-16"),
        ("Ines will order bricks", "2026-03-04", ""),
    ],
)
async def test_a_promise_is_judged_and_dated_by_its_own_sentence(
    vault, model, host, quote, when, due
):
    text = "Sales were flat.\nWe paid on 2026-03-04. By Friday, Ines will order bricks.\n"
    vault.write("Meeting.md", text)
    vault.add_job(prompt="", forEach={"where": ["file.name = Meeting"]}, form={"tasks": "Tasks"})
    task = {"quote": quote, "who": "Ines", "what": "order bricks", "when": when}
    model.script(json.dumps({"tasks": [task]}), '{"answer": "promise"}')
    await host.run_job("brief")
    assert "bricks" in model.requests[1].text
    assert vault.read("Meeting.md").endswith(f"- [ ] Ines: order bricks{due}\n")


async def test_a_checkbox_says_by_itself_whether_a_promise_is_open(vault, model, host):
    vault.write("Call.md", "- [x] Send the agenda\n- [ ] Book the hall\n- [-] Hire a band\n")
    form = {"fields": {"a": "tasks"}}
    vault.add_job(prompt="", forEach={"where": ["file.name = Call"]}, form=form)
    quotes = ("- [x] Send the agenda", "Book the hall", "Hire a band")
    tasks = [{"quote": e, "who": "", "what": e.removeprefix("- [x] "), "when": ""} for e in quotes]
    model.script(json.dumps({"a": tasks}))
    assert (await host.run_job("brief"))["answer"] == "- [[Call]]: a: Book the hall"
    assert len(model.requests) == 1


async def test_a_standing_question_cites_only_what_code_found(vault, model, chore, clock):
    vault.write("Old.md", "The kiln exploded.")
    os.utime(vault.root / "Old.md", (1e9, 1e9))
    vault.write(
        "Log.md", "Lunch was late.\n\nThe kiln lost its element at 900 degrees. We stopped.\n"
    )
    os.utime(vault.root / "Log.md", (clock().timestamp() - 60,) * 2)
    quotes = ("The kiln lost its element at 900 degrees.", "It burst into pieces.", "We stopped.")
    quotes += ("we stopped",)
    model.script(*answered("An element failed", *quotes))
    run = await (await chore("Standing question"))()
    assert run["answer"] == (
        "- An element failed: “The kiln lost its element at 900 degrees.” [[Log]]\n"
        "- “We stopped.” [[Log]]"
    )
    assert any("no passage has it: “It burst into pieces.”" in each for each in run["remarks"])
    asked = model.requests[0].text
    assert ("We stopped." in asked, "Lunch" in asked, "exploded" in asked) == (True, False, False)


def add_question(vault, **job):
    step = {"tool": "search_notes", "arguments": {"query": "kiln"}, "sort": "file.name"}
    form = {"fields": {"a": {"type": "findings", "ask": "What broke?"}}}
    vault.add_job(**{"prompt": "", "steps": [step], "form": form} | job)


async def test_each_passage_is_read_by_itself_under_the_jobs_own_prompt(vault, model, host):
    vault.write("A.md", "The kiln is blue.")
    vault.write("B.md", "The kiln cracked.")
    vault.write("Rules.md", "Count only lasting damage.")
    add_question(vault, prompt="Be strict. ![[Rules]]")
    model.script(NOT_ANSWERED, *answered("It cracked", "The kiln cracked.", "The kiln is so blue."))
    run = await host.run_job("brief")
    assert run["answer"] == "- It cracked: “The kiln cracked.” [[B]]"
    first, second, third = (each.text for each in model.requests)
    assert [("blue" in e, "cracked" in e) for e in (first, second)] == [
        (True, False),
        (False, True),
    ]
    assert all("Be strict." in e and "lasting damage" in e for e in (first, second, third))


async def test_a_column_that_is_left_out_is_not_read_for_findings(vault, model, host):
    vault.write("Staff.csv", "who,said,salary\nAnn,The kiln cracked again,51234\n")
    step = {"tool": "read_table", "arguments": {"path": "Staff.csv"}, "columns": ["who", "said"]}
    add_question(vault, steps=[step])
    model.script(*answered("It cracked", "The kiln cracked again"))
    assert "“The kiln cracked again”" in (await host.run_job("brief"))["answer"]
    assert ["51234" in each.text for each in model.requests] == [False, False]


@pytest.mark.parametrize(("for_each", "each"), [(None, ""), ({"folder": "A"}, " for each item")])
def test_a_jobs_summary_says_how_often_its_form_is_filled_in(vault, for_each, each):
    add_question(vault, forEach=for_each)
    settings = read_settings(vault.settings)
    lines = permissions(settings, settings.jobs["brief"])
    assert f"The model fills in a form{each}, and code applies it" in lines


async def test_no_is_an_answer_too(vault, model, host):
    vault.write("A.md", "The kiln is blue.")
    vault.write("B.md", "The kiln has not come.")
    add_question(vault, form={"fields": {"a": {"type": "findings", "ask": "Did it come?"}}})
    found = answered("No", "The kiln has not come.")[1]
    model.script('{"answer": "not stated"}', '{"answer": "no"}', found)
    assert (await host.run_job("brief"))["answer"] == "- No: “The kiln has not come.” [[B]]"


async def test_many_passages_are_all_read_in_ten_calls(vault, model, host):
    for n in range(39):
        vault.write(f"N{n:02}.md", f"The kiln had firing {n}.")
    add_question(vault)
    model.script(*[NOT_ANSWERED] * 9, *answered("The last", "The kiln had firing 38."))
    run = await host.run_job("brief")
    assert run["answer"] == "- The last: “The kiln had firing 38.” [[N38]]"
    read = "".join(each.text for each in model.requests[:10])
    assert all(read.count(f"firing {n}.") == 1 for n in range(39))


@pytest.mark.parametrize(("others", "is_whole"), [(0, True), (9, False)])
async def test_a_passage_has_what_leads_into_it_and_few_hits_get_more_room(
    vault, host, others, is_whole
):
    facts = "".join(f"\n\nThe kiln, fact {n}. {'Filler. ' * 20}" for n in range(15))
    vault.write(
        "Shop.md", f"Hello.\n\n## Terms\n\nWe refund for a week:\n\n- a kiln{facts}\n\nBye."
    )
    for n in range(others):
        vault.write(f"Other {n}.md", "A kiln.")
    step = {"tool": "search_notes", "arguments": {"query": "kiln"}, "where": ["file.name = Shop"]}
    vault.add_job(prompt="", steps=[step])
    answer = (await host.run_job("brief"))["answer"]
    assert "[[Shop]]: ## Terms We refund for a week: - a kiln The kiln, fact 0." in answer
    assert ("fact 14" in answer, "Bye" in answer) == (is_whole, False)
