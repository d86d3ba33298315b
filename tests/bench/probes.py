"""Runs a program and times it: to its end, or on a pseudo-terminal until some text is painted. Linux only."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

BIN = Path(sys.executable).parent
BANCO = BIN / "banco"
ESCAPES = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
# A child starts with its parent's peak memory, so a parent that is as small as possible does the measuring.
_MEASURE = """
import os, sys, time
began = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, fd, name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
         for fd, name in ((1, sys.argv[1]), (2, os.devnull))]
_, status, used = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ, file_actions=quiet), 0)
print(status, time.perf_counter() - began, used.ru_maxrss / 1024)
"""


class Row(NamedTuple):
    what: str
    banco: str
    reference: str
    target: str
    met: bool


class Cost(NamedTuple):
    seconds: float
    mib: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.mib:.0f} MiB"


def relative(what, ours, theirs, ratio, most):
    """Returns a row whose target is a ratio to a reference."""
    return Row(what, f"{ours} ({ratio:.2f}×)", theirs, f"≤ {most}×", ratio <= most)


def within(what, took, seconds, mib=None):
    """Returns a row whose target is a time and, optionally, a peak of memory."""
    target = f"≤ {seconds} s, {mib} MiB" if mib else f"≤ {seconds} s"
    return Row(what, str(took), "", target, took.seconds <= seconds and (not mib or took.mib <= mib))


def cost(*command, output=os.devnull):
    told = subprocess.check_output([sys.executable, "-S", "-c", _MEASURE, output, *map(str, command)]).split()
    assert told[0] == b"0", command
    return Cost(*map(float, told[1:]))


def medians(runs, *measures):
    """Taken in turn after one warm-up, so that a busy moment hits them all alike."""
    rounds = [[measure() for measure in measures] for _ in range(runs + 1)]
    return [median(column) for column in zip(*rounds[1:], strict=True)]


def ms(seconds, places=0):
    return f"{seconds * 1000:,.{places}f} ms"


def reference(name):
    return sys.executable, Path(__file__).with_name("references") / f"{name}.py"


class Terminal:
    def __init__(self, *command, size=(120, 36)):
        self._fd, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        env = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES", "NO_COLOR")}
        env |= {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self._since, self._output = time.perf_counter(), b""
        self.process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env)
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._fd)

    def shows(self, *texts):
        """Seconds from the start, or from the last key, until all of them have been painted."""
        while not all(text.encode() in ESCAPES.sub(b"", self._output) for text in texts):
            try:
                assert time.perf_counter() - self._since < 60
                self._read(1)
            except (AssertionError, OSError):
                raise AssertionError(f"{texts} never came: {ESCAPES.sub(b'', self._output)[-2000:]}") from None
        return time.perf_counter() - self._since

    def rest(self, seconds):
        until = time.perf_counter() + seconds
        while (left := until - time.perf_counter()) > 0:
            with suppress(OSError):
                self._read(left)

    def press(self, keys, *then):
        self._since, self._output = time.perf_counter(), b""
        os.write(self._fd, keys.encode())
        return self.shows(*then)

    def cpu_seconds(self):
        """The CPU time that the program's threads have used so far."""
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def _read(self, timeout):
        if select.select([self._fd], [], [], timeout)[0]:
            self._output += os.read(self._fd, 1 << 16)
