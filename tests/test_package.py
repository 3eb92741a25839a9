"""The layout's rules, what importing costs, and the wheel."""

import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hybridmatch import Extractor

ROOT = Path(__file__).parents[1]
TEXT = "People talk about wild yeast."
LAYERS = {"cli": 2, "serve": 2, "integrations": 2, "eval": 1, "training": 1, "themes": 1, "formats": 1}
LIGHT = [*ROOT.glob("text_*.py"), *(ROOT / name for name in ("checkpoint.py", "extractor.py", "onnx_runner.py"))]
TRAVELLING = [path for path in ROOT.glob("*.py") if path.name not in ("__init__.py", "train.py")]
# What transformers itself needs.
AT_HAND = {"huggingface_hub", "numpy", "safetensors", "tokenizers", "torch", "transformers", *sys.stdlib_module_names}


def imports(path, nested=True):
    """The modules that a file imports. Ours are named from the root, after a dot."""
    tree, package = ast.parse(path.read_text(encoding="utf-8")), path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(tree) if nested else tree.body:
        if isinstance(node, ast.Import):
            yield from (alias.name.replace("hybridmatch.", ".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = ["", *package[: len(package) + 1 - node.level]] if node.level else []
            yield ".".join([*base, node.module or ""]).replace("hybridmatch_cli", ".cli").replace("hybridmatch.", ".")


def python(code, *arguments, **settings):
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, **settings
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_imports_point_toward_the_root():
    for path in [*TRAVELLING, *(path for folder in LAYERS for path in (ROOT / folder).rglob("*.py"))]:
        # The two scripts that time an interface are its users.
        layer = 2 if path.stem in ("serve_load", "spark_overhead") else LAYERS.get(path.relative_to(ROOT).parts[0], 0)
        assert [name for name in imports(path) if name[0] == "." and LAYERS.get(name.split(".")[1], 0) > layer] == [], (
            path
        )


def test_the_text_layer_knows_nothing_of_the_model():
    for path in LIGHT:
        found = imports(path, nested=path.name.startswith("text_"))
        assert [name for name in found if name.startswith(("torch", "transformers", ".model", ".config"))] == [], path


def test_what_travels_with_a_checkpoint_needs_only_torch_and_transformers():
    for path in TRAVELLING:
        assert {name.split(".")[0] for name in imports(path)} <= {"", *AT_HAND}, path


def test_once_the_graphs_are_cached_nothing_heavy_is_imported_and_nothing_phones_home(checkpoint):
    expected = Extractor(checkpoint)(TEXT)
    code = f"""
import json, os, sys, wrapt
seen = []
sys.addaudithook(lambda event, arguments: event == "import" and arguments[0].startswith("onnxruntime") and seen.append(
    os.environ.get("ORT_DISABLE_TELEMETRY")))
import hybridmatch
light = "numpy" not in sys.modules
records = hybridmatch.Extractor(sys.argv[1])({TEXT!r})
print(json.dumps([light, records, seen[0], [name for name in ("torch", "transformers") if name in sys.modules]]))
"""
    unset = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert python(code, checkpoint, env=unset) == [True, expected, "1", []]
    # The user's own setting stands. Only the package is imported here, so nothing is sent.
    code = "import hybridmatch.onnx_runner, os; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    assert python(code, env=unset | {"ORT_DISABLE_TELEMETRY": "0"}) == 0


@pytest.mark.parametrize(
    "opening",
    [
        "import hybridmatch; from transformers import AutoModel; AutoModel.from_pretrained(sys.argv[1])",
        "from transformers import AutoModel, pipeline; import hybridmatch",
        "from hybridmatch import KeyphraseExtractionPipeline",
    ],
    ids=["ours first", "theirs first", "a class first"],
)
def test_it_registers_in_any_order_of_imports(checkpoint, extract, opening):
    code = f"""import json, sys; {opening}; from transformers import pipeline
print(json.dumps(pipeline("keyphrase-extraction", sys.argv[1], dtype="float32")({TEXT!r})))"""
    assert python(code, checkpoint, stdin=subprocess.DEVNULL) == extract(TEXT)


def test_the_wheel_holds_everything_and_runs_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "output"))
    install = ["install", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--target", site, source]
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *install], check=True)

    for folder in ["checkpoints", *LAYERS]:
        installed = site / ("hybridmatch_cli" if folder == "cli" else f"hybridmatch/{folder}")
        files = [path.relative_to(source / folder) for path in (source / folder).rglob("*.*")]
        assert [file for file in files if not (installed / file).exists()] == [], folder
    code = """
import json, hybridmatch, hybridmatch_cli.main as command
command.main(["extract", "english.txt", "spanish.txt", "--model", "fast", "-o", "out.jsonl"])
print(json.dumps([hybridmatch.__file__, command.__file__, *map(json.loads, open("out.jsonl", encoding="utf-8"))]))
"""
    (tmp_path / "english.txt").write_text("The dishwasher leaks from the bottom of its door.")
    (tmp_path / "spanish.txt").write_text("El lavavajillas pierde agua por la puerta desde el lunes.")
    package, command, english, spanish = python(code, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)})
    assert Path(package).is_relative_to(site)
    assert Path(command).is_relative_to(site)
    assert "dishwasher" in english["keyphrases"][0]["keyphrase"]
    assert "lavavajillas" in [record["keyphrase"] for record in spanish["keyphrases"]]
