"""A small program that starts agents' commands, and ends every process that they leave behind.

Banco runs this file once, with a socket as its standard input. For each command, Banco sends three file descriptors
over it: a control socket, and the command's stdout and stderr. The launcher forks a supervisor, which reads one line
of JSON from the control socket, runs the command, and writes back how it ended.

The supervisor stops the command as soon as Banco's end of the control socket closes, so the command ends even if Banco
is killed. On Linux it also adopts the command's orphans, so that none escapes by leaving its process group.

This file imports nothing of Banco, so that it starts quickly.
"""

import ctypes
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO, Any

assert sys.platform != "win32"

_PR_SET_CHILD_SUBREAPER = 36
_SECONDS_TO_TERMINATE = 1.0


def main() -> None:
    banco, libc = socket.socket(fileno=0), ctypes.CDLL(None)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the system then reaps the supervisors
    while descriptors := socket.recv_fds(banco, 1, 3)[1]:
        banco.send(b".")  # Banco may now close its own copies
        if os.fork() == 0:
            try:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                if sys.platform == "linux":
                    libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
                control = socket.socket(fileno=descriptors[0])
                control.sendall(json.dumps(_supervise(control, *descriptors[1:])).encode())
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)


def _supervise(control: socket.socket, stdout: int, stderr: int) -> dict[str, Any]:
    """Runs one command. Returns its exit `status`, or the `error` that kept it from starting."""
    job = json.loads(control.makefile("rb").readline())
    try:
        process = subprocess.Popen(
            job["argv"],
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=stderr,
            cwd=job["folder"],
            env=job["environment"],
            start_new_session=True,
        )
    except OSError as error:
        return {"error": error.strerror}
    threading.Thread(target=_feed, args=(process.stdin, job["stdin"]), daemon=True).start()
    threading.Thread(target=_stop_when_closed, args=(control, process.pid), daemon=True).start()
    while (ended := os.wait())[0] != process.pid:
        pass  # an adopted orphan has ended
    _signal(-process.pid, signal.SIGKILL)
    while orphans := _children():
        for orphan in orphans:
            _signal(orphan, signal.SIGKILL)
        os.wait()  # its own children have now been adopted in turn
    return {"status": os.waitstatus_to_exitcode(ended[1])}


def _feed(stdin: IO[bytes], text: str) -> None:
    with suppress(OSError), stdin:  # a command need not read it
        stdin.write(text.encode(errors="backslashreplace"))


def _stop_when_closed(control: socket.socket, group: int) -> None:
    with suppress(OSError):
        control.recv(1)
    _signal(-group, signal.SIGTERM)
    time.sleep(_SECONDS_TO_TERMINATE)
    _signal(-group, signal.SIGKILL)


def _signal(target: int, number: int) -> None:
    """Signals a process or, if `target` is negative, a process group. It may have ended already."""
    with suppress(OSError):
        os.kill(target, number)


def _children() -> list[int]:
    """Returns the ids of this process's children. Only Linux lists them, and only there are orphans adopted."""
    try:
        with open(f"/proc/self/task/{os.getpid()}/children") as listing:  # noqa: PTH123 (pathlib is slow to import)
            return [int(child) for child in listing.read().split()]
    except OSError:
        return []


if __name__ == "__main__":
    main()
