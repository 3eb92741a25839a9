"""The training loop."""

import math
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict
from typing import Any

import torch
from accelerate import Accelerator
from datasets import Dataset
from torch.utils.data import DataLoader
from tqdm.auto import tqdm
from transformers import PreTrainedModel

from ..extractor import Extractor
from ..formats.text import InputError
from ..modeling_hybridmatch import HybridMatchForKeyphraseExtraction
from .batches import Batches
from .output_folder import OutputFolder
from .settings import Settings
from .validation import Validation, validate

MAX_GRADIENT_NORM = 1.0


class DivergedError(RuntimeError):
    """The loss or its gradient is no longer a number."""


class Trainer:
    """Updates the model, validates it, and keeps the best weights and all that is needed to resume."""

    def __init__(
        self,
        model: HybridMatchForKeyphraseExtraction,
        batches: Batches,
        validation_data: dict[str, Dataset],
        settings: Settings,
        accelerator: Accelerator,
    ) -> None:
        self.model, self.batches, self.validation_data = model, batches, validation_data
        self.settings, self.accelerator = settings, accelerator
        self.folder = OutputFolder(settings.output_dir)
        steps_an_epoch = len(batches.examples) / settings.batch_size
        self.total_steps = settings.max_train_steps or math.ceil(settings.num_train_epochs * steps_an_epoch)
        self.eval_steps = settings.eval_steps or math.ceil(steps_an_epoch)

        if accelerator.device.type == "cpu":
            model.set_attn_implementation("eager")  # the fused kernel's backward pass is slower on a CPU
        _freeze(model.encoder, settings)
        self.wrapped_model, self.optimizer = accelerator.prepare(model, _make_optimizer(model, settings))
        self.extractor = Extractor(model, device=accelerator.device)
        self.step = 0
        self.history: dict[int, Validation] = {}
        self.best_weights: dict[str, torch.Tensor] = {}

    @property
    def best_step(self) -> int:
        return max(self.history, key=lambda step: (self.history[step].f1(self.settings.best_k), step))

    def train(self, description: dict[str, Any], on_new_best: Callable[[], object]) -> None:
        """Run to the last step. `description` is saved with the state: the part of it that never changes."""
        workers = self.settings.dataloader_num_workers
        if workers is None:
            workers = 4 if self.accelerator.device.type == "cuda" else 0
        loader = DataLoader(self.batches, None, sampler=range(self.step, self.total_steps), num_workers=workers)
        quiet = not self.accelerator.is_local_main_process
        with tqdm(loader, "Training", self.total_steps, initial=self.step, disable=quiet, unit="step") as progress:
            for passes in progress:
                progress.set_postfix(loss=f"{self._update(passes):.3f}", refresh=False)
                validates = self.step % self.eval_steps == 0 or self.step == self.total_steps
                if validates:
                    self.validate()
                if self.accelerator.is_main_process and (
                    validates or self.step % self.settings.checkpointing_steps == 0
                ):
                    self.folder.save_state(self._state() | description)
                    if validates and self.best_step == self.step:
                        on_new_best()

    def validate(self) -> None:
        k = self.settings.best_k
        self.model.eval()
        result = self.history[self.step] = validate(self.extractor.reader, self.validation_data, k, self.accelerator)
        if self.best_step == self.step:
            self.best_weights = {name: w.to("cpu", copy=True) for name, w in self.model.state_dict().items()}
        curves = {f"{name}/{key}": value for name, scores in result.scores.items() for key, value in scores.items()}
        self.accelerator.log(curves, step=self.step)
        if self.accelerator.is_main_process:
            each = ", ".join(f"{name} {100 * scores[f'f1@{k}']:.1f}" for name, scores in result.scores.items())
            tqdm.write(f"Step {self.step}: validation F1@{k} {100 * result.f1(k):.1f} ({each})")

    def restore(self, state: dict[str, Any]) -> None:
        """The run keeps its length, even if new text rules let it learn from more documents or fewer."""
        self.step, self.total_steps, self.best_weights = state["step"], state["total_steps"], state["best_weights"]
        self.history = {step: Validation(**result) for step, result in state["history"].items()}
        self.model.load_state_dict(state["weights"])
        self.optimizer.load_state_dict(state["optimizer"])
        if self.accelerator.scaler and state["scaler"]:
            self.accelerator.scaler.load_state_dict(state["scaler"])

    def _state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "total_steps": self.total_steps,
            "weights": self.model.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "scaler": self.accelerator.scaler.state_dict() if self.accelerator.scaler else None,
            "history": {step: asdict(result) for step, result in self.history.items()},
            "best_weights": self.best_weights,
        }

    def _update(self, passes: list[dict[str, torch.Tensor]]) -> float:
        accelerator, settings = self.accelerator, self.settings
        # Seeded anew at each step, dropout needs no saved state to resume exactly.
        torch.manual_seed(hash((settings.seed, self.step, accelerator.process_index)) % 2**32)
        self.wrapped_model.train()
        loss = torch.zeros((), device=accelerator.device)
        for inputs in passes:
            # Gradients are averaged over processes, and a pass's loss over its documents.
            weight = len(inputs["habits"]) * accelerator.num_processes / settings.batch_size
            with nullcontext() if inputs is passes[-1] else accelerator.no_sync(self.wrapped_model):
                part = (
                    weight * self.wrapped_model(**{name: x.to(accelerator.device) for name, x in inputs.items()}).loss
                )
                accelerator.backward(part)
            loss += part.detach()
        mean_loss = accelerator.reduce(loss, "mean").item()
        norm = accelerator.clip_grad_norm_(self.model.parameters(), MAX_GRADIENT_NORM)
        # Under fp16 an overflowing gradient is routine: the scaler skips that step.
        if not math.isfinite(mean_loss) or not (accelerator.scaler or math.isfinite(norm)):
            raise DivergedError(
                f"The loss or its gradient is not finite at step {self.step + 1}, so the run has stopped. What was "
                f"saved in {settings.output_dir} is kept. Try a lower --learning_rate and --head_learning_rate."
            )

        rate = _rate_share(self.step, self.total_steps, settings.warmup_ratio)
        for group in self.optimizer.param_groups:
            group["lr"] = rate * group["peak_lr"]
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.step += 1
        curves = {"train/loss": mean_loss, "train/learning_rate": self.optimizer.param_groups[0]["lr"]}
        accelerator.log(curves, step=self.step)
        return mean_loss


def _rate_share(step: int, total_steps: int, warmup_ratio: float) -> float:
    """A linear rise to 1, then a linear fall."""
    warmup_steps = int(warmup_ratio * total_steps)
    return min((step + 1) / (warmup_steps + 1), (total_steps - step) / max(total_steps - warmup_steps, 1))


def _freeze(encoder: PreTrainedModel, settings: Settings) -> None:
    encoder.get_input_embeddings().requires_grad_(not settings.freeze_embeddings)
    if settings.trained_layers:
        count, depth = settings.trained_layers, encoder.config.num_hidden_layers
        stacks = [part for part in encoder.modules() if isinstance(part, torch.nn.ModuleList) and len(part) == depth]
        if not stacks or count > depth:
            raise InputError(f"--trained_layers is {count}, but this encoder has no {count} separate top layers.")
        encoder.requires_grad_(False)
        for stack in stacks:
            stack[-count:].requires_grad_(True)


def _make_optimizer(model: HybridMatchForKeyphraseExtraction, settings: Settings) -> torch.optim.Optimizer:
    groups = [
        {
            "params": [p for p in part.parameters() if p.requires_grad and (p.ndim > 1) == is_matrix],
            "peak_lr": rate,
            "weight_decay": settings.weight_decay * is_matrix,
        }
        for part, rate in ((model.encoder, settings.learning_rate), (model.scorer, settings.head_learning_rate))
        for is_matrix in (True, False)
    ]
    return torch.optim.AdamW(groups, fused=True)
