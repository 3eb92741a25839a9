"""The type of a text's records, for whatever is built on Arrow."""

import pyarrow as pa

from ..text_scores import PARTS


def records_type(*, explain: bool = False, labels: bool = False) -> pa.ListType:
    """`explain` and `labels` add the fields that `explain=True` and `candidates={label: [aliases]}` add."""
    fields = {
        "keyphrase": pa.string(),
        "key": pa.string(),
        "score": pa.float64(),
        "start": pa.int64(),
        "end": pa.int64(),
        "mentions": pa.list_(pa.list_(pa.int64())),
    }
    if explain:
        fields["explanation"] = pa.struct(dict.fromkeys(PARTS, pa.float64()))
    if labels:
        fields["label"] = pa.string()
    return pa.list_(pa.struct(fields))
