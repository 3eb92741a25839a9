import pytest
from huggingface_hub import cached_assets_path
from tiny import labelled_documents, tiny_model
from transformers import pipeline

TEXTS = [document["text"] * (1 + index) for index, document in enumerate(labelled_documents(6))]


@pytest.mark.parametrize("encoder", ["bert", "roberta", "modernbert"])
def test_int8_stays_near_float32_and_ignores_its_batch(encoder):
    model = tiny_model(encoder)
    options = {"candidates": ["jazz", "tax law", "coral reef", "wild yeast", "people"]}
    fast, exact = (
        pipeline("keyphrase-extraction", model=model, dtype="float32", backend=b, **options) for b in ("onnx", "torch")
    )
    for text, records in zip(TEXTS, fast(TEXTS), strict=True):
        scores = {record["keyphrase"]: record["score"] for record in records}
        assert scores == pytest.approx({r["keyphrase"]: r["score"] for r in fast(text)}, abs=1e-4)
        assert scores == pytest.approx({r["keyphrase"]: r["score"] for r in exact(text)}, rel=0.05)


def test_each_set_of_weights_is_exported_once():
    model, folder = tiny_model(), cached_assets_path("hybridmatch", "onnx")

    def exports():
        pipeline("keyphrase-extraction", model=model, backend="onnx")
        return {(path, path.stat().st_mtime_ns) for path in folder.iterdir()}

    first = exports()
    assert exports() == first
    model.get_input_embeddings().weight.data += 1
    assert len(exports() - first) == 1
