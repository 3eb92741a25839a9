"""The one walk from texts to records."""

import os
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from importlib.util import find_spec
from threading import Lock
from typing import Any

from .checkpoint import Checkpoint, LoadedCheckpoint
from .onnx_runner import ExportError, OnnxRunner
from .text_detection import detect_language
from .text_focus import lean_toward
from .text_inputs import as_texts, in_batches
from .text_language import ENGLISH
from .text_options import MAX_BATCH_SIZE, Options, style_weights
from .text_records import Record, Recorder
from .text_scores import Ranking


class Extractor:
    """Extracts the keyphrases of texts of any length.

    Example:
        >>> extract = Extractor()
        >>> for record in extract(text, top_k=3):
        ...     print(record["keyphrase"], record["score"], record["start"], record["end"], record["mentions"])

    Args:
        model: `"english"` (the default), `"fast"`, `"multilingual"`, a folder, a name on the Hub, or a loaded model.
            The first two pass texts in other languages on to the third.
        backend: `"onnx"` or `"torch"`. It is ONNX Runtime on the CPU, unless `device` or `dtype` is named.
        device: Where torch runs, such as `"cuda:0"`. By default, the CPU.
        dtype: What torch runs the encoder in. By default `"auto"`, the fastest that the device has.
        threads: How many cores to use. By default all, or `OMP_NUM_THREADS`.

    Options, here or for one call:
        top_k: How many phrases a text gets at most; `None` is no limit. Unless `top_k`, `threshold` or `candidates` is
            named, a list has up to five, and ends where the phrases stop being worth showing.
        threshold: The least score to return, from 0 to 1.
        min_words: The fewest words in a phrase.
        max_words: The most words in a phrase.
        style: `"balanced"`, `"phrases"` (descriptive) or `"keywords"` (short).
        diversity: From 0 to 1, how much score to trade for phrases that differ in meaning.
        candidates: Rank only these phrases, wherever they occur. `{label: [aliases]}` gives a record for each label.
        exclude: Never return these phrases, or their pieces.
        stop_words: Never return a phrase that holds one of these.
        focus: Words or a sentence to lean the ranking toward.
        language: The texts' ISO 639-1 code. Without it, each one's is detected.
        explain: Add each record's `explanation`: what each part of the model gave it.
        batch_size: The most texts that are read together (64).
    """

    def __init__(
        self,
        model: Any = None,
        *,
        backend: str | None = None,
        device: Any = None,
        dtype: Any = None,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        if backend not in (None, "torch", "onnx"):
            raise ValueError(f'backend must be "torch" or "onnx", not {backend!r}.')
        if backend == "onnx" and str(device) not in ("None", "cpu", "-1"):
            raise ValueError('backend="onnx" runs on the CPU only.')
        if threads is not None and not (isinstance(threads, int) and threads >= 1):
            raise ValueError(f"threads must be a whole number of 1 or more, not {threads!r}.")
        backend = backend or ("onnx" if device is None and dtype is None else "torch")
        if backend == "onnx" and not (find_spec("onnxruntime") and find_spec("onnx")):
            raise ImportError('backend="onnx" needs two more packages: pip install onnx onnxruntime')
        if not isinstance(model, Checkpoint):
            model = Checkpoint(model) if isinstance(model, str | os.PathLike | None) else LoadedCheckpoint(model)
        self.options = Options().updated(options)
        style_weights(model.config["styles"], self.options.style)

        running = (backend, "cpu" if device == -1 else device, dtype, threads)
        self.reader = Reader(model, *running)
        self.reader.runner  # noqa: B018  (a checkpoint that can't run fails now)
        other = model.other_languages
        self.other_reader = Reader(Checkpoint(other), *running) if other else None

    def __call__(self, inputs: Any, **options: Any) -> Any:
        """Records for a string, a list of them for a list or a column, and a lazy iterator of them for an iterator."""
        texts = as_texts([inputs] if isinstance(inputs, str) else inputs)
        results = (records for _, records in self._walk(texts, self.options_with(options)))
        if isinstance(inputs, str):
            return next(results)
        return list(results) if isinstance(texts, list) else results

    def with_languages(self, texts: Iterable[str], **options: Any) -> Iterator[tuple[str, list[Record]]]:
        """For each text, the language that it was read in, and its records."""
        return self._walk(as_texts(texts), self.options_with(options))

    def options_with(self, given: dict[str, Any]) -> Options:
        """A call's options, checked."""
        options = self.options.updated(given)
        style_weights(self.reader.checkpoint.config["styles"], options.style)
        return options

    @property
    def backend(self) -> str:
        return self.reader.runner.backend

    @property
    def fingerprint(self) -> str:
        """The same for extractors whose checkpoints are, wherever they lie."""
        readers = filter(None, (self.reader, self.other_reader))
        return sha256(" ".join(reader.checkpoint.fingerprint for reader in readers).encode()).hexdigest()[:32]

    def language_of(self, text: str) -> str:
        builder = self.reader.checkpoint.builder
        return (
            detect_language(text, builder.splitter.tokenizer.is_one_token)
            if self.other_reader
            else builder.language_of(text)
        )

    def reader_for(self, language: str) -> "Reader":
        return self.other_reader if self.other_reader and language != ENGLISH else self.reader

    def _walk(self, texts: Iterable[str], options: Options) -> Iterator[tuple[str, list[Record]]]:
        for batch in self.reader.batches(texts, options):
            languages = [options.language or self.language_of(text) for text in batch]
            places: dict[Reader, list[int]] = {}
            for place, language in enumerate(languages):
                places.setdefault(self.reader_for(language), []).append(place)
            results: list[list[Record]] = [[] for _ in batch]
            for reader, own in places.items():
                if ranking := reader.rank([batch[i] for i in own], [languages[i] for i in own], options):
                    recorder = Recorder(ranking, options)
                    for document, place in enumerate(own):
                        results[place] = recorder.records(document)
            yield from zip(languages, results, strict=True)


class Reader:
    """One checkpoint, and the runner that scores with it, which starts when it is first needed."""

    def __init__(self, checkpoint: Checkpoint, backend: str, device: Any, dtype: Any, threads: int | None) -> None:
        self.checkpoint, self.running = checkpoint, (backend, device, dtype, threads)
        self._runner: Any = None
        self._lock = Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.checkpoint, *self.running)

    @property
    def runner(self) -> Any:
        if self._runner is None:
            with self._lock:
                self._runner = self._runner or self._start(*self.running)
        return self._runner

    def batches(self, texts: Iterable[str], options: Options) -> Iterator[list[str]]:
        return in_batches(texts, min(options.batch_size, MAX_BATCH_SIZE), self.runner.batch_characters)

    def rank(self, texts: Sequence[str], languages: Sequence[str] | None, options: Options) -> Ranking | None:
        """The texts with all their phrases scored, or `None` if they have no candidate."""
        batch = self.checkpoint.builder.build(texts, languages, options.candidates)
        if not len(batch.phrases):
            return None
        leaning = None
        if options.focus:
            builder = self.checkpoint.builder
            focus = builder.splitter.split([options.focus], [builder.language_of(options.focus)])
            leaning = lean_toward(focus, batch, self.runner.embed)
        return Ranking(batch, self.runner.run(batch, options.style), self.checkpoint.config, leaning)

    def _start(self, backend: str, device: Any, dtype: Any, threads: int | None) -> Any:
        if backend == "onnx":
            try:
                return OnnxRunner(self.checkpoint, threads)
            except ExportError:
                pass
        from .model_runner import TorchRunner

        is_loaded = isinstance(self.checkpoint, LoadedCheckpoint)
        return TorchRunner(self.checkpoint.load_model(), device, dtype or (None if is_loaded else "auto"), threads)
