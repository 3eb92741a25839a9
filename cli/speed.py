"""`hybridmatch speed`."""

import json
from argparse import Namespace
from pathlib import Path

from hybridmatch.eval.plots import plot_speed
from hybridmatch.eval.speed import compare

from .labelled import check_plot, load_labelled, print_table


def run(options: Namespace) -> int:
    check_plot(options)
    rows = []
    for name in options.data:
        corpus = "/".join(Path(name).parts[-2:]).split(".")[0]
        rows += [
            {"corpus": corpus} | row for row in compare(options.systems, load_labelled(name, options), options.rounds)
        ]

    if options.format == "jsonl":
        print(*map(json.dumps, rows), sep="\n")
    else:
        header = ["Corpus", "System", "Documents/s", "One document (ms)", "Peak memory (MB)", "F1@5"]
        cells = [
            [
                row["corpus"],
                row["system"],
                f"{row['documents_per_second']:.1f}",
                f"{row['latency_ms']:.0f}",
                f"{row['peak_memory_mb']:.0f}",
                f"{100 * row['f1@5']:.1f}" if "f1@5" in row else "-",
            ]
            for row in rows
        ]
        print_table([header, *cells], options.format == "markdown")
    if options.plot:
        plot_speed(rows, options.plot)
    return 0
