"""What the vectorizer and the representation model share."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, Self

from sklearn.base import BaseEstimator

from ..text_records import Record


class ExtractorEstimator(BaseEstimator):
    """Treats `Extractor`'s options as parameters, so that they are cloned, shown and searched like the named ones."""

    _options: dict[str, Any]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep) | self._options

    def set_params(self, **params: Any) -> Self:
        named = {name: params.pop(name) for name in self._get_param_names() if name in params}
        self._options = self._options | params
        return super().set_params(**named)


def commonest_spellings(records: Iterable[Record]) -> dict[str, str]:
    """For each key, on one line. Among equals, the one with the fewest capitals."""
    counts = Counter((record["key"], " ".join(record["keyphrase"].split())) for record in records)
    return dict(sorted(counts, key=lambda pair: (counts[pair], -sum(map(str.isupper, pair[1])), pair[1])))
