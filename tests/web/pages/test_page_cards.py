"""Cards, advice and a job's chat, as the page shows them."""

import asyncio

from playwright.async_api import expect

from tests.support.model import Hold, error
from tests.support.vaults import MANUAL
from tests.web.locators import field, press
from vault_runner.settings.labels import SETTING_LABELS
from vault_runner.web.pages.advice import on_page


async def test_advice_has_the_pages_labels_and_links(api, host, vault, model):
    vault.configure(agents=[{"name": "Shut"}])
    vault.add_job("Gated", agentName="Shut")
    vault.add_job("Feed", watch=["https://example.org/feed"])
    vault.add_job()
    model.script(error(401))
    run = await host.run_job("brief")
    cards = (await api.get("/")).text
    assert 'Turn it on under <a href="/agents#agent-Shut">Agents</a>.' in cards
    assert 'Switch on <a href="/settings#tools.web">Settings › Web tools</a>' in cards
    assert 'Allow it under <a href="/connections#web-hosts">Web</a>' in cards
    assert "vault-runner agents" not in cards
    assert "Turn it on under <a" in (await api.get("/doctor")).text
    saving = 'Save a key under <a href="/providers#provider-work">Providers</a>'
    assert saving in (await api.get(f"/runs/{run['id']}")).text
    assert "`vault-runner keys set work`" in run["advice"]
    for schedule in ("2020-01-01T09:00", "soon"):
        patch = {"schedule": {"kind": "one_shot", "at": schedule}}
        refused = await api.patch("/api/jobs/brief", json=patch, headers={"x-view": "/jobs/brief"})
        assert '<a href="/jobs/brief/edit#schedule.at">At</a>' in refused.json()["html"]


async def test_the_labels_of_settings_are_those_of_their_fields(api):
    page = (await api.get("/settings")).text
    on_it = {key: label for key, label in SETTING_LABELS.items() if f'name="{key}"' in page}
    assert SETTING_LABELS.keys() - on_it.keys() == {"activeModel", "activeProvider"}
    assert [label for label in on_it.values() if f">{label}<" not in page] == []


def test_a_message_stays_text():
    shown = on_page('"<b>" and `<i>`, `activeProvider` and a ` tick', None, [])
    assert shown == (
        "&#34;&lt;b&gt;&#34; and <code>&lt;i&gt;</code>, "
        '<a href="/providers">Provider</a> and a ` tick'
    )


async def test_a_run_is_watched_and_stopped_and_a_long_chat_outlasts_a_reload(
    page, host, vault, model
):
    for number in range(30):
        vault.write(f"Inbox/{number}.md", "Text")
    vault.add_job(forEach={"folder": "Inbox"}, tools=[], schedule=MANUAL)
    model.script(*["Done."] * 12, *[held := Hold()] * 4)
    await page.set_viewport_size({"width": 1280, "height": 800})
    await page.goto("/jobs/brief")
    card = page.locator(".job")
    await press(card, "Run now")
    await expect(card.get_by_role("progressbar", name="12 of 30 notes")).to_be_visible()
    await press(card, "Stop")
    await expect(card.locator(".badge")).to_have_text("Stopped")
    held.release()

    for _ in range(8):
        await host.talk.tell("brief", "last result")
    model.script(thinking := Hold("It was twelve."))
    await page.reload()
    await expect(field(page, "words")).to_be_in_viewport(ratio=1)
    await field(page, "words").fill("How many?")
    await page.keyboard.press("Enter")
    await asyncio.to_thread(thinking.reached.wait)
    await page.keyboard.type(" And then")
    await page.reload()
    await expect(page.locator("#thinking")).to_be_visible()
    await expect(field(page, "words")).to_have_value("And then")
    thinking.release()
    await expect(page.locator("#messages")).to_contain_text("It was twelve.")
    await expect(page.locator("#thinking")).to_have_count(0)

    await page.goto("/settings")
    await field(page, "scheduledOutputFolder").fill("../out")
    await page.keyboard.press("Enter")
    assert "../out" in await page.locator(".field-error").inner_text()
