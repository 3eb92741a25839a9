"""A whole training run, from the settings to the finished folder."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from accelerate import Accelerator
from accelerate.utils import set_seed
from datasets import Dataset

from ..checkpoint import NAMED
from ..extractor import Extractor
from ..formats.labelled import Columns
from ..formats.text import InputError
from ..modeling_hybridmatch import HybridMatchForKeyphraseExtraction as Model
from ..text_candidates import CandidateBuilder
from ..text_language import ENGLISH
from . import hub
from .batches import Batches
from .cache import load_file
from .card import write_card
from .corpora import Data, keep_learnable, load_data
from .hardware import make_accelerator
from .languages import find_languages, spell_out
from .loop import Trainer
from .output_folder import PREDICTIONS_FILE, OutputFolder
from .resuming import check_same_run, describe_model, described_model, identify, other_run
from .settings import Settings
from .starting_model import checksum, count_token_rarities, default_learning_rate, load_model
from .teacher import teach

# A web corpus has a long tail of words, and tokenising one costs far more than recalling it.
REMEMBERED_WORDS = 500_000
MIN_VALIDATION_DOCUMENTS = 50


def run(settings: Settings) -> None:
    folder = OutputFolder(settings.output_dir)
    accelerator = make_accelerator(settings.mixed_precision, folder.run)
    if settings.batch_size < accelerator.num_processes:
        raise InputError(f"--batch_size must be at least the number of processes, {accelerator.num_processes}.")
    folder.check(settings.overwrite_output_dir, settings.resume_from_checkpoint)
    if settings.teacher and settings.teacher.startswith((".", "/")) and not Path(settings.teacher).is_dir():
        raise InputError(f"--teacher {settings.teacher}: there is no such folder. `--recipe teacher` trains ours.")
    if settings.push_to_hub:
        settings.hub_model_id = hub.check_access(settings)
    state = folder.load_state(settings.resume_from_checkpoint) if settings.resume_from_checkpoint else None

    with accelerator.main_process_first():  # the others then find everything cached
        data = load_data(settings)
        test_columns = replace(Columns.from_flags(settings), id="url", needs_keyphrases=False)
        test_documents = load_file(settings.test_file, test_columns) if settings.test_file else None
        languages = find_languages(data.training)
        set_seed(settings.seed)
        model, is_trained, origin = _start(settings, languages, state, accelerator)
        settings.learning_rate = settings.learning_rate or default_learning_rate(model)
        identity = identify(settings, data) | {"starting model": origin}
        if state:
            check_same_run(state, identity, settings, data, model)
        builder = CandidateBuilder.for_model(model, capacity=REMEMBERED_WORDS)
        _sift(data, builder, accelerator)
    identity["teacher"] = teach(data.training, model.config, settings, accelerator)
    if state and state["identity"]["teacher"] != identity["teacher"]:
        raise other_run(["teacher"])
    if not is_trained and not state:
        count_token_rarities(model, data.training, builder)

    share = slice(accelerator.process_index, None, accelerator.num_processes)
    batches = Batches(data.training, builder, model.config, settings, share)
    trainer = Trainer(model, batches, data.validation, settings, accelerator)
    if state:
        trainer.restore(state)
        accelerator.print(f"Resuming after step {trainer.step}.")

    def save_best() -> list[str]:
        fitted, card = trainer.history[trainer.best_step].fitted, write_card(trainer, data, languages)
        return folder.save_model(model, trainer.best_weights, fitted, settings.save_dtype, card)

    accelerator.wait_for_everyone()
    if accelerator.is_main_process:
        folder.start(fresh=state is None)
    accelerator.init_trackers(folder.logs.name)
    if is_trained and not state:
        trainer.validate()
    trainer.train(describe_model(model) | {"identity": identity, "bundled": settings.bundled_start}, save_best)

    if accelerator.is_main_process:
        files = save_best()
        _report(trainer)
        if test_documents is not None:
            model.load_state_dict(trainer.best_weights)
            model.eval()
            _write_predictions(trainer.extractor, test_documents, folder)
        if settings.push_to_hub:
            hub.push(str(settings.hub_model_id), folder.path, files)
            print(f"Pushed to {settings.hub_model_id}.")
    accelerator.end_training()


def _start(
    settings: Settings, languages: list[str], state: dict[str, Any] | None, accelerator: Accelerator
) -> tuple[Model, bool, int]:
    """The model, whether it is trained as it stands, and the checksum of the encoder that the run began with."""
    if state and state["bundled"] and (not settings.model_name_or_path or settings.bundled_start == state["bundled"]):
        # An upgrade may have replaced that checkpoint since.
        settings.model_name_or_path = NAMED[state["bundled"]]
        return described_model(state), True, state["identity"]["starting model"]
    if not settings.model_name_or_path:
        settings.model_name_or_path = NAMED["english" if languages == [ENGLISH] else "multilingual"]
        accelerator.print(f"The texts are in {spell_out(languages)}: starting from `{settings.bundled_start}`.")
    elif languages != [ENGLISH] and settings.bundled_start in ("english", "fast"):
        accelerator.print(f"The texts are in {spell_out(languages)}, which `multilingual` would suit better.")
    model, is_trained = load_model(settings)
    origin = checksum(model.encoder.parameters())
    return (described_model(state) if state and state["config"] else model), is_trained, origin


def _sift(data: Data, builder: CandidateBuilder, accelerator: Accelerator) -> None:
    """Keep the documents that can be learned from, and say what can't."""
    for corpus in data.training:
        gold = keep_learnable(corpus, builder)
        found = f"found {gold.share:.1%} of the gold phrases in the text; " if gold else ""
        accelerator.print(f"{corpus.plan.name}: {found}training on {len(corpus.documents):,} documents.")
        for reason, phrases in gold.misses.items() if gold else ():
            accelerator.print(f"  Not found ({reason}): {', '.join(map(repr, phrases))}")
    if (size := sum(map(len, data.validation.values()))) < MIN_VALIDATION_DOCUMENTS:
        accelerator.print(
            f"The validation set is too small to choose a checkpoint by: with {size} documents, chance moves its F1 by "
            f"several points. Label more texts, or give a --validation_file of {MIN_VALIDATION_DOCUMENTS} or more."
        )


def _report(trainer: Trainer) -> None:
    k, history = trainer.settings.best_k, trainer.history
    before = f"{100 * history[0].f1(k):.1f} before training, " if 0 in history else ""
    print(f"Validation F1@{k}: {before}{100 * history[trainer.best_step].f1(k):.1f} after (step {trainer.best_step}).")
    if trainer.best_step == 0:
        print("Training did not raise it, so the starting weights are kept.")
    folder = trainer.settings.output_dir
    print(f"The best checkpoint is in {folder}.")


def _write_predictions(extract: Extractor, documents: Dataset, folder: OutputFolder) -> None:
    """One line a document, as OpenKP's official script reads it."""
    with (folder.run / PREDICTIONS_FILE).open("w", encoding="utf-8") as file:
        for url, records in zip(documents["id"], extract(iter(documents["text"]), top_k=5), strict=True):
            print(json.dumps({"url": url, "KeyPhrases": [r["keyphrase"].split() for r in records]}), file=file)
    print(f"The predictions are in {file.name}.")
