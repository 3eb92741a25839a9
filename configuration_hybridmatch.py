"""HybridMatch's configuration."""

import copy
import importlib
from dataclasses import field
from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig

from .checkpoint import FORMAT_VERSION, check_format
from .text_options import DEFAULT_STYLE

TASK = "keyphrase-extraction"
CHOICES = {"matching": ("document", "paper"), "loss": ("listwise", "hinge", "binary"), "head": ("convolutions", "span")}
AUTO_MAP = {
    "AutoConfig": "configuration_hybridmatch.HybridMatchConfig",
    "AutoModel": "modeling_hybridmatch.HybridMatchForKeyphraseExtraction",
}
CUSTOM_PIPELINES = {TASK: {"impl": "pipeline_keyphrase.KeyphraseExtractionPipeline", "pt": ["AutoModel"]}}


class ConvolutionsConfig(PreTrainedConfig):
    """The configuration of the fast checkpoint's encoder: token embeddings, and a few blocks of convolutions."""

    model_type = "hybridmatch_convolutions"

    vocab_size: int = 30522
    hidden_size: int = 64
    intermediate_size: int = 128
    num_hidden_layers: int = 2
    hidden_dropout_prob: float = 0.0
    edge_token_ids: list[int] = field(default_factory=list)  # of padding, and of a window's start and end


class HybridMatchConfig(PreTrainedConfig):
    """The configuration of a [`HybridMatchForKeyphraseExtraction`].

    Args:
        encoder_config: The configuration of any BERT-like encoder, or a [`ConvolutionsConfig`].
        matching: `"document"` matches against the whole document; `"paper"` is equations 2 to 11 as printed.
        use_im: Whether interaction-focused matching takes part.
        use_rm: Whether representation-focused matching takes part.
        loss: `"listwise"`, the paper's pairwise `"hinge"`, or ChunkKPE's `"binary"`.
        head: `"span"` puts the SpanKPE baseline, with its own loss, in place of the `"convolutions"` and matching.
        margin: The hinge's margin, the paper's delta.
        content_weight: The paper's lambda 1. Only `matching="paper"` reads it.
        matching_weight: The paper's lambda 2. Only `matching="paper"` reads it.
        max_phrase_words: The longest candidate, and so the number of convolutions.
        max_name_words: The longest name, if a name may be longer than that.
        prune_candidates: Leave out bare numbers, halves of names, and phrases that start or end with a function word.
        everyday_candidates: Also leave out pieces of clauses, but take in "no hot water" and "log in".
        multilingual: Read each text by the rules of its own language, and not by those of English.
        compressed_embeddings: The encoder's token embeddings are frozen, and take four bits each.
        use_marks: Whether the head is told how a mention lies among its neighbours: inside a name, say, or denied.
        counts_keyphrases: Whether the logits also learn how many keyphrases a text has, which may be none.
        window_size: Tokens in one pass of the encoder, counting the two special ones.
        word_size: The width that `matching="document"` keeps of each word vector.
        phrase_size: The convolutions' channels, and the width of the scorer's hidden layer.
        summary_size: How many vectors sum up a document for soft matching.
        evidence_size: How many numbers each kind of matching yields for a mention.
        habits: The kinds of labeller that the model has an output unit for.
        styles: For each style, the weight of each habit. The document tilts these toward the habit that suits it.
        habit_temperature: Softens the document's vote, which is too sure of itself on kinds of text that it never saw.
        score_scale: Turns a phrase's share into a chance: a weight for the log of that share, one for the log of the
            number of candidates, an offset for each habit and, with `counts_keyphrases`, a weight for the log of that
            count. The trainer fits it.
        score_floor: The score at which a list ends, unless the caller says how long it should be. The trainer fits it.
        format_version: The checkpoint format.
    """

    model_type = "hybridmatch"
    sub_configs: ClassVar[dict[str, type]] = {"encoder_config": AutoConfig}
    # `import hybridmatch` sets this. The pipeline is then registered, and needs no remote code.
    package_is_imported: ClassVar[bool] = False

    encoder_config: Any = None
    matching: str = "document"
    use_im: bool = True
    use_rm: bool = True
    loss: str = "listwise"
    head: str = "convolutions"
    margin: float = 1.0
    content_weight: float = 0.5
    matching_weight: float = 0.5
    max_phrase_words: int = 5
    max_name_words: int | None = None
    prune_candidates: bool = True
    everyday_candidates: bool = False
    multilingual: bool = False
    compressed_embeddings: bool = False
    use_marks: bool = False
    counts_keyphrases: bool = False
    window_size: int = 256
    word_size: int = 192
    phrase_size: int = 128
    summary_size: int = 4
    evidence_size: int = 12
    habits: list[str] = field(default_factory=lambda: ["default"])
    styles: dict[str, list[float]] = field(default_factory=lambda: {DEFAULT_STYLE: [1.0]})
    habit_temperature: float = 3.0
    score_scale: list[float] | None = None
    score_floor: float | None = None
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        check_format(self.format_version)
        self.format_version = FORMAT_VERSION  # what format 2 added has defaults that leave an older model as it was
        if not isinstance(self.encoder_config, PreTrainedConfig):
            fields = self.encoder_config or {"model_type": "bert"}
            is_ours = fields["model_type"] == ConvolutionsConfig.model_type
            self.encoder_config = ConvolutionsConfig(**fields) if is_ours else AutoConfig.for_model(**fields)
        if self.score_scale is None:
            self.score_scale = [1.0, 0.0] + [0.0] * len(self.habits) + [1.0] * self.counts_keyphrases
        kwargs.pop("custom_pipelines", None)
        if self.package_is_imported:
            # This registers the model with `AutoModel`, which reads a config first. A hook on it would be circular.
            importlib.import_module(".modeling_hybridmatch", __package__)
        else:
            kwargs["custom_pipelines"] = copy.deepcopy(CUSTOM_PIPELINES)
        super().__post_init__(**kwargs)
        self.check()

    def check(self) -> None:
        """Raise a `ValueError` if the fields make no model."""
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {choices}, not {getattr(self, name)!r}.")
        if DEFAULT_STYLE not in self.styles or any(len(mix) != len(self.habits) for mix in self.styles.values()):
            raise ValueError(f"styles must include {DEFAULT_STYLE!r}, and give a weight to each of {self.habits}.")
        if (self.matching == "paper" or self.head == "span") and len(self.habits) > 1:
            raise ValueError('matching="paper" and head="span" have one output, so they take one habit.')
        if self.window_size < 16:
            raise ValueError(f"window_size must be 16 or more, not {self.window_size}.")

    def to_dict(self) -> dict[str, Any]:
        """Every saved config points at the code beside it, and holds no path of the machine that saved it."""
        fields = super().to_dict()
        fields["encoder_config"].pop("_name_or_path", None)
        return fields | copy.deepcopy({"auto_map": AUTO_MAP, "custom_pipelines": CUSTOM_PIPELINES})
