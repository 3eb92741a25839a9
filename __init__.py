"""Keyphrase extraction with HybridMatch. Importing this package registers it with transformers."""

from pathlib import Path

from transformers import AutoConfig, AutoModel
from transformers.pipelines import PIPELINE_REGISTRY

from .candidates import CandidateBuilder
from .configuration_hybridmatch import TASK, HybridMatchConfig
from .modeling_hybridmatch import HybridMatchForKeyphraseExtraction
from .pipeline_keyphrase import KeyphraseExtractionPipeline

__all__ = [
    "BUNDLED_CHECKPOINT",
    "CandidateBuilder",
    "HybridMatchConfig",
    "HybridMatchForKeyphraseExtraction",
    "KeyphraseExtractionPipeline",
]

BUNDLED_CHECKPOINT = str(Path(__file__).parent)

HybridMatchConfig.package_is_imported = True
AutoConfig.register(HybridMatchConfig.model_type, HybridMatchConfig, exist_ok=True)
AutoModel.register(HybridMatchConfig, HybridMatchForKeyphraseExtraction, exist_ok=True)
PIPELINE_REGISTRY.register_pipeline(
    TASK,
    pipeline_class=KeyphraseExtractionPipeline,
    pt_model=AutoModel,
    default={"model": (BUNDLED_CHECKPOINT, "main")},
    type="text",
)
