"""The model card of a trained checkpoint. It holds no training text and no local path."""

import re
from collections.abc import Iterable
from pathlib import Path

from huggingface_hub import EvalResult, ModelCardData

from ..configuration_hybridmatch import TASK
from .corpora import Data
from .languages import spell_out
from .loop import Trainer
from .validation import CUTOFFS

# The nearest of the Hub's own tasks. Ours is among the tags.
PIPELINE_TAG = "token-classification"
OTHER_LANGUAGES = {
    False: "For other languages, use hybridmatch's multilingual checkpoint.",
    True: "It reads its encoder's other languages too, but was not scored on them.",
}
SHOWN_SETTINGS = (
    "batch_size", "learning_rate", "head_learning_rate", "warmup_ratio", "weight_decay", "freeze_embeddings",
    "trained_layers", "max_windows", "augment", "seed",
)  # fmt: skip
TEMPLATE = """\
---
{metadata}
---

# {name}

**For texts in {languages}.** {other_languages}

A HybridMatch keyphrase extractor, trained from {base}.

## Usage

```python
from transformers import pipeline

extract = pipeline("keyphrase-extraction", model="{repository}", trust_remote_code=True)
extract("Your text.", top_k=5)
```

## Training data

| Corpus | Documents |
|---|---|
{corpora}

## Scores

Stemmed F1 in percent, averaged over the validation documents. These documents also chose the checkpoint (step
{best_step} of {total_steps}) and fitted the scale of its scores.

| Corpus | Documents | {cutoffs} |
|---|---|{rules}
{scores}

## Settings

| Setting | Value |
|---|---|
{settings}
"""


def write_card(trainer: Trainer, data: Data, languages: list[str]) -> str:
    settings = trainer.settings
    name = _plain((settings.hub_model_id or Path(settings.output_dir).resolve().name).split("/")[-1])
    scores = {_plain(corpus): result for corpus, result in trainer.history[trainer.best_step].scores.items()}
    bundled, source = settings.bundled_start, str(settings.model_name_or_path)
    hub_base = None if bundled or Path(source).exists() else source
    local_base = f"the `{bundled}` checkpoint that comes with hybridmatch" if bundled else "a local model"
    metadata = ModelCardData(
        model_name=name,
        library_name="transformers",
        language=languages,
        pipeline_tag=PIPELINE_TAG,
        tags=[TASK, "hybridmatch"],
        base_model=hub_base,
        eval_results=[
            EvalResult(
                task_type=TASK,
                dataset_type=re.sub(r"[^\w./-]", "_", corpus, flags=re.ASCII),  # the Hub refuses anything else
                dataset_name=corpus,
                dataset_split="validation",
                metric_type="f1",
                metric_name=f"F1@{k}",
                metric_value=round(100 * result[f"f1@{k}"], 1),
            )
            for corpus, result in scores.items()
            for k in CUTOFFS
        ],
    )
    shown = {setting: getattr(settings, setting) for setting in SHOWN_SETTINGS}
    shown |= {"matching": trainer.model.config.matching, "loss": trainer.model.config.loss}
    if settings.teacher:
        shown["teacher_weight"] = settings.teacher_weight
    return TEMPLATE.format(
        metadata=metadata.to_yaml(),
        name=name,
        languages=spell_out(languages),
        other_languages=OTHER_LANGUAGES[trainer.model.config.multilingual],
        base=hub_base or local_base,
        repository=settings.hub_model_id or name,
        corpora=_rows([_plain(corpus.plan.name), len(corpus.documents)] for corpus in data.training),
        best_step=trainer.best_step,
        total_steps=trainer.total_steps,
        cutoffs=" | ".join(f"F1@{k}" for k in CUTOFFS),
        rules="---|" * len(CUTOFFS),
        scores=_rows(
            [corpus, result["documents"], *(f"{100 * result[f'f1@{k}']:.1f}" for k in CUTOFFS)]
            for corpus, result in scores.items()
        ),
        settings=_rows(shown.items()),
    )


def _rows(rows: Iterable[Iterable[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def _plain(name: str) -> str:
    """A user's name for a file or a folder, without what Markdown, HTML or Python would act on."""
    return re.sub(r"[^\w./() -]", "_", name)
