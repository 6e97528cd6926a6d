"""The process in which calendars and PDFs are read."""

import os
import sys
import time

import psutil
import pytest

from vault_runner.formats.child import MAX_MEMORY_BYTES, Child, ChildFailed

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits its memory")


@pytest.mark.parametrize(
    ("call", "seconds", "says"),
    [
        ((os._exit, 3), 60, "crashed"),
        ((time.sleep, 600), 0.5, r"took over 0\.5 seconds"),
        ((int, "x"), 60, "failed with ValueError"),
        pytest.param((bytes, MAX_MEMORY_BYTES), 60, "MemoryError", marks=on_linux),
    ],
)
def test_a_call_that_goes_wrong_fails_alone_and_leaves_no_process(call, seconds, says):
    with Child() as child:
        first = child.call(os.getpid, seconds=60)
        with pytest.raises(ChildFailed, match=says):
            child.call(*call, seconds=seconds)
        second = child.call(os.getpid, seconds=60)
    assert (psutil.pid_exists(first), psutil.pid_exists(second)) == (False, False)


def test_what_a_library_prints_is_no_reply():
    with Child() as child:
        assert child.call(os.write, 1, b"warning\n", seconds=60) == 8


def test_no_file_in_the_working_folder_is_imported(tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    with Child() as child:
        assert child.call(len, "abc", seconds=60) == 3
