"""Does `focus` help? `python -m hybridmatch.eval.focus DATA` joins documents in pairs, and asks for the second.

A document's first paragraph, its title, is taken out of the text and is the focus. The gold is the second document's.
"""

import argparse
from pathlib import Path

from ..formats.labelled import Columns, read_file
from .protocols import PROTOCOLS, gold_of, point_scores
from .systems import load_checkpoint


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a labelled file whose texts start with a title and a blank line")
    parser.add_argument("--model", default="hybridmatch")
    options = parser.parse_args()
    extract, protocol = load_checkpoint(options.model), PROTOCOLS["promptrank"]
    documents = list(read_file(options.data, Columns()))
    titles, _, bodies = zip(*(document["text"].partition("\n\n") for document in documents), strict=True)
    texts = [f"{first}\n\n{second}" for first, second in zip(bodies[::2], bodies[1::2], strict=False)]
    for name, focuses in (("without focus", [None] * len(texts)), ("with focus", titles[1::2])):
        lists = [extract(text, top_k=5, focus=focus) for text, focus in zip(texts, focuses, strict=True)]
        predictions = [[record["keyphrase"] for record in records] for records in lists]
        print(
            f"F1@5 {name}: {100 * point_scores(predictions, gold_of(documents[1::2], protocol), protocol)['f1@5']:.1f}"
        )


if __name__ == "__main__":
    main()
