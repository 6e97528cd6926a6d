"""Managing channels, and what each kind of service is really sent."""

import re
import sys

import pytest
from apprise import Apprise

from tests.support.programs import Programs
from tests.support.receivers import SECRET, Webhook, mail_server
from vault_runner.errors import Refused

HOSTILE = (
    "Hi @channel @everyone x@here <!here> <@&123> <@U1> <b>bold</b> *loud* ||hid|| "
    "[click](https://evil.example/a) <https://evil.example|bank> a@b.org 1 < 2"
)


@pytest.fixture
def hook():
    with Webhook() as server:
        yield server


@pytest.fixture
def announce(vault, model, host):
    """Run a job whose answer is hostile."""

    async def run(name="Brief", **channel):
        await host.channels.save("out", default=True, **channel)
        vault.add_job(name, id="job")
        model.script(HOSTILE)
        result = await host.run_job("job")
        await host.runtime.idle()
        assert await host.channels.failed() == []
        return result["note_url"]

    return run


def served_by(hook, monkeypatch, url, attribute):
    """These services' addresses are constants in Apprise."""
    monkeypatch.setattr(type(Apprise.instantiate(url)), attribute, f"http://{hook.address}/")
    return url


def assert_inert(text):
    assert "Hi @\u200bchannel" in text
    assert not re.search(r"@(channel|everyone|here|&|U1)|<[!@bh]|\]\(|https://", text)


async def test_a_webhook_gets_inert_text_that_still_reads(hook, announce):
    await announce(url=hook.url)
    assert_inert(hook.messages[0])
    assert "a@b.org 1 < 2" in hook.messages[0]


async def test_ntfy_gets_the_notice_on_its_topic(hook, announce):
    link = await announce(url=f"ntfy://{hook.address}/vault?mode=private")
    assert (hook.posts[0]["topic"], hook.posts[0]["title"]) == ("vault", "Brief")
    assert hook.messages[0].endswith(link)


async def test_slack_gets_no_ping_and_no_markup(hook, announce, monkeypatch):
    url = "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ"
    await announce(url=served_by(hook, monkeypatch, url, "webhook_url"))
    (post,) = hook.posts
    assert post["mrkdwn"] is False
    assert_inert(post["attachments"][0]["text"])


async def test_discord_gets_no_ping_and_no_markup(hook, announce, monkeypatch):
    url = f"discord://{'1' * 18}/{'t' * 64}"
    link = await announce(url=served_by(hook, monkeypatch, url, "notify_url"))
    content = hook.posts[0]["content"]
    assert_inert(content)
    assert r"\*loud\* \|\|hid\|\|" in content
    assert content.endswith(link)


@pytest.mark.parametrize(("option", "loud"), [("", "*loud*"), ("?format=markdown", r"\*loud\*")])
async def test_telegram_gets_no_markup(hook, announce, monkeypatch, option, loud):
    url = f"tgram://123456789:abcdefg_hijklmnop/100{option}"
    await announce(url=served_by(hook, monkeypatch, url, "notify_url"))
    text = hook.posts[0]["text"]
    assert loud in text
    assert not re.search(r"<b>bold|@channel|\]\(|https://", text)


async def test_mail_arrives_as_plain_text_with_no_added_header(announce):
    async with mail_server() as (url, mails):
        link = await announce("Café\r\nBcc: other@example.org", url=url)
    ((recipients, mail),) = mails
    assert (recipients, mail["Bcc"]) == (["me@example.org"], None)
    assert mail["Subject"] == "Café Bcc: other@example.org"
    assert mail.get_content_type() == "text/plain"
    assert_inert(mail.get_content())
    assert link in mail.get_content()


@pytest.mark.skipif(sys.platform != "linux", reason="stands in for notify-send")
async def test_the_desktop_needs_no_secret(announce, host, secrets, tmp_path, monkeypatch):
    programs = Programs(tmp_path / "bin", monkeypatch)
    await host.channels.save("out", desktop=True)
    with pytest.raises(Refused, match="need `notify-send`"):
        await host.channels.test("out")
    programs.add("notify-send")
    await announce("--help")
    ((*_, dashes, title, text),) = programs.calls
    assert (dashes, title, secrets) == ("--", "--help", {})
    assert "<" not in text


@pytest.mark.parametrize("typed", ["{}", "{}\r\n", "  {} \n\n", "\ufeff{}\r\n"])
def test_a_channel_is_added_tested_and_deleted(cli, hook, vault, secrets, typed):
    cli("channels", "add", "phone", "--default", input=typed.format(hook.url))
    (listed,) = cli("channels", "--json")
    assert (listed["service"], listed["secret"], listed["default"]) == ("JSON", "keyring", True)
    assert list(secrets.values()) == [hook.url]
    assert SECRET not in vault.file.read_text() + cli("channels")
    cli("channels", "test", "phone")
    assert "My vault" in hook.messages[0]
    hook.status = 403
    assert "answered 403" in cli("channels", "test", "phone", status=1)
    cli("channels", "delete", "phone")
    assert (cli("channels", "--json"), secrets) == ([], {})
    assert "default" not in vault.settings["plugins"]["notifications"]


@pytest.mark.parametrize(
    ("arguments", "typed", "cause"),
    [
        (["phone"], f"nothing://example.org/{SECRET}", "Apprise cannot use"),
        (["phone"], "", "needs its URL"),
        (["phone", "--url-env", f"ntfy://{SECRET}"], "", "not the URL itself"),
        ([f"ntfy://{SECRET}", "--desktop"], "", "A channel's name"),
    ],
)
def test_a_wrong_channel_is_refused_without_quoting_it(
    cli, vault, secrets, arguments, typed, cause
):
    before = vault.snapshot()
    output = cli("channels", "add", *arguments, input=typed, status=2)
    assert cause in output
    assert SECRET not in output
    assert (vault.snapshot(), secrets) == (before, {})


def test_moving_a_url_to_a_variable_takes_it_out_of_the_keyring(cli, hook, secrets):
    cli("channels", "add", "phone", input=hook.url)
    assert "Set PHONE_URL" in cli("channels", "add", "phone", "--url-env", "PHONE_URL")
    assert secrets == {}


def test_a_channel_that_a_job_names_is_not_deleted(cli, vault):
    cli("channels", "add", "screen", "--desktop")
    vault.add_job(notify="screen")
    assert "used by Brief" in cli("channels", "delete", "screen", status=1)
