"""Start training runs, and look at what they saved."""

from contextlib import contextmanager
from pathlib import Path

import pytest
import torch

from hybridmatch.training.output_folder import OutputFolder
from hybridmatch.training.run import run
from hybridmatch.training.settings import parse_settings

TRAIN = str(Path(__file__).parents[1] / "train.py")


def flags(**settings):
    settings = {"mixed_precision": "no", "learning_rate": 0.003, "head_learning_rate": 0.01} | settings
    return [word for name, value in settings.items() for word in (f"--{name}", str(value))]


def train(**settings):
    run(parse_settings(flags(**settings)))


def state_of(folder):
    return torch.load(folder / "run" / "state.pt")


@contextmanager
def stopped_after(step):
    save = OutputFolder.save_state

    def save_and_stop(folder, state):
        save(folder, state)
        if state["step"] == step:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(OutputFolder, "save_state", save_and_stop)
        yield
