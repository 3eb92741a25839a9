"""From a request's body to its reply's, with the model shared fairly among requests."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache, partial
from typing import Any

from fastapi import HTTPException
from pydantic import ValidationError

from ..extractor import Extractor
from ..onnx_runner import available_cores
from ..text_inputs import in_batches
from .lane import Lane
from .request_options import prepare_options
from .schema import Extraction, describe

# Longer `parameters` hold a vocabulary, which is slow to prepare.
QUICK_PARAMETER_CHARACTERS = 2000
PREPARED_OPTIONS = 32


class Places:
    """Refuses a request when this many are inside."""

    def __init__(self, count: int, kind: str) -> None:
        self.free, self.refusal = count, f"The queue is full: it holds {count} {kind}. Try again."

    @contextmanager
    def taken(self) -> Iterator[None]:
        if not self.free:
            raise HTTPException(503, self.refusal, {"Retry-After": "1"})
        self.free -= 1
        try:
            yield
        finally:
            self.free += 1


class Service:
    """A list goes a batch at a time, taking turns with other requests. What can't be cut so has a lane of its own."""

    def __init__(self, extractor: Extractor, max_queue: int) -> None:
        self.extractor = extractor
        self.quick, self.slow = Lane(extractor), Lane(_on_other_threads(extractor))
        self.places, self.slow_places = Places(max_queue, "requests"), Places(max(max_queue // 4, 1), "slow requests")
        self._options = lru_cache(PREPARED_OPTIONS)(partial(prepare_options, extractor))
        # The model for other languages starts on first use, which no request should wait for.
        extractor(["The server is starting.", "Le serveur est en train de démarrer."])

    async def answer(self, body: bytes) -> str:
        request = _parse(body)
        inputs, parameters = request["inputs"], json.dumps(request.get("parameters") or {}, ensure_ascii=False)
        texts = [inputs] if isinstance(inputs, str) else [text or "" for text in inputs]
        has_vocabulary = len(parameters) > QUICK_PARAMETER_CHARACTERS
        is_slow = has_vocabulary or any(len(text) > self.quick.most_characters for text in texts)
        lane, results = self.slow if is_slow else self.quick, []
        with self.slow_places.taken() if is_slow else nullcontext():
            prepare = partial(self._options, parameters)
            options = await asyncio.to_thread(prepare) if has_vocabulary else prepare()
            for batch in in_batches(texts, lane.most_texts, lane.most_characters):
                results += await lane.extract(batch, options)
        return results[0] if isinstance(inputs, str) else f"[{','.join(results)}]"


def _on_other_threads(extractor: Extractor) -> Extractor:
    """A long text fills the ONNX runner's pool with its windows, so it gets a pool of its own, of half the cores."""
    threads = available_cores() // 2
    if extractor.backend != "onnx" or not threads:
        return extractor
    return Extractor(extractor.reader.checkpoint, threads=threads, batch_size=extractor.options.batch_size)


def _parse(body: bytes) -> dict[str, Any]:
    try:
        request = json.loads(body)  # pydantic's parser would refuse half an emoji, which JavaScript's `slice` leaves
    except json.JSONDecodeError as error:
        raise HTTPException(400, f"The body is not JSON. {error}.") from None
    except UnicodeDecodeError as error:
        raise HTTPException(400, f"The body is not UTF-8, at byte {error.start}.") from None
    except (ValueError, RecursionError):
        raise HTTPException(400, "The body's JSON is nested too deeply, or has too long a number.") from None
    try:
        Extraction.model_validate(request)
    except ValidationError as error:
        raise HTTPException(422, describe(error)) from None
    return request
