"""Outside sources as rows, in jobs that call no model unless they say so."""

import json

import pytest

from tests.plugins.test_projects import Repository
from tests.support.calendars import calendar, event
from tests.support.mcp import StdioServer, allow
from tests.support.model import call
from tests.support.platforms import needs_git
from tests.support.site import Site
from tests.support.vaults import MANUAL
from vault_runner.plugins.projects import history
from vault_runner.plugins.projects.diff_rows import PART_CHARACTERS, diff_rows


@pytest.fixture
def site(vault):
    server = Site()
    vault.configure(tools={"web": True}, plugins={"web": {"allowedHosts": ["127.0.0.1"]}})
    yield server
    server.close()


@pytest.fixture
def repo(tmp_path, vault):
    made = Repository(tmp_path / "code")
    vault.configure(projects={"code": str(made.root)})
    return made


@pytest.fixture
def table(vault, host):
    """The rows that a step gives, as lists of cells, or else its run's error."""

    async def run(tool, arguments, columns, **keys):
        step = {"tool": tool, "arguments": arguments, "columns": columns.split(), **keys}
        job = {"name": "Rows", "prompt": "", "schedule": MANUAL, "steps": [step]}
        vault.configure(scheduledJobs=[job | {"projects": [*vault.settings.get("projects", ())]}])
        run.last = await host.run_job("rows")
        lines = [line for line in run.last["answer"].splitlines() if line.startswith("|")]
        return run.last["error"] or [line[2:-2].split(" | ") for line in lines[2:]]

    return run


def put_json(site, path, data, **headers):
    return site.put(path, json.dumps(data), "application/json", **headers)


async def test_json_pages_are_followed_and_a_row_on_two_comes_once(site, table):
    def page(number, *ids, **headers):
        builds = [{"id": id, "head": {"branch": f"b{id}"}} for id in ids]
        return put_json(site, f"/builds?page={number}", {"data": {"builds": builds}}, **headers)

    page(3, 4, link='</builds?page=1>; rel="next"')
    page(2, 2, 3, link='<?page=1>; rel="prev", <?page=3>; rel="next last"')
    url = page(1, 1, 2, link='</builds?page=2>; rel="next"')
    found = await table("read_url", {"url": url, "rows": "data.builds"}, "id head.branch")
    assert found == [[str(n), f"b{n}"] for n in range(1, 5)]
    assert len(site.asked) == 3
    assert 'no "builds". Its fields: data' in await table(
        "read_url", {"url": url, "rows": "builds"}, "id"
    )


async def test_pages_end_at_their_limit_and_the_run_says_so(site, table):
    for n in range(12):
        put_json(site, f"/{n}", [{"id": n}], link=f'</{n + 1}>; rel="next"')
    assert len(await table("read_url", {"url": f"http://{site.host}/0"}, "id")) == 10
    assert len(site.asked) == 10
    assert "first 10 pages" in str(table.last["remarks"])


async def test_a_next_page_elsewhere_gets_no_header_and_must_be_allowed(site, table, host):
    other = Site()
    try:
        await host.web_headers.save_header("127.0.0.1", "X-Key", "open-sesame")
        away = put_json(other, "/3", [{"id": 3}])
        put_json(site, "/2", [{"id": 2}], link=f'<{away}>; rel="next"')
        url = put_json(site, "/1", [{"id": 1}], link='</2>; rel="next"')
        assert len(await table("read_url", {"url": url}, "id")) == 3
        sent = [each.get("X-Key") for each in (*site.headers, *other.headers)]
        assert sent == ["open-sesame", "open-sesame", None]
        put_json(site, "/2", [], link=f'<{away.replace("127.0.0.1", "localhost")}>; rel="next"')
        assert "not on an allowed host" in await table("read_url", {"url": url}, "id")
        assert len(other.asked) == 1
    finally:
        other.close()


@pytest.mark.parametrize(
    ("body", "kind", "found"),
    [
        ('\ufeff{"id": "a \\ud83d"}', "text/plain", [["a ?"]]),
        ('{"id": 1}\r\n{"id": 2}\r\n', "application/x-ndjson", [["1"], ["2"]]),
        ("", "application/json", []),
        ('[{"id": 1}, {"id"', "application/json", "is not valid JSON"),
        ("[" * 100_000, "application/json", "is not valid JSON"),
        (str([0] * 200_001), "application/json", "the limit is 200,000"),
    ],
    ids=["mislabelled", "lines", "empty", "cut short", "too deep", "too many"],
)
async def test_json_as_servers_send_it(site, table, body, kind, found):
    result = await table("read_url", {"url": site.put("/a", body, kind)}, "id")
    assert found in result if isinstance(found, str) else result == found


async def test_a_model_gets_rows_when_it_asks_for_them(site, vault, host, model):
    url = put_json(site, "/1", {"items": [{"id": 1}]}, link='</2>; rel="next"')
    put_json(site, "/2", {"items": [{"id": 2}]})
    vault.add_job()
    model.script(call("read_url", url=url), call("read_url", url=url, rows="items"))
    await host.run_job("brief")
    text, rows = model.requests[-1].results
    assert text == f'{{"items": [{{"id": 1}}]}}\n(The next page is http://{site.host}/2)'
    assert rows == "Rows: 2\n- id: 1\n- id: 2"


FEEDS = {
    "rss": """<rss version="2.0"><channel><item><guid>1</guid><title>Kiln</title>
    <link>http://a.test/1</link><pubDate>Sun, 11 Oct 2026 23:30:00 GMT</pubDate>
    <author>ana@a.test (Ana)</author><description>&lt;b&gt;Hot&lt;/b&gt;</description>
    <enclosure url="http://a.test/1.mp3" length="1" type="audio/mpeg"/></item></channel></rss>""",
    "atom": """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>1</id><title>Kiln</title>
    <link rel="enclosure" href="http://a.test/1.mp3"/><link href="http://a.test/1"/>
    <updated>2026-10-11T23:30:00Z</updated><author><name>Ana</name></author>
    <summary>Hot</summary></entry></feed>""",
    "json": """{"version": "https://jsonfeed.org/version/1.1", "items": [{"id": 1, "title": "Kiln",
    "url": "http://a.test/1", "date_published": "2026-10-11T23:30:00Z", "content_text": "Hot",
    "authors": [{"name": "Ana"}], "attachments": [{"url": "http://a.test/1.mp3"}]}]}""",
}


@pytest.mark.parametrize("body", FEEDS.values(), ids=FEEDS)
async def test_a_feeds_items_are_rows_that_come_once(site, table, body):
    url, fields = site.put("/feed", body, "text/xml"), "title link date author summary enclosure"
    row = ["Kiln", "http://a.test/1", "2026-10-12 01:30", "Ana", "Hot", "http://a.test/1.mp3"]
    assert await table("read_feed", {"url": url}, fields, where=["date = today"]) == [row]
    assert await table("read_feed", {"url": url}, fields) == []
    assert await table("read_feed", {"url": url, "all": True}, fields) == [row]


async def test_a_limit_leaves_the_rest_of_a_feed_for_later(site, table):
    items = "".join(f"<item><guid>{n}</guid><title>{n}</title></item>" for n in range(3))
    url = site.put("/feed", f'<rss version="2.0"><channel>{items}</channel></rss>', "text/xml")
    runs = [await table("read_feed", {"url": url}, "title", limit=2) for _ in range(3)]
    assert runs == [[["0"], ["1"]], [["2"]], []]


async def test_events_are_rows_for_each_of_their_days(vault, table):
    trip = event("a", "Trip", "DTSTART:20261012T220000", "DTEND:20261013T013000")
    tea = event("b", "Tea", "DTSTART:20261012T140000", "DTEND:20261012T143000", "LOCATION:Shop")
    vault.write("Home.ics", calendar(trip, tea).decode())
    assert await table("read_calendar", {"days": 2}, "date title minutes") == [
        ["2026-10-12", "Tea", "30"],
        ["2026-10-12", "Trip", "120"],
        ["2026-10-13", "Trip", "90"],
    ]
    assert await table("read_calendar", {}, "title", where=["place = shop"]) == [["Tea"]]


async def test_an_mcp_tools_json_is_rows(host, table, tmp_path):
    await allow(host, StdioServer(tmp_path, "desk").entry)
    assert await table("mcp__desk__queue", {}, "id", where=["state = open"]) == [["7"]]
    assert await table("mcp__desk__board", {"rows": "tickets"}, "id") == [["7"], ["8"]]
    assert await table("mcp__desk__open_tickets", {}, "text") == []
    assert "printer is jammed" in table.last["answer"]


@needs_git
async def test_a_projects_json_file_is_rows(repo, table):
    repo.write({"runs.json": '\ufeff{"runs": [{"id": 1, "ok": false}, {"id": 2, "ok": true}]}'})
    given = {"path": "runs.json", "rows": "runs"}
    assert await table("read_project_file", given, "id", where=["ok = false"]) == [["1"]]
    assert "not a JSON" in await table("read_project_file", given | {"path": "src/app.py"}, "id")


@needs_git
async def test_yesterdays_commits_are_rows(repo, table, monkeypatch):
    for name, when in (("a", "11T00:00"), ("b 'ü'", "11T23:59"), ("c", "12T00:00")):
        repo.write({f"{name}.py": "one\ntwo\n"})
        repo.commit(f"Add {name}\n\nMore.", f"2026-10-{when}:00+02:00")
    span = {"since": "yesterday", "before": "today"}
    assert await table("git_log", span, "date subject files") == [
        ["2026-10-11 23:59", "Add b 'ü'", "b 'ü'.py"],
        ["2026-10-11", "Add a", "a.py"],
    ]
    assert await table("git_diff", span, "file status added") == [
        ["a.py", "added", "2"],
        ["b 'ü'.py", "added", "2"],
    ]
    monkeypatch.setattr(history, "MAX_DIFF_FILES", 1)
    assert "the limit is 1" in await table("git_diff", span, "file")


@needs_git
async def test_a_review_sees_every_line_of_a_large_commit_and_none_of_no_commit(
    repo, vault, host, model
):
    steps = [{"tool": "git_diff", "arguments": {"since": "yesterday"}, "as": "files"}]
    vault.add_job(steps=steps, forEach="files", tools=[], projects=["code"], quiet=True)
    await host.run_job("brief")
    assert (model.requests, vault.run_notes()) == ([], [])
    lines = [f"value_{n} = {n} * {n}" for n in range(900)]
    repo.write({"big.py": "\n".join(lines), **{f"f{n}.py": f"small_{n}" for n in range(12)}})
    repo.commit("Much", "2026-10-11T12:00:00+02:00")
    assert "big.py (part 4 of 4)" in (await host.run_job("brief"))["answer"]
    shown = "\n".join(request.text for request in model.requests)
    assert len(model.requests) == 16
    assert all(f"+{line}" in shown for line in [*lines, *(f"small_{n}" for n in range(12))])


def test_a_small_change_is_also_given_without_the_lines_around_it():
    def in_short(*lines):
        return diff_rows("\n".join(["diff --git a/a b/a", "@@ -1 +1 @@", *lines])).rows[0][
            "in_short"
        ]

    assert (
        in_short(" f()", "-  a = 1", "+  a = 2", "+", "+b")
        == "Removed `a = 1`. Added `a = 2`, `b`."
    )
    assert in_short("+a new file") == in_short(" f()", *["+a long change"] * 50) == ""


def test_a_part_says_where_it_is_and_loses_nothing():
    body = ["@@ -1,0 +10,2001 @@", *(f"+line {n}" for n in range(10, 2010)), "+" + "x" * 20_000]
    patch = "\n".join(['diff --git "a/q\\"\\303\\274" "b/q\\"\\303\\274"', "index 1..2", *body, ""])
    rows = diff_rows(patch).rows
    assert {row["file"] for row in rows} == {'q"ü'}
    assert max(len(row["diff"]) for row in rows) <= PART_CHARACTERS
    where, first = rows[1]["diff"].split("\n")[:2]
    assert where == f"@@ continued at line {first.split()[1]} @@"
    assert sum(row["added"] for row in rows) == 2001
    assert sum(row["diff"].count("x") for row in rows) == 20_000
