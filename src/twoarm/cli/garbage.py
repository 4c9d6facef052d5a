"""Python's garbage collector, set for a command that soon ends."""

import atexit
import gc


def collect_rarely() -> None:
    """Loading the libraries makes many objects and no garbage, so searching only takes time."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
