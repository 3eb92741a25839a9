"""A text cut up for highlighting."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..text_records import Record


def marked_runs(text: str, records: Sequence[Record]) -> Iterator[tuple[str, int | None]]:
    """The text in runs, not escaped, each with the rank of the best record whose `mentions` cover it, or `None`."""
    mentions = [(start, end, rank) for rank, record in enumerate(records) for start, end in record["mentions"]]
    mentions.sort(reverse=True)
    edges = sorted({0, len(text), *(edge for mention in mentions for edge in mention[:2])})
    active: list[tuple[int, int, int]] = []
    for start, end in pairwise(edges):
        while mentions and mentions[-1][0] == start:
            active.append(mentions.pop())
        active = [mention for mention in active if mention[1] > start]
        yield text[start:end], min((rank for _, _, rank in active), default=None)
