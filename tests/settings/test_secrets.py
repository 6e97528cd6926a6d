"""Where a secret is kept: the keyring, or else an owner-only file."""

import json
import stat
import sys
from pathlib import Path

import keyring
import pytest
from keyring.backends import fail, null

from tests.support.processes import start
from tests.support.receivers import SECRET, Webhook
from tests.support.secret_service import lock, secret_service
from vault_runner.errors import Invalid, Refused
from vault_runner.files import home
from vault_runner.settings.secrets import delete_secret, place_of, read_secret, save_secret

URL = "http://127.0.0.1:9/mcp"


def files_holding(text, *folders):
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return [file for file in files if text.encode() in file.read_bytes()]


def test_a_key_is_saved_and_used_through_a_real_keyring_until_that_is_locked(vault, model):
    vault.add_job()
    with secret_service() as environment:

        def command(*arguments, typed=""):
            with start(vault, *arguments, env=environment, stdin=-1) as process:
                output = process.communicate(typed, timeout=120)[0]
            assert process.returncode == 0, output
            return output

        assert "is in the keyring" in command("keys", "set", "work", typed="sk-first\n")
        command("run", "brief")
        assert model.requests[-1].headers["authorization"] == "Bearer sk-first"
        assert files_holding("sk-first", home(), vault.root, Path(environment["HOME"])) == []
        lock(environment)
        saved = json.loads(command("keys", "set", "work", "--json", typed="sk-second"))
        assert files_holding("sk-second", home(), vault.root) == [Path(saved["key_file"])]


@pytest.mark.parametrize("backend", [fail, null])
def test_with_no_keyring_a_key_is_saved_and_used_through_a_file(cli, vault, model, backend):
    keyring.set_keyring(backend.Keyring())
    vault.add_job()
    assert "only you can read" in cli("keys", "set", "work", input="\ufeffsk-filed\r\n")
    cli("run", "brief")
    assert model.requests[-1].headers["authorization"] == "Bearer sk-filed"
    [file] = files_holding("sk-filed", home(), vault.root)
    assert cli("keys", "--json")[0]["key_file"] == str(file)
    if sys.platform != "win32":
        assert [stat.S_IMODE(each.stat().st_mode) for each in (file, file.parent)] == [0o600, 0o700]
    cli("keys", "delete", "work")
    assert not file.exists()


def test_with_no_keyring_a_channel_works_and_an_mcp_secret_is_kept(cli):
    keyring.set_keyring(fail.Keyring())
    with Webhook() as hook:
        assert "only you can read" in cli("channels", "add", "phone", input=hook.url)
        cli("channels", "test", "phone")
        assert len(hook.posts) == 1
    cli("channels", "delete", "phone")
    assert files_holding(SECRET, home()) == []
    assert "only you can read" in cli("mcp-servers", "secret", "DESK", input="abc")
    assert read_secret("mcp:DESK") == "abc"


def test_the_secret_saved_last_is_the_one_read_wherever_it_went():
    working = keyring.get_keyring()
    save_secret("a", "old")
    keyring.set_keyring(fail.Keyring())
    save_secret("a", "newer")
    keyring.set_keyring(working)
    assert (read_secret("a"), place_of("a").source) == ("newer", "file")
    save_secret("a", "newest")
    assert (read_secret("a"), place_of("a").source) == ("newest", "keyring")
    assert (delete_secret("a"), delete_secret("a"), read_secret("a")) == (True, False, None)


def test_a_secret_that_cannot_be_saved_is_refused():
    keyring.set_keyring(fail.Keyring())
    with pytest.raises(Invalid, match="not text"):
        save_secret("a", "half \ud800")
    (home() / "secrets").touch()
    with pytest.raises(Refused, match="was not saved"):
        save_secret("a", "x")


@pytest.mark.parametrize(
    "headers",
    [
        {"Authorization": "Bearer to:ken=="},
        {"Authorization: Bearer to:ken==": ""},
        [{"name": "Authorization", "value": "Bearer to:ken=="}],
    ],
)
async def test_a_token_typed_in_a_header_is_kept_as_a_secret(host, vault, secrets, headers):
    added = await host.mcp_servers.add({"name": "desk", "url": URL, "headers": headers})
    [secret] = added["secrets"]
    assert added["saved"]["headers"] == {"Authorization": f"Bearer ${{{secret['variable']}}}"}
    assert (list(secrets.values()), files_holding("to:ken", vault.root)) == (["to:ken=="], [])
    changed = await host.mcp_servers.change("desk", {"headers": {"Authorization": "Bearer new"}})
    assert (list(secrets.values()), changed["fingerprint"]) == (["new"], added["fingerprint"])
    await host.mcp_servers.delete("desk")
    assert secrets == {}


async def test_a_refused_server_leaves_no_secret_behind(host, secrets):
    with pytest.raises(Invalid, match="not a web address"):
        await host.mcp_servers.add({"name": "desk", "url": "no", "headers": {"X-Key": "abc"}})
    assert secrets == {}


def test_the_command_reads_a_header_as_manuals_print_it(cli, secrets):
    headers = ("--header", "Authorization: Bearer abc=", "--header", "X-From=a:b")
    added = cli("mcp-servers", "add", "desk", "--url", URL, *headers, "--json")
    assert (added["saved"]["headers"]["X-From"], list(secrets.values())) == ("a:b", ["abc="])
