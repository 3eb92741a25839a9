"""`hybridmatch extract`."""

import ctypes
import os
import platform
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import Any

import torch
import torch.distributed
from tqdm import tqdm

from hybridmatch import Extractor
from hybridmatch.formats.text import InputError, decode
from hybridmatch.text_inputs import MAX_CHARACTERS

from .output import Output
from .sources import Item, Sources
from .terminal import warn
from .writers import Result

PASSED_ON = ("top_k", "threshold", "min_words", "max_words", "style", "diversity", "explain", "backend", "batch_size")
# Each process takes this many documents between two writes.
ROUND_SIZE = 64
EXIT_INCOMPLETE = 1


def run(options: Namespace) -> int:
    rank, processes = _join_processes()
    if not options.inputs and sys.stdin.isatty():
        raise InputError("Name a file, a folder or a URL, or pipe a text in.")
    options.inputs = options.inputs or ["-"]
    if "-" in options.inputs and processes > 1:
        raise InputError("Several processes can't share standard input. Name a file.")
    output = Output(options)
    sources = Sources(options, ignored=output.files)
    extract = _load_extractor(options, processes)
    if processes > 1:
        torch.distributed.barrier()  # all have seen the output as it was

    items = output.progress.remaining(sources) if output.progress else iter(sources)
    with_text = options.include_text or output.is_report
    written = failed = 0
    progress = tqdm(unit=" documents", delay=2, disable=rank > 0 or None, leave=False)
    with output.open() if rank == 0 else nullcontext() as write, progress:
        while batch := list(islice(items, ROUND_SIZE * processes)):
            outcomes = _gather(_extract(extract, batch[rank::processes], with_text), processes)
            _release_memory()
            if write is None:
                continue
            with tqdm.external_write_mode():
                for outcome in outcomes:
                    if isinstance(outcome, str):
                        warn(outcome)
                        failed += 1
                    else:
                        write(outcome)
                        written += 1
            progress.update(len(batch))
    if processes > 1:
        torch.distributed.destroy_process_group()
    return _sum_up(written, failed, sources, output) if rank == 0 else 0


def _sum_up(written: int, failed: int, sources: Sources, output: Output) -> int:
    if sources.skipped:
        warn(f"Skipped {sources.skipped.total()} files of other kinds: {', '.join(sorted(sources.skipped))}.")
    if not (written or failed or output.progress):
        warn("The input holds no documents.")
        return EXIT_INCOMPLETE
    if failed or output.path:
        warn(f"Wrote {written:,} documents; {failed:,} inputs could not be read.")
    return EXIT_INCOMPLETE if failed else 0


def _extract(extract: Extractor, items: list[Item], with_text: bool) -> list[Result | str]:
    """For each item, its result or what is wrong with it."""
    outcomes: list[Result | str] = []
    results: list[Result] = []

    def texts() -> Iterator[str]:
        for item in items:
            try:
                text = item.read()
                if len(text) > MAX_CHARACTERS:
                    raise InputError(f"it has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
            except (InputError, OSError) as error:
                outcomes.append(f"{item.place}: {getattr(error, 'strerror', None) or error}")
                continue
            results.append({"id": item.id, "keyphrases": []} | ({"text": text} if with_text else {}))
            outcomes.append(results[-1])
            yield text

    for index, records in enumerate(extract(texts())):
        results[index]["keyphrases"] = records
    return outcomes


def _release_memory() -> None:
    """Batches differ in shape, which fragments glibc's heap: left alone, a long job slowly grows."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _load_extractor(options: Namespace, processes: int) -> Extractor:
    chosen = {name: getattr(options, name) for name in PASSED_ON if getattr(options, name) is not None}
    for name in ("candidates", "exclude"):
        if values := getattr(options, name):
            chosen[name] = [phrase for value in values for phrase in _read_phrases(value)]
    device = options.device
    if device is None and processes > 1 and torch.cuda.is_available():
        device = int(os.environ["LOCAL_RANK"])
    if options.model and options.model.startswith(("/", ".", "~")) and not Path(options.model).is_dir():
        raise InputError(f"--model {options.model}: there is no such folder.")
    try:
        return Extractor(options.model, device=device, dtype=options.dtype, **chosen)
    except (ValueError, ImportError, RuntimeError, AssertionError) as error:
        raise InputError(str(error)) from error


def _read_phrases(value: str) -> list[str]:
    """A file's phrases, or the value's own. What looks like a file's name must be one."""
    if os.path.isfile(value) or value.lower().endswith((".txt", ".csv", ".tsv", ".lst", ".list")):  # noqa: PTH113  (takes any length)
        value = decode(Path(value).read_bytes())
    return [phrase for phrase in re.split(r"[,;\t\n]", value) if phrase.strip()]


def _join_processes() -> tuple[int, int]:
    """This process's rank and the number of them, as `accelerate launch` or `torchrun` set them."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return 0, 1
    if not torch.distributed.is_initialized():
        torch.distributed.init_process_group("gloo")
    return torch.distributed.get_rank(), torch.distributed.get_world_size()


def _gather(share: list[Any], processes: int) -> list[Any]:
    """Deal the processes' shares back into the input's order."""
    if processes == 1:
        return share
    shares: list[Any] = [None] * processes
    torch.distributed.all_gather_object(shares, share)
    return [shares[index % processes][index // processes] for index in range(sum(map(len, shares)))]
