"""Messages for a terminal, in which users' text stays text."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

# Invisible, but part of how Persian, Hindi, Arabic, Hebrew and emoji are spelled: joiners and marks of direction.
SPELLING_MARKS = "\u00ad\u061c\u200b\u200c\u200d\u200e\u200f"


def printable(text: object) -> str:
    """`text` on one line, with escape codes and other control characters spelled out."""
    line = " ".join(str(text).split())
    if line.isprintable():
        return line
    return "".join(c if c.isprintable() or c in SPELLING_MARKS else ascii(c)[1:-1] for c in line)


def warn(message: object) -> None:
    print(printable(message), file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Callable[[int], AbstractContextManager]]:
    """`with advance(documents):` counts them, and takes the bar out of the way of what is printed."""
    if not sys.stderr.isatty():
        yield nullcontext
        return
    from tqdm import tqdm

    def advance(documents: int) -> AbstractContextManager:
        bar.update(documents)
        return tqdm.external_write_mode()

    with tqdm(unit=" documents", delay=2, leave=False) as bar:
        yield advance
