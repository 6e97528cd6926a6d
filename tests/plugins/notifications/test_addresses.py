"""An Apprise URL works whole, or is refused on saving."""

import pytest

from tests.support.receivers import Webhook
from vault_runner.errors import Invalid


@pytest.mark.parametrize(
    ("url", "fault"),
    [
        ("ntfys://my.s3cret", "A topic is"),
        ("ntfy://127.0.0.1:9/good/my.s3cret", "A topic is"),
        ("ntfy://127.0.0.1:9/s3cret, json://127.0.0.1:9/b", "more than one URL"),
        ("json://127.0.0.1:9/s3cret\njson://127.0.0.1:9/b", "more than one URL"),
        ("tgram://123456789:s3cret_abcdefg/bad!", "Check its recipients"),
    ],
)
async def test_what_would_be_dropped_is_refused(host, secrets, url, fault):
    with pytest.raises(Invalid, match=fault) as refused:
        await host.channels.save("phone", url)
    assert ("s3cret" in str(refused.value), secrets) == (False, {})


async def test_a_webhook_is_sent_its_own_query(host):
    with Webhook() as hook:
        await host.channels.save("hook", f"json://{hook.address}/in?token=a%2Bb&-x=1&rto=9&:y=2")
        await host.channels.test("hook")
    assert (hook.paths, hook.posts[0]["y"]) == (["/in?token=a%2Bb&x=1"], "2")
