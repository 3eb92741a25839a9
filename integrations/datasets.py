"""The records' features, for `datasets`."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa
from datasets import Features

from .schema import records_type


def keyphrase_features(
    features: Mapping[str, Any] | None = None,
    column: str = "keyphrases",
    *,
    explain: bool = False,
    labels: bool = False,
) -> Features:
    """`features`, and a column of records. Without it, `map` takes the type from a first batch that may have none.

    Example:
        >>> dataset.map(add_keyphrases, batched=True, features=keyphrase_features(dataset.features))

    Args:
        explain: Whether the records are made with `explain=True`.
        labels: Whether they are made with `candidates={label: [aliases]}`.
    """
    added = Features.from_arrow_schema(pa.schema({column: records_type(explain=explain, labels=labels)}))
    return Features({**(features or {}), **added})
