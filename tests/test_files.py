"""How files are written on macOS and Windows, with stand-ins for their calls."""

import errno
import os
import sys
from contextlib import nullcontext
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


@pytest.mark.parametrize(("refusals", "is_written"), [(3, True), (100, False)])
def test_a_file_that_windows_says_is_in_use_is_waited_for(
    tmp_path, monkeypatch, refusals, is_written
):
    (note := tmp_path / "a.md").write_text("old")
    in_use, real = PermissionError(13, "Access is denied"), os.replace
    in_use.winerror = 5
    errors = [in_use] * refusals

    def replace(source, target):
        if errors:
            raise errors.pop()
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with nullcontext() if is_written else pytest.raises(PermissionError):
        files.replace_file(note, b"new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["new" if is_written else "old"]
