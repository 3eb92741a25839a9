"""`hybridmatch experiments`: train and score the rows of the paper's Tables 3 and 4."""

import json
import re
import subprocess
import sys
from argparse import Namespace
from itertools import product
from pathlib import Path
from statistics import fmean

from hybridmatch import BUNDLED_CHECKPOINT
from hybridmatch.eval.documents import Document
from hybridmatch.eval.protocols import MEASURES, PROTOCOLS, gold_of, point_scores
from hybridmatch.eval.systems import load_system
from hybridmatch.formats.text import InputError
from hybridmatch.training.settings import parse_settings

from .labelled import load_labelled, print_table
from .terminal import warn

ROW_NAMES = {
    "spankpe": "SpanKPE",
    "chunkkpe": "ChunkKPE",
    "rankkpe": "RankKPE",
    "paper": "HybridMatch",
    "paper_im": "HybridMatch-IM",
    "paper_rm": "HybridMatch-RM",
}
ABLATIONS = ("paper", "paper_im", "paper_rm")
PROTOCOL = PROTOCOLS["paper"]
STANDARD_ERROR = 2

Scores = dict[str, float]


def run(options: Namespace) -> int:
    parse_settings(options.train_flags)  # a mistyped flag fails here, once
    documents = load_labelled(options.data, options)
    comparison = {name: [_score(name, documents)] for name in ("tfidf", "textrank")}
    ablation = {}
    for encoder, recipe in product(options.encoders, options.recipes):
        name = f"{ROW_NAMES.get(recipe, Path(recipe).stem)} on {Path(encoder).name}"
        runs = [_score(str(_train(encoder, recipe, seed, options)), documents) for seed in options.seeds]
        if recipe in ABLATIONS:
            ablation[name] = runs
        if recipe not in ABLATIONS[1:]:
            comparison[name] = runs

    for title, table, measures in (("Table 3", comparison, MEASURES), ("Table 4", ablation, MEASURES[-1:])):
        keys = [f"{measure}@{k}" for measure in measures for k in PROTOCOL.cutoffs]
        if options.format == "jsonl":
            for name, runs in table.items():
                print(
                    json.dumps({"table": title, "system": name, "runs": runs} | {key: _mean(runs, key) for key in keys})
                )
        elif table:
            rows = [
                [name, *(f"{100 * _mean(runs, key):.1f}" for key in keys), _each(runs)] for name, runs in table.items()
            ]
            header = [title, *(re.sub("recision|ecall", "", key).upper() for key in keys), "F1@3 by seed"]
            print_table([header, *rows], options.format == "markdown")
            print()
    return 0


def _train(encoder: str, recipe: str, seed: int, options: Namespace) -> Path:
    """The folder of a finished run. The trainer resumes a broken one, and has nothing to do for a finished one."""
    folder = Path(options.output_dir, re.sub(r"[^\w.-]+", "_", f"{encoder}-{recipe}-{seed}"))
    flags = ["--recipe", recipe, "--model_name_or_path", encoder, "--seed", str(seed), "--output_dir", str(folder)]
    launcher = [sys.executable, "-m", "accelerate.commands.launch", str(Path(BUNDLED_CHECKPOINT, "train.py"))]
    warn(f"Training {folder}")
    if subprocess.run(
        [*launcher, *options.train_flags, *flags, "--resume_from_checkpoint"], stdout=STANDARD_ERROR
    ).returncode:
        raise InputError(f"Training {folder} failed. The same command goes on from there.")
    return folder


def _score(system: str, documents: list[Document]) -> Scores:
    predictions = load_system(system).top(documents, max(PROTOCOL.cutoffs))
    return point_scores([phrases or [] for phrases in predictions], gold_of(documents, PROTOCOL), PROTOCOL)


def _mean(runs: list[Scores], key: str) -> float:
    return fmean(scores[key] for scores in runs)


def _each(runs: list[Scores]) -> str:
    return ", ".join(f"{100 * scores['f1@3']:.1f}" for scores in runs)
