"""Share jobs among the processes that `accelerate launch` or `torchrun` started. The first reads and writes for all."""

import os
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import islice
from typing import Any

import cloudpickle
import torch
from torch import distributed

from hybridmatch import Extractor

from .workers import Job

# The others wait while the first checks a long job's output, or turns it into a workbook.
PATIENCE = timedelta(days=1)


def own_device() -> str | None:
    return f"cuda:{os.environ['LOCAL_RANK']}" if torch.cuda.is_available() else None


class Ranks:
    def __init__(self, extractor: Extractor) -> None:
        self.owns_group = not distributed.is_initialized()
        if self.owns_group:
            distributed.init_process_group("gloo", timeout=PATIENCE)
        self.extractor, self.count = extractor, distributed.get_world_size()
        self.is_first, self.is_in_round = distributed.get_rank() == 0, False

    def map(self, jobs: Iterable[Job]) -> Iterator[Any]:
        pickled = map(cloudpickle.dumps, jobs)
        while dealt := list(islice(pickled, self.count)):
            yield from self._round(dealt + [b""] * (self.count - len(dealt)))[: len(dealt)]

    def serve(self) -> None:
        while self._round(None):
            pass

    def close(self) -> None:
        if not self.is_in_round:  # else it has failed, and the launcher stops the others
            self._round([None] * self.count)

    def _round(self, dealt: list[Any] | None) -> list[Any]:
        """Each process does one job. An empty one is a rest, and `None` is the end."""
        own: list[Any] = [None]
        results: list[Any] = [None] * self.count
        self.is_in_round = True
        distributed.scatter_object_list(own, dealt)
        if own[0] is None:
            if self.owns_group:
                distributed.destroy_process_group()
            return []
        result = cloudpickle.loads(own[0])(self.extractor) if own[0] else None
        distributed.gather_object(result, results if self.is_first else None)
        self.is_in_round = False
        return results
