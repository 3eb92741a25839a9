"""Start training runs, and look at what they saved."""

import torch

from hybridmatch.training.run import run
from hybridmatch.training.settings import parse_settings


def flags(**settings):
    settings = {"mixed_precision": "no", "learning_rate": 0.003, "head_learning_rate": 0.01} | settings
    return [word for name, value in settings.items() for word in (f"--{name}", str(value))]


def train(**settings):
    run(parse_settings(flags(**settings)))


def state_of(folder):
    return torch.load(folder / "run" / "state.pt")
