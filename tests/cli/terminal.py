"""Runs the tool on a pseudo-terminal."""

import contextlib
import os
import pty
import subprocess
import termios

from helpers import BUILD


def on_terminal(*words, columns=80, with_errors=False, **env):
    """What the terminal gets. With errors it gets standard error too, and the command may fail."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    kept = {
        name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS")
    }
    environment = {**kept, "TERM": "xterm", "LC_ALL": "C.UTF-8", **env}
    streams = {"stdout": theirs, "stderr": theirs if with_errors else None}
    shown = b""
    with subprocess.Popen([BUILD / "bellfit", *words], env=environment, **streams) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):
            while part := os.read(ours, 4096):
                shown += part
    os.close(ours)
    assert process.returncode in ((0, 1, 2) if with_errors else (0,))
    return shown.decode().replace("\r\n", "\n")
