"""Run a command. Everything slow to import waits until the arguments are parsed."""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module

from .arguments import COMMANDS, make_parser
from .terminal import printable, warn

EXIT_UNUSABLE = 2
EXIT_INTERRUPTED = 130
# The modules that come with another extra than their command's.
EXTRAS = {"openai": "llm", "keybert": "peers", "yake": "peers", "yake_rust": "peers"}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = make_parser()
    options, rest = parser.parse_known_args(arguments)
    if options.command == "experiments":
        options.train_flags = rest
    elif rest:
        parser.error(f"unrecognized arguments: {printable(' '.join(rest))}")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if getattr(options, "workers", None):  # these libraries would start a thread for each core, in each worker
        os.environ.update(OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    try:
        status = _run(options)
    except KeyboardInterrupt as interruption:
        _report("Interrupted.", interruption)
        status = EXIT_INTERRUPTED
    try:
        sys.stdout.flush()
    except OSError:  # it has been reported, and Python would try again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if status:
        sys.exit(status)


def _run(options: Namespace) -> int:
    from hybridmatch.formats.text import InputError

    try:
        status = import_module(f"hybridmatch_cli.{options.command}").run(options)
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # `| head` has seen enough
        return 0
    except (InputError, OSError) as error:
        _report(f"Error: {error}", error)
    except ModuleNotFoundError as error:
        module = str(error.name).partition(".")[0]
        extra = EXTRAS.get(module, COMMANDS[options.command].extra)
        source = f"hybridmatch's `{extra}` extra" if extra else "hybridmatch itself: install that again"
        warn(f"Error: this needs {module}, which comes with {source}.")
    return EXIT_UNUSABLE


def _report(message: str, cause: BaseException) -> None:
    for line in (message, *getattr(cause, "__notes__", ())):
        warn(line)
