"""Generate a corpus of OpenKP's shape, for measuring scale: `python -m hybridmatch.eval.openkp_shaped FILE COUNT`."""

import argparse
import json
import string
from pathlib import Path

import numpy as np

WORDS_IN_DOCUMENT = 900
DISTINCT_WORDS = 300_000
KEYPHRASES_IN_DOCUMENT = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("count", type=int)
    options = parser.parse_args()
    random = np.random.default_rng(0)
    letters = random.choice(list(string.ascii_lowercase), (DISTINCT_WORDS, 9))
    words = np.array(["".join(row[: 3 + rank % 7]) for rank, row in enumerate(letters)], dtype=object)
    zipf = np.cumsum(1 / np.arange(1, DISTINCT_WORDS + 1))
    with options.file.open("x") as file:
        for number in range(options.count):
            text = words[np.searchsorted(zipf, random.random(WORDS_IN_DOCUMENT) * zipf[-1])].tolist()
            gold = [text[start : start + 2] for start in random.integers(100, size=KEYPHRASES_IN_DOCUMENT)]
            print(json.dumps({"url": f"page-{number}", "text": " ".join(text), "KeyPhrases": gold}), file=file)


if __name__ == "__main__":
    main()
