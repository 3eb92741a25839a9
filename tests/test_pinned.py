"""The bundled checkpoint's float32 results on varied texts. Only a new checkpoint or a new text rule may move them."""

from pathlib import Path

import pytest
from tiny import read_lines

PINNED = read_lines(Path(__file__).with_name("pinned.jsonl").read_text(encoding="utf-8"))


@pytest.mark.parametrize("pinned", PINNED, ids=lambda pinned: f"{pinned['text'][:20]} {pinned['style']}")
def test_phrases_and_scores_hold(bundled, pinned):
    scores = {r["keyphrase"]: r["score"] for r in bundled(pinned["text"], style=pinned["style"], top_k=3)}
    assert list(scores) == list(pinned["scores"])
    assert scores == pytest.approx(pinned["scores"], abs=0.002)
