"""A real gnome-keyring, on a D-Bus session that only the test knows."""

import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.support.processes import wait_for

# With no service folders, the bus can start no program by itself.
_BUS = """<busconfig><type>session</type><listen>unix:path={socket}</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
</policy></busconfig>"""


def _call(environment, destination, path, method, *arguments):
    command = ["dbus-send", "--session", "--print-reply", f"--dest={destination}", path, method]
    return subprocess.run([*command, *arguments], env=environment, capture_output=True).stdout


def _service(environment, method, *arguments):
    at = ("org.freedesktop.secrets", "/org/freedesktop/secrets")
    return _call(environment, *at, f"org.freedesktop.Secret.Service.{method}", *arguments)


def lock(environment):
    _service(environment, "Lock", "array:objpath:/org/freedesktop/secrets/collection/login")


@contextmanager
def secret_service():
    """Gives the environment in which a process finds the unlocked keyring."""
    if not all(map(shutil.which, ("dbus-daemon", "dbus-send", "gnome-keyring-daemon"))):
        (pytest.fail if "CI" in os.environ else pytest.skip)("It needs dbus and gnome-keyring.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # short, for a socket
        socket, config = folder / "bus", folder / "bus.conf"
        config.write_text(_BUS.format(socket=socket))
        ours = ("XDG_", "DBUS_", "GNOME_", "DISPLAY", "WAYLAND_", "PYTHON_KEYRING_")
        environment = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        environment |= {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
        environment["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={socket}"

        def start(*command, typed=b""):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, **quiet)
            stack.enter_context(process)
            stack.callback(process.kill)
            process.stdin.write(typed)
            process.stdin.close()

        start("dbus-daemon", "--nofork", f"--config-file={config}")
        wait_for(socket.exists)
        start("gnome-keyring-daemon", "--foreground", "--unlock", "-c", "secrets", typed=b"open")
        wait_for(lambda: b"login" in _service(environment, "ReadAlias", "string:default"))
        yield environment
