"""What `benchmark`, `speed` and `audit` share: labelled data, the endpoint's flags, and tables."""

import re
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from hybridmatch.eval.chat import Endpoint
from hybridmatch.eval.systems import Document
from hybridmatch.formats.labelled import Columns, read_file
from hybridmatch.formats.tables import table_suffix
from hybridmatch.formats.text import InputError

from .terminal import printable, warn


def load_labelled(name: str, options: Namespace) -> list[Document]:
    """The labelled documents of a file, or of a split of a dataset on the Hub."""
    columns = Columns.from_flags(options)
    if table_suffix(Path(name)) or Path(name).is_file():
        documents = list(read_file(name, columns))
    else:
        from hybridmatch.training.hub_datasets import load_hub_splits

        splits = load_hub_splits(name, None, columns, [options.split])
        if not splits:
            raise InputError(f"{name} has no split {options.split!r}. Name another with --split.")
        documents = splits[options.split].to_list()
    labelled = [document for document in documents if document["keyphrases"]]
    if not labelled:
        raise InputError(f"{name}: no document has any keyphrases.")
    if len(labelled) < len(documents):
        warn(f"Left out {len(documents) - len(labelled):,} documents that have no keyphrases.")
    return labelled[: options.limit]


def endpoint_of(options: Namespace) -> Endpoint:
    if not (options.llm_url and options.llm_model):
        raise InputError("There is no default endpoint. Name one with --llm-url and --llm-model.")
    return Endpoint(
        options.llm_url,
        options.llm_model,
        timeout=options.llm_timeout,
        concurrency=options.llm_concurrency,
        max_tokens=options.llm_max_tokens,
        cache=options.llm_cache,
    )


def check_plot(options: Namespace) -> None:
    """Find a bad --plot before the work, not after it."""
    if not options.plot:
        return
    path = Path(options.plot)
    if path.suffix.lower() not in (".png", ".svg", ".pdf") or not path.parent.is_dir():
        raise InputError("--plot must be a .png, .svg or .pdf file in a folder that exists.")
    if path.exists() and not options.overwrite:
        raise InputError(f"{path} exists. Pass --overwrite to replace it.")


def print_table(rows: Sequence[Sequence[object]], markdown: bool) -> None:
    """The first row is the header."""
    cells = [[printable(cell) for cell in row] for row in rows]
    if markdown:
        cells = [[re.sub(r"([\\|<>*_`\[\]])", r"\\\1", cell) for cell in row] for row in cells]
        for row in [cells[0], ["---"] * len(cells[0]), *cells[1:]]:
            print(f"| {' | '.join(row)} |")
        return
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
