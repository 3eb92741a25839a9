"""The plots that the commands draw."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

OURS, OTHERS = "#1f63b5", "#7b8594"


def plot_scores(rows: list[dict[str, Any]], cutoffs: tuple[int, ...], path: str) -> None:
    figure = Figure(figsize=(3 + 2.2 * len(cutoffs), 1.2 + 0.4 * len(rows)), layout="constrained")
    for axes, k in zip(figure.subplots(1, len(cutoffs), sharey=True, squeeze=False)[0], cutoffs, strict=True):
        axes.barh(range(len(rows)), [100 * row[f"f1@{k}"] for row in rows], color=OURS)
        axes.hlines(range(len(rows)), *100 * np.array([row["intervals"][f"f1@{k}"] for row in rows]).T, color="black")
        axes.set_yticks(range(len(rows)), [row["system"] for row in rows], parse_math=False)
        axes.set(xlabel=f"F1@{k} (%), 95% interval", ylim=(len(rows) - 0.5, -0.5))
    _save(figure, path)


def plot_speed(rows: list[dict[str, Any]], path: str) -> None:
    corpora = list(dict.fromkeys(row["corpus"] for row in rows))
    figure = Figure(figsize=(5 * len(corpora), 3.8), layout="constrained")
    for axes, corpus in zip(figure.subplots(1, len(corpora), squeeze=False)[0], corpora, strict=True):
        scored = [row for row in rows if row["corpus"] == corpus and "f1@5" in row]
        for row, marker in zip(scored, cycle("osD^vP")):
            axes.scatter(row["documents_per_second"], 100 * row["f1@5"], marker=marker, label=row["system"])
        for label in axes.legend(frameon=False, loc="upper left").get_texts():
            label.set_parse_math(False)
        axes.set_title(corpus, parse_math=False)
        axes.set(xscale="log", xlabel="Documents a second", ylabel="F1@5 (%)")
        axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_locator=NullLocator())
        axes.xaxis.set_major_formatter("{x:g}")
        axes.margins(0.15)
        axes.set_ylim(bottom=0)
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
