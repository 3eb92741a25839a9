"""`hybridmatch benchmark`."""

import json
import time
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from hybridmatch.eval.plots import plot_scores
from hybridmatch.eval.protocols import PROTOCOLS, gold_of, score
from hybridmatch.eval.systems import LlmSettings, load_system
from hybridmatch.formats.tables import table_suffix

from .labelled import check_plot, endpoint_of, load_labelled, print_table
from .terminal import warn


def run(options: Namespace) -> int:
    check_plot(options)
    protocol = PROTOCOLS[options.protocol]
    protocol = replace(protocol, cutoffs=tuple(options.k or protocol.cutoffs))
    documents = load_labelled(options.data, options)
    gold = gold_of(documents, protocol)
    llm = (
        LlmSettings(endpoint_of(options), options.llm_prompt, options.llm_max_words)
        if "llm" in options.systems
        else None
    )
    systems = {name: load_system(name, llm) for name in options.systems}

    rows = []
    for name, system in systems.items():
        start = time.perf_counter()
        predictions = system(documents, max(protocol.cutoffs))
        seconds = time.perf_counter() - start
        row = {"system": name} | score([phrases or [] for phrases in predictions], gold, protocol)
        # A file took no time here, and an LLM's replies may come from the cache.
        is_timed = name != "llm" and not table_suffix(Path(name))
        row |= {"documents": len(documents), "documents_per_second": len(documents) / seconds if is_timed else None}
        if name == "llm":
            row["unparsed"] = sum(phrases is None for phrases in predictions)
            warn(f"llm: {row['unparsed']} of {len(documents)} replies could not be parsed, and count as no phrases.")
        rows.append(row)
        if options.format == "jsonl":
            print(json.dumps(row), flush=True)

    if options.format != "jsonl":
        header = ["System", "K", "Precision", "Recall", "F1", "Documents/s"]
        print_table([header, *(_cells(row, k) for k in protocol.cutoffs for row in rows)], options.format == "markdown")
        print(f"\n{len(documents):,} documents, protocol {options.protocol}; percent, with 95% bootstrap intervals.")
    if options.plot:
        plot_scores(rows, protocol.cutoffs, options.plot)
    return 0


def _cells(row: dict[str, Any], k: int) -> list[object]:
    def shown(key: str) -> str:
        low, high = row["intervals"][key]
        return f"{100 * row[key]:.1f} ({100 * low:.1f}-{100 * high:.1f})"

    speed = f"{row['documents_per_second']:.1f}" if row["documents_per_second"] else "-"
    return [row["system"], k, shown(f"precision@{k}"), shown(f"recall@{k}"), shown(f"f1@{k}"), speed]
