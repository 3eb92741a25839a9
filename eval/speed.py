"""Time extractors side by side. Each lives in a process of its own, and they run in turn, one at a time."""

import math
import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from multiprocessing import get_context
from statistics import median
from typing import Any

from .protocols import PROTOCOLS, gold_of, point_scores
from .systems import Document, load_system

TOP_K = 5
LATENCY_DOCUMENTS = 15
WARM_UP_DOCUMENTS = 16

_system = cache(load_system)


def compare(names: list[str], documents: list[Document], rounds: int) -> Iterator[dict[str, Any]]:
    """For each system, its speed, its latency, its process's peak memory and its F1@5.

    Each round has a share of the documents, because a system that remembers words is faster on a text that it has read.
    """
    size = math.ceil(len(documents) / rounds)
    shares = [documents[start : start + size] for start in range(0, len(documents), size)]
    with ExitStack() as stack:
        workers = {name: stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"))) for name in names}

        def run(name: str, chosen: list[Document]) -> tuple[float, Any]:
            return workers[name].submit(_timed, name, chosen).result()

        for name in names:
            run(name, documents[:WARM_UP_DOCUMENTS])
        unread = documents[-LATENCY_DOCUMENTS:]
        latencies = {name: median(run(name, [document])[0] for document in unread) for name in names}
        runs = [{name: run(name, share) for name in names} for share in shares]
        protocol = PROTOCOLS["promptrank"]
        for name in names:
            row = {
                "system": name,
                "documents_per_second": len(documents) / sum(timed[name][0] for timed in runs),
                "latency_ms": 1000 * latencies[name],
                "peak_memory_mb": workers[name].submit(peak_memory_mb).result(),
            }
            predictions = [phrases for timed in runs for phrases in timed[name][1]]
            row["f1@5"] = point_scores(predictions, gold_of(documents, protocol), protocol)["f1@5"]
            yield row


def peak_memory_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def _timed(name: str, documents: list[Document]) -> tuple[float, Any]:
    system = _system(name)
    start = time.perf_counter()
    predictions = system(documents, TOP_K)
    return time.perf_counter() - start, predictions
