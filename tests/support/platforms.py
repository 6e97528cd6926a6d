"""Marks for tests that need what a system lacks."""

import ctypes
import os
import shutil
import sys

import pytest

IS_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")

needs_git = pytest.mark.skipif(
    not shutil.which("git") and not os.environ.get("CI"), reason="No git is on PATH."
)


def not_on_wine(lack):
    return pytest.mark.skipif(IS_WINE, reason=f"Wine {lack}.")


def not_on_windows(lack):
    return pytest.mark.skipif(sys.platform == "win32", reason=f"Windows {lack}.")
