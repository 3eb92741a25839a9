"""The checkpoint that comes with the package."""

from pathlib import Path

import pytest
from tiny import phrases
from transformers import pipeline

from hybridmatch import BUNDLED_CHECKPOINT

EXAMPLE = Path(BUNDLED_CHECKPOINT, "docs", "example.txt").read_text()
TOPICS = {"sourdough bread", "sourdough starter", "wild yeast", "lactic acid bacteria"}


def lowered(records):
    return {phrase.lower() for phrase in phrases(records)}


def test_it_is_the_default_and_small():
    assert len(lowered(pipeline("keyphrase-extraction")(EXAMPLE)) & TOPICS) >= 3
    assert Path(BUNDLED_CHECKPOINT, "model.safetensors").stat().st_size < 50 * 2**20


@pytest.mark.parametrize(
    "reshape",
    [
        lambda text: " ".join(text.replace(".", " ").replace(",", " ").lower().split()),
        lambda text: f"Home | Recipes | My basket | Log on\n\n{text}\n\nOur cookie notice | Site terms | © Crumb Co",
    ],
    ids=["bare", "menus"],
)
def test_it_reads_web_text(bundled, reshape):
    found = lowered(bundled(reshape(EXAMPLE)))
    assert len(found & TOPICS) >= 3
    assert all(word in EXAMPLE.lower() for phrase in found for word in phrase.split())


def test_a_phrase_at_the_very_end_can_win(bundled):
    filler = " ".join(f"On day {day} we did what we had done before, and then some more of it." for day in range(150))
    ending = " Quantum error correction protects qubits. Without quantum error correction, they decay."
    assert phrases(bundled(filler + ending))[0].lower() == "quantum error correction"


def test_keywords_are_shorter_than_phrases(bundled):
    keywords, descriptive = (" ".join(phrases(bundled(EXAMPLE, style=s, top_k=10))) for s in ("keywords", "phrases"))
    assert len(keywords.split()) < len(descriptive.split())


def test_the_form_of_a_text_sets_its_style_and_the_subject_does_not(bundled):
    prose = (
        "A cast iron skillet holds heat far longer than a thin steel pan. The seasoning is a layer of baked vegetable "
        "oil, and it keeps fried eggs from sticking. Tomato sauce and other acidic foods wear that layer away."
    )
    question = (
        "How long can I keep chicken stock in the freezer?\n\nI made a big pot of stock from a roast chicken last "
        "month and put it in plastic tubs. Is it still safe to use for soup, or does freezing only slow things down?"
    )
    descriptive, tags = lowered(bundled(prose)), lowered(bundled(question))
    assert "cast iron skillet" in descriptive
    assert sum(" " in phrase for phrase in descriptive) >= 4
    assert "freezing" in tags
    assert sum(" " in phrase for phrase in tags) <= 2


def test_diversity_brings_other_words(bundled):
    def repeats(diversity):
        words = " ".join(phrases(bundled(EXAMPLE, top_k=3, diversity=diversity))).lower().split()
        return len(words) - len(set(words))

    assert repeats(0.7) < repeats(0)


@pytest.mark.parametrize("options", [{}, {"dtype": "bfloat16"}, {"dtype": "float16"}, {"backend": "onnx"}], ids=str)
def test_fast_paths_agree_with_float32_alone_and_in_a_batch(bundled, options):
    extract = pipeline("keyphrase-extraction", model=BUNDLED_CHECKPOINT, candidates=list(TOPICS), **options)
    exact, alone, together = (
        {record["keyphrase"]: record["score"] for record in records}
        for records in (bundled(EXAMPLE, candidates=TOPICS), extract(EXAMPLE), extract([EXAMPLE * 3, EXAMPLE])[1])
    )
    assert together == pytest.approx(alone, abs=0.02)
    assert alone == pytest.approx(exact, abs=0.06 if "backend" in options else 0.03)
