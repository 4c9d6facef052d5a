"""Less work on freed memory in processes that soon end: commands and jobs."""

import atexit
import gc

#: With these settings glibc keeps the memory of one batch for the next, which spares page faults.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": "33554432", "MALLOC_TRIM_THRESHOLD_": "268435456"}


def collect_garbage_rarely() -> None:
    """Loading and unloading libraries sets it off again and again, and frees next to nothing."""
    gc.freeze()
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
