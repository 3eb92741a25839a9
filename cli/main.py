"""The command line's arguments. Everything slow to import waits until they are parsed."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from typing import Any

from .terminal import warn

EXIT_UNUSABLE = 2
EXIT_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> None:
    options = make_parser().parse_args(arguments)
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    from hybridmatch.formats.text import InputError

    try:
        status = importlib.import_module(f"hybridmatch_cli.{options.command}").run(options)
    except BrokenPipeError:  # `| head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except (InputError, OSError) as error:
        warn(f"Error: {error}")
        status = EXIT_UNUSABLE
    except KeyboardInterrupt:
        status = EXIT_INTERRUPTED
    if status:
        sys.exit(status)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="hybridmatch", description="Keyphrase extraction with HybridMatch.")
    commands = parser.add_subparsers(dest="command", required=True)
    _add_extract(commands.add_parser("extract", help="print the keyphrases of files, folders and URLs"))
    return parser


def _flag(group: Any, name: str, help_text: str, **settings: Any) -> None:
    """Flags take hyphens, or underscores as the pipeline's options do."""
    group.add_argument(*dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}"]), help=help_text, **settings)


def _add_extract(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Extract keyphrases from text, Markdown, HTML, PDF, JSON Lines, CSV, TSV, Excel and Parquet. The exit status "
        "is 1 if some input could not be read, and 2 if the command could not run."
    )
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="files, folders, URLs, or - for standard input")

    reading = parser.add_argument_group("input")
    _flag(
        reading, "text_column", "a table's column of texts; repeat it to join several", action="append", metavar="NAME"
    )
    _flag(reading, "id_column", "a table's column of ids", metavar="NAME")
    _flag(reading, "input_format", "read every input as if its name ended so: txt, html, csv, ...", metavar="SUFFIX")
    _flag(reading, "timeout", "how long a URL may take (30)", type=float, default=30, metavar="SECONDS")
    _flag(reading, "max_download_mb", "how large a URL may be (20)", type=float, default=20, metavar="MB")

    choice = parser.add_argument_group("keyphrases")
    _flag(choice, "top_k", "how many for each text (5)", type=int, metavar="K")
    _flag(choice, "threshold", "the least score, from 0 to 1", type=float, metavar="SCORE")
    _flag(choice, "min_words", "the fewest words in a phrase", type=int, metavar="N")
    _flag(choice, "max_words", "the most words in a phrase", type=int, metavar="N")
    _flag(choice, "style", "balanced (the default), phrases (descriptive) or keywords (short)")
    _flag(choice, "diversity", "from 0 to 1: trade score for phrases that differ in meaning", type=float, metavar="D")
    listed = {"action": "append", "metavar": "PHRASES"}
    _flag(choice, "candidates", "rank only these: a file with one on each line, or a,b,c", **listed)
    _flag(choice, "exclude", "never return these: a file with one on each line, or a,b,c", **listed)
    _flag(choice, "explain", "add what each part of the model gave", action="store_true", default=None)

    writing = parser.add_argument_group("output")
    _flag(
        writing, "format", "by default a table, or what --output's name says", choices=["table", "jsonl", "csv", "html"]
    )
    writing.add_argument("-o", "--output", help="write to this file", metavar="FILE")
    _flag(writing, "include_text", "add the text that the offsets refer to, in jsonl", action="store_true")
    existing = writing.add_mutually_exclusive_group()
    _flag(existing, "resume", "add only the documents that --output lacks", action="store_true")
    _flag(existing, "overwrite", "replace --output if it exists", action="store_true")

    model = parser.add_argument_group("model")
    _flag(model, "model", "a checkpoint's folder or Hub name (the bundled one)")
    _flag(model, "backend", "onnx runs the encoder in int8, and needs the onnx extra", choices=["torch", "onnx"])
    _flag(model, "device", "cpu, cuda:0, ... (a GPU if there is one)")
    _flag(
        model,
        "dtype",
        "the precision (the fastest at hand)",
        choices=["auto", "float32", "bfloat16", "float16"],
        default="auto",
    )
    _flag(model, "batch_size", "how many texts are read together (64)", type=int, metavar="N")
