"""`serve`, `open` and `--remote`, with the host as a real process."""

import errno
import json
import signal
import socket
import stat
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest
from click.testing import CliRunner

from tests.support.processes import start
from vault_runner.cli import main
from vault_runner.host.host import Host
from vault_runner.web import listener

posix = pytest.mark.skipif(sys.platform == "win32", reason="It needs signals or Unix sockets.")


@contextmanager
def serving(vault, *options):
    """The process, and the address that it printed."""
    with start(vault, "serve", *options) as process:
        try:
            assert "Serving" in process.stdout.readline()
            yield process, process.stdout.readline().split()[1]
        finally:
            process.kill()


def command(*arguments, status=0, **environment):
    result = CliRunner().invoke(main, arguments, env=environment, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.output


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_cleanly_with_a_page_open(vault, cli, number):
    with serving(vault, "--port", "0") as (process, link):
        assert cli("open", "--print").strip() == link
        address, token = link.split("/?token=")
        with httpx2.Client(base_url=address, trust_env=False, timeout=60) as client:
            client.get(link)
            cursor = client.get("/api/changes").json()["cursor"]
            with socket.create_connection(("127.0.0.1", client.base_url.port)) as waiting:
                rest = f"HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n\r\n"
                # The reply to the first shows that the host has read the second.
                both = f"GET /api/skills {rest}GET /api/changes?after={cursor}&seconds=60 {rest}"
                waiting.sendall(both.encode())
                assert waiting.recv(12) == b"HTTP/1.1 200"
                client.get("/api/status")
                process.send_signal(number)
                assert (process.wait(30), process.stdout.read()) == (0, "")
                assert b" 503 " in waiting.recv(10_000)
    paths = Host(vault.root).paths
    assert token not in paths.log.read_text()
    assert stat.S_IMODE(paths.token.stat().st_mode) == 0o600
    assert "No host is serving" in cli("open", status=1)


def test_a_port_in_use_is_a_clear_error(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in cli("serve", "--port", str(port), status=1)


def test_a_free_port_stands_in_for_the_default(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr(listener, "DEFAULT_PORT", taken.getsockname()[1])
        with listener.on_port("127.0.0.1", None) as bound:
            assert bound.socket.getsockname() != taken.getsockname()


def test_the_port_setting_is_used_and_any_error_in_binding_it_gives_a_free_one(vault, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    vault.configure(port=port)
    with serving(vault) as (_, link):
        assert link.startswith(f"http://127.0.0.1:{port}/")

    def reserved(address, bind=socket.create_server, **options):
        if address[1]:
            raise PermissionError(errno.EACCES, "reserved")
        return bind(address, **options)

    monkeypatch.setattr(socket, "create_server", reserved)
    with listener.on_port("127.0.0.1", None, port) as bound:
        assert f"Port {port} cannot be used" in bound.warning


def test_commands_manage_a_remote_host_as_they_do_a_local_one(vault, cli, tmp_path):
    with serving(vault, "--port", "0") as (_, link):
        address = link.partition("/?")[0]
        refusal = cli("serve", "--port", address.rpartition(":")[2], status=1)
        assert '"My vault" is being served already' in refusal

        def remote(*arguments, **rest):
            return command("--remote", link, *arguments, **rest)

        remote("add", "A/B 100%", "Go.", "--when", "weekdays at 8:30")
        remote("agents", "add", "Odd/one?")
        remote("agents", "edit", "Odd/one?", "--set", "remote=true")
        assert "Done." in remote("run", "A/B 100%")
        assert "Done." in remote("agent", "Odd/one?", "Go.")
        assert "Done." in remote("tell", "A/B 100%", "last result")
        remote("web", "allow", "a.example", "b.example")
        assert remote("signal", "go", "--json") == {"jobs": [], "runs": []}
        for listing in (
            *(["jobs"], ["runs"], ["runs", "--where", "job_id=a-b-100"], ["history"], ["costs"]),
            *(["agents"], ["providers"], ["config"], ["plugins"], ["approvals"], ["web"]),
            *(["channels"], ["mcp-servers"], ["projects"], ["search", "done"], ["show", "a-b-100"]),
        ):
            assert remote(*listing, "--json") == cli(*listing, "--json"), listing
        assert "There is no job" in remote("pause", "nothing", status=2)
        assert "is not running" in remote("stop", "a-b-100", status=1)
        for local in (["tick"], ["serve"], ["import", "curtis"], ["init", str(tmp_path / "new")]):
            assert "only on the machine" in remote(*local, status=2)
        assert not (tmp_path / "new").exists()
        assert "VAULT_RUNNER_TOKEN" in command("jobs", "--remote", address, status=2)
        wrong = command("jobs", "--remote", address, status=1, VAULT_RUNNER_TOKEN="wrong")
        assert "refused the token" in wrong


@posix
def test_a_unix_socket_serves_the_api_to_its_owner(vault, monkeypatch):
    vault.add_job()
    monkeypatch.setenv("VAULT_RUNNER_TOKEN", "chosen")
    with tempfile.TemporaryDirectory() as folder:  # a socket's path has to be short
        path = Path(folder, "s")
        with socket.socket(socket.AF_UNIX) as stale:
            stale.bind(str(path))
        with serving(vault, "--unix-socket", str(path)) as (process, address):
            assert stat.S_IMODE(path.stat().st_mode) == 0o600
            assert command("jobs", "--json", VAULT_RUNNER_REMOTE=address)[0]["id"] == "brief"
            process.terminate()
            process.wait(30)
        assert not path.exists()
        assert "No answer came" in command("jobs", "--remote", address, status=1)
