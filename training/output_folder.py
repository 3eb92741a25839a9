"""A run's folder: the best model at its top, and the state to resume from. A kill at any moment leaves both whole."""

import copy
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch

from ..formats.text import InputError
from ..modeling_hybridmatch import HybridMatchForKeyphraseExtraction
from .state_format import STATE_FORMAT_VERSION, upgrade

# All that is not the model lives here, so that none of it is uploaded by mistake.
RUN_FOLDER = "run"
STATE_FILE = "state.pt"
PREDICTIONS_FILE = "predictions.jsonl"


class OutputFolder:
    def __init__(self, path: str) -> None:
        self.path = Path(path)
        self.run = self.path / RUN_FOLDER
        self.logs = self.run / "tensorboard"

    def check(self, overwrite: bool, resume_from: str | None) -> None:
        """Refuse a folder that holds something, unless the user said what to do about it."""
        if self.path.is_file():
            raise InputError(f"--output_dir {self.path} is a file.")
        resumes_here = resume_from is not None and self._source(resume_from).resolve() == self.path.resolve()
        if overwrite or (resumes_here and self.logs.is_dir()) or not (self.path.is_dir() and any(self.path.iterdir())):
            return
        advice = "--resume_from_checkpoint to go on with its run, " if self.logs.is_dir() else ""
        raise InputError(f"{self.path} is not empty. Pass {advice}--overwrite_output_dir, or another --output_dir.")

    def start(self, fresh: bool) -> None:
        if fresh:
            for name in (STATE_FILE, PREDICTIONS_FILE):
                (self.run / name).unlink(missing_ok=True)
            for log in self.logs.glob("events.out.tfevents.*"):
                log.unlink()
        self.logs.mkdir(parents=True, exist_ok=True)

    def load_state(self, resume_from: str) -> dict[str, Any] | None:
        """The saved state, or `None` if this folder's run was stopped before it saved any."""
        source = self._source(resume_from)
        file = source / RUN_FOLDER / STATE_FILE
        if not file.exists():
            if source.resolve() != self.path.resolve() or (source / "config.json").exists():
                raise InputError(f"{source} holds no run to resume. To start from a model, use --model_name_or_path.")
            return None
        try:
            state = torch.load(file, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, UnpicklingError) as error:
            raise InputError(f"{file} is damaged. To start from its model, use --model_name_or_path.") from error
        if state["format_version"] > STATE_FORMAT_VERSION:
            raise InputError(f"{file} comes from a newer hybridmatch. Upgrade to resume it.")
        return upgrade(state)

    def save_state(self, state: dict[str, Any]) -> None:
        draft = self.run / f"{STATE_FILE}.partial"
        with self._writing(draft):
            torch.save(state | {"format_version": STATE_FORMAT_VERSION}, draft)
            _move_into_place(draft, self.run / STATE_FILE)

    def save_model(
        self,
        model: HybridMatchForKeyphraseExtraction,
        weights: dict[str, torch.Tensor],
        fitted: dict[str, Any],
        dtype: str,
        card: str,
    ) -> list[str]:
        """Write a whole checkpoint, and return the names of its files."""
        draft = self.run / "model.partial"
        stored = {name: w.to(getattr(torch, dtype)) if w.is_floating_point() else w for name, w in weights.items()}
        with self._writing(draft):
            model.save_pretrained(draft, state_dict=stored)
            # The config still says float32, so float16 weights are widened as they load: few CPUs are fast in it.
            config = copy.deepcopy(model.config)
            config.update(fitted)
            config.save_pretrained(draft)
            (draft / "README.md").write_text(card, encoding="utf-8")
            names = sorted((file.name for file in draft.iterdir()), key=lambda name: name == "config.json")
            for name in names:  # the config goes last, as it is what makes the folder a model
                _move_into_place(draft / name, self.path / name)
        return names

    @contextmanager
    def _writing(self, draft: Path) -> Iterator[None]:
        """Leaves no draft behind. torch, safetensors and tokenizers each have their own error for a full disk."""
        _remove(draft)
        try:
            yield
        except Exception as error:
            raise OSError(
                f"Can't write to {self.path}, perhaps as its disk is full ({str(error).partition(chr(10))[0]}). What "
                "was saved before is kept. Make room, and add --resume_from_checkpoint."
            ) from error
        finally:
            _remove(draft)

    def _source(self, resume_from: str) -> Path:
        return self.path if resume_from.lower() in ("latest", "true") else Path(resume_from)


def _remove(draft: Path) -> None:
    shutil.rmtree(draft, ignore_errors=True)
    draft.unlink(missing_ok=True)


def _move_into_place(draft: Path, target: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(target)
