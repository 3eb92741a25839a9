"""`hybridmatch extract`."""

from argparse import Namespace

from .extraction import Extraction, open_sources
from .output import Output
from .terminal import warn


def run(options: Namespace) -> int:
    output = Output(options)
    sources = open_sources(options, output.files)
    items = output.progress.remaining(sources) if output.progress else sources
    with_text = options.include_text or output.is_report
    with Extraction(options) as extraction, output.open() as write:
        for item, (text, language, records) in extraction.results(items):
            write({"id": item.id, "keyphrases": records, "language": language} | ({"text": text} if with_text else {}))
    status = extraction.exit_status(sources, bool(output.progress))
    if extraction.failed or (output.path and not status):
        warn(f"Wrote {extraction.read:,} documents; {extraction.failed:,} inputs could not be read.")
    return status
