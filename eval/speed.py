"""Time extractors side by side. Each lives in a process of its own, and they run in turn, one at a time."""

import math
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from statistics import median
from typing import Any

from ..formats.text import InputError
from .documents import Document
from .protocols import PROTOCOLS, gold_of, point_scores
from .systems import is_checkpoint, load_system
from .timing import Timing, peak_memory_mb, timed

TOP_K = 5
PROTOCOL = PROTOCOLS["promptrank"]
# This many documents warm a system up, and as many are timed singly.
SET_ASIDE = 15


def compare(names: list[str], documents: list[Document], rounds: int) -> Iterator[dict[str, Any]]:
    """For each system, its speed, its cores, its latency, its process's peak memory and its F1@5.

    A system that remembers words is faster on a text that it has read, so none reads a document twice.
    """
    if len(documents) < 3:
        raise InputError("Timing needs at least three documents.")
    # The first of each language warms up too, as it may load a model or a dictionary.
    firsts = {document["language"]: document for document in reversed(documents)}
    documents = sorted(documents, key=lambda document: document is not firsts[document["language"]])
    aside = min(SET_ASIDE, len(documents) // 3)
    warm = max(aside, min(len(firsts), len(documents) // 3))
    warm_up, singles, rest = documents[:warm], documents[warm : warm + aside], documents[warm + aside :]
    size = math.ceil(len(rest) / rounds)
    for name in filter(is_checkpoint, names):
        load_system(name).top(warm_up, TOP_K)  # a first use exports the ONNX graphs, with torch and all its memory

    with ExitStack() as stack:
        workers = {name: stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"))) for name in names}

        def run(name: str, chosen: list[Document]) -> Timing:
            return workers[name].submit(timed, name, chosen, TOP_K).result()

        openings = {name: [run(name, warm_up), *(run(name, [single]) for single in singles)] for name in names}
        turns = [{name: run(name, rest[at : at + size]) for name in names} for at in range(0, len(rest), size)]
        for name in names:
            own = [turn[name] for turn in turns]
            seconds = sum(timing.seconds for timing in own)
            predictions = [phrases or [] for timing in openings[name] + own for phrases in timing.predictions]
            yield {
                "system": name,
                "documents_per_second": len(rest) / seconds,
                "cores": sum(timing.core_seconds for timing in own) / seconds,
                "latency_ms": 1000 * median(timing.seconds for timing in openings[name][1:]),
                "peak_memory_mb": workers[name].submit(peak_memory_mb).result(),
                "f1@5": point_scores(predictions, gold_of(documents, PROTOCOL), PROTOCOL)["f1@5"],
            }
