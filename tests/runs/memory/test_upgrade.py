"""A ledger of format 2, with each of its separate memories in use. Nothing is redone or dropped."""

import hashlib
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.items import TEA, asked, file_in, waiting
from tests.support.site import Site

FIXTURE = Path(__file__).parents[2] / "fixtures/format-2-items"
ITEMS = {"One": "<guid>One</guid>", "Plain": "", "Two": "<guid>Two</guid>"}


def reply(request):
    if "File." in request.text:
        return file_in("Filed")(request)
    return TEA if "Tag." in request.text else "Read."


@pytest.fixture
def site():
    server = Site()
    yield server
    server.close()


@pytest.fixture
async def host(vault, model, clock, site, open_host):
    """The feed and the page are at another port now, so their values get those addresses' names."""
    shutil.copytree(FIXTURE / "vault", vault.root, dirs_exist_ok=True)
    *jobs, feed = vault.settings["scheduledJobs"]
    base = feed["watch"][0].removesuffix("feed")  # a guid is read as relative to its feed
    entries = (
        f"<item><title>{name}</title><link>https://example.org/{name}</link>{guid}</item>"
        for name, guid in ITEMS.items()
    )
    entries = (entry.replace("<guid>", f"<guid>{base}") for entry in entries)
    rss = f'<rss version="2.0"><channel><title>F</title>{"".join(entries)}</channel></rss>'
    addresses = [
        site.put("/feed", rss, "application/rss+xml"),
        site.put("/page", "Open on Mondays"),
    ]
    vault.configure(
        providers={"work": {"baseUrl": model.url}},
        plugins={"web": {"allowedHosts": [site.host]}},
        scheduledJobs=[*jobs, feed | {"watch": addresses}],
    )
    ledger = shutil.copy(FIXTURE / "ledger.sqlite", open_host().paths.ledger)
    with closing(sqlite3.connect(ledger)) as db, db:
        for pair in zip(feed["watch"], addresses, strict=True):
            names = [hashlib.sha256(address.encode()).hexdigest()[:12] for address in pair]
            sql = "UPDATE memos SET key = replace(key, ?1, ?2), value = replace(value, ?1, ?2)"
            db.execute(sql, names)
    clock.set("2026-10-12T09:05:00+02:00")
    model.otherwise = reply
    async with open_host() as opened:
        yield opened


async def test_only_the_note_that_arrived_meanwhile_starts_a_run(vault, model, host):
    vault.write("Arrivals/filed.md", "Text of Arrivals/filed\n")  # brought back by a sync
    assert [run["job_id"] for run in await host.tick()] == ["arrive"]
    assert asked(model) == ["Arrivals/unseen.md"]


@pytest.mark.parametrize(
    ("job", "notes"),
    [("watch", ["Watched/edited.md"]), ("left", ["Failing/left.md"]), ("capped", ["Capped/a.md"])],
)
async def test_a_job_goes_on_where_it_was(model, host, job, notes):
    await host.run_job(job)
    assert asked(model) == notes


async def test_what_waits_is_not_proposed_twice_and_what_was_denied_not_again(vault, model, host):
    before = ["Move Reviewed/waiting.md to Filed", "Move Sorted/waiting.md to Filed"]
    for job in ("review", "sort"):
        await host.run_job(job)
    assert (asked(model), await waiting(host)) == (
        ["Reviewed/denied.md", "Sorted/denied.md"],
        before,
    )
    vault.write("Reviewed/waiting.md", "Edited while it waits\n")
    run = await host.run_job("review")
    assert (len(run["approvals"]), await waiting(host)) == (1, before)


async def test_a_feed_shows_only_its_new_item(model, host):
    await host.run_job("feed")
    shown = model.requests[-1].text
    assert [word for word in (*ITEMS, "Mondays") if f" {word}\n" in shown] == ["Two"]
