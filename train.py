"""Train or fine-tune HybridMatch: `accelerate launch train.py --help`. The manual is docs/training.md."""

import sys

from hybridmatch.formats.text import InputError
from hybridmatch.training.loop import DivergedError
from hybridmatch.training.run import run
from hybridmatch.training.settings import parse_settings


def main() -> None:
    try:
        run(parse_settings())
    except (InputError, DivergedError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
