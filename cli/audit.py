"""`hybridmatch audit`."""

import json
from argparse import Namespace
from textwrap import shorten

from hybridmatch.eval.chat import ask_all
from hybridmatch.eval.llm import RATING_PROMPT, fill, opening, parse_rating
from hybridmatch.eval.plots import plot_ratings

from .labelled import check_plot, endpoint_of, load_labelled, print_table
from .terminal import warn

BAR_WIDTH = 40
CELL_CHARACTERS = 80


def run(options: Namespace) -> int:
    check_plot(options)
    endpoint = endpoint_of(options)
    documents = load_labelled(options.data, options)
    prompts = [
        fill(RATING_PROMPT, document=opening(d["text"], options.llm_max_words), keyphrases="; ".join(d["keyphrases"]))
        for d in documents
    ]
    rows = [
        {
            "id": document["id"],
            "rating": parse_rating(reply or ""),
            "keyphrases": document["keyphrases"],
            "reply": reply,
        }
        for document, reply in zip(documents, ask_all(endpoint, prompts), strict=True)
    ]
    rated = sorted((row for row in rows if row["rating"]), key=lambda row: row["rating"])
    counts = [sum(row["rating"] == rating for row in rated) for rating in range(1, 11)]
    warn(f"{len(rows) - len(rated)} of {len(rows)} replies could not be parsed, and have no rating.")

    if options.format == "jsonl":
        print(*map(json.dumps, rows), sep="\n")
    elif rated:
        markdown = options.format == "markdown"
        bars = [[rating, count, "#" * round(BAR_WIDTH * count / max(counts))] for rating, count in enumerate(counts, 1)]
        print_table([["Rating", "Documents", ""], *bars], markdown)
        print()
        worst = [[r["id"], r["rating"], _brief("; ".join(r["keyphrases"])), _brief(r["reply"])] for r in rated]
        print_table([["Worst documents", "Rating", "Keyphrases", "Reason"], *worst[: options.worst]], markdown)
    if options.plot:
        plot_ratings(counts, options.plot)
    return 0 if rated else 1


def _brief(text: str) -> str:
    return shorten(text, CELL_CHARACTERS, placeholder=" ...")
