"""Make the `Extractor` that the keyphrase flags and the model flags describe."""

from argparse import Namespace
from typing import Any

from hybridmatch import Extractor
from hybridmatch.formats.text import InputError
from hybridmatch.text_options import OPTION_NAMES

from .phrase_lists import read_labels, read_phrases


def given_options(options: Namespace) -> dict[str, Any]:
    """Only those that the user named, as naming `top_k` lifts the checkpoint's floor."""
    given = {name: value for name in OPTION_NAMES if (value := getattr(options, name, None)) is not None}
    encoding = getattr(options, "encoding", None)
    for name in given.keys() & {"candidates", "exclude", "stop_words"}:
        flag = f"--{name.replace('_', '-')}"
        given[name] = [phrase for value in given[name] for phrase in read_phrases(value, flag, encoding)]
    if given.get("candidates") == []:
        raise InputError("--candidates holds no phrases.")
    if getattr(options, "labels", None):
        given["candidates"] = read_labels(options.labels, encoding)
    return given


def load_extractor(options: Namespace, given: dict[str, Any] | None = None) -> Extractor:
    """`given` is for a caller that has `given_options` already: a pipe can be read only once."""
    given = given_options(options) if given is None else given
    threads = 1 if getattr(options, "workers", None) else None
    try:
        return Extractor(
            options.model, backend=options.backend, device=options.device, dtype=options.dtype, threads=threads, **given
        )
    except (ValueError, ImportError, RuntimeError, AssertionError) as error:  # torch asserts that it has CUDA
        raise InputError(str(error)) from error
