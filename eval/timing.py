"""What runs in a timed system's own process. It imports little, so that the peak memory is that system's."""

import re
import sys
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil
from threadpoolctl import threadpool_limits

from .documents import Document
from .systems import ONE_CORE, System, load_system


class Timing(NamedTuple):
    seconds: float
    core_seconds: float
    predictions: Sequence[list[str] | None]


def timed(name: str, documents: list[Document], k: int) -> Timing:
    system = _system(name)
    start, core_start = time.perf_counter(), time.process_time()
    predictions = system.top(documents, k)
    return Timing(time.perf_counter() - start, time.process_time() - core_start, predictions)


def peak_memory_mb() -> float:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    if sys.platform == "linux":  # where `getrusage` would count the parent's memory too
        return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


@cache
def _system(name: str) -> System:
    system = load_system(name)
    if ONE_CORE in name.split(":"):
        threadpool_limits(1)  # numpy's own threads
    return system
