"""Arrays to scores, in torch."""

import copy
import os
from typing import Any

import numpy as np
import torch

from .modeling_hybridmatch import inputs_for
from .text_candidates import Batch
from .text_scores import Outputs

# torch hangs in a forked child once the parent has used two threads.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def native_half_dtype(device: torch.device) -> torch.dtype | None:
    """The half-precision type that `device` computes in natively, if it has one."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return None


class TorchRunner:
    """`dtype` is the encoder's: a type, "auto" for the fastest at hand, or `None` for the model's own."""

    backend = "torch"

    def __init__(self, model: Any, device: Any, dtype: Any, threads: int | None) -> None:
        self.model = model if device is None else model.to(device)
        if threads:
            torch.set_num_threads(threads)
        if dtype == "auto":
            dtype = native_half_dtype(model.device) if model.dtype == torch.float32 else None
        elif dtype is not None:
            dtype = getattr(torch, str(dtype).removeprefix("torch."), dtype)
            if not (isinstance(dtype, torch.dtype) and dtype.is_floating_point):
                raise ValueError(f'dtype must be "auto", "float32", "bfloat16" or "float16", not {dtype!r}.')
        # A faster copy. The model itself stays as it was loaded, and is what gets saved.
        self.encoder = model.encoder if dtype in (None, model.dtype) else copy.deepcopy(model.encoder).to(dtype).eval()
        self.batch_characters = 50_000 if model.device.type == "cpu" else 200_000

    def run(self, batch: Batch, style: str) -> Outputs:
        output = self.forward(batch, style=style)
        return Outputs(*(output[name].float().cpu().numpy() for name in Outputs._fields))

    @torch.inference_mode()
    def embed(self, token_ids: np.ndarray) -> np.ndarray:
        table = self.model.get_input_embeddings()
        return table(torch.from_numpy(token_ids[None]).to(self.model.device))[0].float().cpu().numpy()

    @torch.inference_mode()
    def forward(self, batch: Batch, **arguments: Any) -> Any:
        inputs = {name: tensor.to(self.model.device) for name, tensor in inputs_for(batch, self.model.config).items()}
        return self.model(**inputs, encoder=self.encoder, **arguments)
