"""Run the encoder in int8 with ONNX Runtime, which is optional and so is imported by name."""

import copy
import importlib
import warnings
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

# Raise this when the export changes, so that cached files are made again.
EXPORT_VERSION = 1


class OnnxEncoder(nn.Module):
    """Stands in for an encoder. It is exported once for each set of weights, and cached.

    Dynamic int8 takes its scales from the whole input, so each window runs alone and unpadded: no text can change
    another's result. The cores take a window each.
    """

    drops_padding = True

    def __init__(self, encoder: PreTrainedModel) -> None:
        super().__init__()
        runtime = _require("onnxruntime")
        path = _require("huggingface_hub").cached_assets_path("hybridmatch", "onnx") / f"{_fingerprint(encoder)}.onnx"
        if not path.exists():
            _export(encoder, path)
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = runtime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        self.hidden_size = encoder.config.hidden_size
        self.threads = ThreadPoolExecutor(torch.get_num_threads())

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor]:
        states = np.zeros((*input_ids.shape, self.hidden_size), np.float32)
        windows, sizes = input_ids.numpy(), attention_mask.sum(1).tolist()

        def encode(row: int) -> None:
            states[row, : sizes[row]] = self.session.run(None, {"input_ids": windows[row, None, : sizes[row]]})[0][0]

        # The longest go first, so that the cores finish together.
        list(self.threads.map(encode, np.argsort(sizes)[::-1]))
        return (torch.from_numpy(states),)


class _LastHiddenState(nn.Module):
    def __init__(self, encoder: PreTrainedModel) -> None:
        super().__init__()
        self.encoder = copy.deepcopy(encoder).float().eval()
        self.encoder.set_attn_implementation("eager")

    def forward(self, input_ids: Tensor) -> Tensor:
        return self.encoder(input_ids=input_ids).last_hidden_state


def _export(encoder: PreTrainedModel, path: Path) -> None:
    _require("onnx")
    quantization = _require("onnxruntime.quantization")
    with TemporaryDirectory(dir=path.parent) as folder, warnings.catch_warnings(action="ignore"):
        exported, quantized = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        torch.onnx.export(
            _LastHiddenState(encoder).eval(),
            (torch.arange(5, 13)[None],),
            exported,
            input_names=["input_ids"],
            dynamic_axes={"input_ids": {1: "tokens"}},
            dynamo=False,
        )
        quantization.quant_pre_process(exported, exported, skip_optimization=True, skip_symbolic_shape=True)
        # Seven-bit weights can't overflow the 16-bit sums of processors without VNNI.
        quantization.quantize_dynamic(
            exported, quantized, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True
        )
        quantized.replace(path)


def _fingerprint(encoder: PreTrainedModel) -> str:
    digest = sha256(f"{EXPORT_VERSION} {encoder.config.to_json_string()}".encode())
    for weights in encoder.state_dict().values():
        digest.update(weights.float().contiguous().numpy().data)
    return digest.hexdigest()[:32]


def _require(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ImportError('backend="onnx" needs two more packages: pip install onnx onnxruntime') from error
