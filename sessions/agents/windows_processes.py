"""Runs a command on Windows, which has neither `fork` nor signals for process groups.

Each command runs in a job object. Every process that it starts joins the job, and Windows ends them all when the job's
handle closes, so they end even if Banco is killed.
"""

import ctypes
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from ctypes import wintypes
from typing import IO, Any

from banco.sessions.agents.processes import CHUNK, SECONDS_TO_STOP, Process
from banco.sessions.players.agent_code import program_of

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000
_PROCESS_ACCESS = 0x1 | 0x100 | 0x800  # to terminate, to set quotas and to resume

_kernel32, _ntdll = ctypes.WinDLL("kernel32", use_last_error=True), ctypes.WinDLL("ntdll")
_kernel32.CreateJobObjectW.restype = _kernel32.OpenProcess.restype = wintypes.HANDLE


class _BasicLimits(ctypes.Structure):
    """JOBOBJECT_BASIC_LIMIT_INFORMATION."""

    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set_sizes", ctypes.c_size_t * 2),
        ("process_limit", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("priorities", wintypes.DWORD * 2),
    )


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (("basic", _BasicLimits), ("io_counters", ctypes.c_uint64 * 6), ("memory", ctypes.c_size_t * 4))


class Launcher:
    """Starts commands. It has the methods of the launcher for other systems, but needs no process of its own."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        pass

    def start(self, job: Mapping[str, Any], changed: Callable[[], None]) -> Process:
        return _ProcessInJob(job, changed)

    def close(self) -> None:
        pass


class _ProcessInJob(Process):
    """A command in a job object. Threads serve its pipes, since the event loop cannot watch anonymous ones."""

    def __init__(self, job: Mapping[str, Any], changed: Callable[[], None]) -> None:
        super().__init__(changed)
        program, *arguments = job["argv"]
        with ExitStack() as stack:
            job_object = _handle(_kernel32.CreateJobObjectW(None, None), stack)
            limits = _Limits(_BasicLimits(flags=_KILL_ON_JOB_CLOSE))
            size = ctypes.sizeof(limits)
            _check(
                _kernel32.SetInformationJobObject(job_object, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), size)
            )
            process = subprocess.Popen(
                [program_of(program, job["folder"]) or program, *arguments],  # Windows would search Banco's own PATH
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=job["folder"],
                env={"PYTHONIOENCODING": "utf-8", **job["environment"]},  # Python would use the ANSI code page
                # It starts nothing before it is in the job, and its own hidden console keeps Ctrl-C for Banco.
                creationflags=_CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW,
            )
            stack.callback(process.kill)
            handle = _handle(_kernel32.OpenProcess(_PROCESS_ACCESS, False, process.pid), stack)
            _check(_kernel32.AssignProcessToJobObject(job_object, handle))
            _ntdll.NtResumeProcess(handle)  # Popen has closed the thread's handle, which ResumeThread would need
            self._handles = stack.pop_all()
        readers = [
            _in_thread(self._read, process.stdout, self._keep_stdout),
            _in_thread(self._read, process.stderr, self._keep_stderr),
        ]
        _in_thread(_feed, process.stdin, job["stdin"])
        _in_thread(self._await_ending, process, readers)

    def _ask_to_stop(self) -> None:
        self._release()

    def _release(self) -> None:
        self._handles.close()

    def _read(self, pipe: IO[bytes], keep: Callable[[bytes], None]) -> None:
        with pipe:
            while chunk := pipe.read(CHUNK):
                self._on_loop(keep, chunk.replace(b"\r\n", b"\n"))

    def _await_ending(self, process: "subprocess.Popen[bytes]", readers: list[threading.Thread]) -> None:
        status = process.wait()
        self._on_loop(self._release)  # its descendants keep the pipes open until they are ended
        for reader in readers:
            reader.join(SECONDS_TO_STOP)
        self._on_loop(self._end, {"status": status})

    def _on_loop(self, function: Callable[..., None], *arguments: Any) -> None:
        """Calls a function on the event loop, and waits for it, so that output cannot pile up in the loop's queue."""
        done = threading.Event()
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(function, *arguments)
            self._loop.call_soon_threadsafe(done.set)
            done.wait(SECONDS_TO_STOP)


def _in_thread(function: Callable[..., None], *arguments: Any) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def _feed(stdin: IO[bytes], text: str) -> None:
    with suppress(OSError), stdin:  # a command need not read it
        stdin.write(text.encode(errors="backslashreplace"))


def _handle(result: int | None, stack: ExitStack) -> wintypes.HANDLE:
    """Returns the handle that a call opened, and has the stack close it."""
    _check(result)
    handle = wintypes.HANDLE(result)
    stack.callback(_kernel32.CloseHandle, handle)
    return handle


def _check(result: int | None) -> None:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
