"""A whole training run, from the settings to the finished folder."""

import json
from dataclasses import replace
from pathlib import Path

import torch
from accelerate import Accelerator
from accelerate.utils import DistributedDataParallelKwargs, set_seed
from datasets import Dataset

from ..extractor import Extractor
from ..formats.labelled import Columns
from ..formats.text import InputError
from ..model_runner import native_half_dtype
from ..text_candidates import CandidateBuilder
from . import hub
from .batches import Batches
from .cache import load_file
from .card import write_card
from .corpora import keep_learnable, load_data
from .loop import Trainer
from .output_folder import PREDICTIONS_FILE, OutputFolder
from .resuming import identify, resume
from .settings import Settings
from .starting_model import checksum, count_token_rarities, load_model
from .teacher import teach

# A web corpus has a long tail of words, and tokenising one costs far more than recalling it.
REMEMBERED_WORDS = 500_000


def run(settings: Settings) -> None:
    folder = OutputFolder(settings.output_dir)
    accelerator = _make_accelerator(settings, folder)
    if settings.batch_size < accelerator.num_processes:
        raise InputError(f"--batch_size must be at least the number of processes, {accelerator.num_processes}.")
    folder.check(settings.overwrite_output_dir, settings.resume_from_checkpoint)
    if settings.teacher and settings.teacher.startswith((".", "/")) and not Path(settings.teacher).is_dir():
        raise InputError(f"--teacher {settings.teacher}: there is no such folder. `--recipe teacher` trains ours.")
    if settings.push_to_hub:
        settings.hub_model_id = hub.check_access(settings)

    with accelerator.main_process_first():  # the others then find everything cached
        data = load_data(settings)
        test_columns = replace(Columns.from_flags(settings), id="url", needs_keyphrases=False)
        test_documents = load_file(settings.test_file, test_columns) if settings.test_file else None
        set_seed(settings.seed)
        model, is_trained = load_model(settings)
        builder = CandidateBuilder.for_model(model, capacity=REMEMBERED_WORDS)
        for corpus in data.training:
            found = keep_learnable(corpus, builder)
            gold = "" if found is None else f"found {found:.1%} of the gold phrases in the text; "
            accelerator.print(f"{corpus.plan.name}: {gold}training on {len(corpus.documents):,} documents.")
    sources: dict[str, object] = {"starting model": checksum(model.encoder.parameters())}
    sources["teacher"] = teach(data.training, model.config, settings, accelerator)
    if not is_trained:
        count_token_rarities(model, data.training, builder)

    share = slice(accelerator.process_index, None, accelerator.num_processes)
    batches = Batches(data.training, builder, model.config, settings, share)
    trainer = Trainer(model, batches, data.validation, settings, accelerator)
    identity = identify(settings, data, trainer.total_steps) | sources
    state = folder.load_state(settings.resume_from_checkpoint) if settings.resume_from_checkpoint else None
    if state:
        resume(trainer, state, identity)
        accelerator.print(f"Resuming after step {trainer.step}.")

    def save_best() -> list[str]:
        fitted = trainer.history[trainer.best_step].fitted
        return folder.save_model(model, trainer.best_weights, fitted, settings.save_dtype, write_card(trainer, data))

    accelerator.wait_for_everyone()
    if accelerator.is_main_process:
        folder.start(fresh=state is None)
    accelerator.init_trackers(folder.logs.name)
    if is_trained and not state:
        trainer.validate()
    trainer.train(identity, on_new_best=save_best)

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


def _make_accelerator(settings: Settings, folder: OutputFolder) -> Accelerator:
    precision = settings.mixed_precision
    if precision == "auto":
        half = native_half_dtype(torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu"))
        precision = {torch.bfloat16: "bf16", torch.float16: "fp16", None: "no"}[half]
    return Accelerator(
        mixed_precision=precision,
        log_with="tensorboard",
        project_dir=folder.run,
        kwargs_handlers=[DistributedDataParallelKwargs(broadcast_buffers=False)],
    )


def _report(trainer: Trainer) -> None:
    k, history = trainer.settings.best_k, trainer.history
    before = f"{100 * history[0].f1(k):.1f} before training, " if 0 in history else ""
    print(f"Validation F1@{k}: {before}{100 * history[trainer.best_step].f1(k):.1f} after (step {trainer.best_step}).")
    if trainer.best_step == 0:
        print("Training did not raise it, so the starting weights are kept.")
    print(f"The best checkpoint is in {trainer.settings.output_dir}.")


def _write_predictions(extract: Extractor, documents: Dataset, folder: OutputFolder) -> None:
    """One line a document, as OpenKP's official script reads it."""
    with (folder.run / PREDICTIONS_FILE).open("w", encoding="utf-8") as file:
        for url, records in zip(documents["id"], extract(iter(documents["text"]), top_k=5), strict=True):
            print(json.dumps({"url": url, "KeyPhrases": [r["keyphrase"].split() for r in records]}), file=file)
    print(f"The predictions are in {file.name}.")
