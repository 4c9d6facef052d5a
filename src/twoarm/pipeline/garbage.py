"""Less garbage collection in processes that soon end: commands and jobs."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """Loading and unloading libraries sets it off again and again, and frees next to nothing."""
    gc.freeze()
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
