"""Hand the server this process's arguments, streams and surroundings. End as its fork does."""

import marshal
import os
import socket
import sys

with socket.socket(socket.AF_UNIX) as server:
    server.connect(sys.argv[1])
    socket.send_fds(server, [b"."], [0, 1, 2])
    folder = os.getcwd()  # noqa: PTH109 - pathlib takes as long to import as all the rest.
    server.sendall(marshal.dumps((sys.argv[2:], folder, dict(os.environ), os.getpgrp())))
    sys.exit(ord(server.recv(1)))
