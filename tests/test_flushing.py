"""What is asked of macOS, with a stand-in for its `fcntl`."""

import errno
import os
import sys
from types import SimpleNamespace

import pytest

from vault_runner import files


@pytest.mark.parametrize(("is_a_share", "calls"), [(False, ["full"]), (True, ["full", "fsync"])])
def test_macos_is_asked_to_empty_the_drives_cache(tmp_path, monkeypatch, is_a_share, calls):
    made = []

    def fcntl(descriptor, command):
        made.append(command)
        if is_a_share:
            raise OSError(errno.ENOTSUP, "Operation not supported")

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "fcntl", SimpleNamespace(fcntl=fcntl, F_FULLFSYNC="full"))
    monkeypatch.setattr(os, "fsync", lambda descriptor: made.append("fsync"))
    files.replace_file(tmp_path / "n.md", b"text")
    assert (made, (tmp_path / "n.md").read_bytes()) == (calls, b"text")
