"""The `keyphrase-extraction` pipeline: a thin adapter from transformers' `Pipeline` to `Extractor`."""

from typing import Any

import torch
from transformers import Pipeline

from .checkpoint import LoadedCheckpoint
from .extractor import Extractor


class KeyphraseExtractionPipeline(Pipeline):
    """Extracts the keyphrases of texts of any length. It takes `Extractor`'s options, and returns its records.

    It runs in torch, where transformers puts the model. `backend="onnx"` runs it in ONNX Runtime instead.
    """

    _load_tokenizer = None  # a model object brings its own
    _load_processor = False
    _load_image_processor = False
    _load_video_processor = False
    _load_feature_extractor = False

    def __init__(self, model: Any, tokenizer: Any = None, backend: str = "torch", **kwargs: Any) -> None:
        checkpoint = LoadedCheckpoint(model, tokenizer)
        for loading_option in ("local_files_only", "video_processor"):
            kwargs.pop(loading_option, None)
        device = kwargs.get("device")
        # Older versions of Apple's MPS lack operations that the head uses, so it is taken only when it is named.
        if device is None and (backend == "onnx" or torch.backends.mps.is_available()):
            kwargs["device"] = "cpu"
        elif device not in (None, -1) and torch.distributed.is_available() and torch.distributed.is_initialized():
            model.to(device)  # `Pipeline` then takes the model's device, whatever it is told
        dtype = kwargs.get("dtype")
        super().__init__(model=model, tokenizer=tokenizer or model.tokenizer, **kwargs)
        self.extractor = Extractor(
            checkpoint,
            backend=backend,
            device=None if getattr(model, "hf_device_map", None) else self.device,
            dtype=dtype or model.dtype,
            batch_size=self._batch_size,
            **self._forward_params,
        )

    def __call__(self, inputs: Any, *, num_workers: int | None = None, **options: Any) -> Any:
        """As `Extractor` is called. Preparing a text costs less than sending it to a worker, so there are none."""
        return self.extractor(inputs, **options)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {}, options, {}

    # Matching needs whole documents and batches them itself, so all of the work is in the middle step.
    def preprocess(self, text: str) -> dict[str, str]:
        return {"text": text}

    def _forward(self, inputs: dict[str, str], **options: Any) -> Any:
        return self.extractor(inputs["text"], **options)

    def postprocess(self, records: Any) -> Any:
        return records
