"""Keyphrase extraction with HybridMatch.

Importing this package is light. It registers the task and the Auto classes with transformers as soon as that is
imported too, whether before or after.
"""

import importlib
import os
from types import ModuleType
from typing import TYPE_CHECKING, Any

from wrapt import when_imported

if TYPE_CHECKING:
    from .checkpoint import BUNDLED_CHECKPOINT, FAST_CHECKPOINT, MULTILINGUAL_CHECKPOINT
    from .configuration_hybridmatch import HybridMatchConfig
    from .extractor import Extractor
    from .modeling_hybridmatch import HybridMatchForKeyphraseExtraction
    from .pipeline_keyphrase import KeyphraseExtractionPipeline
    from .text_candidates import CandidateBuilder
    from .text_keys import phrase_key

__all__ = [
    "BUNDLED_CHECKPOINT",
    "FAST_CHECKPOINT",
    "MULTILINGUAL_CHECKPOINT",
    "CandidateBuilder",
    "Extractor",
    "HybridMatchConfig",
    "HybridMatchForKeyphraseExtraction",
    "KeyphraseExtractionPipeline",
    "phrase_key",
]
# The light ones come first.
_MODULES = ("checkpoint", "extractor", "text_keys", "configuration_hybridmatch", "modeling_hybridmatch")

# Another library may import onnxruntime before we do, and its telemetry can be switched off only before that.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> Any:
    for module in _MODULES if name in __all__ else ():
        if name in (names := vars(importlib.import_module(f".{module}", __name__))):
            return names[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


# Each class is registered once its own module is whole, as transformers' modules may be imported from inside it.
@when_imported(f"{__name__}.configuration_hybridmatch")
def _register_config(module: ModuleType) -> None:
    module.HybridMatchConfig.package_is_imported = True
    module.AutoConfig.register(module.HybridMatchConfig.model_type, module.HybridMatchConfig, exist_ok=True)


@when_imported(f"{__name__}.modeling_hybridmatch")
def _register_model(module: ModuleType) -> None:
    module.AutoModel.register(module.HybridMatchConfig, module.HybridMatchForKeyphraseExtraction, exist_ok=True)


@when_imported(f"{__name__}.pipeline_keyphrase")
def _register_task(module: ModuleType) -> None:
    pipelines = importlib.import_module("transformers.pipelines")
    pipelines.PIPELINE_REGISTRY.register_pipeline(
        "keyphrase-extraction",
        pipeline_class=module.KeyphraseExtractionPipeline,
        pt_model=pipelines.AutoModel,
        default={"model": (__getattr__("BUNDLED_CHECKPOINT"), "main")},
        type="text",
    )


@when_imported("transformers.models.auto.configuration_auto")
def _import_config(_: ModuleType) -> None:
    importlib.import_module(".configuration_hybridmatch", __name__)


@when_imported("transformers.pipelines")
def _import_pipeline(_: ModuleType) -> None:
    importlib.import_module(".pipeline_keyphrase", __name__)
