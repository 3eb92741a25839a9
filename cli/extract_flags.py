"""The flags of `hybridmatch extract`."""

from argparse import ArgumentParser

from .extractor_flags import add_keyphrase_flags, add_model_flags
from .flags import add_flag
from .input_flags import add_input_flags


def add_extract_flags(parser: ArgumentParser) -> None:
    parser.description = (
        "Extract keyphrases from text, Markdown, HTML, PDF, Word, PowerPoint, e-mail, subtitles, JSON, CSV, TSV, Excel "
        "and Parquet. The exit status is 1 if some input could not be read, and 2 if the command could not run."
    )
    add_input_flags(parser)
    add_keyphrase_flags(parser)

    group = parser.add_argument_group("output")
    formats = ["table", "jsonl", "csv", "html", "xlsx", "parquet"]
    add_flag(group, "format", "by default a table, or what --output's name says", choices=formats)
    group.add_argument("-o", "--output", help="write to this file", metavar="FILE")
    add_flag(group, "keep_columns", "write the input's rows whole, then their keyphrases", action="store_true")
    add_flag(group, "include_text", "add the text that the offsets refer to, in jsonl", action="store_true")
    existing = group.add_mutually_exclusive_group()
    add_flag(existing, "resume", "do only what --output lacks, and what has changed", action="store_true")
    add_flag(existing, "overwrite", "replace --output if it exists", action="store_true")

    add_model_flags(parser)
