"""`hybridmatch extract`."""

from argparse import Namespace

from .extraction import EXIT_INCOMPLETE, Extraction, open_sources
from .output import Output
from .terminal import warn


def run(options: Namespace) -> int:
    output = Output(options)
    sources = open_sources(options, output.files, keep_empty_rows=options.keep_columns)
    with Extraction(options) as extraction:
        output.write(extraction, sources)
    status = extraction.exit_status(sources, done_before=output.kept)
    if output.kept or output.changed:
        warn(f"Kept {output.kept:,} earlier results, and dropped {output.changed:,} whose documents have changed.")
    if extraction.failed or (options.output and not status):
        warn(f"Wrote {extraction.read:,} documents; {extraction.failed:,} inputs could not be read.")
    return EXIT_INCOMPLETE if output.cut_cells else status
