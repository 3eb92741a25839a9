from pathlib import Path

import evaluate
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridmatch.eval.keyphrase_f1.keyphrase_f1 import keyphrase_scores

PHRASE_LISTS = st.lists(st.text("ab ", max_size=3), max_size=6)


@pytest.fixture(scope="module")
def metric():
    return evaluate.load(str(Path(__file__).parents[1] / "eval" / "keyphrase_f1"))


def test_openkps_worked_example(metric):
    scores = metric.compute(
        predictions=[["NBA", "Key Generator", "Xbox"]], references=[["NBA 2K17", "Key Generator", "Xbox"]], stem=False
    )
    assert [scores[key] for key in ("f1@1", "f1@3", "f1@5", "precision@5")] == pytest.approx([0, 2 / 3, 0.5, 0.4])


def test_stemming_and_repeats(metric):
    given_lists = {
        "predictions": [["Neural  Networks", "neural network", "data"]],
        "references": [["neural network", "data"]],
    }
    assert metric.compute(**given_lists, k=2)["f1@2"] == 1
    assert metric.compute(**given_lists, k=2, stem=False)["f1@2"] == 0.5


def test_stemmed_gold_is_not_stemmed_again(metric):
    given_lists = {"predictions": [["database"]], "references": [["databas"]], "k": 1}
    assert metric.compute(**given_lists, references_stemmed=True)["f1@1"] == 1
    assert metric.compute(**given_lists)["f1@1"] == 0


def test_macro_and_micro(metric):
    given_lists = {"predictions": [[], ["a"]], "references": [["b", "c", "d"], ["a"]], "k": 1}
    assert metric.compute(**given_lists)["recall@1"] == 0.5
    assert metric.compute(**given_lists, average="micro")["recall@1"] == 0.25


@pytest.mark.parametrize("options", [{"k": 0}, {"average": "mean"}, {"stem": False, "references_stemmed": True}])
def test_bad_arguments(metric, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        metric.compute(predictions=[["a"]], references=[["a"]], **options)


@given(PHRASE_LISTS, PHRASE_LISTS)
def test_f1_lies_between_precision_and_recall(predicted, gold):
    scores = keyphrase_scores([predicted], [gold], k=3)
    low, high = sorted([scores["precision@3"], scores["recall@3"]])
    assert 0 <= low <= scores["f1@3"] <= high <= 1
