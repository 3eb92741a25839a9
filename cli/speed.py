"""`hybridmatch speed`."""

import json
from argparse import Namespace
from pathlib import Path

from hybridmatch.eval.plots import plot_speed
from hybridmatch.eval.speed import compare

from .labelled import check_plot, load_labelled, print_table

COLUMNS = {
    "documents_per_second": ("Documents/s", "{:.1f}"),
    "cores": ("Cores used", "{:.1f}"),
    "latency_ms": ("One document (ms)", "{:.1f}"),
    "peak_memory_mb": ("Peak memory (MB)", "{:.0f}"),
}


def run(options: Namespace) -> int:
    check_plot(options)
    rows = []
    for name in options.data:
        corpus = "/".join(Path(name).parts[-2:]).split(".")[0]
        documents = load_labelled(name, options, keeps_empty=True)
        rows += [{"corpus": corpus} | row for row in compare(options.systems, documents, options.rounds)]

    if options.format == "jsonl":
        print(*map(json.dumps, rows), sep="\n")
    else:
        table = [["Corpus", "System", *(title for title, _ in COLUMNS.values()), "F1@5"]]
        for row in rows:
            figures = [form.format(row[key]) for key, (_, form) in COLUMNS.items()]
            table.append([row["corpus"], row["system"], *figures, f"{100 * row['f1@5']:.1f}"])
        print_table(table, options.format == "markdown")
    if options.plot:
        plot_speed(rows, options.plot)
    return 0
