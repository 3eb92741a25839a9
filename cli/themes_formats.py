"""Themes as a table, JSON Lines, CSV and a page."""

import csv
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wcwidth import width

from hybridmatch.themes import Themes
from hybridmatch.themes.ranking import Theme

from .report import is_report, render
from .terminal import printable
from .writers import inert, padded

SPARKS = "▁▂▃▄▅▆▇█"
START_OF_THEMES = re.compile(rb'(?:\xef\xbb\xbf)?(?:group,)?keyphrase,documents,share,|\{.*"example_spans": ')


class Section(NamedTuple):
    title: str
    documents: int
    themes: list[Theme]


def summary(themes: Themes) -> str:
    sentences = [f"{_counted(themes.documents, 'document')}."]
    if themes.copies:
        sentences.append(f"Left out {_counted(themes.copies, 'duplicate')}.")
    if themes.with_shared_text:
        sentences.append(
            f"Left out shared text, such as signatures, in {_counted(themes.with_shared_text, 'document')}."
        )
    if themes.undated:
        sentences.append(f"No date could be read for {_counted(themes.undated, 'document')}.")
    plain = len(themes.groups) - len({theme.get("group") for theme in themes})
    if not themes.overall:
        sentences.append("No phrase is in enough documents to be a theme (--min-documents).")
    elif themes.groups and plain:
        sentences.append(f"Nothing sets {plain:,} of {_counted(len(themes.groups), themes.period or 'group')} apart.")
    return " ".join(sentences)


def holds_themes(path: Path) -> bool:
    with path.open("rb") as file:
        return is_report(path) or bool(START_OF_THEMES.match(file.readline(100_000)))


def _table(themes: Themes) -> Iterator[str]:
    for title, documents, listed in _sections(themes):
        rows = [_cells(theme, themes) for theme in listed]
        rows.insert(0, {name: name for name in rows[0]})
        widths = {name: max(width(row[name]) for row in rows) for name in rows[0]}
        yield f"{padded(printable(title))} ({_counted(documents, 'document')})\n"
        for row in rows:
            cells = (
                padded(cell, widths[name]) if name in ("theme", "trend") else cell.rjust(widths[name])
                for name, cell in row.items()
            )
            yield f"  {'  '.join(cells).rstrip()}\n"
        yield "\n"


def _cells(theme: Theme, themes: Themes) -> dict[str, str]:
    cells = {"theme": printable(theme["keyphrase"]), "documents": f"{theme['documents']:,}"}
    cells["share"] = _percent(theme["share"])
    if "group" in theme:
        cells["elsewhere"] = _percent(theme["share_elsewhere"])
    cells["score"] = f"{theme['score']:.1f}"
    if themes.period:
        cells["trend"] = "".join(SPARKS[round(height * (len(SPARKS) - 1))] for height in _heights(theme, themes))
    return cells


def _json_lines(themes: Themes) -> Iterator[str]:
    return (json.dumps(theme) + "\n" for theme in themes)


def _csv(themes: Themes) -> Iterator[str]:
    names = ["keyphrase", "documents", "share", "score"]
    if themes.groups:
        names = ["group", *names[:3], "share_elsewhere", "score", *(["rising"] if themes.period else [])]
    periods = list(themes.groups) if themes.period else []
    lines = io.StringIO()
    writer = csv.writer(lines, lineterminator="\n")
    writer.writerow([*names, *periods, "examples", "example_ids"])
    # A trend is worth a chart even where no period stands out.
    overall: list[Theme] = [theme | {"group": "(all)"} for theme in themes.overall if periods]
    for theme in themes + overall:
        cells = [*(theme.get(name, "") for name in names), *(theme["trend"][period] for period in periods)]
        cells += [" | ".join(theme["examples"]), "; ".join(map(str, theme["example_ids"]))]
        writer.writerow([inert(printable(cell)) for cell in cells])
    yield lines.getvalue()


def _page(themes: Themes) -> Iterator[str]:
    helpers = {"percent": _percent, "heights": _heights, "counted": _counted, "zip": zip}
    return render("themes.html", themes=themes, sections=_sections(themes), summary=summary(themes), **helpers)


def _sections(themes: Themes) -> list[Section]:
    by_group: dict[str, list[Theme]] = {name: [] for name in themes.groups}
    for theme in themes if by_group else ():
        by_group[theme["group"]].append(theme)
    sections = [Section("All themes", themes.documents, themes.overall)]
    sections.append(Section("Rising", sum(themes.groups.values()), themes.rising))
    sections += [Section(name, themes.groups[name], own) for name, own in by_group.items()]
    return [section for section in sections if section.themes]


def _heights(theme: Theme, themes: Themes) -> list[float]:
    """Its share of each period's documents, from 0 to 1. Counts would only show how busy the periods were."""
    shares = [count / themes.groups[period] for period, count in theme["trend"].items()]
    highest = max(shares) or 1
    return [share / highest for share in shares]


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.001 else f"{share:.1%}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


FORMATS = {"table": _table, "jsonl": _json_lines, "csv": _csv, "html": _page}
