"""What `benchmark`, `speed` and `audit` share: labelled data, the endpoint's flags, and tables."""

import re
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from tabulate import tabulate

from hybridmatch.eval.chat import Endpoint
from hybridmatch.eval.documents import Document, read_documents
from hybridmatch.formats.labelled import Columns
from hybridmatch.formats.text import InputError

from .terminal import printable, warn


def load_labelled(
    name: str, options: Namespace, group_by: str | None = None, keeps_empty: bool = False
) -> list[Document]:
    """The first --limit documents that have keyphrases and, with `keeps_empty`, those among them that have none."""
    documents, labelled = [], 0
    for document in read_documents(name, Columns.from_flags(options), options.split, group_by):
        documents.append(document)
        labelled += bool(document["keyphrases"])
        if labelled == options.limit:
            break
    if not labelled:
        raise InputError(f"{name}: no document has any keyphrases.")
    if labelled < len(documents) and not keeps_empty:
        warn(f"Left out {len(documents) - labelled:,} documents that have no keyphrases.")
    return [document for document in documents if keeps_empty or document["keyphrases"]]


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
    print(tabulate(cells, "firstrow", "github" if markdown else "plain", disable_numparse=True))
