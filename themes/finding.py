"""`find_themes`: whatever a user has in Python, into a `Collection`."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, count, islice, zip_longest
from typing import Any

from ..extractor import Extractor
from ..text_inputs import as_texts
from ..text_language import ENGLISH
from .collection import Collection, Document
from .groups import Groups
from .ranking import Themes

MIN_DOCUMENTS, MAX_THEMES = 2, 1000
MISSING = object()


def find_themes(
    texts: Iterable[Any],
    *,
    records: Iterable[Any] | None = None,
    groups: Iterable[Any] | None = None,
    ids: Iterable[Any] | None = None,
    period: str | None = None,
    date_order: str | None = None,
    min_documents: int = MIN_DOCUMENTS,
    max_themes: int | None = MAX_THEMES,
    keep_shared: bool = False,
    extractor: Any = None,
    **options: Any,
) -> Themes:
    """The phrases that many texts are about, best first, without signatures, quotations and copies.

    Example:
        >>> for theme in find_themes(tickets["text"], groups=tickets["product"]):
        ...     print(theme["group"], theme["keyphrase"], theme["documents"], theme["examples"][0])

    Args:
        texts: Strings, read once. Or what was extracted from them: a list of records for each, or the lines of
            `hybridmatch extract --format jsonl --include-text`, parsed.
        records: Each text's records, if you have both. No model is loaded then.
        groups: Each text's group or date. The themes are then those that set each group apart.
        ids: Each text's id, for the examples. By default, its position.
        period: `"day"`, `"week"`, `"month"`, `"quarter"` or `"year"`. By default, one that suits the dates.
        date_order: `"day-first"` or `"month-first"`, for dates that leave it open.
        min_documents: The fewest documents that make a theme.
        max_themes: The most themes, of each group if there are groups. `None` is no limit.
        keep_shared: Count copies and shared passages like any other text.
        extractor: An `Extractor`, a pipeline, or a model's name. By default, `Extractor()`.
        options: The extractor's options, such as `top_k` and `candidates`.
    """
    for name, value in (("min_documents", min_documents), ("max_themes", 1 if max_themes is None else max_themes)):
        if not isinstance(value, int) or value < 1:
            raise ValueError(f"{name} must be a whole number of 1 or more, not {value!r}.")
    if groups is None and (period or date_order):
        raise ValueError("period and date_order need groups: each text's date.")
    documents, has_records = _documents(_column("texts", texts))
    extract = None
    if not has_records and records is None:
        extractor = extractor if callable(extractor) else Extractor(extractor)
        extractor([], **options)  # a mistyped option fails before the texts are used up
        extract = partial(extractor, **options)
    elif options or extractor is not None:
        raise TypeError(f"{next(iter(options), 'extractor')} is no option for phrases that are extracted already.")

    given = {"records": records, "groups": groups, "ids": ids}
    columns = {name: _column(name, column) for name, column in given.items() if column is not None}
    with Collection(None if groups is None else Groups(period, date_order), keep_shared) as collection:
        for document, *values in zip_longest(documents, *columns.values(), fillvalue=MISSING):
            if document is MISSING or any(value is MISSING for value in values):
                raise ValueError(f"There must be as many {' and '.join(columns)} as texts.")
            row = dict(zip(columns, values, strict=True))
            own = {"id": row.get("ids", document.id), "records": row.get("records", document.records)}
            collection.add(document._replace(**own), row.get("groups"))
        return collection.themes(extract, min_documents, max_themes)


def _column(name: str, values: Any) -> Iterator[Any]:
    if isinstance(values, str | bytes | Mapping) or hasattr(values, "columns") or hasattr(values, "column_names"):
        raise TypeError(f'{name} must be a list or one column, as in data["text"], not {type(values).__name__}.')
    return iter(values.to_pylist() if hasattr(values, "to_pylist") else values)


def _documents(items: Iterator[Any]) -> tuple[Iterator[Any], bool]:
    """The documents, and whether they come with their records."""
    first = list(islice(items, 1))
    if first and isinstance(first[0], Mapping | list):
        return map(_extracted, count(), chain(first, items)), True
    return map(Document, count(), as_texts(chain(first, items))), False


def _extracted(position: int, item: Any) -> Document:
    result = item if isinstance(item, Mapping) else {"keyphrases": item}
    records = result.get("keyphrases")
    if not isinstance(records, list) or not all(isinstance(own, Mapping) and "score" in own for own in records):
        raise TypeError(f"The input at position {position} is neither a text nor the records of one.")
    return Document(result.get("id", position), result.get("text") or "", records, result.get("language", ENGLISH))
