"""The formats that are written a document at a time."""

import csv
import io
import json
from typing import Any

from .terminal import printable

Result = dict[str, Any]  # id, keyphrases and perhaps text


class Format:
    """A format whose complete lines each hold one document can be resumed."""

    header = ""

    def write(self, result: Result) -> str:
        raise NotImplementedError

    def written_id(self, identifier: str | int) -> str:
        """What `read` gives back for this id."""
        return str(identifier)

    def read(self, line: str) -> tuple[str, list[str]]:
        """A line's id and phrases. Raises `ValueError` for one that we did not write."""
        raise ValueError("a table can't be resumed")


class Table(Format):
    def write(self, result: Result) -> str:
        records = result["keyphrases"]
        phrases = [printable(record["keyphrase"]) for record in records]
        lines = [printable(result["id"])]
        for phrase, record in zip(phrases, records, strict=True):
            parts = "".join(f"  {name} {value:+.2f}" for name, value in record.get("explanation", {}).items())
            lines.append(
                f"  {record['score']:.2f}  {phrase:{max(map(len, phrases))}}  {len(record['mentions']):>3}×{parts}"
            )
        return "\n".join(lines if records else [*lines, "  (no keyphrases)"]) + "\n\n"


class JsonLines(Format):
    def write(self, result: Result) -> str:
        return json.dumps(result) + "\n"

    def read(self, line: str) -> tuple[str, list[str]]:
        match json.loads(line):
            case {"id": identifier, "keyphrases": [] | [{"score": _}, *_] as records}:
                return str(identifier), [record["keyphrase"] for record in records]
        raise ValueError("it is not a line of results")


class Csv(Format):
    header = "id,keyphrases,scores\n"

    def write(self, result: Result) -> str:
        phrases = "; ".join(record["keyphrase"] for record in result["keyphrases"])
        scores = "; ".join(str(record["score"]) for record in result["keyphrases"])
        line = io.StringIO()
        csv.writer(line, lineterminator="\n").writerow([_inert(result["id"]), _inert(phrases), scores])
        return line.getvalue()

    def written_id(self, identifier: str | int) -> str:
        return _inert(identifier)

    def read(self, line: str) -> tuple[str, list[str]]:
        identifier, phrases, _ = next(csv.reader([line]))
        return identifier, phrases.split("; ")


def _inert(value: object) -> str:
    """A cell that a spreadsheet shows, and does not run as a formula."""
    text = printable(value)
    return "'" + text if text.startswith(("=", "+", "-", "@")) else text


# The report is drawn at the end, from results that wait as JSON Lines.
FORMATS = {"table": Table(), "jsonl": JsonLines(), "csv": Csv(), "html": JsonLines()}
