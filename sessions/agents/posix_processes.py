"""Runs a command on Linux and macOS, through the launcher."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from banco.sessions.agents.processes import CHUNK, MAX_STDOUT, Process

assert sys.platform != "win32"


class Launcher:
    """The process that starts commands and cleans up after them. `launcher.py` says how."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", str(Path(__file__).with_name("launcher.py"))],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=environment,
                start_new_session=True,  # Ctrl-C is for Banco, which then stops the commands
            )

    def start(self, job: Mapping[str, Any], changed: Callable[[], None]) -> Process:
        """Starts the command that a job describes by its `argv`, `folder`, `environment` and `stdin`."""
        return _SupervisedProcess(self, job, changed)

    def send(self, descriptors: Sequence[int]) -> None:
        socket.send_fds(self._socket, [b"."], descriptors)
        self._socket.recv(1)  # macOS may lose a descriptor that its sender closes before it has arrived

    def close(self) -> None:
        self._socket.close()
        self._process.kill()  # the supervisors do not need it
        self._process.wait()


class _SupervisedProcess(Process):
    """A command under one of the launcher's supervisors."""

    def __init__(self, launcher: Launcher, job: Mapping[str, Any], changed: Callable[[], None]) -> None:
        super().__init__(changed)
        with ExitStack() as ours, ExitStack() as theirs:
            self._control, control = socket.socketpair()
            ours.enter_context(self._control)
            descriptors = [theirs.enter_context(control).fileno()]
            self._pipes: dict[int, Callable[[bytes], None]] = {}
            for keep in (self._keep_stdout, self._keep_stderr):
                reading, writing = os.pipe()
                ours.callback(os.close, reading)
                theirs.callback(os.close, writing)
                os.set_blocking(reading, False)
                self._pipes[reading] = keep
                descriptors.append(writing)
            launcher.send(descriptors)
            theirs.close()
            self._control.sendall(json.dumps(job).encode() + b"\n")
            self._open = ours.pop_all()
        for pipe in self._pipes:
            self._loop.add_reader(pipe, self._read, pipe)
        self._loop.add_reader(self._control.fileno(), self._read_ending)

    def _ask_to_stop(self) -> None:
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)

    def _read(self, pipe: int) -> None:
        with suppress(BlockingIOError):
            if chunk := os.read(pipe, CHUNK):
                self._pipes[pipe](chunk)
            else:
                self._loop.remove_reader(pipe)

    def _read_ending(self) -> None:
        try:
            ending = json.loads(self._control.recv(CHUNK))
        except (OSError, ValueError):
            ending = {}
        self._end(ending)

    def _release(self) -> None:
        for pipe in self._pipes:
            for _ in range(MAX_STDOUT // CHUNK):  # what a pipe can hold at most
                self._read(pipe)
            self._loop.remove_reader(pipe)
        self._loop.remove_reader(self._control.fileno())
        self._open.close()
