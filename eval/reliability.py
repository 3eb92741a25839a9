"""Do scores mean what they say? `python -m hybridmatch.eval.reliability PLOT DATA...` draws the answer."""

import argparse
from pathlib import Path

import numpy as np

from ..formats.labelled import Columns, read_file
from .keyphrase_f1.keyphrase_f1 import normalise
from .plots import plot_reliability
from .protocols import PROTOCOLS, gold_of
from .systems import load_checkpoint

TOP_K = 15
BINS = 10
MIN_PHRASES_IN_BIN = 30


def reliability(scores: np.ndarray, hits: np.ndarray) -> tuple[list[tuple[float, float]], float]:
    """The mean score and share of hits in each well-filled bin, and the expected calibration error."""
    bins = np.minimum((scores * BINS).astype(int), BINS - 1)
    members = [bins == number for number in np.unique(bins)]
    error = sum(abs((scores - hits)[member].sum()) for member in members) / len(scores)
    return [(scores[m].mean(), hits[m].mean()) for m in members if m.sum() >= MIN_PHRASES_IN_BIN], error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot")
    parser.add_argument("data", nargs="+", type=Path, help="labelled files; each is named after its folder")
    parser.add_argument("--model", default="hybridmatch")
    options = parser.parse_args()
    extract, curves = load_checkpoint(options.model), {}
    for path in options.data:
        documents = list(read_file(path, Columns()))
        results = extract([document["text"] for document in documents], top_k=TOP_K)
        pairs = [
            (record["score"], normalise([record["keyphrase"]], stem=True)[0] in gold)
            for records, gold in zip(results, gold_of(documents, PROTOCOLS["paper"]), strict=True)
            for record in records
        ]
        name = path.resolve().parent.name
        curves[name], error = reliability(*np.array(pairs).T)
        print(f"{name}: expected calibration error {error:.3f}")
    plot_reliability(curves, options.plot)


if __name__ == "__main__":
    main()
