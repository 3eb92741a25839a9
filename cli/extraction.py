"""From the inputs' items to their keyphrases, in order, in however many processes."""

import ctypes
import os
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, Self

from hybridmatch import Extractor
from hybridmatch.formats.text import InputError
from hybridmatch.text_inputs import MAX_CHARACTERS
from hybridmatch.text_records import Record

from .loading import given_options, load_extractor
from .sources import Item, Sources
from .terminal import progress_bar, warn

EXIT_INCOMPLETE = 1
# A chunk is what one process takes at a time. It closes at whichever limit comes first.
CHUNK_ROWS, CHUNK_CHARACTERS, CHUNK_FILES = 512, 200_000, 32


class Extracted(NamedTuple):
    text: str
    language: str
    records: list[Record]


class Problem(NamedTuple):
    """Why an item could not be read."""

    reason: str


Text = str | Problem | Callable[[], str]
Finish = Callable[[Any, Extracted], Any]


def open_sources(options: Namespace, ignored: list[Any], keep_empty_rows: bool = False) -> Sources:
    if not options.inputs and sys.stdin.isatty():
        raise InputError("Name a file, a folder or a URL, or pipe a text in.")
    options.inputs = options.inputs or ["-"]
    return Sources(options, ignored, keep_empty_rows)


class Extraction:
    """Loads the model and starts the workers. Under a launcher, only the first process gets past `with`."""

    def __init__(self, options: Namespace) -> None:
        self.options, self.read, self.failed = options, 0, 0
        self.is_launched = int(os.environ.get("WORLD_SIZE", 1)) > 1
        if self.is_launched:
            from .ranks import own_device

            if (options.workers or 1) > 1:
                raise InputError("The launcher has started several processes already. Leave out --workers.")
            if options.device is None and options.backend != "onnx":
                options.device = own_device()
        if (options.workers or 1) > 1 and options.device not in (None, "cpu"):
            raise InputError("--workers shares out the CPU's cores. For several GPUs, use `accelerate launch`.")
        self.given = given_options(options)
        self.extractor = load_extractor(options, self.given)
        self.processes: Any = None

    def __enter__(self) -> Self:
        if self.is_launched:
            from .ranks import Ranks

            self.processes = Ranks(self.extractor)
            if not self.processes.is_first:
                sys.exit(self.processes.serve())
        elif (self.options.workers or 1) > 1:
            from .workers import Workers

            self.processes = Workers(self.extractor, self.options.workers)
        return self

    def __exit__(self, *_: object) -> None:
        if self.processes:
            self.processes.close()

    def chunks(
        self, items: Iterable[Item], prepare: Callable[[Item], Any] | None = None, finish: Finish | None = None
    ) -> Iterator[list[tuple[Item, Any]]]:
        """Each item with its `Extracted`, or with its `Problem`, which is also named on standard error.

        To spare this process, `finish(prepare(item), extracted)` may take the place of `Extracted`. It runs where the
        item was extracted, so it must pickle, and so must what it takes and gives.
        """
        dealt: deque[list[Item]] = deque()

        def jobs() -> Iterator[Callable[[Extractor], list[Any]]]:
            for chunk, texts in _in_chunks(items, max(CHUNK_ROWS, self.extractor.options.batch_size)):
                dealt.append(chunk)
                yield partial(_extract, texts, [prepare(item) if prepare else None for item in chunk], finish)

        done = self.processes.map(jobs()) if self.processes else (job(self.extractor) for job in jobs())
        with progress_bar() as advance:
            for outcomes in done:
                pairs = list(zip(dealt.popleft(), outcomes, strict=True))
                problems = [f"{item.place}: {outcome.reason}" for item, outcome in pairs if type(outcome) is Problem]
                self.read += len(pairs) - len(problems)
                self.failed += len(problems)
                with advance(len(pairs)):
                    for problem in problems:
                        warn(problem)
                    yield pairs

    def results(
        self, items: Iterable[Item], prepare: Callable[[Item], Any] | None = None, finish: Finish | None = None
    ) -> Iterator[tuple[Item, Any]]:
        """As `chunks`, one by one, and only the items that could be read."""
        for chunk in self.chunks(items, prepare, finish):
            yield from (pair for pair in chunk if type(pair[1]) is not Problem)

    def exit_status(self, sources: Sources, done_before: int = 0) -> int:
        """Also says what was skipped."""
        if sources.skipped:
            warn(f"Skipped {sources.skipped.total()} files of other kinds: {', '.join(sorted(sources.skipped))}.")
        if not (self.read or self.failed or done_before):
            warn("The input holds no documents.")
            return EXIT_INCOMPLETE
        return EXIT_INCOMPLETE if self.failed else 0


def read_text(read: Callable[[], str]) -> str | Problem:
    try:
        text = read()
    except (InputError, OSError) as error:
        return Problem(str(getattr(error, "strerror", None) or error))
    if len(text) > MAX_CHARACTERS:
        return Problem(f"it has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
    return text


def _in_chunks(items: Iterable[Item], most_rows: int) -> Iterator[tuple[list[Item], list[Text]]]:
    """A row's text is at hand. A whole document is left for the process that gets it, as reading it may be slow."""
    chunk, texts, characters, files, files_before = list[Item](), list[Text](), 0, 0, 0
    for item in items:
        text: Text = read_text(item.read) if item.row else item.read
        chunk.append(item)
        texts.append(text)
        characters += len(text) if isinstance(text, str) else 0
        files += not item.row
        # The first files go one by one, so that a few large ones are shared out too.
        if len(chunk) == most_rows or characters >= CHUNK_CHARACTERS or files > min(files_before // 16, CHUNK_FILES):
            yield chunk, texts
            chunk, texts, characters, files, files_before = [], [], 0, 0, files_before + files
    if chunk:
        yield chunk, texts


def _extract(texts: list[Text], prepared: list[Any], finish: Finish | None, extractor: Extractor) -> list[Any]:
    outcomes: list[Any] = [None] * len(texts)
    waiting: deque[tuple[int, str]] = deque()

    def readable() -> Iterator[str]:
        for place, given in enumerate(texts):
            text = read_text(given) if callable(given) else given
            if isinstance(text, Problem):
                outcomes[place] = text
            else:
                waiting.append((place, text))
                yield text

    for language, records in extractor.with_languages(readable()):
        place, text = waiting.popleft()
        extracted = Extracted(text, language, records)
        outcomes[place] = finish(prepared[place], extracted) if finish else extracted
    if extractor.backend == "torch":
        _release_memory()
    return outcomes


def _release_memory() -> None:
    """torch's batches differ in shape, which fragments glibc's heap: left alone, a long job slowly grows."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
