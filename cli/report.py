"""The HTML report: one file, with no script and nothing to fetch."""

import json
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from typing import IO

from jinja2 import Environment

from hybridmatch import phrase_key

from .writers import Result

COMMON_PHRASES = 20


def write_report(results_path: Path, stream: IO[str]) -> None:
    """Read the results twice, so that they need not fit in memory."""
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    total = 0
    for result in _read(results_path):
        total += 1
        for record in result["keyphrases"]:
            key = phrase_key(record["keyphrase"])
            counts[key] += 1
            spellings.setdefault(key, record["keyphrase"])
    common = [(spellings[key], count) for key, count in counts.most_common(COMMON_PHRASES)]
    source = files("hybridmatch_cli").joinpath("report.html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
    stream.writelines(template.generate(results=_read(results_path), total=total, common=common, runs=_runs))


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return b'<meta name="generator" content="hybridmatch">' in file.read(1024)


def _read(path: Path) -> Iterator[Result]:
    with path.open(encoding="utf-8") as file:
        yield from map(json.loads, file)


def _runs(result: Result) -> Iterator[tuple[str, int | None]]:
    """The text in runs, each with the rank of the best phrase that covers it."""
    text = result["text"]
    mentions = [
        (start, end, rank) for rank, record in enumerate(result["keyphrases"]) for start, end in record["mentions"]
    ]
    mentions.sort(reverse=True)
    edges = sorted({0, len(text), *(edge for mention in mentions for edge in mention[:2])})
    active: list[tuple[int, int, int]] = []
    for start, end in pairwise(edges):
        while mentions and mentions[-1][0] == start:
            active.append(mentions.pop())
        active = [mention for mention in active if mention[1] > start]
        yield text[start:end], min((rank for _, _, rank in active), default=None)
