"""What a result was made from, so that `--resume` can tell whether it still holds."""

import json
import os
from argparse import Namespace
from contextlib import suppress
from hashlib import blake2b, file_digest
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from .extraction import Extraction
from .sources import MAX_DOCUMENT_BYTES, Item

# With those of the keyphrases, the flags that change every result. A document's own fingerprint notices the others.
SHAPING_FLAGS = ("format", "keep_columns", "include_text", "text_column", "id_column", "dtype")


class Identity(NamedTuple):
    id: str | int | None
    place: str
    file: str | None = None  # a whole file is known by its bytes, which spares parsing it again

    def origin(self) -> str:
        """Stays when the text is edited. Two tables may use the same ids."""
        return fingerprint(f"{self.id!r} {self.place.rpartition(', line ')[0]}")

    def content(self, text: str) -> str:
        return fingerprint(f"{self.id!r} {self.file} {'' if self.file else text}")


def identify(item: Item, options: Namespace) -> Identity:
    if not item.row and item.id is not None and item.place != "stdin" and os.path.isfile(item.place):  # noqa: PTH113
        with suppress(OSError), Path(item.place).open("rb") as file:
            if os.fstat(file.fileno()).st_size <= MAX_DOCUMENT_BYTES:
                digest = file_digest(file, "sha256").hexdigest()
                return Identity(item.id, item.place, f"{digest} {options.encoding} {options.input_format}")
    return Identity(item.id, item.place)


def fingerprint(data: str | bytes) -> str:
    return blake2b(data.encode(errors="surrogatepass") if isinstance(data, str) else data, digest_size=8).hexdigest()


def settings_of(extraction: Extraction) -> dict[str, Any]:
    """By the names that the user knows. What was not given is left out."""
    options, extractor = extraction.options, extraction.extractor
    given = {
        "labels" if isinstance(value, dict) else name: _summary(value) if isinstance(value, list | dict) else value
        for name, value in extraction.given.items()
        if name != "batch_size"
    }
    given |= {name: getattr(options, name) for name in SHAPING_FLAGS if getattr(options, name)}
    settings = {"hybridmatch": version("hybridmatch"), "the model": extractor.fingerprint[:16]}
    return (
        settings
        | {f"--{name.replace('_', '-')}": value for name, value in given.items()}
        | {"--backend": extractor.backend}
    )


def differences(earlier: dict[str, Any], now: dict[str, Any]) -> list[str]:
    def shown(value: Any) -> Any:
        return "not given" if value is None else "given" if value is True else value

    changed = [name for name in earlier | now if earlier.get(name) != now.get(name)]
    return [f"{name} was {shown(earlier.get(name))} and is now {shown(now.get(name))}" for name in changed]


def _summary(phrases: list[str] | dict[str, list[str]]) -> str:
    return f"a list of {len(phrases):,} ({fingerprint(json.dumps(phrases))})"
