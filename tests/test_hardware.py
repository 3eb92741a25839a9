"""Launchers, devices, full disks and Ctrl-C."""

import os
import runpy
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import torch
from runs import TRAIN, flags, state_of, train
from tiny import tiny_model
from transformers import pipeline

from hybridmatch.training import hardware
from hybridmatch.training.loop import Trainer
from hybridmatch.training.output_folder import OutputFolder

main = runpy.run_path(TRAIN)["main"]


@pytest.mark.parametrize(
    ("launcher", "variables", "handed_on", "threads", "precision"),
    [
        ("", {}, "no", [4], "bf16"),
        ("--mixed_precision no --num_cpu_threads_per_process=1", {}, "no", [], "no"),
        ("--mixed-precision fp16", {"OMP_NUM_THREADS": "1"}, "fp16", [], "fp16"),
    ],
)
def test_the_launcher_decides_only_what_it_was_asked_to(
    monkeypatch, launcher, variables, handed_on, threads, precision
):
    words, set_to = f"python /bin/accelerate launch {launcher} train.py".split(), []
    parent = SimpleNamespace(cmdline=lambda: words, environ=lambda: variables)
    monkeypatch.setattr(psutil.Process, "parents", lambda _: [parent])
    monkeypatch.setattr(psutil, "cpu_count", lambda logical: 8)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    for name, value in {"ACCELERATE_MIXED_PRECISION": handed_on, "OMP_NUM_THREADS": 1, "LOCAL_WORLD_SIZE": 2}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(torch, "set_num_threads", set_to.append)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("mps"))
    monkeypatch.setattr(hardware, "native_half_dtype", lambda _: torch.bfloat16)
    monkeypatch.setattr(hardware, "Accelerator", dict)
    made = hardware.make_accelerator("auto", Path())
    assert (set_to, made["mixed_precision"], made["cpu"]) == (threads, precision, True)
    assert made["kwargs_handlers"][1].to_kwargs()["timeout"].days >= 1


def test_two_processes_on_cpus_give_the_weights_of_one(basics, tmp_path):
    model = tiny_model()
    model.config.encoder_config.update({"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0})
    model.save_pretrained(tmp_path / "start")
    basics |= {"model_name_or_path": tmp_path / "start", "batch_size": 7, "per_device_train_batch_size": 3}
    basics["teacher"] = tmp_path / "start"
    launch = "accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 --main_process_port"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    options = {"env": os.environ | {"CUDA_VISIBLE_DEVICES": ""}, "timeout": 300, "text": True}
    printed = subprocess.check_output([sys.executable, "-m", *launch.split(), port, TRAIN, *flags(**basics)], **options)
    assert printed.count("The best checkpoint is in") == 1
    train(**basics | {"output_dir": tmp_path / "one"})

    one, two = state_of(tmp_path / "one"), state_of(basics["output_dir"])
    # Adam turns rounding noise into whole steps for the few weights that the loss is blind to, so compare in bulk.
    moved, apart = (
        torch.cat([(one["weights"][name] - other[name]).flatten() for name in other]).abs()
        for other in (model.state_dict(), two["weights"])
    )
    assert apart.quantile(0.99) < 1e-3 * moved.mean()
    assert two["history"][0]["scores"] == one["history"][0]["scores"]
    assert two["history"][4]["scores"]["labelled.jsonl"]["documents"] == 7


def test_the_pipeline_takes_its_device_under_torch_distributed(monkeypatch):
    monkeypatch.setattr(torch.distributed, "is_initialized", lambda: True)
    extract = pipeline("keyphrase-extraction", model=tiny_model(), device="meta")
    assert extract.device == extract.model.device == torch.device("meta")


def test_the_pipeline_stays_off_mps_unless_it_is_named(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr("transformers.pipelines.base.is_torch_mps_available", lambda *_: True)
    assert pipeline("keyphrase-extraction", model=tiny_model()).device.type == "cpu"


def at_step(monkeypatch, step, act):
    update = Trainer._update
    monkeypatch.setattr(Trainer, "_update", lambda t, passes: (t.step == step and act(), update(t, passes))[1])


def test_ctrl_c_says_how_to_go_on(basics, monkeypatch, capsys):
    at_step(monkeypatch, 3, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(SystemExit, match="130"):
        main(flags(**basics, checkpointing_steps=2))
    assert "--resume_from_checkpoint" in capsys.readouterr().err
    assert state_of(basics["output_dir"])["step"] == 2


@pytest.mark.parametrize(("step", "saved"), [(2, 2), (-1, 4)], ids=["state", "model"])
def test_a_full_disk_loses_nothing_that_was_saved(basics, monkeypatch, step, saved):
    resource = pytest.importorskip("resource")
    limits, save_model = resource.getrlimit(resource.RLIMIT_FSIZE), OutputFolder.save_model

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))

    at_step(monkeypatch, step, fill_disk)
    monkeypatch.setattr(OutputFolder, "save_model", lambda *arguments: fill_disk() or save_model(*arguments))
    with pytest.raises(SystemExit, match="its disk is full"), ExitStack() as stack:  # noqa: PT012
        stack.callback(resource.setrlimit, resource.RLIMIT_FSIZE, limits)
        main(flags(**basics, checkpointing_steps=2))
    assert state_of(basics["output_dir"])["step"] == saved
    assert not list(basics["output_dir"].rglob("*.partial"))
    monkeypatch.undo()
    train(**basics, resume_from_checkpoint="latest")
    assert (basics["output_dir"] / "model.safetensors").exists()
