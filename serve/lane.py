"""A queue of texts before an `Extractor`. What waits with equal options is extracted together, which is faster."""

import asyncio
import json
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from threading import Lock
from typing import NamedTuple

from ..extractor import Extractor
from ..text_options import Options

# While one is in Python, the other's model runs. More would only make the batches smaller.
WORKERS = 2


class Turn(NamedTuple):
    texts: list[str]
    options: Options
    reply: asyncio.Future


class Lane:
    def __init__(self, extractor: Extractor) -> None:
        self.extractor = extractor
        self.most_texts, self.most_characters = extractor.options.batch_size, extractor.reader.runner.batch_characters
        self._waiting: deque[Turn] = deque()
        self._lock = Lock()
        self._workers = ThreadPoolExecutor(WORKERS)

    async def extract(self, texts: list[str], options: Options) -> list[str]:
        """Each text's records, as JSON. A turn that is cancelled before it comes is dropped."""
        turn = Turn(texts, options, asyncio.get_running_loop().create_future())
        with self._lock:
            self._waiting.append(turn)
        self._workers.submit(self._work)  # it finds nothing if an earlier one took this turn along
        try:
            return await turn.reply
        except asyncio.CancelledError:
            with self._lock:
                self._waiting = deque(other for other in self._waiting if other is not turn)
            raise

    def _work(self) -> None:
        if turns := self._take():
            turns[0].reply.get_loop().call_soon_threadsafe(_deliver, turns, self._run(turns))

    def _take(self) -> list[Turn]:
        """The oldest turn, and those with its options that fit in one batch with it."""
        taken, left, texts, characters = list[Turn](), deque[Turn](), 0, 0
        with self._lock:
            for turn in self._waiting:
                size = sum(map(len, turn.texts))
                fits = texts + len(turn.texts) <= self.most_texts and characters + size <= self.most_characters
                if not taken or (fits and turn.options == taken[0].options):
                    taken.append(turn)
                    texts, characters = texts + len(turn.texts), characters + size
                else:
                    left.append(turn)
            self._waiting = left
        return taken

    def _run(self, turns: list[Turn]) -> list[list[str] | Exception]:
        extractor = copy(self.extractor)
        extractor.options = turns[0].options
        try:
            results = iter(extractor([text for turn in turns for text in turn.texts]))
            return [[json.dumps(next(results), separators=(",", ":")) for _ in turn.texts] for turn in turns]
        except Exception as error:
            # One request's fault must not fail the others.
            return [error] if len(turns) == 1 else [self._run([turn])[0] for turn in turns]


def _deliver(turns: list[Turn], outcomes: list[list[str] | Exception]) -> None:
    for turn, outcome in zip(turns, outcomes, strict=True):
        if turn.reply.cancelled():
            continue
        if isinstance(outcome, Exception):
            turn.reply.set_exception(outcome)
        else:
            turn.reply.set_result(outcome)
