"""Load the libraries once, and fork for each client. It ends when its standard input does."""

import gc
import importlib
import inspect
import marshal
import multiprocessing
import os
import runpy
import select
import socket
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

LIBRARIES = """
    docx filelock fontTools.subset jinja2 lazy_loader matplotlib.backends.backend_agg
    matplotlib.backends.backend_pdf matplotlib.backends.backend_svg matplotlib.figure numba
    numba.cpython.hashing pandas platformdirs pyarrow.parquet pydantic.main pylatexenc.latexencode
    ruamel.yaml scipy.optimize scipy.special snakemake.cli snakemake.notebook
    snakemake.report.html_reporter typer xlsxwriter
"""


def python_path():
    return [str(Path(each).absolute()) for each in os.getenv("PYTHONPATH", "").split(":") if each]


def become(client):
    """Take the client's place, and run what it was asked to."""
    for number, stream in enumerate(socket.recv_fds(client, 1, 3)[1]):
        os.dup2(stream, number)
        os.close(stream)
    arguments, folder, environment, group = marshal.load(client.makefile("rb"))
    os.setpgid(0, group)  # Whatever kills the client's group kills this too.
    installed = [each for each in sys.path if each not in python_path()]
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.dont_write_bytecode = bool(os.getenv("PYTHONDONTWRITEBYTECODE"))
    np.random.seed()  # noqa: NPY002 - unseeded draws must not repeat from one fork to the next.
    if arguments[0] == "-m":
        sys.argv, sys.path = arguments[1:], [folder, *python_path(), *installed]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        sys.argv, sys.path = arguments, [str(Path(arguments[0]).parent), *python_path(), *installed]
        runpy.run_path(sys.argv[0], run_name="__main__")


def serve(address):
    running = {}
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        print("ready", flush=True)
        while sys.stdin not in (ready := select.select([sys.stdin, listener, *running], [], [])[0]):
            if ready[0] is listener:
                client, _ = listener.accept()
                fork = multiprocessing.get_context("fork").Process(target=become, args=[client])
                fork.start()
                running[fork.sentinel] = fork, client
            else:
                fork, client = running.pop(ready[0])
                fork.join()
                with client, suppress(BrokenPipeError):
                    client.sendall(bytes([fork.exitcode % 256]))


if __name__ == "__main__":
    for name in LIBRARIES.split():
        importlib.import_module(name)
    # Pydantic asks this of each model, and the first answer resolves every loaded module's path.
    inspect.getmodule(inspect.currentframe())
    gc.freeze()
    # Snakemake starts each job with this program.
    sys.executable = sys.argv[2]
    serve(sys.argv[1])
