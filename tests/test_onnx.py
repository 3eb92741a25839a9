"""The ONNX Runtime backend, its cache, and what an extractor must survive."""

import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import onnx
import pytest
import torch
from tiny import EVERYDAY, labelled_documents, tiny_model
from transformers import pipeline

from hybridmatch import Extractor, model_export, onnx_runner
from hybridmatch.checkpoint import Checkpoint
from hybridmatch.model_encoders import CompressedEmbedding

TEXTS = [document["text"] * (1 + 3 * index) for index, document in enumerate(labelled_documents(6))]
TEXTS[2:2] = ["", "jazz", "?"]
WANTED = {
    "candidates": ["jazz", "tax law", "coral reef", "wild yeast", "people", "people often talk about things near"]
}
TWO_HABITS = {"habits": ["a", "b"], "styles": {"balanced": [1, 2], "a": [1, 0]}}


def scores(records):
    return {record["keyphrase"]: record["score"] for record in records}


def cached(extract):
    return onnx_runner.cache_file(extract.reader.checkpoint)


@pytest.mark.parametrize("encoder", ["bert", "roberta", "modernbert"])
def test_int8_stays_near_float32_and_ignores_its_batch(encoder):
    model = tiny_model(encoder)
    fast, exact = Extractor(model, threads=2, **WANTED), Extractor(model, backend="torch", **WANTED)
    assert (fast.backend, exact.backend) == ("onnx", "torch")
    for text, records in zip(TEXTS, fast(TEXTS), strict=True):
        assert scores(records) == pytest.approx(scores(fast(text)), abs=1e-4)
        assert scores(records) == pytest.approx(scores(exact(text)), rel=0.05)
    assert fast(TEXTS) != exact(TEXTS)


@pytest.mark.parametrize(
    "fields", [EVERYDAY | TWO_HABITS, {"use_im": False}, {"use_rm": False}, {"use_im": False, "use_rm": False}], ids=str
)
def test_without_int8_the_graphs_equal_torch(fields, monkeypatch):
    monkeypatch.setattr(onnx_runner, "MENTIONS_AT_ONCE", 50)
    monkeypatch.setattr(onnx_runner, "PACKED_TOKENS_AT_ONCE", 150)
    model = tiny_model("convolutions", **fields)
    model.scorer.token_rarities.uniform_()
    fast, exact = Extractor(model, top_k=8), Extractor(model, backend="torch", top_k=8)
    assert fast.backend == "onnx"
    for style in model.config.styles:
        for records, expected in zip(fast(TEXTS, style=style), exact(TEXTS, style=style), strict=True):
            assert scores(records) == pytest.approx(scores(expected), abs=2e-4)


def test_the_encoder_is_int8_and_the_head_is_not(checkpoint):
    with ZipFile(cached(Extractor(checkpoint))) as file:
        nodes = {name: onnx.load_from_string(file.read(name)).graph.node for name in onnx_runner.GRAPHS}
    in_int8 = {name: [node.name for node in own if node.op_type == "MatMulInteger"] for name, own in nodes.items()}
    assert (len(in_int8["encoder"]), in_int8["summary"], in_int8["mentions"]) == (6, [], [])
    assert all("/encoder/" in name for name in in_int8["encoder"])


def test_a_compressed_table_is_near_its_source_and_exports():
    table = torch.randn(200, 16, generator=torch.Generator().manual_seed(0))
    compressed = CompressedEmbedding.of(table)
    assert (compressed(torch.arange(200)[None])[0] - table).norm() < 0.11 * table.norm()
    model = tiny_model(compressed_embeddings=True)
    model.set_input_embeddings(CompressedEmbedding.of(table[: len(model.tokenizer)]))
    fast, exact = Extractor(model, **WANTED), Extractor(model, backend="torch", **WANTED)
    assert fast.backend == "onnx"
    assert scores(fast(TEXTS[0])) == pytest.approx(scores(exact(TEXTS[0])), rel=0.05)


@pytest.mark.parametrize("way", ["asked", "native"])
def test_half_precision_really_is(checkpoint, way, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: way == "native")
    options = {"dtype": "bfloat16"} if way == "asked" else {}
    for extract in (
        Extractor(checkpoint, backend="torch", **options),
        pipeline("keyphrase-extraction", checkpoint, **options),
    ):
        seen = []
        with torch.nn.modules.module.register_module_forward_hook(
            lambda module, _, output, seen=seen: (
                seen.append(output.dtype) if isinstance(module, torch.nn.Linear) else None
            )
        ):
            extract(TEXTS[0])
        assert (seen[0], seen[-1]) == (torch.bfloat16, torch.float32)


@pytest.mark.parametrize("fields", [{"matching": "paper"}, {"head": "span"}], ids=str)
def test_what_cannot_be_exported_runs_in_torch(fields):
    extract = Extractor(tiny_model(**fields))
    assert extract.backend == "torch"
    assert extract(TEXTS[0])


def test_each_set_of_weights_is_exported_once(monkeypatch):
    model = tiny_model()
    first = cached(Extractor(model))
    with monkeypatch.context() as patch:
        patch.setattr(model_export, "export", lambda *_: pytest.fail("it was exported again"))
        Extractor(model)
    model.scorer.hidden.weight.data += 1
    assert cached(Extractor(model)) != first


@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: data[:9000] + b"\1\2\3\4" + data[9004:]])
def test_a_damaged_cache_is_rebuilt(checkpoint, damage):
    extract = Extractor(checkpoint)
    damaged = damage(cached(extract).read_bytes())
    cached(extract).write_bytes(damaged)
    assert Extractor(checkpoint)(TEXTS) == extract(TEXTS)
    assert ZipFile(cached(extract)).testzip() is None


def test_an_unwritable_cache_costs_only_time(checkpoint, tmp_path, monkeypatch):
    expected = Extractor(checkpoint)(TEXTS)
    (tmp_path / "file").touch()
    monkeypatch.setattr(onnx_runner.constants, "HF_ASSETS_CACHE", str(tmp_path / "file"))
    assert Extractor(checkpoint)(TEXTS) == expected


def test_two_first_uses_at_once_are_safe(checkpoint, tmp_path, monkeypatch):
    expected = Extractor(checkpoint)(TEXTS)
    monkeypatch.setattr(onnx_runner.constants, "HF_ASSETS_CACHE", str(tmp_path))
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(lambda _: Extractor(checkpoint)(TEXTS), range(2))) == [expected] * 2
    assert [path.suffix for path in tmp_path.rglob("*.*")] == [".zip"]


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("backend", ["onnx", "torch"])
@pytest.mark.parametrize("interface", ["extractor", "pipeline"])
def test_it_pickles_and_works_in_a_forked_child(checkpoint, interface, backend):
    torch.set_num_threads(2)
    try:
        torch.ones(1 << 20).sum()  # starts the threads that a child lacks
        if interface == "extractor":
            extract = Extractor(checkpoint, backend=backend, threads=2, top_k=2)
        else:
            extract = pipeline("keyphrase-extraction", checkpoint, backend=backend, top_k=2)
        expected, fork = extract(TEXTS), multiprocessing.get_context("fork")
        assert pickle.loads(pickle.dumps(extract))(TEXTS) == expected
        results = fork.Queue()
        child = fork.Process(
            target=lambda: results.put((torch.ones(1 << 20).sum().item(), extract(TEXTS))), daemon=True
        )
        child.start()
        assert results.get(timeout=60)[1] == expected
    finally:
        torch.set_num_threads(1)


def test_a_users_own_folder_goes_before_a_bundled_name(tmp_path, monkeypatch):
    bundled = pickle.dumps(Checkpoint("english"))
    monkeypatch.chdir(tmp_path)
    tiny_model().save_pretrained("english")
    assert Checkpoint("english").folder == tmp_path / "english"
    assert Checkpoint(None).folder == pickle.loads(bundled).folder != tmp_path / "english"
