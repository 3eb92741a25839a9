"""The devices, threads and precision of a run, under any launcher or none."""

import os
import sys
from contextlib import suppress
from datetime import timedelta
from itertools import takewhile
from pathlib import Path

import psutil
import torch
from accelerate import Accelerator
from accelerate.utils import DistributedDataParallelKwargs, InitProcessGroupKwargs, parse_flag_from_env

from ..model_runner import native_half_dtype
from ..onnx_runner import available_cores

# The other processes wait while the first prepares a corpus, and torch would give up after ten minutes.
PATIENCE = timedelta(days=1)
THREADS = "OMP_NUM_THREADS"


def make_accelerator(precision: str, project_dir: Path) -> Accelerator:
    device = torch.accelerator.current_accelerator(check_available=True)
    # Older versions of Apple's MPS lack operations that the head uses.
    if device is None or device.type == "mps" or parse_flag_from_env("ACCELERATE_USE_CPU"):
        device = torch.device("cpu")
    asked = _asked_of_launcher()
    if device.type == "cpu" and asked is not None and not {THREADS, "--num_cpu_threads_per_process"} & asked:
        _use_every_core()
    if precision == "auto":
        precision = os.environ.get("ACCELERATE_MIXED_PRECISION", "no")
        if precision == "no" and "--mixed_precision" not in (asked or ()):
            precision = {torch.bfloat16: "bf16", torch.float16: "fp16", None: "no"}[native_half_dtype(device)]
    return Accelerator(
        cpu=device.type == "cpu",  # or each of several processes on CPUs would think that it is the only one
        mixed_precision=precision,
        log_with="tensorboard",
        project_dir=project_dir,
        kwargs_handlers=[
            DistributedDataParallelKwargs(broadcast_buffers=False),
            InitProcessGroupKwargs(timeout=PATIENCE),
        ],
    )


def _asked_of_launcher() -> set[str] | None:
    """The flags and variables that `accelerate launch` was given, if it started us.

    It hands on its defaults, one thread and no mixed precision, just as if the user had asked for them.
    """
    with suppress(psutil.Error):
        for process in psutil.Process().parents() if "ACCELERATE_MIXED_PRECISION" in os.environ else ():
            words = list(takewhile(lambda word: word != sys.argv[0], process.cmdline()))
            if any("accelerate" in Path(word).name for word in words[:3]):
                flags = (word[2:].partition("=")[0].replace("-", "_") for word in words if word.startswith("--"))
                return {*(f"--{flag}" for flag in flags), *process.environ()}
    return None


def _use_every_core() -> None:
    os.environ.pop(THREADS, None)
    cores = min(available_cores(), psutil.cpu_count(logical=False) or available_cores())
    threads = max(cores // int(os.environ.get("LOCAL_WORLD_SIZE", 1)), 1)
    os.environ[THREADS] = str(threads)
    torch.set_num_threads(threads)
