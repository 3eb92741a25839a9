"""The HTML pages: each is one file, with no script and nothing to fetch."""

import json
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import IO, Any

from .writers import Result

COMMON_PHRASES = 20


def write_report(results_path: Path, stream: IO[str]) -> None:
    """Read the results twice, so that they need not fit in memory."""
    from hybridmatch.themes import find_themes
    from hybridmatch.themes.marks import marked_runs

    themes = find_themes(_read(results_path), max_themes=COMMON_PHRASES)
    total = themes.documents + themes.copies
    stream.writelines(render("report.html", results=_read(results_path), total=total, common=themes, runs=marked_runs))


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return b'<meta name="generator" content="hybridmatch">' in file.read(1024)


def render(template: str, **values: Any) -> Iterator[str]:
    from jinja2 import Environment, FunctionLoader

    loader = FunctionLoader(lambda name: files("hybridmatch_cli").joinpath(name).read_text(encoding="utf-8"))
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.get_template(template).generate(**values)


def _read(path: Path) -> Iterator[Result]:
    with path.open(encoding="utf-8") as file:
        yield from map(json.loads, file)
