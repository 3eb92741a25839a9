"""The plots that the commands draw."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

OURS, OTHERS = "#1f63b5", "#7b8594"


def plot_scores(rows: list[dict[str, Any]], cutoffs: tuple[int, ...], path: str) -> None:
    titles = {f"f1@{k}": f"F1@{k}" for k in cutoffs} | {"list_f1": "List F1"}
    figure = Figure(figsize=(3 + 2.2 * len(titles), 1.2 + 0.4 * len(rows)), layout="constrained")
    for axes, (key, title) in zip(figure.subplots(1, len(titles), sharey=True), titles.items(), strict=True):
        axes.barh(range(len(rows)), [100 * row[key] for row in rows], color=OURS)
        axes.hlines(range(len(rows)), *100 * np.array([row["intervals"][key] for row in rows]).T, color="black")
        axes.set_yticks(range(len(rows)), [row["system"] for row in rows], parse_math=False)
        axes.set(xlabel=f"{title} (%), 95% interval", ylim=(len(rows) - 0.5, -0.5))
    _save(figure, path)


def plot_speed(rows: list[dict[str, Any]], path: str) -> None:
    """A panel for each corpus. The legend lies below them, where it hides no point."""
    corpora = list(dict.fromkeys(row["corpus"] for row in rows))
    figure = Figure(figsize=(max(5 * len(corpora), 6.5), 4.6), layout="constrained")
    panels = figure.subplots(1, len(corpora), sharey=True, squeeze=False)[0]
    for axes, corpus in zip(panels, corpora, strict=True):
        for row, marker in zip((row for row in rows if row["corpus"] == corpus), cycle("osD^vPX*")):
            label = f"{row['system']} ({row['cores']:.1f} cores)"
            axes.scatter(row["documents_per_second"], 100 * row["f1@5"], 60, marker=marker, label=label)
        axes.set_title(corpus, parse_math=False)
        axes.set(xscale="log", xlabel="Documents a second")
        axes.xaxis.set(major_locator=LogLocator(subs=(1, 3)), minor_locator=NullLocator())
        axes.xaxis.set_major_formatter("{x:g}")
        axes.margins(0.12)
        axes.grid(alpha=0.25)
    panels[0].set(ylabel="F1@5 (%)", ylim=(0, None))
    entries = panels[0].get_legend_handles_labels()
    for text in figure.legend(*entries, frameon=False, loc="outside lower center", ncols=len(corpora) + 1).get_texts():
        text.set_parse_math(False)
    _save(figure, path)


def plot_ratings(counts: list[int], path: str) -> None:
    figure = Figure(figsize=(5, 3), layout="constrained")
    axes = figure.subplots()
    axes.bar(range(1, 11), counts, color=OURS)
    axes.set(xticks=range(1, 11), xlabel="Rating of the gold keyphrases", ylabel="Documents")
    _save(figure, path)


def plot_reliability(curves: dict[str, list[tuple[float, float]]], path: str) -> None:
    figure = Figure(figsize=(5, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.axline((0, 0), slope=1, color=OTHERS, linestyle=":")
    for corpus, points in curves.items():
        axes.plot(*zip(*points, strict=True), marker="o", markersize=4, label=corpus)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Score", ylabel="Share that are gold")
    axes.legend(frameon=False)
    _save(figure, path)


def _save(figure: Figure, path: str) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=120)
