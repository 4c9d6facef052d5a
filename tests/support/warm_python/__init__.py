"""A stand-in for `python` that has the heavy libraries loaded already.

The tests start hundreds of commands and jobs, which would spend half of their time on the same
imports. Each is still a process of its own that imports twoarm anew, but it is forked from a
server. It shares that server's hash seed, limits and libraries, so a test that depends on those
must not use this. With TWOARM_TEST_COLD=1, as in CI's stage `tests`, none does.
"""

import atexit
import os
import shlex
import sys
import tempfile
from functools import cache
from itertools import takewhile
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen

HERE = Path(__file__).parent


@cache
def warm_python():
    """The path of a program that takes `-m MODULE` or a script, and then their arguments."""
    # Elsewhere, the system's own libraries may not survive a fork.
    if os.environ.get("TWOARM_TEST_COLD") or sys.platform != "linux":
        return sys.executable
    folder = tempfile.TemporaryDirectory()
    program, address = Path(folder.name, "python"), f"{folder.name}/socket"
    client = shlex.join([sys.executable, "-IS", str(HERE / "client.py"), address])
    program.write_text(f'#!/bin/sh\nexec {client} "$@"\n')
    program.chmod(0o700)
    command = [sys.executable, "-P", HERE / "server.py", address, program]
    server = Popen(command, stdin=PIPE, stdout=PIPE, stderr=STDOUT, text=True)
    said = "".join(takewhile(lambda line: line != "ready\n", server.stdout))
    assert Path(address).exists(), said
    atexit.register(folder.cleanup)
    atexit.register(server.communicate)
    return str(program)
