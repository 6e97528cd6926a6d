import gzip
import json

import pytest
from httpx2 import URL

from tests.support.model import call, calls, error, tool_call
from tests.support.site import Site
from tests.support.vaults import MANUAL
from vault_runner.errors import Invalid
from vault_runner.plugins.web.hosts import host_rule

EVERY_5 = {"kind": "interval", "minutes": 5}
PROSE = "The kiln at the café reached its heat before dawn, and the glaze came out well. " * 6
ARTICLE = f"""<html><head><title>Kiln</title><script>track()</script></head><body>
<nav><a href="/">Home</a> <a href="/shop">Shop menu</a></nav>
<article><h1>Firing day</h1><p>{PROSE}<a href="/glaze">The recipe</a></p></article></body></html>"""


@pytest.fixture
def site(vault):
    server = Site()
    vault.configure(tools={"web": True}, plugins={"web": {"allowedHosts": [server.host]}})
    yield server
    server.close()


@pytest.fixture
def elsewhere():
    server = Site()
    yield server
    server.close()


@pytest.fixture
def use(site, vault, host, model):
    """What a tool returns in one successful run."""
    vault.add_job("Reader", schedule=MANUAL)

    async def run(name, url, **rest):
        model.script(call(name, url=url, **rest))
        await host.run_job("Reader")
        return model.requests[-1].results[-1]

    return run


@pytest.fixture
def tick(host, clock):
    async def five_minutes_on():
        await host.jobs.list()
        clock.advance(minutes=5)
        return await host.tick()

    return five_minutes_on


def limit(vault, **limits):
    vault.configure(plugins={"web": vault.settings["plugins"]["web"] | limits})


def feed(site, *titles, path="/feed"):
    items = "".join(
        f"<item><guid isPermaLink='false'>id-{t}</guid><title>Post {t}.</title></item>"
        for t in titles
    )
    rss = f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'
    return site.put(path, rss, "application/rss+xml")


@pytest.mark.parametrize(
    ("typed", "url", "allowed"),
    [
        (" Example.ORG ", "https://example.org/a", True),
        ("HTTPS://Example.org/feed?x=1#top", "http://EXAMPLE.org./", True),
        ("example.org", "https://example.org:8443", True),
        ("example.org", "https://www.example.org", False),
        ("example.org", "https://example.org.other.test", False),
        ("example.org", "https://example.org@other.test", False),
        ("*.example.org", "https://a.b.example.org", True),
        ("*.example.org", "https://notexample.org", False),
        ("*.example.org", "https://example.org", False),
        ("example.org:443", "https://example.org", True),
        ("https://example.org:443/", "http://example.org", False),
        ("Bücher.example", "https://xn--bcher-kva.example", True),
        ("[::1]:8080", "http://[::1]:8080/", True),
    ],
)
def test_hosts_match_as_people_type_them(typed, url, allowed):
    assert host_rule(typed).allows(URL(url)) is allowed


@pytest.mark.parametrize("typed", ["", "*", "*.", "a.*.org", "a.org:99999", "a.org:x", "file:///x"])
def test_what_is_no_host_is_refused(typed):
    with pytest.raises(Invalid, match="is not a host"):
        host_rule(typed)


async def test_the_web_is_off_until_it_is_switched_on(use, site, vault, model):
    vault.configure(tools={})
    assert "has no tool" in await use("read_url", site.put("/a", "Hello"))
    assert "read_feed" not in model.requests[0].tools
    assert site.asked == []


@pytest.mark.parametrize(
    ("charset", "stated"), [("utf-8", ""), ("cp1252", "; charset=windows-1252")]
)
async def test_a_page_becomes_clean_text(use, site, charset, stated):
    text = await use("read_url", site.put("/a", ARTICLE.encode(charset), f"text/html{stated}"))
    assert "The kiln at the café" in text
    assert f"[The recipe](http://{site.host}/glaze)" in text
    assert not any(noise in text for noise in ("track()", "Shop menu", "<p>"))


async def test_json_comes_as_it_is_and_other_files_are_refused(use, site):
    body = '{"state": "<b>grün</b>",\n "n": 1}'
    assert await use("read_url", site.put("/a", body, "application/json")) == body
    assert await use("read_url", site.put("/b", "<b>Up</b>", "text/html")) == "Up"
    assert "is not text" in await use("read_url", site.put("/c", b"\x89PNG\0\0", "image/png"))
    assert "answered 404" in await use("read_url", f"http://{site.host}/gone")


async def test_long_text_is_paged(use, site):
    url = site.put("/a", "a" * 16_000 + "the rest")
    assert (await use("read_url", url)).endswith("offset=16000.)")
    assert await use("read_url", url, offset=16_000) == "the rest"


async def test_each_hop_is_checked_before_it_is_requested(use, site, elsewhere):
    outside = elsewhere.put("/x", "Not for runs")
    site.put("/end", "Arrived")
    site.put("/out", status=302, location=outside)
    assert await use("read_url", site.put("/a", None, status=301, location="/end")) == "Arrived"
    for url in (outside, site.put("/b", status=307, location="/out")):
        for name in ("read_url", "read_feed"):
            assert "not on an allowed host" in await use(name, url)
    assert elsewhere.asked == []
    assert "more than 10 times" in await use("read_url", site.put("/c", status=302, location="/c"))


async def test_a_local_file_is_never_opened(use, site, tmp_path):
    file = tmp_path / "private.xml"
    file.write_text('<rss version="2.0"><channel><item><title>Mine</title></item></channel></rss>')
    assert "not a web address" in await use("read_feed", file.as_uri())
    assert "not an RSS or Atom feed" in await use("read_feed", site.put("/a", str(file)))


async def test_limits_hold_for_compressed_and_dripping_bodies(use, site, vault):
    packed = gzip.compress(b"a" * 6_000_000)
    assert "size limit" in await use("read_url", site.put("/a", packed, content_encoding="gzip"))
    assert "is not text" in await use("read_url", site.put("/b", packed, "text/html"))
    limit(vault, timeoutSeconds=0.3)
    assert "within 0.3 seconds" in await use("read_url", site.put("/c", None))


async def test_atom_items_come_newest_first_as_plain_text(use, site):
    atom = """<feed xmlns="http://www.w3.org/2005/Atom">
    <entry><id>1</id><title>Old</title><updated>2026-01-01T00:00:00Z</updated></entry>
    <entry><id>2</id><title>Fish &amp; chips</title><updated>2026-02-01T09:00:00+01:00</updated>
    <link href="/fish"/><content type="html">&lt;p&gt;Hot &lt;b&gt;now&lt;/b&gt;</content></entry>
    </feed>"""
    assert (await use("read_feed", site.put("/a", atom, "text/xml"))).splitlines()[:6] == [
        "New items: 2",
        "- Fish & chips",
        f"  http://{site.host}/fish",
        "  2026-02-01 08:00 UTC",
        "  Hot now",
        "- Old",
    ]


async def test_different_items_with_one_id_each_come_once(use, site):
    def serve(*titles):
        items = "".join(
            f"<item><guid>1</guid><link>/{t}</link><title>{t}</title></item>" for t in titles
        )
        return site.put("/a", f'<rss version="2.0"><channel>{items}</channel></rss>', "text/xml")

    assert "New items: 2" in await use("read_feed", serve("b", "a", "a"))
    assert (await use("read_feed", serve("c", "b", "a"))).startswith("New items: 1\n- c")
    assert await use("read_feed", serve("c", "b")) == "No new items."


async def test_a_json_feed_is_a_feed(use, site):
    item = {"id": 1, "title": "A <b>", "url": "/a", "content_html": "<p>Hot</p>"}
    items = [{**item, "date_published": "2026-02-01T09:00:00+01:00"}, None]
    body = json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": items})
    url = site.put("/a", body, "application/feed+json")
    lines = [
        "New items: 1",
        "- A <b>",
        f"  http://{site.host}/a",
        "  2026-02-01 08:00 UTC",
        "  Hot",
    ]
    assert (await use("read_feed", url)).splitlines() == lines
    assert await use("read_feed", url) == "No new items."
    assert "nor a JSON Feed" in await use("read_feed", site.put("/b", '{"items": []}'))


async def test_items_beyond_those_shown_wait_for_the_next_run(use, site):
    url = feed(site, *range(60))
    first, second = await use("read_feed", url), await use("read_feed", url)
    assert (first.count("- Post"), second.count("- Post")) == (50, 10)
    assert "Post 50." in second
    assert await use("read_feed", url) == "No new items."


async def test_one_run_can_page_through_a_feed(use, site, model):
    url = feed(site, *range(60))
    model.script(call("read_feed", url=url))
    assert (await use("read_feed", url, offset=50)).count("- Post") == 10
    assert await use("read_feed", url) == "No new items."


async def test_a_dry_run_marks_nothing_as_seen(use, site, host, model):
    model.script(call("read_feed", url=(url := feed(site, "a"))))
    await host.run_job("Reader", dry_run=True)
    assert "Post a." in await use("read_feed", url)


async def test_a_watched_feed_costs_no_model_call_while_nothing_is_new(site, vault, model, tick):
    vault.add_job(schedule=EVERY_5, watch=[url := feed(site, "a")])
    model.script(call("read_feed", url=url))
    await tick()
    assert "Post a." in model.requests[0].text
    assert "Post a." in model.requests[1].results[0]
    await tick()
    await tick()
    assert (len(model.requests), len(vault.run_notes()), len(site.asked)) == (2, 1, 4)
    feed(site, "b", "a")
    await tick()
    assert "Post b." in model.requests[2].text
    assert "Post a." not in model.requests[2].text


async def test_watched_items_come_again_after_a_failed_run(site, vault, model, tick):
    vault.add_job(schedule=EVERY_5, watch=[feed(site, "a")])
    model.script(error(400))
    for _ in range(3):
        await tick()
    assert [note["status"] for note in vault.run_notes()] == ["error", "ok"]
    assert ["Post a." in request.text for request in model.requests] == [True, True]


async def test_a_watched_page_is_new_when_its_text_changes(site, vault, model, tick):
    vault.add_job(schedule=EVERY_5, watch=[site.put("/a", ARTICLE, "text/html")])
    await tick()
    site.put("/a", ARTICLE.replace("track()", "track(2)"), "text/html")
    await tick()
    assert len(model.requests) == 1
    site.put("/a", ARTICLE.replace("dawn", "noon"), "text/html")
    await tick()
    assert "before noon" in model.requests[1].text


async def test_a_feed_that_is_down_is_tried_again(site, vault, model, tick):
    vault.add_job(
        schedule={"kind": "daily", "time": "08:05"}, watch=[site.put("/feed", status=503)]
    )
    await tick()
    assert (vault.run_notes(), model.requests) == ([], [])
    feed(site, "a")
    await tick()
    assert [note["status"] for note in vault.run_notes()] == ["ok"]


@pytest.mark.parametrize(
    "settings",
    [{"tools": {}}, {"agents": [{"name": "Scout", "remote": True, "tools": {"web": False}}]}],
)
async def test_watching_needs_the_web(site, vault, tick, settings):
    vault.configure(**{"agents": [{"name": "Scout", "remote": True}]} | settings)
    vault.add_job(schedule=EVERY_5, watch=[feed(site, "a")], agentName="Scout")
    await tick()
    assert "may not use the web" in vault.run_notes()[0].content
    assert site.asked == []


async def test_a_ci_poller_stops_once_the_build_has_ended(site, vault, model, tick):
    def poll(request):
        if not request.results:
            return call("read_url", url=url)
        state = json.loads(request.results[0])["state"]
        outcome = "nothing_new" if state == "running" else "stop_condition_met"
        return calls(tool_call("finish", {"outcome": outcome, "summary": f"The build {state}."}))

    url = site.put("/builds/7", '{"state": "running"}', "application/json")
    vault.add_job(prompt=f"Check {url}. Stop when it has ended.", schedule=EVERY_5, quiet=True)
    model.otherwise = poll
    await tick()
    await tick()
    assert vault.run_notes() == []
    site.put("/builds/7", '{"state": "passed"}', "application/json")
    await tick()
    await tick()
    (note,) = vault.run_notes()
    assert "The build passed." in note.content
    assert vault.settings["scheduledJobs"][0]["stoppedAs"] == "completed"
    assert len(site.asked) == 3


def test_commands_switch_the_web_and_keep_its_hosts(cli, vault):
    vault.configure(plugins={"web": {"allowedHosts": "A.org, *", "maxBytes": 2000}})
    view = cli("web", "allow", "https://B.org/feed?a,b", "a.org", "--json")
    assert (view["enabled"], view["hosts"], view["max_bytes"]) == (False, ["a.org", "b.org"], 2000)
    assert '"*" is not a host' in view["problems"][0]
    assert cli("web", "on", "--json")["enabled"]
    cli("web", "remove", "*", "http://a.org/")
    assert vault.settings["plugins"]["web"] == {"allowedHosts": ["b.org"], "maxBytes": 2000}
    assert "is not listed" in cli("web", "remove", "c.org", status=2)
    assert "The web is off" in cli("web", "off")
