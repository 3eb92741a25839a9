"""The formats that are written a document at a time."""

import csv
import io
import json
import re
from collections.abc import Iterable
from typing import Any

from wcwidth import width

from hybridmatch.text_records import Record

from .terminal import printable

Result = dict[str, Any]  # id, keyphrases, language and perhaps text
FORMULA = re.compile(r"(?![-+][\d.,]*\d(?:[eE][-+]?\d+)?%?\Z)\s*[-+=@]")
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


class Format:
    header = ""

    def write(self, result: Result) -> str:
        raise NotImplementedError


class Table(Format):
    def write(self, result: Result) -> str:
        records = result["keyphrases"]
        phrases = [printable(record["keyphrase"]) for record in records]
        widest = max(map(width, phrases), default=0)
        lines = [printable(result["id"])]
        for phrase, record in zip(phrases, records, strict=True):
            label = f"  {padded(printable(record['label']))}" if "label" in record else ""
            parts = "".join(f"  {name} {value:+.2f}" for name, value in record.get("explanation", {}).items())
            lines.append(
                f"  {record['score']:.2f}  {padded(phrase, widest)}  {len(record['mentions']):>3}×{parts}{label}"
            )
        return "\n".join(lines if records else [*lines, "  (no keyphrases)"]) + "\n\n"


class LineFormat(Format):
    """A format with a line for each document, which can be resumed."""

    def id_in(self, line: str) -> str:
        raise NotImplementedError


class JsonLines(LineFormat):
    def write(self, result: Result) -> str:
        return json.dumps(result) + "\n"

    def id_in(self, line: str) -> str:
        return json.loads(line)["id"]


class Csv(LineFormat):
    def __init__(self, has_labels: bool) -> None:
        self.has_labels = has_labels
        self.header = csv_line(["id", *as_columns([], has_labels)])

    def write(self, result: Result) -> str:
        cells = [result["id"], *map(joined, as_columns(result["keyphrases"], self.has_labels).values())]
        return csv_line(inert(printable(cell)) for cell in cells)

    def id_in(self, line: str) -> str:
        return next(csv.reader([line]))[0]


def as_columns(records: list[Record], has_labels: bool) -> dict[str, list[Any]]:
    """What a row of a table says of its records."""
    fields = {"keyphrases": "keyphrase", "scores": "score"} | ({"labels": "label"} if has_labels else {})
    return {column: [record[field] for record in records] for column, field in fields.items()}


def joined(values: list[Any]) -> str:
    return printable("; ".join(map(str, values)))


def csv_line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)  # it quotes the characters of its own line end, so that one has both
    return line.getvalue().removesuffix("\r\n") + "\n"


def inert(cell: str) -> str:
    """A cell that a spreadsheet shows, and does not run as a formula. A signed number is no formula."""
    return "'" + cell if FORMULA.match(cell) else cell


def padded(text: str, columns: int = 0) -> str:
    """A terminal's cell. Right-to-left text is isolated, or it would take the numbers beside it along."""
    isolated = f"\u2068{text}\u2069" if RIGHT_TO_LEFT.search(text) else text
    return isolated + " " * (columns - width(text))
