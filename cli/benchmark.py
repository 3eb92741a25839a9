"""`hybridmatch benchmark`."""

import json
import time
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from hybridmatch.eval.documents import Document
from hybridmatch.eval.plots import plot_scores
from hybridmatch.eval.protocols import MEASURES, PROTOCOLS, Protocol, gold_of, score, score_lists
from hybridmatch.eval.systems import LlmSettings, System, load_system

from .labelled import check_plot, endpoint_of, load_labelled, print_table
from .terminal import warn

LIST_LENGTH = 5

Result = dict[str, Any]


def run(options: Namespace) -> int:
    check_plot(options)
    protocol = PROTOCOLS[options.protocol]
    protocol = replace(protocol, cutoffs=tuple(options.k or protocol.cutoffs))
    documents = load_labelled(options.data, options, group_by=options.by, keeps_empty=True)
    gold = gold_of(documents, protocol)
    llm = (
        LlmSettings(endpoint_of(options), options.llm_prompt, options.llm_max_words)
        if "llm" in options.systems
        else None
    )
    systems = {name: load_system(name, llm) for name in options.systems}

    overall: list[Result] = []
    grouped: list[Result] = []
    for name, system in systems.items():
        whole, *parts = _results(name, system, documents, gold, protocol)
        overall.append(whole)
        grouped += parts
        if options.format == "jsonl":
            print(*map(json.dumps, [whole, *parts]), sep="\n", flush=True)

    if options.format != "jsonl":
        _print_tables(overall, grouped, protocol.cutoffs, options)
        print(f"{len(documents):,} documents, protocol {options.protocol}; percent, with 95% bootstrap intervals.")
        if empty := gold.count([]):
            print(f"The {empty:,} that have no keyphrases count only in list F1.")
    if options.plot:
        plot_scores(overall, protocol.cutoffs, options.plot)
    return 0


def _results(
    name: str, system: System, documents: list[Document], gold: list[list[str]], protocol: Protocol
) -> Iterator[Result]:
    """The scores on all the documents, and then on each group."""
    start = time.perf_counter()
    replies = system.top(documents, max(*protocol.cutoffs, LIST_LENGTH))
    speed = len(documents) / (time.perf_counter() - start)
    ranked = [phrases or [] for phrases in replies]
    lists = system.own_lists(documents) if system.own_lists else [phrases[:LIST_LENGTH] for phrases in ranked]

    def scored(places: list[int]) -> Result:
        at_k = score([ranked[i] for i in places], [gold[i] for i in places], protocol)
        of_lists = score_lists([lists[i] for i in places], [documents[i] for i in places])
        return at_k | of_lists | {"intervals": at_k["intervals"] | of_lists["intervals"], "documents": len(places)}

    whole = {"system": name} | scored(list(range(len(documents))))
    whole["documents_per_second"] = speed if system.is_timed else None
    if name == "llm":
        whole["unparsed"] = sum(phrases is None for phrases in replies)
        warn(f"llm: {whole['unparsed']} of {len(documents)} replies could not be parsed, and count as no phrases.")
    yield whole

    groups: dict[str, list[int]] = {}
    for place, document in enumerate(documents):
        if "group" in document:
            groups.setdefault(document["group"], []).append(place)
    for group, places in sorted(groups.items()):
        yield {"system": name, "group": group} | scored(places)


def _print_tables(overall: list[Result], grouped: list[Result], cutoffs: tuple[int, ...], options: Namespace) -> None:
    at_k = [["System", "K", "Precision", "Recall", "F1"]]
    at_k += [[row["system"], str(k), *(_shown(row, f"{m}@{k}") for m in MEASURES)] for k in cutoffs for row in overall]
    lists = [["System", "List F1", "Phrases a list", "Documents/s"]]
    for row in overall:
        speed = f"{row['documents_per_second']:.1f}" if row["documents_per_second"] else "-"
        lists.append([row["system"], _shown(row, "list_f1"), f"{row['list_length']:.1f}", speed])
    keys = [*(f"f1@{k}" for k in cutoffs), "list_f1"]
    by_group = [[options.by, "System", "Documents", *(f"F1@{k}" for k in cutoffs), "List F1"]]
    for row in sorted(grouped, key=lambda row: row["group"]):
        by_group.append([row["group"], row["system"], row["documents"], *(_shown(row, key) for key in keys)])
    for table in (at_k, lists, by_group):
        if len(table) > 1:
            print_table(table, options.format == "markdown")
            print()


def _shown(row: Result, key: str) -> str:
    if key not in row:
        return "-"
    low, high = row["intervals"][key]
    return f"{100 * row[key]:.1f} ({100 * low:.1f}-{100 * high:.1f})"
