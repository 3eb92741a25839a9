"""`handler.py`, loaded and called as huggingface-inference-toolkit does it, where our package can't be imported."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from hybridmatch import BUNDLED_CHECKPOINT
from hybridmatch.handler import EndpointHandler

TEXT = "😀 People talk about wild yeast and solar panels."
REQUESTS = [
    {"inputs": TEXT},
    {"inputs": [TEXT, ""], "parameters": {"top_k": 2}},
    {"inputs": TEXT, "parameters": None},
]
ENDPOINT = """
import importlib.util, json, sys
for name in ("hybridmatch", "onnxruntime", "py3langid", "Stemmer", "wrapt", "fastapi"):
    sys.modules[name] = None
for folder in sys.argv[2:]:
    spec = importlib.util.spec_from_file_location("handler.EndpointHandler", f"{folder}/handler.py")
    sys.path.insert(0, folder)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    handle = module.EndpointHandler(folder)
    print(json.dumps([handle(request) for request in json.loads(sys.argv[1])]))
    handle.extract.save_pretrained("again")
"""


def test_a_saved_checkpoint_and_the_root_are_endpoints(checkpoint, extract, bundled, tmp_path):
    command = [sys.executable, "-c", ENDPOINT, json.dumps(REQUESTS), checkpoint, BUNDLED_CHECKPOINT]
    lines = subprocess.check_output(command, cwd=tmp_path, text=True, stdin=subprocess.DEVNULL).splitlines()

    for line, library in zip(lines, (extract, bundled), strict=True):
        assert library(TEXT)
        assert json.loads(line) == [library(TEXT), library([TEXT, ""], top_k=2), library(TEXT)]
    assert (tmp_path / "again/handler.py").read_text() == Path(BUNDLED_CHECKPOINT, "handler.py").read_text()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"instances": [TEXT]}, "inputs must be"),
        ({"inputs": {"text": TEXT}}, "inputs must be"),
        ({"inputs": [TEXT, 3]}, "position 1 is int"),
        ({"inputs": TEXT, "parameters": [1]}, "parameters must be"),
        ({"inputs": TEXT, "parameters": {"model": "other"}}, "Unknown option 'model'"),
    ],
)
def test_a_bad_request_raises_its_cause_without_its_text(checkpoint, data, cause):
    with pytest.raises((TypeError, ValueError), match=cause) as raised:
        EndpointHandler(checkpoint)(data)
    assert "yeast" not in str(raised.value)
