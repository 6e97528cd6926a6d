"""The service's definitions, and installing them with stand-ins for the service managers."""

import json
import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.processes import wait_for
from tests.support.programs import Programs
from tests.support.vaults import VaultOnDisk
from vault_runner.errors import Invalid
from vault_runner.host.service.env_file import read_variables, write_variables

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are scripts")

ANALYZE = shutil.which("systemd-analyze")
AWKWARD = 'Zoë\'s "notes" 100%h %PATH% $HOME ${X} $(Arg0) & <a> \\n ; 日本'
KEY = "sk-it's $ecret #1"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the command installs a systemd unit")


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "DBUS_SESSION_BUS_ADDRESS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("VAULT_RUNNER_HOME", str(tmp_path / f"state {AWKWARD}"))
    monkeypatch.setenv("VAULT_RUNNER_MACHINE", "desk")
    fakes = Programs(tmp_path / "bin", monkeypatch)
    fakes.add("systemctl", prints="active")
    fakes.add("loginctl", prints="Linger=no")
    fakes.add("launchctl")
    fakes.add("schtasks", prints='"\\task","N/A","Running"')
    return fakes


@pytest.fixture
def vault(tmp_path, model):
    return VaultOnDisk(tmp_path / "Documents" / AWKWARD, model.url)


@pytest.fixture
def shell_key(vault, model, monkeypatch):
    vault.configure(providers={"work": {"baseUrl": model.url, "apiKeyEnv": "WORK_KEY"}})
    monkeypatch.setenv("WORK_KEY", KEY)


def from_unit(text):
    """The command and environment, by the rules of systemd.service(5)."""

    def words(key):
        lines = re.findall(rf"^{key}=(.*)", text, re.MULTILINE)
        specified = re.sub("%(.)", lambda m: "%" if m[1] == "%" else "?", " ".join(lines))
        return shlex.split(specified)

    command = [re.sub(r"\$(.)", lambda m: "$" * (m[1] == "$"), w) for w in words("ExecStart")]
    return command, dict(pair.split("=", 1) for pair in words("Environment"))


def from_plist(text):
    agent = plistlib.loads(text.encode())
    assert agent["KeepAlive"] == {"SuccessfulExit": False}
    assert agent["MaterializeDatalessFiles"] is True
    return agent["ProgramArguments"], agent["EnvironmentVariables"]


def from_task(text):
    task = ElementTree.fromstring(text)
    line = f"{task.findtext('.//{*}Command')} {task.findtext('.//{*}Arguments')}"
    assert not re.search("[%$]", line)
    return shlex.split(line.replace("'", "\0")), {}


@pytest.mark.parametrize(
    ("platform", "read"), [("systemd", from_unit), ("launchd", from_plist), ("windows", from_task)]
)
def test_each_definition_starts_a_host_on_the_vault(cli, vault, tmp_path, programs, platform, read):
    (vault.root / ".obsidian").rename(vault.root / ".config x")
    before = vault.snapshot()
    options = ["--print", "--platform", platform, "--port", "0", "--config-dir", ".config x"]
    command, environment = read(cli("service", "install", *options))
    assert (programs.calls, vault.snapshot()) == ([], before)
    assert command[-2:] == ["--port", "0"]
    command = [word.replace("\0", "'") for word in command]
    home = Path(os.environ["VAULT_RUNNER_HOME"])

    def serving():
        assert process.poll() is None
        return any("url" in file.read_text() for file in home.glob("vaults/*/serving.json"))

    bare = {"HOME": str(tmp_path)} | environment
    with subprocess.Popen(command, env=bare, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        try:
            wait_for(serving)
            assert cli("service", "status", "--config-dir", ".config x", "--json", status=1)[
                "serving"
            ]
        finally:
            process.terminate()
    assert process.returncode == 0


@on_linux
@pytest.mark.skipif(not (ANALYZE or os.environ.get("CI")), reason="needs systemd-analyze")
def test_systemd_accepts_the_unit_and_reads_its_paths_as_they_are(cli, vault):
    file = cli("service", "install", "--json")["file"]
    verify = [ANALYZE, "verify", "--user", "--man=no", file]
    done = subprocess.run(verify, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    debug = os.environ | {"SYSTEMD_LOG_LEVEL": "debug"}
    dump = subprocess.run(verify, capture_output=True, text=True, env=debug).stdout
    assert f"Environment: VAULT_RUNNER_HOME={os.environ['VAULT_RUNNER_HOME']}\n" in dump
    assert f"Description: Vault Runner ({AWKWARD})\n" in dump
    assert "Restart: on-failure" in dump


@on_linux
def test_install_status_and_uninstall(cli, vault, programs, tmp_path):
    assert "not installed" in cli("service", "status", status=1)
    assert "loginctl enable-linger" in cli("service", "install")
    programs.add("loginctl", prints="Linger=yes")
    assert cli("service", "install", "--port", "9000", "--json")["advice"] == []
    (unit,) = (tmp_path / ".config/systemd/user").iterdir()
    assert '"--port" "9000"' in unit.read_text()
    assert ["systemctl", "--user", "enable", unit.name] in programs.calls
    assert ["systemctl", "--user", "restart", unit.name] in programs.calls
    assert vault.settings["owner"] == "desk"
    assert "active. No host is serving." in cli("service", "status", status=1)
    cli("service", "uninstall")
    assert ["systemctl", "--user", "disable", "--now", unit.name] in programs.calls
    assert not unit.exists()
    assert "no service to remove" in cli("service", "uninstall", status=1)


@on_linux
def test_another_machines_schedule_is_left_to_it(cli, vault):
    vault.configure(owner="server")
    assert "take-over" in cli("service", "install")
    assert vault.settings["owner"] == "server"


@on_linux
def test_a_manager_that_refuses_leaves_nothing_behind(cli, vault, programs, tmp_path):
    programs.add("systemctl", fails_on="daemon-reload")
    assert "systemctl says no" in cli("service", "install", status=1)
    assert not list(tmp_path.rglob("*.service"))
    assert "owner" not in vault.settings


@on_linux
def test_another_platform_is_only_printed(cli, programs):
    assert "--print" in cli("service", "install", "--platform", "launchd", status=2)
    assert programs.calls == []


@on_linux
def test_a_folder_that_cannot_be_written_is_refused(cli, vault, programs):
    vault.write("AI/Scheduled", "A file, where the run notes' folder should be.")
    assert "could not read and write" in cli("service", "install", status=1)
    assert programs.calls == []


@on_linux
def test_keys_that_are_only_in_the_shell_are_all_named(
    cli, vault, shell_key, programs, monkeypatch
):
    vault.configure(
        plugins={"notifications": {"channels": {"phone": {"urlEnv": "PHONE_URL"}}}},
        mcpServers=[{"name": "tracker", "command": "tracker", "env": {"T": "${TRACKER}"}}],
    )
    monkeypatch.setenv("PHONE_URL", "json://127.0.0.1")
    monkeypatch.setenv("TRACKER", "token")
    assert "WORK_KEY, PHONE_URL, TRACKER" in cli("service", "install", status=1)
    assert programs.calls == []


@on_linux
def test_a_key_that_is_nowhere_is_refused(cli, vault):
    vault.configure(activeProvider="openai")
    vault.add_job()
    assert 'no key for provider "openai"' in cli("service", "install", status=1)


@on_linux
def test_keys_can_go_to_the_keyring(cli, shell_key, secrets):
    assert "opens only once you log in" in cli("service", "install", "--keys", "keyring")
    assert list(secrets.values()) == [KEY]
    cli("service", "install")


@on_linux
def test_keys_in_the_owner_only_file_reach_the_provider(cli, vault, model, shell_key):
    vault.add_job()
    unit = Path(cli("service", "install", "--keys", "file", "--json")["file"]).read_text()
    command, environment = from_unit(unit)
    file = Path(command[command.index("--env-file") + 1])
    assert file.stat().st_mode & 0o777 == 0o600
    assert "ecret" not in unit + json.dumps(vault.settings)
    command[command.index("serve")] = "run"
    subprocess.run([*command, "brief"], env=environment, check=True, capture_output=True)
    assert model.requests[0].headers["authorization"] == f"Bearer {KEY}"


async def test_launchd_loads_the_agent_and_warns_of_a_protected_folder(host, programs):
    host.service.platform = "launchd"
    view = await host.service.install()
    assert ["launchctl", "bootstrap", f"gui/{os.getuid()}", view["file"]] in programs.calls
    assert plistlib.loads(Path(view["file"]).read_bytes())["Label"] == view["name"]
    assert plistlib.loads(Path(view["file"]).read_bytes())["ProcessType"] == "Interactive"
    assert "Full Disk Access" in view["advice"][-1]
    assert not (await host.service.uninstall())["installed"]
    assert programs.calls[-2][1] == "bootout"


async def test_task_scheduler_is_given_the_task_in_utf_16(host, programs):
    host.service.platform = "windows"
    view = await host.service.install()
    assert [
        "schtasks",
        "/Create",
        "/TN",
        view["name"],
        "/XML",
        view["file"],
        "/F",
    ] in programs.calls
    assert AWKWARD in ElementTree.parse(view["file"]).findtext(".//{*}Description")
    assert ElementTree.parse(view["file"]).findtext("{*}Settings/{*}Priority") == "4"
    assert view["state"] == "Running"
    await host.service.uninstall()
    assert programs.calls[-1] == ["schtasks", "/Delete", "/TN", view["name"], "/F"]


@pytest.mark.parametrize(
    "typed",
    [
        "A=x#1&y  # mine\n",
        "\ufeffA=x#1&y\r\n",
        '# Keys\n\nexport A="x#1&y" # mine\n',
        " A = 'x#1&y' ",
    ],
)
def test_the_environment_file_is_read_as_people_type_it(tmp_path, typed):
    (file := tmp_path / "service.env").write_bytes(typed.encode())
    assert read_variables(file) == {"A": "x#1&y"}


def test_a_broken_line_is_named_but_not_quoted(tmp_path):
    write_variables(file := tmp_path / "service.env", {"A": KEY})
    assert read_variables(file) == {"A": KEY}
    file.write_text("A=1\nsk-pasted-alone\n")
    with pytest.raises(Invalid, match="Line 2") as raised:
        read_variables(file)
    assert "sk-pasted" not in str(raised.value)
