"""Makes a child process behave as if its disk were full."""

import os
import resource
import sys


def limit_files_to(size):
    """Limits the size of every file that this process, or a program that replaces it, writes."""
    # Python would leave half a bytecode file, and every later import of that module would fail.
    os.environ["PYTHONDONTWRITEBYTECODE"], sys.dont_write_bytecode = "1", True
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
