"""Train or fine-tune HybridMatch: `python train.py --help`. The manual is docs/training.md."""

import sys
import threading
from collections.abc import Sequence

EXIT_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        _train(arguments)
    except KeyboardInterrupt:
        print("\nStopped. To go on from the last saved step, add --resume_from_checkpoint.", file=sys.stderr)
        sys.exit(EXIT_INTERRUPTED)


def _train(arguments: Sequence[str] | None) -> None:
    # These take seconds to import, and Ctrl-C may come meanwhile.
    from datasets.exceptions import DatasetGenerationError

    from hybridmatch.formats.text import InputError
    from hybridmatch.training.loop import DivergedError
    from hybridmatch.training.run import run
    from hybridmatch.training.settings import parse_settings

    try:
        run(parse_settings(arguments))
    except (InputError, DivergedError, OSError) as error:
        sys.exit(f"Error: {error}")
    except DatasetGenerationError as error:
        sys.exit(f"Error: the data could not be cached: {error.__cause__}")


def _report_thread_error(failure: threading.ExceptHookArgs) -> None:
    """On a full disk TensorBoard's thread fails, and then raises the same error in ours."""
    if not isinstance(failure.exc_value, OSError):
        threading.__excepthook__(failure)


if __name__ == "__main__":
    threading.excepthook = _report_thread_error
    main()
