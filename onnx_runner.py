"""Arrays to scores, in ONNX Runtime. The graphs are exported on first use, and from then on torch is not imported."""

import importlib
import os
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Any
from uuid import uuid4
from zipfile import BadZipFile, ZipFile

import numpy as np
from huggingface_hub import constants

from .checkpoint import Checkpoint
from .text_candidates import Batch
from .text_features import WORD_FEATURES, compute_features
from .text_options import style_weights
from .text_scores import Outputs

# onnxruntime reports on its users, and stores an id for their device, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

GRAPHS = ("encoder", "summary", "mentions")
# These many at a time stay in the processor's cache, and bound the memory that a long document needs.
MENTIONS_AT_ONCE, PACKED_TOKENS_AT_ONCE = 1024, 1024


class ExportError(RuntimeError):
    """This checkpoint runs only in torch."""


class OnnxRunner:
    """A transformer runs in int8, and everything else in float32.

    Dynamic int8 takes its scales from the whole input, so each window runs alone and unpadded: no text can change
    another's result. The threads take a window each. Convolutions are cheap enough in float32 to take many windows.
    """

    backend = "onnx"

    def __init__(self, checkpoint: Checkpoint, threads: int | None) -> None:
        self.config = config = checkpoint.config
        if (config["matching"], config["head"]) != ("document", "convolutions"):
            raise ExportError("Only the default head can be exported.")
        self.packs_windows = config["encoder_config"]["model_type"] == "hybridmatch_convolutions"
        # Matching costs a batch's words times its documents, which only shows beside so small an encoder.
        self.batch_characters = 16_000 if self.packs_windows else 40_000
        self.threads = threads or available_cores()
        graphs = _load_graphs(checkpoint, quantises=not self.packs_windows)
        self.encoder, self.summary, self.mentions = (Graph(graphs.pop(name)) for name in GRAPHS)

    def run(self, batch: Batch, style: str) -> Outputs:
        arrays = vars(compute_features(batch, self.config["max_phrase_words"]))
        arrays["style_weights"] = np.array(style_weights(self.config["styles"], style), np.float32)
        arrays["words"], arrays["rarities"] = self._encode(batch, arrays["word_features"])
        arrays |= self.summary(arrays)

        def score(start: int) -> np.ndarray:
            chunk = slice(start, start + MENTIONS_AT_ONCE)
            of_mentions = {name: array[chunk] for name, array in arrays.items() if name.startswith("mention_")}
            return self.mentions(arrays | of_mentions)["mention_parts"]

        parts = self._map(score, range(0, len(batch.mentions.keys), MENTIONS_AT_ONCE))
        return Outputs(np.concatenate(parts), arrays["habit_weights"], arrays["words"])

    def embed(self, token_ids: np.ndarray) -> np.ndarray:
        one_word: dict[str, np.ndarray] = {
            "token_words": np.zeros(1, np.int64),
            "word_features": np.zeros((1, WORD_FEATURES), np.float32),
        }
        return self.encoder(one_word | {"token_ids": token_ids[:1], "looked_up": token_ids})["embeddings"]

    def _encode(self, batch: Batch, word_features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        words, bounds = batch.words, batch.words.window_bounds
        if self.packs_windows:
            bounds = np.append(
                bounds[np.unique(bounds[:-1] // PACKED_TOKENS_AT_ONCE, return_index=True)[1]], bounds[-1]
            )
        words_before = np.maximum.accumulate(words.token_words)[np.maximum(bounds - 1, 0)] + 1
        vectors, rarities = (
            np.empty((len(words), self.config["word_size"]), np.float32),
            np.empty(len(words), np.float32),
        )

        def encode(window: tuple[tuple[int, int], tuple[int, int]]) -> None:
            tokens, rows = (slice(*pair) for pair in window)
            if rows.stop > rows.start:
                inputs = {
                    "token_ids": words.token_ids[tokens],
                    "token_words": words.token_words[tokens] - rows.start,
                    "word_features": word_features[rows],
                    "looked_up": words.token_ids[:1],
                }
                vectors[rows], rarities[rows], _ = self.encoder(inputs).values()

        windows = zip(pairwise(bounds.tolist()), pairwise(words_before.tolist()), strict=True)
        # The longest go first, so that the threads finish together.
        self._map(encode, sorted(windows, key=lambda window: window[0][0] - window[0][1]))
        return vectors, rarities

    def _map(self, function: Callable[[Any], Any], jobs: Iterable[Any]) -> list[Any]:
        jobs = list(jobs)
        if self.threads == 1 or len(jobs) == 1:
            return list(map(function, jobs))
        return list(_pool(self.threads, os.getpid()).map(function, jobs))


class Graph:
    """A session with one thread, which is the kind that survives a fork."""

    def __init__(self, graph: bytes) -> None:
        runtime = importlib.import_module("onnxruntime")
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.enable_mem_pattern, options.log_severity_level = 1, False, 3
        # That fused kernel is slower than the two that it replaces.
        self.session = runtime.InferenceSession(
            graph, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self.inputs = [given.name for given in self.session.get_inputs()]
        self.outputs = [made.name for made in self.session.get_outputs()]

    def __call__(self, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        results = self.session.run(self.outputs, {name: arrays[name] for name in self.inputs})
        return dict(zip(self.outputs, results, strict=True))


def available_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(asked)) if asked.isdecimal() and int(asked) else cores


@lru_cache(maxsize=8)
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One for each process, as a forked child inherits a pool without its threads."""
    return ThreadPoolExecutor(threads)


def cache_file(checkpoint: Checkpoint) -> Path:
    """Named by the checkpoint and by the code that is traced."""
    code = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("model*.py"))]
    name = sha256(b"".join([checkpoint.fingerprint.encode(), *code])).hexdigest()[:32]
    return Path(constants.HF_ASSETS_CACHE, "hybridmatch", "onnx", f"{name}.zip")


def _load_graphs(checkpoint: Checkpoint, quantises: bool) -> dict[str, bytes]:
    """A zip file has checksums, so any damage shows."""
    path = cache_file(checkpoint)
    with (
        suppress(OSError, BadZipFile, KeyError, EOFError, RuntimeError, ValueError, zlib.error),
        ZipFile(path) as cached,
    ):
        return {name: cached.read(name) for name in GRAPHS}

    from .model_export import export

    model = checkpoint.load_model()
    try:
        graphs = export(model, checkpoint.builder, quantises)
    except (RuntimeError, TypeError, IndexError) as error:
        raise ExportError(str(error)) from error
    draft = path.with_suffix(f".{uuid4().hex}.partial")  # another process may be writing its own
    try:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with ZipFile(draft, "w") as cached:
                for name, graph in graphs.items():
                    cached.writestr(name, graph)
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
    return graphs
