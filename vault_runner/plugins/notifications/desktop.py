"""A notice on this machine's screen.

Apprise's desktop services each need something installed first. These programs come with the system.
"""

import html
import os
import subprocess
import sys

from vault_runner.plugins import Refused
from vault_runner.plugins.notifications.notices import Notice

_APPLESCRIPT = """on run argv
display notification (item 2 of argv) with title (item 1 of argv)
end run"""
_POWERSHELL = (
    "Add-Type -AssemblyName System.Windows.Forms, System.Drawing;"
    "$icon = New-Object System.Windows.Forms.NotifyIcon;"
    "$icon.Icon = [System.Drawing.SystemIcons]::Information; $icon.Visible = $true;"
    "$icon.ShowBalloonTip(5000, $env:NOTICE_TITLE, $env:NOTICE_TEXT, 'None');"
    "Start-Sleep 5; $icon.Dispose()"
)


def show(notice: Notice, seconds: float) -> None:
    """Show a desktop notice. Blocks.

    Its text is passed as an argument or a variable, never as part of a script.
    """
    title, text = notice["title"], notice["text"]
    markup = html.escape(f"{text}\n{notice['link']}".strip(), quote=False).replace("\\", "\\\\")
    command = {
        "darwin": ["osascript", "-e", _APPLESCRIPT, "--", title, text],
        "win32": ["powershell", "-NoProfile", "-Command", _POWERSHELL],
    }.get(sys.platform, ["notify-send", "--app-name=Vault Runner", "--", title, markup])
    try:
        subprocess.run(
            command,
            env=os.environ | {"NOTICE_TITLE": title, "NOTICE_TEXT": text},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
            check=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except FileNotFoundError:
        raise Refused(f"Desktop notices need `{command[0]}`. Install it.") from None
    except (OSError, subprocess.SubprocessError):
        raise Refused(f"`{command[0]}` showed nothing. Is anyone logged in to a desktop?") from None
