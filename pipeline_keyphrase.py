"""The `keyphrase-extraction` pipeline."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import Any

import numpy as np
import torch
from transformers import Pipeline

from .candidates import CandidateBuilder, Document, Vocabulary
from .configuration_hybridmatch import DEFAULT_STYLE
from .onnx_encoder import OnnxEncoder
from .selection import ScoredDocument, Selection, select, to_record

DEFAULT_BATCH_SIZE = 64
# A batch closes early at this many words, so memory follows the longest text and not their number.
BATCH_WORDS = 16_000
MAX_CHARACTERS = 10_000_000

Records = list[dict[str, Any]]


def native_half_dtype(device: torch.device) -> torch.dtype | None:
    """The half-precision type that `device` computes in natively, if it has one."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return None


class KeyphraseExtractionPipeline(Pipeline):
    """Extracts the keyphrases of texts of any length.

    Example:
        >>> extract = pipeline("keyphrase-extraction")
        >>> for record in extract(text, top_k=3):
        ...     print(record["keyphrase"], record["score"], record["start"], record["end"], record["mentions"])

    Options, for the pipeline or for one call:
        top_k: How many phrases a text gets at most (5). `None` is no limit.
        threshold: The least score to return, from 0 to 1.
        min_words: The fewest words in a phrase.
        max_words: The most words in a phrase.
        style: `"balanced"`, `"phrases"` (descriptive) or `"keywords"` (short).
        diversity: From 0 to 1, how much score to trade for phrases that differ in meaning.
        candidates: Rank only these phrases, wherever they occur.
        exclude: Never return these phrases.
        explain: Add each record's `explanation`: what each part of the model gave it.
        batch_size: How many texts are read together (64).

    `backend="onnx"`, for the pipeline only, runs the encoder in int8 with ONNX Runtime.
    """

    _load_tokenizer = None  # a model object brings its own
    _load_processor = False
    _load_image_processor = False
    _load_video_processor = False
    _load_feature_extractor = False

    def __init__(self, model: Any, tokenizer: Any = None, backend: str = "torch", **kwargs: Any) -> None:
        if backend not in ("torch", "onnx"):
            raise ValueError(f'backend must be "torch" or "onnx", not {backend!r}.')
        if model.config.model_type != "hybridmatch":
            raise ValueError(f"This pipeline needs a HybridMatch checkpoint, not a {model.config.model_type} model.")
        tokenizer = tokenizer or model.tokenizer
        if tokenizer is None:
            raise ValueError("This model came without a tokenizer. Pass one as tokenizer=.")
        self.builder = CandidateBuilder(tokenizer, model.config)
        for loading_option in ("local_files_only", "video_processor"):
            kwargs.pop(loading_option, None)
        chooses_precision = kwargs.get("dtype") == "auto" and model.dtype == torch.float32
        if backend == "onnx" and kwargs.setdefault("device", "cpu") not in ("cpu", -1, torch.device("cpu")):
            raise ValueError('backend="onnx" runs on the CPU only.')
        super().__init__(model=model, tokenizer=tokenizer, **kwargs)
        self.model.eval()
        # A faster copy of the encoder. The model itself stays as it was loaded, and is what gets saved.
        self.encoder: torch.nn.Module | None = None
        if backend == "onnx":
            self.encoder = OnnxEncoder(model.encoder)
        elif chooses_precision and (half := native_half_dtype(self.device)):
            self.encoder = copy.deepcopy(model.encoder).to(half)

    def __call__(self, inputs: Any, *, batch_size: int | None = None, **options: Any) -> Any:
        """Records for a string, a list of them for a list or a column, and a lazy iterator of them for an iterator."""
        options.pop("num_workers", None)  # preparing a text costs less than sending it to a worker
        if batch_size is None:
            batch_size = DEFAULT_BATCH_SIZE if self._batch_size is None else self._batch_size
        if not isinstance(batch_size, int) or batch_size < 1:
            raise ValueError(f"batch_size must be a whole number of 1 or more, not {batch_size!r}.")
        _, forward_params, postprocess_params = self._sanitize_parameters(**options)
        style = (self._forward_params | forward_params).get("style", DEFAULT_STYLE)
        selection = Selection(**(self._postprocess_params | postprocess_params))

        texts = [inputs] if isinstance(inputs, str) else _as_texts(inputs)
        if isinstance(texts, list):  # a bad item is found before any work is done
            for position, text in enumerate(texts):
                _check_text(text, position)
        results = (self.postprocess(scored, selection) for scored in self.score(texts, batch_size, style, selection))
        if isinstance(inputs, str):
            return next(results)
        return list(results) if isinstance(texts, list) else results

    def score(
        self, texts: Iterable[str], batch_size: int, style: str, selection: Selection
    ) -> Iterator[ScoredDocument | None]:
        """Each text with all of its phrases scored, or `None` where it has no candidate."""
        for documents in self.batches(texts, batch_size, selection.candidates):
            readable = [document for document in documents if len(document.phrase_keys)]
            scored = iter(self._score_documents(readable, style) if readable else [])
            for document in documents:
                yield next(scored) if len(document.phrase_keys) else None

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        Selection.refuse_unknown(options)
        forward_params = {}
        if "style" in options:
            forward_params["style"] = options.pop("style")
            self.model.config.style_weights(forward_params["style"])
        for name in ("candidates", "exclude"):
            if options.get(name) is not None:
                options[name] = self._vocabulary(name, options[name])
        Selection(**options)
        return {}, forward_params, options

    def preprocess(self, text: str, vocabulary: Vocabulary | None = None) -> Document:
        return self.builder.build(text, vocabulary=vocabulary)

    def _forward(self, inputs: dict[str, torch.Tensor], style: str = DEFAULT_STYLE) -> Any:
        return self.model(**inputs, style=style, encoder=self.encoder)

    def get_inference_context(self) -> Any:
        return torch.inference_mode

    def postprocess(self, scored: ScoredDocument | None, selection: Selection) -> Records:
        if scored is None:
            return []
        return [to_record(scored, phrase, selection.explain) for phrase in select(scored, selection)]

    def _vocabulary(self, option: str, phrases: Any) -> Vocabulary:
        listed = list(phrases) if isinstance(phrases, Iterable) and not isinstance(phrases, str) else None
        if listed is None or not all(isinstance(phrase, str) for phrase in listed):
            raise ValueError(f"{option} must be a list of strings.")
        return self.builder.vocabulary(listed)

    def batches(self, texts: Iterable[str], size: int, vocabulary: Vocabulary | None) -> Iterator[list[Document]]:
        documents: list[Document] = []
        words = 0
        for position, text in enumerate(texts):
            try:
                _check_text(text, position)
            except (TypeError, ValueError):
                yield documents  # a stream's good texts before the bad one are not lost
                raise
            documents.append(self.preprocess(text, vocabulary))
            words += len(documents[-1].word_keys)
            if len(documents) == size or words >= BATCH_WORDS:
                yield documents
                documents, words = [], 0
        yield documents

    def _score_documents(self, documents: list[Document], style: str) -> list[ScoredDocument]:
        output = self.forward(self.builder.collate(documents), style=style)

        def share_out(name: str, counted_by: str) -> list[np.ndarray]:
            sizes = [len(getattr(document, counted_by)) for document in documents]
            return np.split(output[name].float().numpy(), np.cumsum(sizes[:-1], dtype=int))

        shares = zip(
            documents,
            share_out("logits", "phrase_keys"),
            share_out("scores", "phrase_keys"),
            share_out("scale_inputs", "phrase_keys"),
            share_out("mention_parts", "mention_starts"),
            share_out("word_vectors", "word_keys"),
            strict=True,
        )
        return [ScoredDocument(*share) for share in shares]


def _as_texts(inputs: Any) -> Iterable[str]:
    """A list for whatever has a length, and an iterator for the rest."""
    is_table = isinstance(inputs, Mapping) or hasattr(inputs, "columns") or hasattr(inputs, "column_names")
    if is_table or isinstance(inputs, bytes) or not isinstance(inputs, Iterable | Sized):
        hint = ' Pass one column, as in data["text"].' if is_table else ""
        raise TypeError(f"Expected a string or an iterable of strings, not {type(inputs).__name__}.{hint}")
    return list(inputs) if isinstance(inputs, Sized) else inputs  # type: ignore[call-overload]


def _check_text(text: Any, position: int) -> None:
    if not isinstance(text, str):
        raise TypeError(f"The input at position {position} is {type(text).__name__}, not a string.")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(
            f"The text at position {position} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}."
        )
