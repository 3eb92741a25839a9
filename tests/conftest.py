import os
import tempfile

# Before any Hugging Face import: tests touch neither the network nor the user's caches and token.
HOME = tempfile.TemporaryDirectory()
os.environ.update(HF_HOME=HOME.name, HF_HUB_OFFLINE="1", HF_UPDATE_DOWNLOAD_COUNTS="0", HF_HUB_DISABLE_XET="1")
os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
os.environ.pop("HF_TOKEN", None)

import pytest  # noqa: E402
import torch  # noqa: E402
from hypothesis import settings  # noqa: E402
from tiny import tiny_model, write_corpus  # noqa: E402
from transformers import pipeline  # noqa: E402

from hybridmatch import BUNDLED_CHECKPOINT  # noqa: E402
from hybridmatch_cli.main import main  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)  # tiny models gain nothing from more


def pytest_unconfigure():
    HOME.cleanup()


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoint")
    tiny_model().save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    folder, model = tmp_path_factory.mktemp("encoder"), tiny_model()
    model.encoder.save_pretrained(folder)
    model.tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return str(write_corpus(tmp_path_factory.mktemp("corpus") / "labelled.jsonl", 70))


@pytest.fixture
def basics(checkpoint, corpus, tmp_path):
    """The settings of a short training run."""
    return {
        "model_name_or_path": checkpoint,
        "train_file": corpus,
        "output_dir": tmp_path / "out",
        "max_train_steps": 4,
    }


@pytest.fixture(scope="session")
def extract(checkpoint):
    return pipeline("keyphrase-extraction", model=checkpoint, dtype="float32")


@pytest.fixture(scope="session")
def bundled():
    return pipeline("keyphrase-extraction", model=BUNDLED_CHECKPOINT, dtype="float32")


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run `hybridmatch` in an empty folder, and return its exit status, standard output and standard error."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
