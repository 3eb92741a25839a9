"""Messages for a terminal, in which users' text stays text."""

import sys


def printable(text: object) -> str:
    """`text` on one line, with escape codes and other control characters spelled out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(str(text).split()))


def warn(message: object) -> None:
    print(printable(message), file=sys.stderr)
