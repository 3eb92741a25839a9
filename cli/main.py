"""Run a command. Everything slow to import waits until the arguments are parsed."""

import importlib
import os
import sys
from collections.abc import Sequence

from .arguments import make_parser
from .terminal import printable, warn

EXIT_UNUSABLE = 2
EXIT_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> None:
    parser = make_parser()
    options, rest = parser.parse_known_args(arguments)
    if options.command == "experiments":
        options.train_flags = rest
    elif rest:
        parser.error(f"unrecognized arguments: {printable(' '.join(rest))}")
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
    except ModuleNotFoundError as error:
        extra = "llm" if error.name == "openai" else "train"
        warn(f"Error: this needs {error.name}, which comes with hybridmatch's `{extra}` extra.")
        status = EXIT_UNUSABLE
    except KeyboardInterrupt:
        status = EXIT_INTERRUPTED
    if status:
        sys.exit(status)
