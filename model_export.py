"""Torch to ONNX: three graphs, traced from the model's own methods."""

import copy
import importlib
import io
import warnings
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .model_matching import Summary
from .text_candidates import CandidateBuilder
from .text_features import Features, compute_features

OPSET = 18
ONE_AT_A_TIME = Lock()  # the exporter keeps its state in globals
SAMPLE = ["The old red brick school house, and the old red brick school house door.", "A door."]
FEATURES = [field.name for field in fields(Features)]


def export(model: Any, builder: CandidateBuilder, quantises: bool) -> dict[str, bytes]:
    """The graphs by name. Each names its inputs and outputs as `OnnxRunner` does its arrays."""
    model = copy.deepcopy(model, {id(model.tokenizer): None}).to("cpu", torch.float32).eval()
    model.set_attn_implementation("eager")
    _halve_table(model)
    head = model.scorer

    # Looking tokens up is a part of this graph, so that the table is stored once.
    def encode(token_ids: Tensor, token_words: Tensor, word_features: Tensor, looked_up: Tensor) -> tuple[Tensor, ...]:
        states = model.encoder(input_ids=token_ids[None])[0].squeeze(0)
        embeddings = model.get_input_embeddings()(looked_up[None]).squeeze(0)
        return *model.pool_words(states, token_ids, token_words, word_features), embeddings

    def summarise(words: Tensor, rarities: Tensor, style_weights: Tensor, **features: Tensor) -> tuple[Tensor, ...]:
        return tuple(head.summarise(words, rarities, Features(**features), style_weights))

    def score(words: Tensor, **others: Tensor) -> tuple[Tensor]:
        summary = Summary(*(others.pop(name) for name in Summary._fields))
        return head.score(words, summary, Features(**others))[:1]

    batch = builder.build(SAMPLE, ["en"] * len(SAMPLE))
    arrays = vars(compute_features(batch, model.config.max_phrase_words)) | {
        "token_ids": batch.words.token_ids,
        "looked_up": batch.words.token_ids[:3],
        "token_words": batch.words.token_words,
        "style_weights": np.ones(len(model.config.habits), np.float32),
    }
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    stages: dict[str, tuple[Callable[..., Any], list[str], list[str]]] = {
        "encoder": (
            encode,
            ["token_ids", "token_words", "word_features", "looked_up"],
            ["words", "rarities", "embeddings"],
        ),
        "summary": (summarise, ["words", "rarities", "style_weights", *FEATURES], list(Summary._fields)),
        "mentions": (score, ["words", *Summary._fields, *FEATURES], ["mention_parts"]),
    }
    with ONE_AT_A_TIME, torch.no_grad(), warnings.catch_warnings(action="ignore"):
        graphs = {name: _trace(model, *stage, tensors) for name, stage in stages.items()}
        return graphs | {"encoder": _quantise(graphs["encoder"])} if quantises else graphs


class _Stage(nn.Module):
    def __init__(self, model: nn.Module, function: Callable[..., Any], names: list[str]) -> None:
        super().__init__()
        self.model, self.function, self.names = model, function, names

    def forward(self, *tensors: Tensor) -> Any:
        return self.function(**dict(zip(self.names, tensors, strict=True)))


def _trace(
    model: nn.Module, function: Callable[..., Any], inputs: list[str], outputs: list[str], tensors: dict[str, Tensor]
) -> bytes:
    """Export one stage, and add its outputs to `tensors` for the next."""
    stage, arguments, file = (
        _Stage(model, function, inputs).eval(),
        tuple(tensors[name] for name in inputs),
        io.BytesIO(),
    )
    tensors.update(zip(outputs, stage(*arguments), strict=True))
    torch.onnx.register_custom_op_symbolic("aten::index_add", _add_rows, OPSET)
    try:
        # The tracing exporter is deprecated, but the newer one takes ten times as long and needs another package.
        torch.onnx.export(
            stage,
            arguments,
            file,  # type: ignore[arg-type]
            input_names=inputs,
            output_names=outputs,
            dynamic_axes={name: {0: f"{name}_rows"} for name in inputs + outputs},
            opset_version=OPSET,
            dynamo=False,
        )
    finally:
        torch.onnx.unregister_custom_op_symbolic("aten::index_add", OPSET)
    return file.getvalue()


def _add_rows(graph: Any, target: Any, dim: Any, index: Any, rows: Any, alpha: Any = None) -> Any:
    """`index_add` along the first dimension. The exporter's own is silently wrong where an index repeats."""
    column = graph.op("Unsqueeze", index, graph.op("Constant", value_t=torch.tensor([1])))
    return graph.op("ScatterND", target, column, rows, reduction_s="add")


class _HalfTable(nn.Module):
    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self.table = nn.Embedding.from_pretrained(table)

    def forward(self, input_ids: Tensor) -> Tensor:
        return self.table(input_ids).float()


def _halve_table(model: Any) -> None:
    """The embeddings are most of the memory, so those that were stored in float16 stay so. Few are slow to widen."""
    embeddings = model.get_input_embeddings()
    if type(embeddings) is nn.Embedding and embeddings.weight.numel() > 1 << 22:
        half = embeddings.weight.half()
        if half.float().equal(embeddings.weight):
            model.set_input_embeddings(_HalfTable(half))


def _quantise(graph: bytes) -> bytes:
    """Only the encoder's products: the head's layers have two dimensions, and stay as they are."""
    onnx, quantization = (importlib.import_module(name) for name in ("onnx", "onnxruntime.quantization"))
    proto = onnx.load_from_string(graph)
    in_encoder = [node.name for node in proto.graph.node if node.op_type == "MatMul" and "/encoder/" in node.name]
    with TemporaryDirectory() as folder:
        exported, quantised = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        quantization.quant_pre_process(proto, exported, skip_optimization=True, skip_symbolic_shape=True)
        # Seven-bit weights can't overflow the 16-bit sums of processors without VNNI.
        quantization.quantize_dynamic(
            exported, quantised, ["MatMul"], per_channel=True, reduce_range=True, nodes_to_quantize=in_encoder
        )
        return quantised.read_bytes()
